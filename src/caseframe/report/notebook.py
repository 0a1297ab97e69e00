"""Showing results in a notebook."""

import html
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Shown:
    table: pl.DataFrame
    rows: int

    def _repr_html_(self) -> str:
        def cells(tag: str, values: Iterable[object]) -> str:
            texts = ("" if v is None else f"{v:.3g}" if isinstance(v, float) else str(v) for v in values)
            row = "".join(f'<{tag} style="text-align:left">{html.escape(text)}</{tag}>' for text in texts)
            return f"<tr>{row}</tr>"

        body = cells("th", self.table.columns) + "".join(cells("td", row) for row in self.table.head(self.rows).rows())
        rest = f"<p>{self.table.height - self.rows:,} more rows</p>" * (self.table.height > self.rows)
        # Without those classes, a notebook would take the text between two dollar signs for a formula.
        return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>{rest}'


def display(table: pl.DataFrame, rows: int = 50) -> Shown:
    """A result with its sentences whole and without its bookkeeping. Polars's own view cuts text at 30 characters."""
    return Shown(table.select(pl.exclude("source", "line", "^.*_(token|start|end)$")), rows)
