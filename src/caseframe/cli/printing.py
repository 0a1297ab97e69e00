"""Showing results: aligned on a terminal, and as TSV anywhere else."""

import sys
from collections.abc import Collection
from pathlib import Path

import polars as pl

from caseframe.io.output import write_table


def show(table: pl.DataFrame, output: Path | None = None, *, verbatim: Collection[str] = ()) -> None:
    if output is not None or not sys.stdout.isatty():
        write_table(table, output, verbatim=verbatim)
    else:
        print(aligned(table))


def aligned(table: pl.DataFrame) -> str:
    def text(value: object) -> str:
        shown = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        return "".join(character if character.isprintable() else " " for character in shown)

    columns = []
    for column in table:
        cells = [text(value) for value in (column.name, *column)]
        pad, width = str.rjust if column.dtype.is_numeric() else str.ljust, max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
