"""Summing counts as they come, in memory that does not grow with the corpus."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from caseframe.io.output import write_scratch

MERGED_PARTS = 8
# More distinct rows than this go to disk, in so many parts.
MAX_IN_MEMORY = 5_000_000
SPILLED_PARTS = 32


def commonest(table: pl.DataFrame, *columns: str, weight: str | None = None) -> pl.DataFrame:
    """The distinct rows of some columns with their `count`, the commonest first."""
    counts = table.group_by(columns).agg(count=(pl.col(weight).sum() if weight else pl.len()).cast(pl.Int64))
    return counts.sort(-pl.col("count"), *columns)


def merged(tables: list[pl.DataFrame]) -> pl.DataFrame:
    # Grouping takes ten times the memory of its rows, so do a part at a time.
    rows = pl.concat(tables)
    part = rows.to_series().hash() % MERGED_PARTS
    return pl.concat(
        rows.filter(part == n).group_by(pl.exclude("count")).agg(pl.col("count").sum()) for n in range(MERGED_PARTS)
    ).rechunk()


def running_sums(tables: Iterable[pl.DataFrame], schema: pl.Schema, max_rows: float) -> Iterator[pl.DataFrame]:
    """A sum each time that it has grown past `max_rows` rows, and one of the rest. A table may lack some columns."""
    pending = [schema.to_frame()]
    for table in tables:
        absent = [pl.lit(0 if name == "repeats" else None).alias(name) for name in schema if name not in table]
        pending.append(table.with_columns(absent).select(schema.names()).cast(schema))
        if sum(part.height for part in pending[1:]) > min(max(pending[0].height, 500_000), max_rows / 3):
            pending = [merged(pending)]
            if pending[0].height > max_rows:
                yield pending.pop()
                pending.append(schema.to_frame())
    yield merged(pending)


def add_up(tables: Iterable[pl.DataFrame], schema: pl.Schema) -> pl.DataFrame:
    return next(running_sums(tables, schema, float("inf")))


class Tally:
    """The sum of the `count` of each distinct row. If those are many, they wait on disk, parted by the column `key`."""

    def __init__(self, tables: Iterable[pl.DataFrame], schema: pl.Schema, key: pl.Expr) -> None:
        self.schema, self.whole, self.rows = schema, None, 0
        self.scratch = TemporaryDirectory(prefix="caseframe-")
        for number, table in enumerate(running_sums(tables, schema, MAX_IN_MEMORY)):
            self.rows += table.height
            if not number and table.height <= MAX_IN_MEMORY:
                self.whole = table
                break
            parts = table.select(key.cast(pl.String).hash() % SPILLED_PARTS).to_series()
            for part in range(SPILLED_PARTS):
                write_scratch(table.filter(parts == part), Path(self.scratch.name, f"{part}-{number}"))
            del table

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """All the rows with one key are in one part. `rows` is at least their number."""
        if self.whole is not None:
            yield self.whole
            return
        for part in range(SPILLED_PARTS):
            files = Path(self.scratch.name).glob(f"{part}-*")
            yield merged([pl.read_parquet(path, glob=False).cast(self.schema) for path in files])
