"""Reading a user's table of tuples to score."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from caseframe.corpus.files import WORKBOOK, Format, ending
from caseframe.corpus.tables import find_header, key, read_table
from caseframe.preferences.slots import SLOTS, slot_columns


@dataclass(frozen=True)
class Stimuli:
    """`columns` has the column of each slot, or "" for none. `lines` has the line of each row."""

    table: pl.DataFrame
    columns: dict[str, str]
    lines: pl.Series


def read_stimuli(path: Path, columns: Mapping[str, str], encoding: str = "utf-8") -> Stimuli:
    header = find_header(path, [*SLOTS, *filter(None, columns.values())], encoding)
    found = slot_columns(header.names, columns, str(path))
    table, lines = read_table(header)
    return Stimuli(table, dict.fromkeys(SLOTS, "") | found, lines)


def has_ratings(path: Path, encoding: str) -> bool:
    if not path.is_file() or ending(path) not in (*Format.TABLE.value, WORKBOOK):
        return False
    names = set(map(key, find_header(path, [*SLOTS, "rating"], encoding).names))
    return "rating" in names and "text" not in names
