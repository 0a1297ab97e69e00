"""What the constructions of a verb say of its roles, where it has no object.

The cues for subjects are among the tests of unaccusativity (Levin and Rappaport Hovav 1995).
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from caseframe.annotation.positions import KINDS, MARKED_KINDS, Kind
from caseframe.learning.arrays import Vectors
from caseframe.learning.features import Vocabulary

VERB_TEMPLATE = ("verb", "position", "valency")
# In logits for `patient`. *There came a knock* and *here sat a man* show a subject that merely comes to be somewhere.
PRESENTING = 1.2
# The share of subjects that follow the verb so by a parser's slip, and the uses that it takes to trust a share.
USUAL_PRESENTED, MIN_USES = 0.001, 500
# A verb that reports speech follows its quotation for another reason.
MAX_CLAUSES = 0.2
# A verb that mostly has an object keeps its agent when that is left out: *she ate*.
DROPPING, BIAS = 1.0, 0.5
# A marker that a verb takes far more often than others do marks its patient: *look at*, *wonder if*.
SELECTING, MIN_SELECTION = 4.0, 0.25
PSEUDO_COUNT = 10
ALONE = {"position": pl.lit(KINDS[Kind.INTRANSITIVE_SUBJECT]), "valency": pl.lit("intransitive")}


def of_kind(*kinds: Kind) -> pl.Expr:
    return pl.col("kind").is_in([KINDS[kind] for kind in kinds])


def subject_cues(instances: pl.DataFrame, indefinite: str) -> pl.DataFrame:
    alone, count = of_kind(Kind.INTRANSITIVE_SUBJECT), pl.col("subjects")
    presented = alone & (pl.col("side") == "after") & pl.col("modifier").is_in(indefinite.split())
    # A participle stands before its noun too: "a growing fear".
    presented &= (pl.col("class") == "NOUN") & (pl.col("governor") != "amod")
    verbs = instances.group_by("verb").agg(
        subjects=of_kind(Kind.SUBJECT, Kind.INTRANSITIVE_SUBJECT).sum(),
        alone=alone.sum(),
        presented=presented.sum(),
        clauses=of_kind(Kind.CLAUSE).sum(),
        objects=of_kind(Kind.OBJECT).sum(),
    )
    presenting = (pl.col("presented") / (count + MIN_USES) / USUAL_PRESENTED).log1p()
    presenting *= pl.col("clauses") < MAX_CLAUSES * count
    transitivity = pl.col("objects") / (pl.col("objects") + pl.col("alone") + 1)
    return verbs.select(
        "verb",
        **ALONE,
        cue=PRESENTING * presenting + BIAS - DROPPING * transitivity,
    )


def marker_cues(instances: pl.DataFrame) -> pl.DataFrame:
    """By the pointwise mutual information of the verb and the marker."""
    bare = instances.filter(valency="intransitive")
    uses = bare.group_by("verb").agg(uses=pl.col("event").n_unique())
    marked = bare.filter(of_kind(*MARKED_KINDS)).group_by(VERB_TEMPLATE).len().join(uses, on="verb")
    usual = pl.col("len").sum().over("position") / uses["uses"].sum()
    information = ((pl.col("len") - 1).clip(0.01) / (pl.col("uses") + PSEUDO_COUNT) / usual).log()
    return marked.select(*VERB_TEMPLATE, cue=SELECTING * (information - MIN_SELECTION).clip(0, 2))


def valency_cues(
    instances: pl.DataFrame,
    vocabulary: Vocabulary,
    weights: Vectors,
    roles: Sequence[str],
    indefinite: str,
    trust: float,
) -> Vectors:
    """What to add to the `weights` of a vocabulary with `VERB_TEMPLATE`. `indefinite` has the language's articles."""
    cues = np.zeros_like(weights)
    if not {"agent", "patient"} <= set(roles):
        return cues

    def rows(table: pl.DataFrame) -> np.ndarray:
        return Vocabulary((VERB_TEMPLATE,), vocabulary.entries).rows(table)[0]

    agent, patient = roles.index("agent"), roles.index("patient")
    subjects, markers = subject_cues(instances, indefinite), marker_cues(instances)
    cues[rows(subjects), patient] = trust * subjects["cue"]
    cues[0] = 0
    # A verb whose subject is its patient has no other.
    subject = (weights + cues)[rows(markers.with_columns(**ALONE))]
    acting = 1 / (1 + np.exp(2 * (subject[:, patient] - subject[:, agent] - 1).clip(-20, 20)))
    cues[rows(markers), patient] = markers["cue"].to_numpy() * acting
    cues[0] = 0
    return cues
