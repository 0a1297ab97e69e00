"""Reading CSV and TSV files as people save them. Every cell stays a string."""

import csv
import io
import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import polars as pl

from caseframe.corpus.files import LONGEST_LINE, WORKBOOK, bounded_lines, ending, open_text
from caseframe.corpus.workbooks import read_sheets
from caseframe.errors import CaseframeError, RecordError

SEPARATORS = "\t,;|"
HEADER_SEARCH_LINES = 50
SPREADSHEET_ENDINGS = (".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Header:
    """Where a table's header stands, and how its cells are separated. A workbook's `sheet` is held as CSV."""

    path: Path
    encoding: str
    line: int
    separator: str
    names: list[str]
    sheet: str | None = field(default=None, repr=False)


def open_table(
    path: Path, encoding: str, sheet: str | None, newline: str | None = None
) -> AbstractContextManager[TextIO]:
    return open_text(path, encoding, newline=newline) if sheet is None else io.StringIO(sheet, newline=newline)


def key(name: str) -> str:
    """A column's name as it is compared: letter case and outer spaces don't count."""
    return name.strip().casefold()


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or `name_2`, `name_3`... if it is taken."""
    keys = set(map(key, taken))
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if key(candidate) not in keys)


def find_header(path: Path, wanted: Collection[str], encoding: str = "utf-8") -> Header:
    """The first line that names a `wanted` column, and a second one if any line does.

    That passes over titles and notes. Without such a line, the first of the widest stands in, so
    that the caller can say which columns it found.
    """
    if ending(path) in SPREADSHEET_ENDINGS:
        raise CaseframeError(f"{path} is a kind of workbook that can't be read. Save it as .xlsx or CSV (UTF-8).")
    csv.field_size_limit(LONGEST_LINE)
    keys, sheets = set(map(key, wanted)), read_sheets(path) if path.suffix.lower() == WORKBOOK else {"": None}

    def merit(header: Header) -> tuple[int, int]:
        named = len(keys & set(map(key, header.names)))
        return min(named, 2), 0 if named else sum(map(bool, header.names))

    found = {}
    for title, sheet in sheets.items():
        with open_table(path, encoding, sheet) as file:
            headers = [
                Header(path, encoding, number, separator, next(csv.reader([line], delimiter=separator)), sheet)
                for number, line in enumerate(itertools.islice(bounded_lines(file, path), HEADER_SEARCH_LINES), 1)
                if line.strip()
                for separator in (SEPARATORS if sheet is None else ",")
            ]
        if headers:
            found[title] = max(headers, key=merit)
    if not found:
        raise CaseframeError(f"{path} is empty. A table needs a header and at least one row.")
    best = max(found.values(), key=merit)
    if len(rivals := [title for title, header in found.items() if merit(header)[0] == merit(best)[0] > 0]) > 1:
        raise CaseframeError(f"{path} has several sheets that could be meant: {', '.join(rivals)}. Hide all but one.")
    return best


def column_names(header: Header) -> list[str]:
    """The header's names, with a suffix on any that repeats."""
    names: list[str] = []
    for name in header.names:
        names.append(free_name(name, names) if name in names else name)
    return names


def read_rows(header: Header, *, lenient: bool = False) -> Iterator[tuple[int, Any]]:
    """Each row that is not blank, as wide as the header, with the line on which it starts.

    If `lenient`, a row that is too wide gives its error in place of its cells.
    """
    width = len(header.names)
    with open_table(header.path, header.encoding, header.sheet, "") as file:
        for line, cells in split_cells(itertools.islice(bounded_lines(file, header.path), header.line, None), header):
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                quoting = f"Put double quotes around any cell that holds {header.separator!r}."
                remedy = quoting if header.sheet is None else "Give each column a name."
                error = RecordError(
                    f"{header.path}, line {line}: {len(cells)} cells, but the header has {width}. {remedy}"
                )
                if not lenient:
                    raise error
                yield line, error
            elif "".join(cells).strip():
                yield line, cells[:width] + [""] * (width - len(cells))


def split_cells(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Split by the rules of CSV. TSV is often written without them, so its quotes may be plain text."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader, number = csv.reader(noted(), delimiter=header.separator, strict=True), header.line + 1
    while True:
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error:
            if header.separator != "\t":
                raise CaseframeError(
                    f"{header.path}, line {number}: a quoted cell is not closed properly. "
                    'Close it, and write any quote inside it twice ("").'
                ) from None
            yield from enumerate((line.rstrip("\r\n").split("\t") for line in taken), number)
        number += len(taken)
        taken.clear()


def read_table(header: Header) -> tuple[pl.DataFrame, pl.Series]:
    """The whole table, and the line of each row."""
    names = column_names(header)
    if (unquoted := read_unquoted(header, names)) is not None:
        return unquoted
    rows = list(read_rows(header))
    table = pl.DataFrame([cells for _, cells in rows], schema=dict.fromkeys(names, pl.String), orient="row")
    return table, pl.Series([line for line, _ in rows], dtype=pl.Int64)


def read_unquoted(header: Header, names: Sequence[str]) -> tuple[pl.DataFrame, pl.Series] | None:
    """Polars is many times faster than `read_rows`, and agrees with it on a table without quotes or extra cells."""
    with open_table(header.path, header.encoding, header.sheet) as file:
        body = "".join(file.read().split("\n", header.line)[header.line :])
    if '"' in body:
        return None
    try:
        table = pl.read_csv(
            body.encode(),
            has_header=False,
            separator=header.separator,
            schema=dict.fromkeys(names, pl.String),
            empty_string_is_null=False,
        ).fill_null("")
    except pl.exceptions.PolarsError:
        return None
    blank = pl.all_horizontal(pl.all().str.strip_chars() == "")
    doubtful = (table.to_series().str.strip_chars_start() == "").arg_true()
    filled = pl.repeat(True, table.height, eager=True).scatter(doubtful, table[doubtful].select(~blank).to_series())
    return table.filter(filled), filled.arg_true().cast(pl.Int64) + header.line + 1
