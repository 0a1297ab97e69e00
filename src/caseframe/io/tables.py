"""Reading the rows of CSV and TSV files as people save them. Every cell stays a string."""

import csv
import itertools
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError, RecordError
from caseframe.io.files import bounded_lines
from caseframe.io.headers import Header, key

log = logging.getLogger(__name__)

INDENT = re.compile(r"\n\t+")


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or `name_2`, `name_3`... if it is taken."""
    keys = set(map(key, taken))
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if key(candidate) not in keys)


def column_names(header: Header) -> list[str]:
    """The header's names, with a suffix on any that repeats."""
    names: dict[str, None] = {}
    for name in header.names:
        names[free_name(name, names) if name in names else name] = None
    return list(names)


def log_titles(header: Header) -> None:
    if header.titles:
        log.info(f"{header.source}: line {header.line} is the header, and the lines above it are taken for a title.")


def read_rows(header: Header, *, lenient: bool = False) -> Iterator[tuple[int, Any]]:
    """Each row that is not blank, as wide as the header, with the line on which it starts.

    If `lenient`, a row that is too wide gives its error in place of its cells.
    """
    width = len(header.names)
    log_titles(header)
    with header.open("") as file:
        for line, cells in split_cells(itertools.islice(bounded_lines(file, header.source), header.line, None), header):
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                quoting = f"Put double quotes around any cell that holds {header.separator!r}."
                remedy = quoting if header.sheet is None else "Give each column a name."
                error = RecordError(
                    f"{header.source}, line {line}: {len(cells)} cells, but the header has {width}. {remedy}"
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
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if header.separator != "\t":
                raise CaseframeError(
                    f"{header.source}, line {number}: a quoted cell is not closed properly. "
                    'Close it, and write any quote inside it twice ("").'
                ) from None
            cells = None
        if cells is None or (header.separator == "\t" and is_quotation(cells, taken, len(header.names))):
            yield from enumerate((line.rstrip("\r\n").split("\t") for line in taken), number)
        else:
            yield number, cells
        number += len(taken)
        taken.clear()


def is_quotation(cells: Sequence[str], lines: Sequence[str], width: int) -> bool:
    """Whether the quotes of a TSV have swallowed the ends of cells or rows, rather than enclosed one cell.

    Each line is then a row by itself, and the quotes enclose a tab for each row that they cross, besides any indent.
    """
    if not (tabs := sum(INDENT.sub("", cell).count("\t") for cell in cells if "\t" in cell)):
        return False
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    if len(lines) == 1:
        return widths == [width]
    return max(widths) <= width and tabs >= len(widths) - 1


def read_table(header: Header) -> tuple[pl.DataFrame, pl.Series]:
    """The whole table, and the line of each row."""
    names = column_names(header)
    if (unquoted := read_unquoted(header, names)) is not None:
        log_titles(header)
        return unquoted
    rows = list(read_rows(header))
    table = pl.DataFrame([cells for _, cells in rows], schema=dict.fromkeys(names, pl.String), orient="row")
    return table, pl.Series([line for line, _ in rows], dtype=pl.Int64)


def read_unquoted(header: Header, names: Sequence[str]) -> tuple[pl.DataFrame, pl.Series] | None:
    """Polars is many times faster than `read_rows`, and agrees with it on a table without quotes or extra cells."""
    with header.open() as file:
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
