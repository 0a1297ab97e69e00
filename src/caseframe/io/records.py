"""Reading raw text from records: JSON, JSON Lines, Parquet and tables."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError, RecordError, listed
from caseframe.io import documents, opennre
from caseframe.io.documents import parts, whole
from caseframe.io.files import MAX_LINE_LENGTH, OPENERS, Source, bounded_lines
from caseframe.io.headers import find_header, key
from caseframe.io.sentences import Piece
from caseframe.io.skipping import pieces_or_fault
from caseframe.io.tables import column_names, read_rows

BLOCK_CHARACTERS = 1_000_000
BETWEEN_RECORDS = re.compile(r"[\s,\]]*")
ROWS_AT_ONCE = 2_000


def json_values(source: Source) -> Iterator[tuple[int, str]]:
    """The line and the text of each value in a file's array, without holding the whole. It may also lack the array."""
    decoder, line, done = json.JSONDecoder(), 1, 0
    with source.open_text() as file:
        text = re.sub(r"^(\s*)\[", r"\1", file.read(BLOCK_CHARACTERS))
        while True:
            start = BETWEEN_RECORDS.match(text, done).end()  # type: ignore[union-attr]
            try:
                _, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                if len(text) - done <= MAX_LINE_LENGTH and (more := file.read(len(text) - done + BLOCK_CHARACTERS)):
                    text, done = text[done:] + more, 0
                    continue
                if start == len(text):
                    return
                line += text.count("\n", done, getattr(error, "pos", start))
                cause = getattr(error, "msg", "too deep or too long")
                raise CaseframeError(f"{source}, line {line}: not valid JSON ({cause}). Correct it.") from None
            yield (line := line + text.count("\n", done, start)), text[start:end]
            line, done = line + text.count("\n", start, end), end


def read_json(source: Source, text_column: str) -> Iterator[Piece]:
    """An array of records, or of strings. One without an `id` is named by its number, since many share a line."""
    path = str(source)
    for number, (line, value) in enumerate(json_values(source), 1):
        record = f"{{{json.dumps(text_column)}: {value}}}" if value.startswith('"') else value.replace("\n", " ")
        yield from pieces_or_fault(partial(read_json_line, record, path, line, text_column, number), path, line)


def scan_parquet(source: Source) -> pl.LazyFrame:
    with source.open_bytes() as file:
        return pl.scan_parquet(file.read() if source.spool or source.path.suffix.lower() in OPENERS else file)


def read_parquet(source: Source, text_column: str) -> Iterator[Piece]:
    """A row's number stands for its line."""
    path = str(source)
    try:
        rows = scan_parquet(source).select(~pl.selectors.binary())
        check_column(source, rows.collect_schema().names(), text_column)
        records = (record for batch in rows.collect_batches(chunk_size=ROWS_AT_ONCE) for record in batch.to_dicts())
        for number, record in enumerate(records, 1):
            yield from pieces_or_fault(partial(read_record, record, path, number, text_column), path, number)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise CaseframeError(f"{source} can't be read as Parquet: {error}. Check that it is whole.") from None


def check_column(source: Source, names: list[str], text_column: str) -> None:
    if key(text_column) not in map(key, names):
        raise CaseframeError(
            f"{source} has no column named '{text_column}'. Found: {listed(names)}. "
            "Name the one that holds the text with --text-column."
        )


def read_json_lines(source: Source, text_column: str) -> Iterator[Piece]:
    path = str(source)
    with source.open_text() as file:
        for number, line in enumerate(bounded_lines(file, source), 1):
            if line.strip():
                yield from pieces_or_fault(partial(read_json_line, line, path, number, text_column), path, number)


def read_json_line(line: str, path: str, number: int, text_column: str, place: int = 0) -> list[Piece]:
    """`number` is that of its line. Its `place` among the records names it, if that differs."""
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
        return list(read_record(record, path, number, text_column, place))
    words, pair = opennre.read_pair(record, f"{path}, line {number}")
    text, metadata = (whole(json.dumps(part, ensure_ascii=False)) for part in (words, {opennre.PAIR: pair}))
    return [Piece(path, number, text, f"{path}:{place or number}", metadata, record=True, original=line)]


def read_text_table(source: Source, text_column: str) -> Iterator[Piece]:
    header = find_header(source, [text_column])
    with header.explaining():
        check_column(source, header.names, text_column)
    path, names = str(source), column_names(header)
    for line, cells in read_rows(header, lenient=True):
        if isinstance(cells, RecordError):
            yield Piece(path, line, "", path, fault=str(cells))
        else:
            record = {name.strip(): cell for name, cell in zip(names, cells, strict=True) if name.strip() or cell}
            yield from read_record(record, path, line, text_column)


def read_record(record: Mapping[str, Any], path: str, line: int, text_column: str, place: int = 0) -> Iterator[Piece]:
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
        whole(name): whole(spelt(value)) for name, value in record.items() if name != column and value is not None
    }
    document = metadata.get(names.get("id", "id")) or f"{path}:{place or line}"
    described = json.dumps(metadata, ensure_ascii=False)
    for offset, part in parts(whole(text), documents.PIECE_CHARACTERS):
        yield Piece(path, line, part, document, described, record=True, offset=offset)


def spelt(value: Any) -> str:
    """Parquet also has dates and decimals."""
    is_json = isinstance(value, bool | float | list | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
