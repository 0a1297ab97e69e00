"""The learnt decoder, for asking which words a frame expects in a role."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import VECTORS, Projections
from caseframe.learning.reconstruction import Reconstruction


@dataclass(frozen=True, eq=False)
class Fillers:
    """The weights of `Projections`: a row of `words` for each of `vocabulary`, and one of `senses` for each sense."""

    vocabulary: Vocabulary = field(repr=False)
    words: Vectors = field(repr=False)
    senses: Vectors = field(repr=False)
    projections: Vectors = field(repr=False)

    @classmethod
    def of(cls, model: Reconstruction, senses: pl.DataFrame) -> Fillers:
        """`senses` has the `sense` and `frame` of each."""
        vocabulary, weights = model.vocabularies[VECTORS], model.weights
        [learnt] = model.vocabularies["words"].rows(vocabulary.entries.select(word="value"))
        vectors = sum(weights["senses"][rows] for rows in model.vocabularies["senses"].rows(senses))
        words = weights[VECTORS] + weights["words"][np.pad(learnt, (1, 0))]
        return cls(vocabulary, words, np.asarray(vectors), weights["role_projections"])

    def expectations(self, senses: np.ndarray, posteriors: np.ndarray) -> Vectors:
        """For each sense, and (arguments, roles) posteriors. The sense -1 is that of an unseen verb."""
        return Projections.expectations(np, self.projections, self.senses[senses] * (senses >= 0)[:, None], posteriors)

    def vectors(self, words: pl.Series) -> Vectors:
        """An unknown word gets zeros."""
        return self.words[self.vocabulary.rows(words.rename("word").to_frame())[0]]
