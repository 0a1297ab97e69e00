"""Cutting input files into chunks, the unit of parallel work and of resuming."""

from collections.abc import Iterable, Iterator

from caseframe.io import conllu, documents, records
from caseframe.io.files import Format, Source
from caseframe.io.gutenberg import without_boilerplate
from caseframe.io.identification import checked_language
from caseframe.io.reading import Reading
from caseframe.io.sentences import Piece
from caseframe.io.skipping import pieces_or_fault, refusing

# A few seconds of parsing, or a fraction of a second of reading.
TEXT_CHARACTERS = 90_000
CONLLU_CHARACTERS = 3_000_000

Chunk = list[Piece]


def read_pieces(source: Source, reading: Reading) -> Iterator[Piece]:
    match source.format:
        case Format.CONLLU:
            return conllu.read_pieces(source)
        case Format.TEXT:
            pieces: Iterable[Piece] = documents.read_plain(source)
        case Format.DOCUMENT:
            pieces = pieces_or_fault(lambda: documents.read_plain(source), str(source), 1)
        case Format.JSON_LINES:
            pieces = records.read_json_lines(source, reading.text_column)
        case Format.JSON:
            pieces = records.read_json(source, reading.text_column)
        case Format.PARQUET:
            pieces = records.read_parquet(source, reading.text_column)
        case _:
            pieces = records.read_text_table(source, reading.text_column)
    return checked_language(without_boilerplate(pieces if reading.skip_bad else refusing(pieces)), reading)


def read_chunks(sources: Iterable[Source], reading: Reading) -> Iterator[Chunk]:
    """Small files share a chunk. The cuts depend on the input alone, never on the number of workers."""
    chunk: Chunk = []
    size = 0
    for piece in (piece for source in sources for piece in read_pieces(source, reading)):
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
