"""`compare`, and its table and page."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.annotation.corpus import Corpus
from caseframe.applications.comparison.keyness import keyness
from caseframe.applications.comparison.patterns import PATTERN, count_patterns, verbal_events
from caseframe.applications.comparison.units import DOCUMENT, PASSAGE, SENTENCE, assign_units
from caseframe.errors import CaseframeError
from caseframe.extraction import build_corpus
from caseframe.io.files import PathLike, own_name
from caseframe.io.inputs import MANIFEST, find_files
from caseframe.io.reading import Reading
from caseframe.io.sentences import spell_sentences
from caseframe.model import Model, load
from caseframe.models.settings import MAXIMA
from caseframe.report.html import Page, build_page
from caseframe.report.sentences import document_names

log = logging.getLogger(__name__)

MAX_ON_PAGE = 4_000
FALSE_DISCOVERY_RATE = 0.05
# Four units and four others can be dealt out in only 35 ways, which is too few for any discovery.
FEW_UNITS = 5
SIDES = ("", "other_")
Side = Model | PathLike


@dataclass(frozen=True)
class Comparison:
    """`table` has a row for each pattern that a `group` has more of than the rest, the surest first.

    `events` and `units` have the size of each group. `unit` is the kind of those.
    """

    table: pl.DataFrame
    events: Mapping[str, int]
    title: str
    unit: str
    units: Mapping[str, int]

    def page(self) -> Page:
        # Every discovery comes before any other row is given room.
        place = (pl.col("q") > FALSE_DISCOVERY_RATE).rank("ordinal").over("group")
        rows = self.table.filter(place <= MAX_ON_PAGE // len(self.events))
        groups = [(group, events, self.units[group]) for group, events in self.events.items()]
        index = {"title": self.title, "unit": self.unit, "groups": groups, "left": self.table.height - rows.height}
        return build_page({"index": index | {"rows": rows.rows(named=True)}})

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def with_example_sentences(table: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The group's first `sentence` with the pattern, and that of the `other_group` that has it most."""
    count, leader = pl.col("count"), pl.col("pattern").is_first_distinct()
    cells = counts.group_by("pattern", "group").agg(count.sum(), pl.col("sentence").min())
    cells = cells.sort("pattern", "count", "group", descending=[False, True, False])
    others = {
        f"other_{name}": pl.when(leader)
        .then(pl.when(pl.col("pattern").shift(-1) == pl.col("pattern")).then(pl.col(name).shift(-1)))
        .otherwise(pl.when(leader).then(name).forward_fill())
        for name in ("sentence", "group")
    }
    return table.join(cells.select("pattern", "group", "sentence", **others), on=["pattern", "group"])


def with_examples(table: pl.DataFrame, corpora: Mapping[str | None, Corpus]) -> pl.DataFrame:
    """`corpora` has that of each group, or one under None for them all."""
    rows = pl.concat(table.select(group=side + "group", sentence=side + "sentence") for side in SIDES)
    rows = rows.with_row_index("row").drop_nulls()
    texts, documents = (pl.repeat(None, 2 * table.height, dtype=pl.String, eager=True) for _ in range(2))
    for group, corpus in corpora.items():
        own = rows if group is None else rows.filter(group=group)
        for parsed in corpus.parsed():
            here = own.join(parsed.sentences, on="sentence")
            texts.scatter(here["row"], spell_sentences(parsed.tokens, here))
            documents.scatter(here["row"], document_names(here))
    return table.with_columns(
        column.slice(n * table.height, table.height).alias(side + name)
        for n, side in enumerate(SIDES)
        for name, column in (("example", texts), ("example_document", documents))
    )


def open_side(side: Side, reading: Reading, stack: ExitStack) -> Corpus:
    if not isinstance(side, Model) and not Path(side, MANIFEST).is_file():
        return build_corpus(find_files(side, reading), Path(stack.enter_context(TemporaryDirectory())), reading)[0]
    if (corpus := (side if isinstance(side, Model) else load(Path(side))).corpus) is None:
        raise CaseframeError("A model that is kept without its corpus can't be compared. Give its text instead.")
    return corpus


def names_of(sides: list[Side]) -> list[str]:
    lettered = list(zip("AB", sides, strict=False))
    names = [letter if isinstance(side, Model) else own_name(side) for letter, side in lettered]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({letter})" for letter, name in zip("AB", names, strict=True)]


