"""Build the bundled table of verbs that say the same of two names.

    python scripts/lexicon/synonyms.py WORDNET

WordNet proposes them, since vectors alone join *buy* and *sell*. A sentence encoder weighs them, since WordNet alone
joins senses that no two names bring out.
"""

import itertools
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from build import PARTICLES, entries, senses
from lemminflect import getInflection
from sentence_transformers import SentenceTransformer

from caseframe.io import lexicon
from caseframe.learning.arrays import unit_rows

ENCODER = "sentence-transformers/all-mpnet-base-v2"
MIN_COUNT = 5
# Beside a word's commonest sense, a sense must be this usual.
MIN_SENSE = 0.03
MIN_WEIGHT = 0.6
# The weight is the cosine in the first of these, or the mean of all if that is more.
TEMPLATES = ("Acme Corp {} Bolt Inc.", "Ann {} Tom.", "The company {} the firm.", "She {} it.")


def proposed(wordnet):
    """Common verbs that share a sense, and each with its hypernyms."""
    bearers, counts = defaultdict(list), lexicon.counts()["VERB"]
    for word, weights in senses(wordnet, "verb"):
        first, _, particle = word.partition("_")
        if counts.get(first, 0) >= MIN_COUNT and particle in ("", *PARTICLES):
            for offset in (own for own, weight in weights.items() if weight >= MIN_SENSE * max(weights.values())):
                bearers[offset].append(word.replace("_", " "))
    found = set()
    for offset, _, _, size, *rest in entries(wordnet / "data.verb"):
        above = [own for sign, own in itertools.pairwise(rest[2 * int(size, 16) :]) if sign == "@"]
        for target in (offset, *above):
            found |= {(min(a, b), max(a, b)) for a in bearers[offset] for b in bearers[target] if a != b}
    return sorted(found)


def past(verb):
    first, *rest = verb.split()
    return " ".join([getInflection(first, "VBD")[0], *rest])


def main():
    pairs, encoder, cosines = proposed(Path(sys.argv[1])), SentenceTransformer(ENCODER), []
    verbs, places = np.unique(pairs, return_inverse=True)
    for template in TEMPLATES:
        vectors = encoder.encode([template.format(past(verb)) for verb in verbs.tolist()], batch_size=128)
        cosines.append(np.vecdot(*unit_rows(vectors - vectors.mean(0))[places.reshape(-1, 2).T]))
    weights = np.maximum(cosines[0], np.mean(cosines, 0)).astype(float).round(2)
    table = pl.DataFrame(pairs, ["word", "other"], orient="row").with_columns(weight=weights)
    table = table.filter(pl.col("weight") >= MIN_WEIGHT)
    table.write_parquet(lexicon.FOLDER / "synonyms.parquet", compression_level=19)


if __name__ == "__main__":
    main()
