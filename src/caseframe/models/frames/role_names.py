"""Giving induced roles the names that a labelled file has for them."""

from dataclasses import dataclass, field

import polars as pl

from caseframe.learning.counting import commonest
from caseframe.learning.features import Template, values
from caseframe.models.srl.labellers import as_name

# From the most telling to the least. The last two serve frames that the file lacks.
KEYS: tuple[Template, ...] = (
    ("frame", "verb", "position", "role"),
    ("frame", "position", "role"),
    ("frame", "role"),
    ("position", "role"),
    ("role",),
)


@dataclass(frozen=True, eq=False)
class RoleNames:
    """`table` has the commonest `label` for each `value` of each of the `KEYS`, which are numbered in `key`."""

    table: pl.DataFrame = field(repr=False)

    @classmethod
    def of(cls, labelled: pl.DataFrame) -> RoleNames:
        label = as_name(pl.col("label"))
        tables = [labelled.select(key=n, value=values(labelled, key), label=label) for n, key in enumerate(KEYS)]
        counts = commonest(pl.concat(tables), "key", "value", "label")
        return cls(counts.unique(["key", "value"], keep="first", maintain_order=True).drop("count"))

    def rename(self, arguments: pl.DataFrame) -> pl.DataFrame:
        names = []
        for n, key in enumerate(KEYS):
            known = self.table.filter(key=n)
            names.append(values(arguments, key).replace_strict(known["value"], known["label"], default=None))
        return arguments.with_columns(role=pl.coalesce(*names, "role"))
