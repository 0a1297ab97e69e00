"""Baselines: syntactic function, and the split-merge clustering of Lang and Lapata (2011)."""

import numpy as np
import polars as pl

from caseframe.learning.features import values
from caseframe.learning.linalg import indicators
from caseframe.models.srl.labellers import Lookup

MERGED_SCHEMA = pl.Schema(dict.fromkeys(("verb", "key", "role"), pl.String))
SPLIT_KEY = ("relation", "marker", "voice", "side")
MIN_LEXICAL_SIMILARITY = 0.1
# Merging starts under the strictest of these, on the similarity of word classes and the share of arguments apart.
CLASS_THRESHOLDS = (0.95, 0.8, 0.6, 0.4, 0.2)
APART_THRESHOLDS = (0.95, 0.9)
MAX_CLUSTERS = 100


def syntactic_function() -> Lookup:
    return Lookup(("relation",), MERGED_SCHEMA.to_frame())


def split_merge(instances: pl.DataFrame) -> Lookup:
    """Split each verb's arguments by syntax, and merge the clusters that have like words and seldom share an event."""
    keyed = instances.select("verb", "word", "class", "event", key=values(instances, SPLIT_KEY))
    sized = keyed.sort("verb", -pl.len().over("verb", "key").cast(pl.Int64), "key")
    coded = sized.with_columns(pl.col("word", "class", "event").rank("dense").over("verb") - 1)
    rows = []
    for (verb,), table in coded.group_by("verb", maintain_order=True):
        cluster = table["key"].rle_id().to_numpy()
        keys, kept = table["key"].unique(maintain_order=True), cluster < MAX_CLUSTERS
        if len(keys) > 1:
            counts = (indicators(cluster[kept], table[name].to_numpy()[kept]) for name in ("word", "class", "event"))
            words, classes, events = ((own @ own.T).toarray().astype(float) for own in counts)
            target = merge(words, classes, events, np.bincount(cluster[kept]).astype(float))
            rows += [(verb, keys[n], keys[int(into)]) for n, into in enumerate(target) if into != n]
    return Lookup(SPLIT_KEY, pl.DataFrame(rows, schema=MERGED_SCHEMA, orient="row"))


def merge(words: np.ndarray, classes: np.ndarray, events: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The cluster that each ends up in, from the dot products of their counts. A smaller one joins a larger."""

    def cosines(products: np.ndarray) -> np.ndarray:
        lengths = np.sqrt(products.diagonal())
        return products / lengths / lengths[:, None]

    target = np.arange(len(sizes))
    for apart, alike in ((apart, alike) for apart in APART_THRESHOLDS for alike in CLASS_THRESHOLDS):
        while True:
            alive = target == np.arange(len(target))
            allowed = np.triu(alive & alive[:, None], 1) & (cosines(classes) >= alike)
            scores = cosines(words) * (allowed & (1 - 2 * events / (sizes + sizes[:, None]) >= apart))
            if scores.max() <= MIN_LEXICAL_SIMILARITY:
                break
            larger, smaller = np.unravel_index(scores.argmax(), scores.shape)
            target[target == smaller] = larger
            sizes[larger] += sizes[smaller]
            for products in (words, classes, events):
                products[larger] += products[smaller]
                products[:, larger] += products[:, smaller]
    return target
