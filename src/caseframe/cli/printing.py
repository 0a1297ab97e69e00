"""Showing results: aligned on a terminal, and as TSV anywhere else."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.corpus.output import write_table
from caseframe.corpus.reading import Reading


def show(table: pl.DataFrame, output: Path | None = None, *, verbatim: Collection[str] = ()) -> None:
    if output is not None or not sys.stdout.isatty():
        write_table(table, output, verbatim=verbatim)
    else:
        print(aligned(table))


def show_labels(part: Any, inputs: Sequence[Path], output: Path | None, reading: Reading) -> None:
    if output is None:
        show(part.label_files(inputs, reading=reading))
    else:
        part.label_files(inputs, output, reading=reading)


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
