"""Distil the English model's preferences into the small table that the annotation reads.

python scripts/coreference/selection.py
"""

import numpy as np
import polars as pl

import caseframe
from caseframe.annotation.coreference.selection import SCALE, SLOTS
from caseframe.io import lexicon

VERBS, NOUNS, RANK = 1_500, 8_000, 24


def commonest(upos, count, preferences, slot):
    words = lexicon.table("words").filter(pl.col("class") == upos).sort("count", "word", descending=True)["word"]
    return words.filter(preferences.lexicon.find(slot, words).is_not_null()).head(count)


def associations(preferences, slot, verbs, nouns):
    """(verbs, nouns): log p(noun | verb) - log p(noun), or 0 for a noun that the slot lacks."""
    scorer, slots = preferences.scorer.exact, ("verb", slot)
    grid = scorer.grid({"verb": preferences.lexicon.find("verb", verbs).to_numpy()}, slot, slots)
    columns = (preferences.lexicon.find(slot, nouns) - preferences.lexicon.spans[slot].start).fill_null(-1).to_numpy()
    return (scorer.log_conditional(grid, slot, slots) - scorer.log_prior(slot))[:, columns] * (columns >= 0)


def main():
    preferences = caseframe.load().preferences
    verbs, nouns = commonest("VERB", VERBS, preferences, "verb"), commonest("NOUN", NOUNS, preferences, "object")
    matrix = np.vstack([associations(preferences, slot, verbs, nouns) for slot in SLOTS])
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    vectors = np.vstack([left[:, :RANK], right[:RANK].T]) * np.sqrt(values[:RANK])
    keys = pl.concat([*(verbs + f" {slot}" for slot in SLOTS), nouns])
    table = pl.DataFrame({"key": keys, "vector": np.rint(vectors / SCALE).clip(-127, 127).astype(np.int8)})
    table.write_parquet(lexicon.FOLDER / "selection.parquet", compression_level=19)
    print(f"Rank {RANK} keeps {(values[:RANK] ** 2).sum() / (values**2).sum():.0%} of the squared associations.")


if __name__ == "__main__":
    main()
