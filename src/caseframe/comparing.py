"""`compare`, and its table and page."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.storing import WITH_ENTITIES, build_corpus
from caseframe.applications.comparison.differences import PREFIXES, differences, with_quotations
from caseframe.applications.comparison.patterns import PATTERN
from caseframe.applications.comparison.units import DOCUMENT, PASSAGE, SENTENCE, assign_units
from caseframe.errors import CaseframeError
from caseframe.io.files import PathLike, own_name
from caseframe.io.inputs import find_files
from caseframe.io.reading import Reading
from caseframe.model import Model
from caseframe.models.settings import BOUNDS
from caseframe.report.html import Page, build_page

log = logging.getLogger(__name__)

MAX_ON_PAGE = 4_000
FALSE_DISCOVERY_RATE = 0.05
# Four units and four others can be dealt out in only 35 ways, which is too few for any discovery.
FEW_UNITS = 5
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


def open_side(side: Side, reading: Reading, stack: ExitStack) -> Corpus:
    if not isinstance(side, Model):
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        return build_corpus(find_files(side, reading), scratch, reading, ("tokens", *WITH_ENTITIES))
    if side.corpus is None:
        raise CaseframeError("A model that is kept without its corpus can't be compared. Give its text instead.")
    return side.corpus


def names_of(sides: list[Side]) -> list[str]:
    lettered = list(zip("AB", sides, strict=False))
    names = [letter if isinstance(side, Model) else own_name(side) for letter, side in lettered]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({letter})" for letter, name in zip("AB", names, strict=True)]


def log_findings(found: Comparison) -> None:
    sure = (found.table["q"] <= FALSE_DISCOVERY_RATE).sum()
    smallest, size = min(found.units.items(), key=lambda group: group[1])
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
    if abs(min_count) > BOUNDS["min_count"][1]:
        raise CaseframeError(f"--min-count can be at most {BOUNDS['min_count'][1]:,}, not {min_count:,}.")
    sides = [side for side in (first, second) if side is not None]
    names = names_of(sides)
    with ExitStack() as stack:
        corpora = {name: open_side(side, reading or Reading(), stack) for name, side in zip(names, sides, strict=True)}
        sentences, unit = assign_units(corpora, by, unit)
        table, groups = differences(corpora, sentences, min_count)
        table = with_quotations(table, {None if by else name: own for name, own in corpora.items()})
    rates = [(10_000 * pl.col(f"{s}count") / pl.col(f"{s}events")).round(2).alias(f"{s}per_10k") for s in PREFIXES]
    ratios = pl.col("log_ratio", "low", "high").round(2)
    figures = [pl.col("count", "other_count"), *rates, ratios, pl.col("q").round_sig_figs(2)]
    table = table.select("group", *PATTERN[:-1], *figures, pl.col("^.*example.*$"), "units", "other_units", "stance")
    title = f"{names[0]} by {by}" if by else " and ".join(names)
    events, units = (dict(groups.select("group", name).rows()) for name in ("events", "units"))
    log_findings(found := Comparison(table, events, title, unit, units))
    return found
