"""Who does what to whom more in one corpus, or one part of it, than in another."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control, norm

from caseframe.corpus.files import PathLike, find_files
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import spell_sentences
from caseframe.corpus.tables import key
from caseframe.errors import CaseframeError
from caseframe.extraction import build_corpus
from caseframe.model import Model, load
from caseframe.preferences.counts import MOST_FILLERS, NOMINALS
from caseframe.report.html import Page, build_page
from caseframe.report.sentences import document_names
from caseframe.storage.corpus import Corpus
from caseframe.storage.folders import MANIFEST

PATTERN = ["subject", "verb", "negated", "object", "preposition", "oblique"]
MOST_GROUPS = 200
MOST_ON_PAGE = 4_000
# Events come in bursts, so the units that count as independent are documents, and in a long one, runs of sentences.
SENTENCES_IN_UNIT = 100
Side = Model | PathLike


@dataclass(frozen=True)
class Comparison:
    """`table` has a row for each pattern that a `group` has more of than the rest, the surest first."""

    table: pl.DataFrame
    events: Mapping[str, int]
    title: str

    def page(self) -> Page:
        rows = self.table.filter(pl.int_range(pl.len()).over("group") < MOST_ON_PAGE // len(self.events))
        index = {"title": self.title, "groups": list(self.events.items()), "left": self.table.height - rows.height}
        return build_page({"index": index | {"rows": rows.rows(named=True)}})

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def patterns(events: pl.DataFrame) -> pl.DataFrame:
    """Each event's verb with its subject, its object, both, and each oblique. `events` has a `group` and a `unit`."""
    slot, argument = pl.col("slot"), pl.col("argument")
    named = pl.when(pl.col("argument_class") == "PROPN").then(argument).otherwise(argument.str.to_lowercase())
    rows = events.filter(pl.col("argument_class").is_in(NOMINALS), pl.int_range(pl.len()).over("event") < MOST_FILLERS)
    rows = rows.with_columns(verb=pl.col("predicate").str.to_lowercase(), argument=named)
    common = ["group", "unit", "sentence", "event", "verb", "negated"]
    subjects, objects = (
        rows.filter(slot == name).select(*common, argument.alias(name)) for name in ("subject", "object")
    )
    both = subjects.join(objects.select("event", "object", denied="negated"), on="event")
    both = both.with_columns(pl.col("negated") | pl.col("denied")).drop("denied")
    obliques = rows.filter(slot.is_in(["oblique", "recipient"])).select(
        *common,
        preposition=pl.when(slot == "recipient").then(pl.lit("(recipient)")).otherwise("preposition"),
        oblique=argument,
    )
    found = pl.concat([subjects, objects, both, obliques], how="diagonal")
    return found.with_columns(pl.col("subject", "object", "preposition", "oblique").fill_null("")).unique(
        ["event", *PATTERN]
    )


