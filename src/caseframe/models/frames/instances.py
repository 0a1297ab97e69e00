"""The uses of verbs, with their arguments and the words around them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from caseframe.annotation.tables import Annotation
from caseframe.io import marks
from caseframe.syntax.words import plain_words

KEY = ("sentence", "predicate_token")
WINDOW = 4
# Arguments whose words are pooled apart. Any other kind has the last number.
GROUPS = {"subject": 0, "intransitive-subject": 0, "copula-subject": 0, "object": 1, "oblique": 2}
GROUP_COUNT = 4


@dataclass(frozen=True, eq=False)
class PredicateInstances:
    """Each table has the number of its `use`.

    verbs: a row for each, with its `verb`, its `phrase` (with any particle), its sentence's
        `forms`, its `voice`, `xpos` and `deprel`, and the `label` that its file gives it.
    arguments: its instances, each with a `group`.
    neighbours: each `word` near it, with its `step` from the verb, which is its `offset` if small, and its `side`.
    """

    verbs: pl.DataFrame
    arguments: pl.DataFrame
    neighbours: pl.DataFrame

    def __len__(self) -> int:
        return self.verbs.height

    def only(self, kept: pl.Series | pl.Expr) -> PredicateInstances:
        old = self.verbs.filter(kept)["use"]
        number = pl.col("use").replace_strict(old, np.arange(len(old)), default=None, return_dtype=pl.Int64)
        return PredicateInstances(*(table.with_columns(number).drop_nulls("use") for table in self.tables()))

    def with_patients(self, patient: np.ndarray) -> PredicateInstances:
        """With each argument that is a `patient` as an object, so that *it broke* is like *broke it*."""
        moved = pl.lit(pl.Series(patient)) & (pl.col("kind") == "intransitive-subject")
        new = {"kind": pl.lit("object"), "position": pl.lit("object"), "group": pl.lit(GROUPS["object"])}
        middle = pl.col("use").is_in(self.arguments.filter(moved)["use"].implode())
        return replace(
            self,
            verbs=self.verbs.with_columns(voice=pl.when(middle).then(pl.lit("middle")).otherwise("voice")),
            arguments=self.arguments.with_columns(pl.when(moved).then(v).otherwise(n).alias(n) for n, v in new.items()),
        )

    def tables(self) -> tuple[pl.DataFrame, ...]:
        return self.verbs, self.arguments, self.neighbours

    @staticmethod
    def joined(parts: Sequence[PredicateInstances]) -> PredicateInstances:
        starts = np.cumsum([0, *map(len, parts)])
        shifted = [[t.with_columns(pl.col("use") + n) for t in p.tables()] for p, n in zip(parts, starts, strict=False)]
        return PredicateInstances(*map(pl.concat, zip(*shifted, strict=True)))


def find_uses(annotation: Annotation) -> PredicateInstances:
    """The marked predicates of a file that has marks, and else every verb that has an argument."""
    instances, tokens = annotation.instances, annotation.tokens
    table = tokens.select("sentence", "line", "xpos", "deprel", predicate_token="token", predicate_class="upos")
    verbs = (
        table.with_columns(tokens["lemma"], label=marks.senses(tokens), row=pl.int_range(pl.len()))
        .join(instances.select(*KEY, "predicate", "voice").unique(KEY), on=KEY, how="left", maintain_order="left")
        .filter(pl.col("predicate").is_not_null() | pl.col("label").is_not_null())
        .with_columns(pl.col("predicate").fill_null(pl.col("lemma")), use=pl.int_range(pl.len()))
    )
    nominal = (pl.col("predicate_class") == "NOUN") & pl.col("label").is_null()
    verbs = verbs.with_columns(lemma=pl.when(nominal).then("predicate").otherwise("lemma"))
    verbs = verbs.with_columns(verb=plain_words(verbs["lemma"]), phrase=plain_words(verbs["predicate"]))
    forms = tokens.group_by("sentence").agg(forms="form")
    arguments = instances.join(verbs.select(*KEY, "use"), on=KEY, maintain_order="left")
    near = neighbours(tokens, verbs["row"].to_numpy())
    return PredicateInstances(
        verbs.join(forms, on="sentence", maintain_order="left").drop("row", "lemma"),
        arguments.with_columns(group=pl.col("kind").replace_strict(GROUPS, default=GROUP_COUNT - 1)),
        # A particle is part of the verb. As a neighbour, it would put every verb with "up" into one frame.
        near.filter(pl.col("word").ne_missing(verbs["phrase"].str.extract(r" (.+)").gather(near["use"]))),
    )


def neighbours(tokens: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    offsets, sentence = np.delete(np.arange(-WINDOW, WINDOW + 1), WINDOW), tokens["sentence"].to_numpy()
    near = rows[:, None] + offsets
    use, column = np.nonzero(np.append(sentence, -1)[near.clip(-1, len(sentence))] == sentence[rows, None])
    offset = offsets[column].astype(np.int8)
    near_offset = pl.Series(offset).scatter(np.flatnonzero(abs(offset) > WINDOW // 2), None)
    word = plain_words(tokens["lemma"].gather(near[use, column]))
    return pl.DataFrame({"use": use, "word": word, "step": offset, "side": np.sign(offset), "offset": near_offset})
