"""The uses of verbs that frames are learnt from."""

import math
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import IS_LABELLED
from caseframe.annotation.sampling import sample
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.learning.features import is_frequent
from caseframe.learning.sampling import inclusion_scale
from caseframe.models.frames.instances import KEY, PredicateInstances, find_uses
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.srl.labellers import as_name
from caseframe.models.srl.model import as_read

MAX_VERBS = 10_000
# Below 1, since common verbs have more senses.
THINNING = 0.75
IS_VERB = pl.col("predicate_class") != "NOUN"


def verb_probabilities(corpus: Corpus, budget: int) -> pl.Expr:
    """How likely a use of each verb is to be drawn, so that a common verb gets only a few times more than a rare one.

    The rarest verbs of a large corpus are mostly slips of the tagger: below 10 uses in 20M tokens, they are left out.
    """
    first_rows = corpus.scan("events").filter(IS_VERB, pl.col("event").is_first_distinct())
    counts = first_rows.group_by("predicate").len("count").sort("predicate").collect(engine="streaming")
    counts = counts.filter(is_frequent(round(math.sqrt(counts["count"].sum()) / 150), MAX_VERBS))
    sizes = counts["count"].to_numpy().astype(float)
    probabilities = (inclusion_scale(sizes**-THINNING, sizes, budget) * sizes**-THINNING).clip(0, 1)
    return pl.col("predicate").replace_strict(counts["predicate"], probabilities, default=0, return_dtype=pl.Float64)


def draw_uses(corpus: Corpus, settings: FrameSettings, budget: int) -> Iterator[PredicateInstances]:
    """Each with a `weight`, and without its labels. Marked predicates are all kept.

    Anything can be the subject of a copula, so only full verbs are learnt from.
    """
    probability, unlabelled = verb_probabilities(corpus, budget), pl.lit(None, pl.String).alias("label")

    def predicates(chunk: Annotation) -> pl.DataFrame:
        marked = chunk.scan("tokens").drop_nulls("marks").select("sentence", predicate_token="token", probability=1.0)
        found = chunk.scan("events").filter(IS_VERB).select(*KEY, probability=probability)
        return pl.concat([marked, found]).unique(KEY, keep="first", maintain_order=True).collect()

    for text, drawn in sample(corpus, predicates, settings.seed):
        uses = find_uses(as_read(text, settings.priors, corpus.language))
        verbs = uses.verbs.join(drawn.drop("probability"), on=KEY, how="left", maintain_order="left")
        uses = replace(uses, verbs=verbs.with_columns(unlabelled), arguments=uses.arguments.with_columns(unlabelled))
        yield uses.only(pl.col("weight").is_not_null() & (pl.col("predicate_class") == "VERB"))


def labelled_uses(labelled: Annotation, source: str | None) -> PredicateInstances:
    """Their weight is zero: they teach, but are not counted as the corpus's."""
    if not len(uses := find_uses(labelled).only(IS_LABELLED)):
        raise CaseframeError(f"{source} has no labelled frames. Give a file with a column of frames.")
    return replace(uses, verbs=uses.verbs.with_columns(as_name(pl.col("label")), weight=0.0))
