"""What a masked language model would put in each verb's place. It is needed for training alone."""

from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.contexts import Passage
from caseframe.learning.features import Vocabulary, codes, values
from caseframe.learning.linalg import averages, principal_axes, principal_components
from caseframe.learning.substitutes import input_vectors, substitute_vectors
from caseframe.models.frames.distillation import distil
from caseframe.models.frames.features import CountFeatures, UseEncoder, each_use
from caseframe.models.frames.instances import PredicateInstances

# The teacher reads this many words on each side of the verb.
CONTEXT = 9
WIDTH = 128
MIN_FORM_COUNT = 3
# Passes are chosen to make about this many updates of one use each.
UPDATES, MAX_PASSES = 2_500_000, 30
# The lengths of a word's first vector and of a target, which suit the rates of learning.
LENGTH, TARGET_SCALE = 2, 4
DAMPING = 0.25
MAX_SAMPLE = 50_000
MAX_TRUSTED = 150


def masked_passages(uses: PredicateInstances) -> list[Passage]:
    """A particle is hidden with its verb, or *gave up* would get the substitutes *took* and *picked*."""
    passages = []
    for forms, token, phrase in uses.verbs.select("forms", "predicate_token", "phrase").iter_rows():
        before, after = forms[max(0, token - 1 - CONTEXT) : token - 1], forms[token : token + CONTEXT]
        if (particle := phrase.partition(" ")[2]) in after:
            after.remove(particle)
        passages.append(Passage([*before, None, *after], ((len(before), len(before) + 1),)))
    return passages


def without_inflection(targets: Vectors, uses: PredicateInstances, verbs: np.ndarray) -> Vectors:
    """Less the mean effect, within verbs, of each voice and form."""
    form = codes(values(uses.verbs.fill_null(""), ("voice", "xpos")))
    return unit_rows(targets - (averages(form) @ (targets - (averages(verbs) @ targets)[verbs]))[form])


def start_vectors(teacher: str, words: tuple[Vocabulary, Vectors]) -> tuple[Vocabulary, Vectors]:
    """For the student: the corpus's own vectors of `words`, with the teacher's."""
    vocabulary, own = words
    known = principal_components(input_vectors(teacher, vocabulary.entries["value"].to_list()), WIDTH)
    return vocabulary, LENGTH * principal_components(np.hstack([unit_rows(own), np.pad(known, ((1, 0), (0, 0)))]), 64)


def teach(
    teacher: str,
    uses: PredicateInstances,
    keys: pl.Series,
    forms: pl.DataFrame,
    words: tuple[Vocabulary, Vectors],
    passes: int | None,
    random: np.random.Generator,
) -> UseEncoder:
    """An encoder that gives each use's substitutes without the teacher: its verb's mean, plus the student's vector.

    `keys` are the uses' verbs, and `forms` those of the corpus. The student's part has a mean square of 1.
    """
    forms, verbs = forms.filter(pl.col("class") == "verb"), codes(keys)
    forms = forms.filter(pl.col("count") >= min(MIN_FORM_COUNT, 1 + len(uses) // 100_000))
    targets = without_inflection(substitute_vectors(teacher, masked_passages(uses), forms, WIDTH), uses, verbs)
    means = averages(verbs) @ targets
    passes = passes or min(MAX_PASSES, max(1, UPDATES // len(uses)))
    student = distil(uses, TARGET_SCALE * (targets - means[verbs]), start_vectors(teacher, words), passes, random)
    sample = student.vectors(some := uses.only(pl.col("use") % (1 + len(uses) // MAX_SAMPLE) == 0), each_use(some))
    # What varies most within a verb is its grammar, so the leading directions are damped.
    axes = principal_axes(sample, power=-DAMPING)[0]
    axes /= np.sqrt(((sample @ axes) ** 2).sum(1).mean() + 1e-12)
    trust = np.bincount(verbs).clip(max=MAX_TRUSTED)
    means = TARGET_SCALE * (means - np.average(means, 0, trust)) @ axes
    vocabulary = Vocabulary((("key",),), pl.select(template=pl.lit("key"), value=keys.unique().sort()))
    own = CountFeatures("verbs", vocabulary, np.pad(means, ((1, 0), (0, 0))).astype(np.float32))
    zeros, ones = np.zeros(WIDTH, np.float32), np.ones(WIDTH, np.float32)
    return UseEncoder((replace(student, weights=student.weights @ axes), own), zeros, ones)
