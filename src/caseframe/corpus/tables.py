"""Reading CSV and TSV files as people save them. Every cell stays a string."""

import csv
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from caseframe.corpus.files import ending, open_text
from caseframe.errors import CaseframeError

SEPARATORS = "\t,;|"
HEADER_SEARCH_LINES = 50
LONGEST_CELL = 2**31 - 1
SPREADSHEET_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Header:
    """Where a table's header stands, and how its cells are separated."""

    path: Path
    encoding: str
    line: int
    separator: str
    names: list[str]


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
        raise CaseframeError(f"{path} is a workbook. Save its sheet as CSV (UTF-8), and give that file.")
    csv.field_size_limit(LONGEST_CELL)
    keys = set(map(key, wanted))
    with open_text(path, encoding) as file:
        headers = [
            Header(path, encoding, number, separator, next(csv.reader([line], delimiter=separator)))
            for number, line in enumerate(itertools.islice(file, HEADER_SEARCH_LINES), 1)
            if line.strip()
            for separator in SEPARATORS
        ]
    if not headers:
        raise CaseframeError(f"{path} is empty. A table needs a header and at least one row.")

    def merit(header: Header) -> tuple[int, int]:
        named = len(keys & set(map(key, header.names)))
        return min(named, 2), 0 if named else sum(map(bool, header.names))

    return max(headers, key=merit)


def column_names(header: Header) -> list[str]:
    """The header's names, with a suffix on any that repeats."""
    names: list[str] = []
    for name in header.names:
        names.append(free_name(name, names) if name in names else name)
    return names


def read_rows(header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, as wide as the header, with the line on which it starts."""
    width = len(header.names)
    with open_text(header.path, header.encoding, newline="") as file:
        for line, cells in split_cells(itertools.islice(file, header.line, None), header):
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                raise CaseframeError(
                    f"{header.path}, line {line}: {len(cells)} cells, but the header has {width}. "
                    f"Put double quotes around any cell that holds {header.separator!r}."
                )
            if "".join(cells).strip():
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
    with open_text(header.path, header.encoding) as file:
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
    filled = table.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    return table.filter(filled), filled.arg_true().cast(pl.Int64) + header.line + 1
