"""Finding the header of a table, under any title and whatever its separator."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TextIO

from caseframe.errors import CaseframeError
from caseframe.io.files import MAX_LINE_LENGTH, WORKBOOK, Source, bounded_lines, ending
from caseframe.io.workbooks import Sheet, read_sheets

SEPARATORS = "\t,;|"
HEADER_SEARCH_LINES = 50
SPREADSHEET_ENDINGS = (".xls", ".ods", ".numbers")
# A number or a sentence, as a column's name seldom is.
VALUE = re.compile(r"[-+]?\d[\d.,]*|(?:\S+\s+){2,}\S*[.!?]")


def key(name: str) -> str:
    """A column's name as it is compared: letter case and outer spaces don't count."""
    return name.strip().casefold()


@dataclass(frozen=True)
class Header:
    """A table's `names`, the `line` on which they end, and how many lines of `titles` stand above them.

    `passed_over` is a line that has the wanted names, but reads as data.
    """

    source: Source
    line: int
    separator: str
    names: list[str]
    titles: int = 0
    passed_over: int | None = None
    sheet: Sheet | None = field(default=None, repr=False)

    @property
    def keys(self) -> set[str]:
        return set(map(key, self.names))

    def open(self, newline: str | None = None) -> AbstractContextManager[TextIO]:
        """The whole table. A workbook's sheet comes as CSV."""
        return io.StringIO(self.sheet.text, newline) if self.sheet else self.source.open_text(newline=newline)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Add to an error about the columns that another line may have been meant for the header."""
        try:
            yield
        except CaseframeError as error:
            doubt = f" If line {self.passed_over} is the header, delete the lines above it: they read as the table's."
            raise CaseframeError(f"{error}{doubt * bool(self.passed_over)}") from None


@dataclass(frozen=True)
class Row:
    """The `cells` from the line `start` to the line `end`."""

    start: int
    end: int
    cells: list[str]

    @cached_property
    def keys(self) -> set[str]:
        """Each once, since a merged cell repeats its text."""
        return set(map(key, self.cells)) - {""}


@dataclass(frozen=True)
class Opening:
    """The first `rows` of a table that are not blank, if `separator` is the right one."""

    separator: str
    rows: list[Row]

    @classmethod
    def of(cls, lines: Sequence[str], separator: str) -> Opening:
        reader, rows, start = csv.reader(lines, delimiter=separator), [], 1
        with suppress(csv.Error):
            for cells in reader:
                rows.append(Row(start, reader.line_num, cells))
                start = reader.line_num + 1
        return cls(separator, [row for row in rows if row.keys])

    @cached_property
    def in_columns(self) -> Counter[tuple[int, str]]:
        """How many different rows have each text in each column. A header may be repeated."""
        distinct = {tuple(map(key, row.cells)) for row in self.rows}
        return Counter((n, cell) for cells in distinct for n, cell in enumerate(cells) if cell)

    def is_data(self, number: int, wanted: set[str]) -> bool:
        """Whether a row stands under others of its kind. A title is narrower than its table, or is set apart."""
        row = self.rows[number]
        wide = [above for above in self.rows[:number] if len(above.keys) >= max(2, len(row.keys) - 1)]
        if not wide or len(row.cells) < 2:
            return False
        if any(VALUE.fullmatch(key(cell)) or self.in_columns[n, key(cell)] > 1 for n, cell in enumerate(row.cells)):
            return True
        alike = [above for above in wide if len(above.cells) == len(row.cells) and len(above.keys) >= len(row.keys)]
        return bool(alike) and alike[-1].end + 1 == row.start and (len(alike) > 1 or not row.keys <= wanted)

    def fits(self, number: int) -> bool:
        """Whether most of the rows below a row have as many cells."""
        below = [len(row.cells) == len(self.rows[number].cells) for row in self.rows[number + 1 :]]
        return 2 * sum(below) >= max(1, len(below))


def choose_header(blank: Header, wanted: set[str]) -> Header | None:
    """`blank` says where the table is."""
    with blank.open("") as file:
        lines = list(itertools.islice(bounded_lines(file, blank.source), 2 * HEADER_SEARCH_LINES))
    if any("\0" in line for line in lines[:1]):
        raise blank.source.not_text("utf-16")
    openings = [Opening.of(lines, separator) for separator in ("," if blank.sheet else SEPARATORS)]
    places = [(own, n) for own in openings for n, row in enumerate(own.rows) if row.start <= HEADER_SEARCH_LINES]
    data = {own.rows[n].start for own, n in places if own.is_data(n, wanted)}

    def merit(place: tuple[Opening, int]) -> tuple[int, ...]:
        row = place[0].rows[place[1]]
        fits, named = place[0].fits(place[1]) and len(row.keys) > 1, min(len(row.keys & wanted), 2)
        if not named:
            return 0, fits, len(row.keys), -row.start
        return 1 + fits, named if fits else 0, len(row.keys) > 1 or place[0].fits(place[1]), -row.start

    def header(place: tuple[Opening, int]) -> Header:
        row = place[0].rows[place[1]]
        return replace(blank, line=row.end, separator=place[0].separator, names=row.cells, titles=place[1])

    if not places:
        return None
    best = header(max((place for place in places if place[0].rows[place[1]].start not in data), key=merit))
    rivals = [row for own, n in places if (row := own.rows[n]).start in data and row.keys & wanted]
    if not best.keys & wanted:
        return replace(best, passed_over=min((row.start for row in rivals), default=None))
    if rival := next((row for row in rivals if row.keys <= wanted and len(row.keys) > len(best.keys & wanted)), None):
        raise CaseframeError(
            f"{blank.source}: line {best.line} or line {rival.start} may be the header. "
            "Delete any lines above the header, or name its other columns with --column."
        )
    return best


def find_header(source: Source, wanted: Collection[str]) -> Header:
    """The row that names `wanted` columns, and is no row of data. That passes over titles and notes.

    Without such a row, the first of the widest stands in, so that the caller can say which columns it found.
    """
    if ending(source.path) in SPREADSHEET_ENDINGS:
        raise CaseframeError(f"{source} is a kind of workbook that can't be read. Save it as .xlsx or CSV (UTF-8).")
    csv.field_size_limit(MAX_LINE_LENGTH)
    keys = set(map(key, wanted))
    sheets: Sequence[Sheet | None] = read_sheets(source) if source.path.suffix.lower() == WORKBOOK else [None]
    found = [header for sheet in sheets if (header := choose_header(Header(source, 0, "", [], sheet=sheet), keys))]
    if not found:
        raise CaseframeError(f"{source} is empty. A table needs a header and at least one row.")
    best = max(found, key=lambda header: (min(len(header.keys & keys), 2), len(header.keys)))
    named = min(len(best.keys & keys), 2)
    if named and len(rivals := [h.sheet.title for h in found if h.sheet and len(h.keys & keys) >= named]) > 1:
        raise CaseframeError(f"{source} has several sheets that could be meant: {', '.join(rivals)}. Hide all but one.")
    if best.sheet and (cells := [cell for line, cell in best.sheet.uncomputed if line > best.titles]):
        raise CaseframeError(
            f"{source}, cell {cells[0]} of the sheet '{best.sheet.title}': this formula has no stored value. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    return best
