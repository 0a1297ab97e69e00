"""Reading raw text from plain files, JSON Lines and tables."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from caseframe.errors import CaseframeError, RecordError, listed
from caseframe.io import opennre
from caseframe.io.files import Source, bounded_lines
from caseframe.io.headers import find_header, key
from caseframe.io.sentences import Piece
from caseframe.io.skipping import pieces_or_fault
from caseframe.io.tables import column_names, read_rows

PIECE_CHARACTERS = 50_000
# Where to cut a long text, best first: a paragraph's end, a sentence's end, any space.
BOUNDARIES = tuple(map(re.compile, (r"\n\s*\n", r"[.!?。][\"'”’»)]*\s+(?![a-z])", r"\s")))


def cut(text: str, limit: int) -> int:
    """The best place to end the first part of `text`, at most `limit` characters in."""
    if len(text) <= limit:
        return len(text)
    ends = (max((match.end() for match in boundary.finditer(text, 0, limit)), default=0) for boundary in BOUNDARIES)
    return next(filter(None, ends), limit)


def parts(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Parts of at most `limit` characters, each with its offset."""
    start = 0
    while start < len(text):
        end = start + cut(text[start : start + limit + 1], limit)
        yield start, text[start:end]
        start = end


def read_plain(source: Source) -> Iterator[Piece]:
    """A file is one document."""
    line, text = 1, ""
    with source.open_text() as file:
        while text := text + file.read(PIECE_CHARACTERS + 1 - len(text)):
            if "\0" in text:
                raise source.not_text("utf-16")
            end = cut(text, PIECE_CHARACTERS)
            yield Piece(str(source), line, text[:end], str(source))
            line, text = line + text.count("\n", 0, end), text[end:]


def read_json_lines(source: Source, text_column: str) -> Iterator[Piece]:
    path = str(source)
    with source.open_text() as file:
        for number, line in enumerate(bounded_lines(file, source), 1):
            if line.strip():
                yield from pieces_or_fault(partial(read_json_line, line, path, number, text_column), path, number)


def read_json_line(line: str, path: str, number: int, text_column: str) -> list[Piece]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise RecordError(
            f"{path}, line {number}: not valid JSON ({cause}). Each line must hold one whole object."
        ) from None
    if not isinstance(record, dict):
        raise RecordError(f'{path}, line {number}: not a JSON object. Write {{"{text_column}": "..."}}.')
    if not opennre.is_pair(record):
        return list(read_record(record, path, number, text_column))
    words, pair = opennre.read_pair(record, f"{path}, line {number}")
    text, metadata = (whole(json.dumps(part, ensure_ascii=False)) for part in (words, {opennre.PAIR: pair}))
    return [Piece(path, number, text, f"{path}:{number}", metadata, record=True, original=line)]


def read_text_table(source: Source, text_column: str) -> Iterator[Piece]:
    header = find_header(source, [text_column])
    with header.explaining():
        if key(text_column) not in header.keys:
            raise CaseframeError(
                f"{source} has no column named '{text_column}'. Found: {listed(header.names)}. "
                "Name the one that holds the text with --text-column."
            )
    path, names = str(source), column_names(header)
    for line, cells in read_rows(header, lenient=True):
        if isinstance(cells, RecordError):
            yield Piece(path, line, "", path, fault=str(cells))
        else:
            record = {name.strip(): cell for name, cell in zip(names, cells, strict=True) if name.strip() or cell}
            yield from read_record(record, path, line, text_column)


def read_record(record: Mapping[str, Any], path: str, line: int, text_column: str) -> Iterator[Piece]:
    """A record is one document, named by its `id` if it has one. Its other fields are its metadata."""
    names = {key(name): name for name in record}
    if (column := names.get(key(text_column))) is None:
        raise RecordError(
            f"{path}, line {line}: no field named '{text_column}'. Found: {listed(record)}. "
            "Name the one that holds the text with --text-column."
        )
    if not isinstance(text := record[column] or "", str):
        raise RecordError(f"{path}, line {line}: '{column}' is not a string. Give the text as one string.")
    metadata = {
        whole(name): whole(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in record.items()
        if name != column and value is not None
    }
    document = metadata.get(names.get("id", "id")) or f"{path}:{line}"
    described = json.dumps(metadata, ensure_ascii=False)
    for _, part in parts(whole(text), PIECE_CHARACTERS):
        yield Piece(path, line, part, document, described, record=True)


def whole(text: str) -> str:
    """JSON can spell half a surrogate pair, as in a tweet cut short, and no table can store that."""
    return text.encode(errors="replace").decode()
