"""Fixed vectors for the words of arguments, from their contexts in the corpus and any pretrained model."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.annotation.instances import plain_words
from caseframe.learning.counting import add_up
from caseframe.learning.features import Vocabulary
from caseframe.learning.vectors import context_vectors, pretrained_vectors, principal_components

DIMENSIONS = 64
LENGTH = 3.0
MAX_WORDS = 20_000
CONTEXT_SCHEMA = pl.Schema({"word": pl.Categorical(), "context": pl.Categorical(), "count": pl.Int64()})


def contexts(tokens: pl.DataFrame, wanted: pl.Series) -> pl.DataFrame:
    """Each use of a wanted word, with its head, its children, its neighbours and its tags."""
    index, token, head = np.arange(tokens.height), tokens["token"].to_numpy(), tokens["head"].to_numpy()
    parent, words = np.where(head == 0, index, index + head - token), plain_words(tokens["lemma"])
    table = tokens.select("deprel", "upos", "xpos", "feats").with_columns(
        word=words, head=words.gather(parent), head_class=tokens["upos"].gather(parent), side=np.sign(parent - index)
    )
    neighbours = [(pl.col(name).shift(step),) for name in ("word", "xpos") for step in (1, -1)]
    own = [("deprel", "head"), ("deprel", "side", "head_class"), ("upos",), ("feats",), *neighbours]
    kinds = [*(("word", parts) for parts in own), ("head", ("deprel", "word")), ("head", ("deprel",))]
    table = table.with_columns(pl.concat_str(pl.lit(n), *parts).alias(str(n)) for n, (_, parts) in enumerate(kinds))
    by_owner = {owner: table.filter(pl.col(owner).is_in(wanted.implode())) for owner in ("word", "head")}
    pairs = pl.concat(by_owner[owner].select(word=owner, context=str(n)) for n, (owner, _) in enumerate(kinds))
    return pairs.drop_nulls().group_by("word", "context").len("count")


def word_vectors(
    instances: pl.DataFrame,
    text: Iterable[pl.DataFrame],
    pretrained: str | None,
    random: np.random.Generator,
    most: int = MAX_WORDS,
) -> tuple[Vocabulary, np.ndarray]:
    frequent = instances["word"].value_counts().sort("count", "word", descending=True).head(most)
    vocabulary = Vocabulary.of(frequent, [("word",)])
    words = vocabulary.entries["value"]
    counts = add_up((contexts(tokens, words) for tokens in text), CONTEXT_SCHEMA).filter(pl.len().over("context") > 1)
    [rows] = vocabulary.rows(counts.select(pl.col("word").cast(pl.String)))
    columns = counts["context"].cast(pl.String).rank("dense").to_numpy()
    shape = (len(vocabulary), int(columns.max(initial=0)) + 1)
    vectors = context_vectors(sparse.csr_array((counts["count"].sqrt(), (rows, columns)), shape), DIMENSIONS, random)
    if pretrained:
        more = principal_components(pretrained_vectors(pretrained, words.to_list()), DIMENSIONS)
        vectors = np.hstack([vectors, np.pad(more, ((1, 0), (0, 0)))])
    return vocabulary, LENGTH * vectors