def grouped(corpus: Corpus, name: str | None, column: str | None) -> Iterator[pl.DataFrame]:
    """The verbal events, a chunk at a time. A document with no value in the `column` is left out."""
    fields: dict[str, None] = {}
    found = False
    for events in corpus.chunks("events"):
        group = pl.lit(name)
        if column is not None:
            described = {text: json.loads(text) for text in events["metadata"].unique(maintain_order=True)}
            fields |= dict.fromkeys(field for own in described.values() for field in own)
            values = {
                text: next((v.strip() or None for f, v in own.items() if key(f) == key(column)), None)
                for text, own in described.items()
            }
            group = pl.col("metadata").replace_strict(values, return_dtype=pl.String)
            if key(column) == "document" and not any(values.values()):
                group = pl.lit(document_names(events))
        unit = pl.struct("source", "document", pl.col("sentence") // SENTENCES_IN_UNIT).rle_id()
        events = events.with_columns(group=group, unit=unit).filter(pl.col("slot") != "adjective").drop_nulls("group")
        found |= events.height > 0
        yield events
    if not found:
        cause = f"no metadata named '{column}'. Found: {', '.join([*fields, 'document'])}" if column else "no events"
        raise CaseframeError(f"{name} has {cause}.")


def count_patterns(chunks: Iterator[pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For each group and pattern: its `count`, the sum of its units' `squares`, and its first `sentence`."""
    keys, counts, sizes = ["group", *PATTERN], list[pl.DataFrame](), []
    sums = (pl.col("count", "squares").sum(), pl.col("sentence").min())
    for events in chunks:
        sizes.append(events.group_by("group").agg(events=pl.col("event").n_unique(), units=pl.col("unit").n_unique()))
        units = patterns(events).group_by(*keys, "unit").agg(pl.col("sentence").min(), count=pl.len().cast(pl.Int64))
        counts.append(units.with_columns(squares=pl.col("count") ** 2).group_by(keys).agg(*sums))
        if sum(part.height for part in counts[1:]) > max(counts[0].height, 1_000_000):
            counts = [pl.concat(counts).group_by(keys).agg(*sums)]
    return pl.concat(counts).group_by(keys).agg(*sums), pl.concat(sizes).group_by("group").sum().sort("group")


def differences(counts: pl.DataFrame, sizes: pl.DataFrame, min_count: int) -> pl.DataFrame:
    """log2 of the ratio of rates, with half an event added to each count, and a variance that is robust to bursts."""
    count, sentence = pl.col("count"), pl.col("sentence")
    table = (
        counts.filter(count.sum().over(PATTERN) >= min_count).join(sizes, on="group").sort(*PATTERN, -count, "group")
    )
    first = pl.int_range(pl.len()).over(PATTERN) == 0
    table = table.with_columns(
        *((pl.col(name).sum().over(PATTERN) - pl.col(name)).alias(f"other_{name}") for name in ("count", "squares")),
        *((int(sizes[name].sum()) - pl.col(name)).alias(f"other_{name}") for name in ("events", "units")),
        *(
            pl.when(first).then(c.shift(-1)).otherwise(c.first()).over(PATTERN).alias(f"other_{c.meta.output_name()}")
            for c in (sentence, pl.col("group"))
        ),
    )
    rates, variances = [], []
    for side in ("", "other_"):
        n, squares, events, units = (pl.col(side + name) for name in ("count", "squares", "events", "units"))
        rates.append((n + 0.5) / events)
        variances.append(pl.max_horizontal(1 / (n + 0.5), squares / (n + 0.5) ** 2 - 1 / units))
    ratio, error = (rates[0] / rates[1]).log(2), (variances[0] + variances[1]).sqrt() / np.log(2)
    table = table.with_columns(log_ratio=ratio, low=ratio - 1.96 * error, high=ratio + 1.96 * error, z=ratio / error)
    # With two groups, each pattern is one test, seen from both sides.
    table = table.filter(pl.col("log_ratio") > 0) if sizes.height == 2 else table
    chances = 2 * norm.sf(table["z"].abs().to_numpy())
    table = table.with_columns(q=false_discovery_control(chances) if table.height else pl.lit(1.0))
    return table.filter(pl.col("log_ratio") > 0).sort(-pl.col("low"), "group", *PATTERN)


def with_examples(table: pl.DataFrame, corpora: Mapping[str | None, Corpus]) -> pl.DataFrame:
    """`corpora` has that of each group, or one under None for them all."""
    for side in ("", "other_"):
        rows = table.select(group=side + "group", sentence=side + "sentence").with_row_index("row").drop_nulls()
        texts = documents = pl.repeat(None, table.height, dtype=pl.String, eager=True)
        for group, corpus in corpora.items():
            own = rows if group is None else rows.filter(group=group)
            for parsed in corpus.parsed():
                here = own.join(parsed.sentences, on="sentence")
                texts = texts.clone().scatter(here["row"], spell_sentences(parsed.tokens, here))
                documents = documents.clone().scatter(here["row"], document_names(here))
        table = table.with_columns(texts.alias(side + "example"), documents.alias(side + "example_document"))
    return table


def open_side(side: Side, reading: Reading, stack: ExitStack) -> Corpus:
    if not isinstance(side, Model) and not Path(side, MANIFEST).is_file():
        return build_corpus(find_files(side), Path(stack.enter_context(TemporaryDirectory())), reading)[0]
    if (corpus := (side if isinstance(side, Model) else load(Path(side))).corpus) is None:
        raise CaseframeError("A model that is kept without its corpus can't be compared. Give its text instead.")
    return corpus


def compare(
    first: Side,
    second: Side | None = None,
    *,
    by: str | None = None,
    min_count: int = 5,
    reading: Reading | None = None,
) -> Comparison:
    """Compare two corpora, or within one, each value of the metadata `by` with the rest.

    A corpus is a model, a model's folder, or a file or folder of text.
    Patterns seen fewer than `min_count` times are left out.
    """
    if (second is None) == (by is None):
        raise CaseframeError("Give either two corpora, or one with --by COLUMN.")
    sides = [side for side in (first, second) if side is not None]
    names = [
        letter if isinstance(side, Model) else Path(side).resolve().name
        for letter, side in zip("AB", sides, strict=False)
    ]
    names = (
        names
        if len(set(names)) == len(names)
        else [f"{name} ({letter})" for letter, name in zip("AB", names, strict=True)]
    )
    with ExitStack() as stack:
        corpora = {name: open_side(side, reading or Reading(), stack) for name, side in zip(names, sides, strict=True)}
        counts, sizes = count_patterns(
            events for name, corpus in corpora.items() for events in grouped(corpus, name, by)
        )
        if not 2 <= sizes.height <= MOST_GROUPS:
            raise CaseframeError(
                f"'{by}' has {sizes.height:,} value(s), and a comparison needs from 2 to {MOST_GROUPS}."
            )
        table = with_examples(
            differences(counts, sizes, min_count), {None if by else name: own for name, own in corpora.items()}
        )
    table = table.select(
        "group",
        *(pl.col(name) if name == "negated" else pl.col(name).replace("", None) for name in PATTERN),
        "count",
        "other_count",
        *(
            (10_000 * pl.col(f"{side}count") / pl.col(f"{side}events")).round(2).alias(f"{side}per_10k")
            for side in ("", "other_")
        ),
        pl.col("log_ratio", "low", "high").round(2),
        pl.col("q").round_sig_figs(2),
        pl.col("^.*example.*$"),
    )
    return Comparison(
        table, dict(sizes.select("group", "events").rows()), f"{names[0]} by {by}" if by else " and ".join(names)
    )
