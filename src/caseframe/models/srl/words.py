"""Fixed vectors for the words of arguments, from their contexts in the corpus and any pretrained model."""

import math
from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.annotation.tables import Annotation
from caseframe.learning.arrays import Vectors
from caseframe.learning.features import Vocabulary, codes
from caseframe.learning.linalg import context_vectors, indicators, principal_components
from caseframe.learning.vectors import pretrained_vectors
from caseframe.syntax.tree import head_rows
from caseframe.syntax.words import plain_words

DIMENSIONS = 64
LENGTH = 3.0
MAX_WORDS = 20_000
COLUMNS = ("token", "head", "lemma", "deprel", "upos", "xpos", "feats")


def context_counts(tokens: pl.DataFrame, vocabulary: Vocabulary) -> sparse.csr_array:
    """(words, contexts): each word with its head, its children, its neighbours and its tags."""
    words, index = plain_words(tokens["lemma"]), np.arange(tokens.height)
    parent = np.where(tokens["head"] == 0, index, head_rows(tokens)[:-1])
    word, deprel, upos, xpos, feats = map(codes, (words, *tokens.select("deprel", "upos", "xpos", "feats")))
    neighbours = [(np.roll(column, step),) for column in (word, xpos) for step in (1, -1)]
    own = [(deprel, word[parent]), (deprel, np.sign(parent - index) + 1, upos[parent]), (upos,), (feats,), *neighbours]
    [row], blocks = vocabulary.rows(words.rename("word").to_frame()), []
    for rows, parts in [*((row, parts) for parts in own), (row[parent], (deprel, word)), (row[parent], (deprel,))]:
        context = np.ravel_multi_index([part[rows > 0] for part in parts], sizes := [part.max() + 1 for part in parts])
        counts = indicators(rows[rows > 0], context, (len(vocabulary), math.prod(map(int, sizes))))
        _, columns, spread = np.unique(counts.indices, return_inverse=True, return_counts=True)
        counts = sparse.csr_array((counts.data, columns, counts.indptr), (len(vocabulary), len(spread)))
        blocks.append(counts[:, spread > 1])
    return sparse.hstack(blocks, format="csr")


def word_vectors(
    wanted: pl.DataFrame,
    text: Iterable[Annotation],
    pretrained: str | None,
    random: np.random.Generator,
    max_size: int = MAX_WORDS,
) -> tuple[Vocabulary, Vectors]:
    """For the commonest values of the column `word`."""
    vocabulary = Vocabulary.of(wanted, [("word",)], max_size=max_size)
    tokens = pl.concat(chunk.scan("tokens").select(COLUMNS).collect() for chunk in text)
    vectors = context_vectors(context_counts(tokens, vocabulary).sqrt(), DIMENSIONS, random)
    if pretrained:
        more = principal_components(pretrained_vectors(pretrained, vocabulary.entries["value"].to_list()), DIMENSIONS)
        vectors = np.hstack([vectors, np.pad(more, ((1, 0), (0, 0)))])
    return vocabulary, LENGTH * vectors
