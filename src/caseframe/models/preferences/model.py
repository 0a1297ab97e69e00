"""A trained model of selectional preferences, and its queries."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, overload

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError, listed
from caseframe.io.files import PathLike
from caseframe.io.spelling import suggestion, tidy
from caseframe.io.tables import free_name
from caseframe.learning.arrays import best
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.preferences.columns import slot_columns, slot_words
from caseframe.models.preferences.counts import once
from caseframe.models.preferences.export import write_word2vec
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.methods import METHODS
from caseframe.models.preferences.scorer import Ids, Scorer, Weights
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.slots import TUPLE_SLOTS, check_combination, check_slot

log = logging.getLogger(__name__)

Order = Literal["score", "association", "probability", "frequency"]
GRID_CELLS = 8_000_000
# What people type for a missing word. A parser may have taken it for a noun.
PLACEHOLDER = r"^[-–—_.?]+$"


@dataclass(frozen=True, eq=False)
class Preferences:
    """`tuples` holds the corpus's counts, with word ids. `training` says how the training went."""

    settings: PreferenceSettings
    lexicon: Lexicon = field(repr=False)
    tuples: pl.LazyFrame = field(repr=False)
    weights: Weights = field(repr=False)
    training: Mapping[str, Any] = field(repr=False)

    @cached_property
    def scorer(self) -> Scorer:
        return METHODS[self.settings.method].scorer(self.weights, self.lexicon)

    @overload
    def score(self, /, **words: str) -> float | None: ...
    @overload
    def score[Table](
        self, table: Table, /, *, target: str | None = None, columns: Mapping[str, str] | None = None
    ) -> Table: ...
    def score(self, table: Any = None, /, *, target: Any = None, columns: Any = None, **words: str) -> Any:
        """How plausible a tuple is, or each row of a Polars or pandas table. Higher is more plausible.

        `score(verb="drink", object="tea")` gives a number, or None if a word is unknown.

        A table comes back whole, with `score`, `frequency`, `unknown`, and the lemma used for each
        slot. `target` names a slot, and adds the `probability` of its word given the others and its
        `association` with them. `columns` maps slots to columns that have other names.
        """
        if (table is None) == (not words) or (words and (target or columns)):
            raise CaseframeError('Give either words, as in score(verb="drink", object="tea"), or a table and options.')
        if table is None:
            return self.score_words(words)
        if isinstance(table, pl.LazyFrame) or not hasattr(table, "columns"):
            raise CaseframeError(f"Give a Polars or pandas DataFrame, not a {type(table).__name__}.")
        slots = slot_columns(table, columns, "The table")
        added = self.score_columns(slot_words(table, slots), target)
        log_scored(added, slots)
        added.columns = [free_name(name, list(map(str, table.columns))) for name in added.columns]
        if isinstance(table, pl.DataFrame):
            return table.hstack(added)
        return table.assign(**{column.name: column.to_numpy() for column in added})

    def score_words(self, words: Mapping[str, str]) -> float | None:
        ids = {check_slot(slot): self.find(check_slot(slot), word) for slot, word in words.items()}
        check_combination(ids)
        if None in ids.values():
            return None
        return float(self.scorer.score({s: np.array([ids[s]], np.int32) for s in TUPLE_SLOTS if s in ids})[0])

    def score_columns(self, words: pl.DataFrame, target: str | None = None) -> pl.DataFrame:
        """Our columns, for a table whose columns are slots."""
        target = target and self.check_target(target, words.columns)
        ids, lacking = map(pl.DataFrame, zip(*map(self.look_up, words), strict=True))
        unknown = lacking.select(pl.concat_str(pl.all(), separator=", ", ignore_nulls=True)).to_series()
        names = ["score", "frequency", *["probability", "association"] * bool(target)]
        results = {name: np.full(words.height, np.nan) for name in names}
        filled = ids.select(pl.sum_horizontal(pl.col(s).is_not_null() * 2**n for n, s in enumerate(ids.columns)))
        patterns = filled.to_series().to_numpy() * (unknown == "").to_numpy()
        for pattern in filter(None, np.flatnonzero(np.bincount(patterns))):
            rows = patterns == pattern
            known = {s: ids[s].fill_null(0).to_numpy()[rows] for n, s in enumerate(ids.columns) if pattern >> n & 1}
            check_combination(known)
            results["score"][rows] = self.scorer.score(known)
            if self.has_counts(known):
                results["frequency"][rows] = self.frequencies(known)
            if target in known:
                results["probability"][rows], results["association"][rows] = self.conditionals(known, target)
        lemmas = [self.lexicon.words["word"].gather(column).alias(f"{column.name}_lemma") for column in ids]
        added = pl.DataFrame(results, nan_to_null=True).cast({"frequency": pl.Int64, "score": pl.Float32})
        return added.insert_column(2, unknown.alias("unknown")).hstack(lemmas)

    def look_up(self, words: pl.Series) -> tuple[pl.Series, pl.Series]:
        """For a slot's column: the id of each word, and the word itself where it has none."""
        categories = pl.Categories.random()
        coded = words.cast(pl.Categorical(categories))
        slot, distinct = words.name, categories.to_series()
        tidied = pl.select(tidy(pl.lit(distinct))).to_series()
        found = self.lexicon.resolve(slot, tidied).scatter(tidied.str.contains(PLACEHOLDER).arg_true(), None)
        unknown = pl.select(pl.when(found.is_null()).then(tidied)).to_series()
        if slot not in self.lexicon.tables and unknown.count():
            log.warning(f"This model has no {slot} slot. Leave it out with --column {slot}=")
        places = coded.to_physical()
        return found.gather(places).alias(slot), unknown.gather(places).alias(slot)

    def rank(self, slot: str, /, *, top: int | None = 20, by: Order = "score", **words: str) -> pl.DataFrame:
        """The best fillers of `slot`, given the `words` in other slots. `top=None` gives them all."""
        slot = self.check_learnt(slot)
        context = {check_slot(name): np.array([self.require(name, word)], np.int32) for name, word in words.items()}
        if slot in context:
            raise CaseframeError(f"The {slot} is the slot to rank, so it can't be given too. Leave it out.")
        slots = tuple(name for name in TUPLE_SLOTS if name == slot or name in context)
        check_combination(slots)
        scores = self.scorer.grid(context, slot, slots)
        measures = {"score": scores[0], "frequency": self.frequencies_of_fillers(context, slot, slots)}
        if self.scorer.probabilistic:
            exact = self.scorer.exact
            grid = scores if exact is self.scorer else exact.grid(context, slot, slots)
            logs = exact.log_conditional(grid, slot, slots)[0]
            measures |= {"probability": np.exp(logs), "association": logs - self.scorer.log_prior(slot)}
        if (values := measures.get(by)) is None:
            orders = [name for name, values in measures.items() if values is not None]
            raise CaseframeError(f"This model can't rank these slots by {by}. Choose from {', '.join(orders)}.")
        rows = best(values, top)
        ranking = {name: None if values is None else values[rows] for name, values in measures.items()}
        return pl.DataFrame({slot: self.lexicon.spell(slot, rows)} | ranking, schema_overrides={"frequency": pl.Int64})

    def similar(self, *, top: int | None = 20, **word: str) -> pl.DataFrame:
        """The words that behave most like one word in its slot: `similar(verb="drink")`."""
        if len(word) != 1:
            raise CaseframeError("Give one word in one slot, such as --verb drink or --noun tea.")
        [(name, text)] = word.items()
        slot = self.vector_slot(name)
        chosen = self.require(slot, text) - self.lexicon.spans[slot].start
        cosines = self.scorer.cosines(slot, chosen)
        others = np.delete(np.arange(len(cosines)), chosen)
        rows = others[best(cosines[others], top)]
        return pl.DataFrame({name: self.lexicon.spell(slot, rows), "similarity": cosines[rows]})

    def export(self, slot: str, path: PathLike) -> None:
        """Write the vectors that `similar` compares in a slot, in word2vec's format: binary if `path` ends in .bin."""
        vectors = self.scorer.vectors(slot := self.vector_slot(slot))
        if not isinstance(vectors, np.ndarray):
            raise CaseframeError(f"--method {self.settings.method} has no embeddings. Train with the default method.")
        write_word2vec(self.lexicon.spell(slot, np.arange(len(vectors))), vectors, Path(path))

    def vector_slot(self, name: str) -> str:
        if (slot := check_slot(name)) == "noun" and slot not in self.lexicon.tables:
            slot = next((other for other in ("object", "subject", "oblique") if other in self.lexicon.tables), slot)
        return self.check_learnt(slot)

    def find(self, slot: str, word: str) -> int | None:
        if (found := self.lexicon.find_one(slot, str(word).lower())) is not None:
            return found
        return self.lexicon.resolve(slot, pl.select(tidy(pl.lit(word, pl.String))).to_series())[0]

    def require(self, slot: str, word: str) -> int:
        if (found := self.find(slot := self.check_learnt(slot), word)) is not None:
            return found
        remedy = suggestion(word, self.lexicon.keys(slot), "It may be too rare in the model's corpus.")
        raise CaseframeError(f"The model does not know the {slot} '{word}'. {remedy}")

    def check_learnt(self, slot: str) -> str:
        if (slot := check_slot(slot)) not in self.lexicon.tables:
            raise CaseframeError(f"This model has no {slot} slot. It has {', '.join(self.lexicon.tables)}.")
        return slot

    def check_target(self, target: str, slots: list[str]) -> str:
        if (target := check_slot(target)) not in slots:
            raise CaseframeError(f"The target, {target}, is not among the table's slots: {', '.join(slots)}.")
        if not self.scorer.probabilistic:
            raise CaseframeError(
                f"The scores of --method {self.settings.method} are not probabilities, so --target can't be used. "
                "Train with the default method, or with rooth."
            )
        return target

    def has_counts(self, slots: Collection[str]) -> bool:
        """To save space, a model may count obliques with their verbs alone."""
        obliques = {"preposition", "oblique"}
        return not (self.training.get("obliques_apart") and obliques & {*slots} and {*slots} - obliques - {"verb"})

    def matching(self, ids: Mapping[str, Ids], slots: tuple[str, ...]) -> pl.LazyFrame:
        """The corpus's counts for tuples of these slots, cut down to the words in `ids`."""

        def among(slot: pl.Expr, words: Ids) -> pl.Expr:
            if len(words) == 1:
                return slot == int(words[0])
            # The bounds let Polars skip most of a stored table.
            return slot.is_between(int(words.min()), int(words.max())) & slot.is_in(np.flatnonzero(np.bincount(words)))

        return self.tuples.filter(*(among(pl.col(slot), words) for slot, words in ids.items()), once(slots))

    def frequencies_of_fillers(
        self, context: Mapping[str, Ids], slot: str, slots: tuple[str, ...]
    ) -> np.ndarray | None:
        if not self.has_counts(slots):
            return None
        seen = self.matching(context, slots).select(slot, "count").collect(engine="in-memory")
        span = self.lexicon.spans[slot]
        return np.bincount(seen[slot].to_numpy() - span.start, seen["count"].to_numpy(), len(span)).astype(np.int64)

    def frequencies(self, ids: Mapping[str, Ids]) -> np.ndarray:
        slots = tuple(ids)
        seen = self.matching(ids, slots).group_by(slots).agg(pl.col("count").sum())
        found, counts = pl.LazyFrame(ids).with_row_index().join(seen, on=slots).collect(), np.zeros(len(ids[slots[0]]))
        counts[found["index"].to_numpy()] = found["count"].to_numpy()
        return counts

    def conditionals(self, ids: Mapping[str, Ids], target: str) -> tuple[np.ndarray, np.ndarray]:
        """p(word | the other slots), and the log of its ratio to p(word). Each context is normalised once."""
        slots, others = tuple(ids), [slot for slot in ids if slot != target]
        words = ids[target] - self.lexicon.spans[target].start
        stacked = np.stack([np.zeros_like(words), *(ids[slot] for slot in others)], axis=1)
        contexts, places = np.unique(stacked, axis=0, return_inverse=True)
        order, step = np.argsort(places), max(1, GRID_CELLS // len(self.lexicon.spans[target]))
        bounds = np.searchsorted(places[order], np.arange(0, len(contexts) + step, step))
        logs = np.empty(len(words))
        for number, start in enumerate(range(0, len(contexts), step)):
            context = dict(zip(others, contexts[start : start + step, 1:].T, strict=True))
            conditional = self.scorer.log_conditional(self.scorer.exact.grid(context, target, slots), target, slots)
            rows = order[bounds[number] : bounds[number + 1]]
            logs[rows] = conditional[places[rows] - start, words[rows]]
        return np.exp(logs), logs - self.scorer.log_prior(target)[words]

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables |= {"words": self.lexicon.words, "forms": self.lexicon.forms, "tuples": self.tuples}
        packer.arrays |= self.weights
        return {"tables": dict(self.lexicon.tables), "training": dict(self.training)}

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        lexicon = Lexicon(files.table("words"), files.table("forms"), entry["tables"])
        settings = PreferenceSettings(**entry["settings"])
        return cls(settings, lexicon, files.scan("tuples"), files.arrays, entry["training"])


def log_scored(scored: pl.DataFrame, slots: Mapping[str, str]) -> None:
    if log.isEnabledFor(logging.INFO):
        used = ", ".join(slot if name == slot else f"'{name}' as {slot}" for slot, name in slots.items())
        unknown = scored["unknown"].filter(scored["unknown"] != "").unique(maintain_order=True)
        log.info(
            f"Used the columns {used}. {scored['score'].null_count():,} of {scored.height:,} rows got no score."
            + f" Unknown: {listed(unknown, 5)}." * bool(len(unknown))
        )
