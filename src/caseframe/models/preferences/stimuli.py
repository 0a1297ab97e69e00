"""Reading a user's table of tuples."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from caseframe.io.files import Format, Source
from caseframe.io.headers import Header, find_header
from caseframe.io.tables import read_table
from caseframe.models.preferences.columns import named_columns, slot_columns
from caseframe.models.preferences.slots import TUPLE_SLOTS, check_slot


class Stimuli(NamedTuple):
    """`columns` has the column of each slot, or "" for none. `lines` has the line of each row."""

    table: pl.DataFrame
    columns: dict[str, str]
    lines: pl.Series


def read_tuples(header: Header, columns: Mapping[str, str]) -> Stimuli:
    with header.explaining():
        named_columns(header.names, {check_slot(slot): name for slot, name in columns.items()}, str(header.source))
    table, lines = read_table(header)
    return Stimuli(table, dict.fromkeys(TUPLE_SLOTS, "") | slot_columns(table, columns, str(header.source)), lines)


def read_stimuli(source: Source, columns: Mapping[str, str]) -> Stimuli:
    return read_tuples(find_header(source, [*TUPLE_SLOTS, *filter(None, columns.values())]), columns)


def has_ratings(source: Source) -> bool:
    keys = find_header(source, [*TUPLE_SLOTS, "rating"]).keys if source.format is Format.TABLE else set()
    return "rating" in keys and "text" not in keys
