"""Cutting input files into chunks, the unit of parallel work and of resuming."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from caseframe.corpus import conllu, documents
from caseframe.corpus.files import Format, format_of
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Piece
from caseframe.corpus.skipping import refusing
from caseframe.corpus.tables import find_header, key
from caseframe.errors import CaseframeError

# A few seconds of parsing, or a fraction of a second of reading.
TEXT_CHARACTERS = 100_000
CONLLU_CHARACTERS = 3_000_000

Chunk = list[Piece]


def read_pieces(path: Path, reading: Reading) -> Iterator[Piece]:
    match format_of(path):
        case Format.CONLLU:
            return conllu.read_pieces(path, reading.encoding)
        case Format.TEXT:
            return documents.read_plain(path, reading.encoding)
        case Format.JSON_LINES:
            return documents.read_json_lines(path, reading.encoding, reading.text_column)
        case Format.TABLE:
            header = find_header(path, [reading.text_column], reading.encoding)
            if key(reading.text_column) not in map(key, header.names):
                raise CaseframeError(
                    f"{path} has no column named '{reading.text_column}'. Found: {', '.join(header.names)}. "
                    "Name the one that holds the text with --text-column."
                )
            return documents.read_text_table(header, reading.text_column)


def read_chunks(paths: Iterable[Path], reading: Reading) -> Iterator[Chunk]:
    """Small files share a chunk. The cuts depend on the input alone, never on the number of workers."""
    chunk: Chunk = []
    size = 0
    pieces = (piece for path in paths for piece in read_pieces(path, reading))
    for piece in pieces if reading.skip_bad else refusing(pieces):
        if chunk and piece.columns != chunk[0].columns:
            yield chunk
            chunk, size = [], 0
        chunk.append(piece)
        size += len(piece.text) + len(piece.fault)
        if size >= (CONLLU_CHARACTERS if piece.columns else TEXT_CHARACTERS):
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