def differences(corpora: Mapping[str, Corpus], sentences: pl.DataFrame, min_count: int) -> tuple[pl.DataFrame, ...]:
    """The rows of the result, with their examples as numbers; and the `events` and `units` of each group."""
    patterns, counts, units = count_patterns(verbal_events(corpora.values(), sentences), min_count)
    if units.height:
        group_of = sentences.select("unit", pl.col("group").cast(pl.String)).unique("unit")
        units = units.join(group_of, on="unit", maintain_order="left")
    if units.is_empty() or units["group"].n_unique() < 2:
        raise CaseframeError(f"Fewer than two groups of {' and '.join(corpora)} have any events. Check the input.")
    groups = units.group_by("group").agg(pl.col("events").sum(), units=pl.len()).sort("group")
    # A unit without events is left out.
    rows = np.searchsorted(units["unit"].to_numpy(), counts["unit"].to_numpy())
    matrix = sparse.csr_array((counts["count"], (rows, counts["pattern"])), (units.height, patterns.height))
    table = keyness(matrix, units["events"].to_numpy(), units["group"].rank("dense").to_numpy().astype(np.int64) - 1)
    table = table.with_columns(pl.col("pattern").cast(pl.UInt32), group=groups["group"].gather(table["group"]))
    table = with_example_sentences(table, counts.with_columns(units["group"].gather(rows)))
    table = table.sort(-pl.col("low"), "group", "pattern")
    return table.hstack(patterns[table["pattern"]]), groups


def log_findings(found: Comparison) -> None:
    sure, (smallest, size) = (
        (found.table["q"] <= FALSE_DISCOVERY_RATE).sum(),
        min(found.units.items(), key=lambda g: g[1]),
    )
    log.info(
        f"Compared {len(found.units)} groups in {sum(found.units.values()):,} units (--unit {found.unit}). "
        f"{sure:,} of {found.table.height:,} rows have q ≤ {FALSE_DISCOVERY_RATE}."
    )
    if not sure and size < FEW_UNITS and found.unit != SENTENCE:
        finer = {DOCUMENT: PASSAGE, PASSAGE: SENTENCE}.get(found.unit, DOCUMENT)
        log.warning(
            f"'{smallest}' has only {size} unit(s), which may be too few to tell a difference from chance. "
            f"--unit {finer} compares just these texts, and takes their {finer}s to be independent."
        )


def compare(
    first: Side,
    second: Side | None = None,
    *,
    by: str | None = None,
    unit: str | None = None,
    min_count: int = 5,
    reading: Reading | None = None,
) -> Comparison:
    """Compare two corpora, or within one, each value of the metadata `by` with the rest.

    A corpus is a model, a model's folder, or a file or folder of text. `unit` is the metadata whose values are
    independent, or `document`, `passage` or `sentence`. Patterns seen fewer than `min_count` times are left out.
    """
    if (second is None) == (by is None):
        raise CaseframeError("Give either two corpora, or one with --by COLUMN.")
    if abs(min_count) > MAXIMA["min_count"]:
        raise CaseframeError(f"--min-count can be at most {MAXIMA['min_count']:,}, not {min_count:,}.")
    sides = [side for side in (first, second) if side is not None]
    names = names_of(sides)
    with ExitStack() as stack:
        corpora = {name: open_side(side, reading or Reading(), stack) for name, side in zip(names, sides, strict=True)}
        sentences, unit = assign_units(corpora, by, unit)
        table, groups = differences(corpora, sentences, min_count)
        table = with_examples(table, {None if by else name: own for name, own in corpora.items()})
    table = table.select(
        "group",
        *PATTERN,
        "count",
        "other_count",
        *((10_000 * pl.col(f"{s}count") / pl.col(f"{s}events")).round(2).alias(f"{s}per_10k") for s in SIDES),
        pl.col("log_ratio", "low", "high").round(2),
        pl.col("q").round_sig_figs(2),
        pl.col("^.*example.*$"),
        "units",
        "other_units",
    )
    title = f"{names[0]} by {by}" if by else " and ".join(names)
    events, units = (dict(groups.select("group", name).rows()) for name in ("events", "units"))
    log_findings(found := Comparison(table, events, title, unit, units))
    return found
