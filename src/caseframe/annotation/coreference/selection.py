"""What a pronoun's verb expects of it: in *drank it*, a drink. These are the English model's preferences."""

import numpy as np
import polars as pl

from caseframe.io import lexicon

SLOTS = ("subject", "object")
# Of the table's bytes.
SCALE = 1 / 32
MAX_ASSOCIATION = 3


def associations(mentions: pl.DataFrame, anaphors: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """(anaphors, candidates): log p(noun | the anaphor's verb and slot) - log p(noun), or 0 where either is unknown."""
    table = lexicon.table("selection")
    vectors = np.pad(table["vector"].to_numpy(), ((0, 1), (0, 0))) * np.float32(SCALE)
    slot = pl.when(pl.col("function").is_in(["object", "patient"])).then(pl.lit("object")).otherwise(pl.lit("subject"))
    contexts = mentions.select("verb", "function")[anaphors].select(pl.format("{} {}", "verb", slot))
    nouns = mentions.select(pl.when(pl.col("class") == "NOUN").then("word"))
    context, noun = (
        keys.to_series().replace_strict(table["key"], np.arange(table.height), default=-1).fill_null(-1).to_numpy()
        for keys in (contexts, nouns)
    )
    found, known = np.zeros(candidates.shape, np.float32), np.flatnonzero(context >= 0)
    of_anaphors, of_candidates = context[known], noun[candidates[known]]  # Inlined, these stall mypy.
    found[known] = np.einsum("ik,ijk->ij", vectors.take(of_anaphors, 0), vectors.take(of_candidates, 0))
    return found.clip(-MAX_ASSOCIATION, MAX_ASSOCIATION)
