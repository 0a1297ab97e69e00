"""Features: values of a table's columns, alone or combined, each with a row in a table of weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

# The columns whose values make one feature, such as ("verb", "position").
Template = tuple[str, ...]
NO_ENTRIES = pl.DataFrame(schema={"template": pl.String, "value": pl.String, "count": pl.Int64})


def values(table: pl.DataFrame, template: Template) -> pl.Series:
    """A column of lists is a *bag*, with several values for each item. It stands alone in its template."""
    if is_bag(table, template):
        return table[template[0]].explode(empty_as_null=False, keep_nulls=False)
    return table.select(pl.concat_str([pl.nth(table.columns.index(name)) for name in template], separator="\t"))[:, 0]


def codes(strings: pl.Series) -> NDArray[np.int32]:
    """Each string's place among the distinct ones, in order."""
    return strings.cast(pl.Enum(strings.unique().sort())).to_physical().to_numpy().astype(np.int32)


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
    def of(
        cls, table: pl.DataFrame, templates: Sequence[Template], min_count: int = 1, max_size: float = math.inf
    ) -> Vocabulary:
        return cls.counted({template: values(table, template) for template in templates}, min_count, max_size)

    @classmethod
    def counted(cls, seen: Mapping[Template, pl.Series], min_count: int, max_size: float) -> Vocabulary:
        """The commonest of the values that were `seen` for each template."""
        counts = (
            own.drop_nulls().rename("value").value_counts().sort("value").with_columns(template=pl.lit("+".join(name)))
            for name, own in seen.items()
        )
        entries = pl.concat([NO_ENTRIES, *counts], how="diagonal_relaxed")
        return cls(tuple(seen), entries.filter(is_frequent(min_count, max_size)).drop("count"))

    @cached_property
    def by_template(self) -> dict[Template, pl.DataFrame]:
        """Each `value` with its `row`."""
        rows = self.entries.with_row_index("row", 1)
        return {own: rows.filter(pl.col("template") == "+".join(own)).drop("template") for own in self.templates}

    def rows(self, table: pl.DataFrame) -> list[NDArray[np.int32]]:
        """For each template, the row of each item of `table`. For a bag, a matrix that is padded with row 0."""
        found = []
        for template in self.templates:
            own = self.by_template[template]
            rows = values(table, template).replace_strict(own["value"], own["row"], default=0, return_dtype=pl.Int32)
            found.append(padded(rows.to_numpy(), table[template[0]]) if is_bag(table, template) else rows.to_numpy())
        return found


def is_frequent(min_count: int, max_size: float) -> pl.Expr:
    """The rows that a vocabulary keeps, by their `count`. Of equal ones, the earlier."""
    return (pl.col("count") >= min_count) & (pl.col("count").rank("ordinal", descending=True) <= max_size)


def padded(rows: NDArray[np.int32], bags: pl.Series) -> NDArray[np.int32]:
    lengths = bags.list.len().fill_null(0).to_numpy()
    matrix = np.zeros((len(bags), lengths.max(initial=1)), np.int32)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = rows
    return matrix
