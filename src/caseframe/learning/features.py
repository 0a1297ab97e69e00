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
    """A column of lists is a *bag*, with several values for each item. It stands alone in its template."""
    if is_bag(table, template):
        return table[template[0]].explode(empty_as_null=False, keep_nulls=False)
    return table.select(pl.concat_str([pl.nth(table.columns.index(name)) for name in template], separator="\t"))[:, 0]


def is_bag(table: pl.DataFrame, template: Template) -> bool:
    return table.schema[template[0]] == pl.List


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
            .drop_nulls()
            .value_counts()
            .filter(pl.col("count") >= least)
            .select(pl.lit("+".join(template)).alias("template"), pl.col("value").sort())
            for template in templates
        ]
        return cls(tuple(templates), pl.concat([ENTRY_SCHEMA.to_frame(), *parts]))

    def rows(self, table: pl.DataFrame) -> list[NDArray[np.int32]]:
        """For each template, the row of each item of `table`. For a bag, a matrix that is padded with row 0."""
        found = []
        for template in self.templates:
            own = self.entries.with_row_index("row", 1).filter(pl.col("template") == "+".join(template))
            rows = values(table, template).replace_strict(own["value"], own["row"], default=0, return_dtype=pl.Int32)
            found.append(padded(rows.to_numpy(), table[template[0]]) if is_bag(table, template) else rows.to_numpy())
        return found


def padded(rows: NDArray[np.int32], bags: pl.Series) -> NDArray[np.int32]:
    lengths = bags.list.len().fill_null(0).to_numpy()
    matrix = np.zeros((len(bags), lengths.max(initial=1)), np.int32)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = rows
    return matrix
