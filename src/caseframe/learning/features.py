"""Features: values of a table's columns, alone or combined, each with a row in a table of weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

# The columns whose values make one feature, such as ("verb", "position").
Template = tuple[str, ...]
ENTRY_SCHEMA = pl.Schema({"template": pl.String, "value": pl.String})


def values(table: pl.DataFrame, template: Template) -> pl.Series:
    return table.select(pl.concat_str(template, separator="\t")).to_series()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`entries` has a `template` and a `value` for the rows from 1 on. Row 0 stands for any other value."""

    templates: tuple[Template, ...]
    entries: pl.DataFrame

    def __len__(self) -> int:
        return self.entries.height + 1

    @classmethod
    def of(cls, table: pl.DataFrame, templates: Sequence[Template], least: int = 1) -> "Vocabulary":
        """The values that `table` has at least `least` times."""
        parts = [
            values(table, template)
            .rename("value")
            .value_counts()
            .filter(pl.col("count") >= least)
            .select(pl.lit("+".join(template)).alias("template"), pl.col("value").sort())
            for template in templates
        ]
        return cls(tuple(templates), pl.concat([ENTRY_SCHEMA.to_frame(), *parts]))

    def rows(self, table: pl.DataFrame) -> list[NDArray[np.int32]]:
        """For each template, the row of each item of `table`."""
        found = []
        for template in self.templates:
            own = self.entries.with_row_index("row", 1).filter(pl.col("template") == "+".join(template))
            rows = values(table, template).replace_strict(own["value"], own["row"], default=0, return_dtype=pl.Int32)
            found.append(rows.to_numpy())
        return found
