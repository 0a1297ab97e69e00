"""Samples of a corpus that is too large to train on."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.tables import Annotation
from caseframe.learning.sampling import poisson_sample

# Beyond this, training takes an even sample of the sentences that have no marks.
MAX_TOKENS = 3_000_000


def sample(
    corpus: Corpus, units: Callable[[Annotation], pl.DataFrame], seed: int
) -> Iterator[tuple[Annotation, pl.DataFrame]]:
    """A batch at a time: the sentences of the units that were drawn, and those units with their `weight`.

    `units` gives a row for each thing to draw, with its `sentence` and its inclusion `probability`.
    """
    random = np.random.default_rng([seed, 1])
    for chunk in corpus.batches():
        if (drawn := poisson_sample(units(chunk), pl.col("probability"), random)).height:
            yield chunk.only(drawn["sentence"]), drawn


def sample_text(corpus: Corpus, seed: int, max_tokens: int | None = None) -> Iterator[Annotation]:
    def sentences(chunk: Annotation) -> pl.DataFrame:
        share = (max_tokens or MAX_TOKENS) / corpus.about["tokens"]
        probability = pl.when(pl.col("marks").count() > 0).then(1).otherwise(share)
        return chunk.scan("tokens").group_by("sentence", maintain_order=True).agg(probability=probability).collect()

    return (text for text, _ in sample(corpus, sentences, seed))
