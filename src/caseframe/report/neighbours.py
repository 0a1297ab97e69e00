"""What the model adds to a sketch: similar words, plausible fillers that the corpus lacks, and a map of the verbs."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, top_columns, unit_rows
from caseframe.learning.linalg import principal_components
from caseframe.models.preferences.model import Preferences

# Rarer words have vectors too rough to suggest, or to be suggested for.
MAX_COMPARED = 6_000
MIN_COUNT = 2
MIN_SUGGESTED = 25
SIMILAR = 10
UNSEEN = 5
MAX_MAPPED = 500
ROWS_AT_ONCE = 500


class Neighbours:
    """`words` is that of `Sketches`. Only models with dense vectors and probabilities are quick enough to ask."""

    def __init__(self, preferences: Preferences, words: pl.DataFrame) -> None:
        self.scorer, self.lexicon = preferences.scorer, preferences.lexicon
        self.words = words.with_row_index("owner").filter(pl.col("count") >= MIN_COUNT)

    def known(self, slot: str) -> pl.DataFrame:
        """The `owner`, `word` and `row` in the slot of the commonest words that the model has there."""
        words = self.words.filter(pl.col("verb") == (slot == "verb")).head(MAX_COMPARED)
        rows = self.lexicon.find(slot, words["word"]) - self.lexicon.spans[slot].start
        return words.select("owner", "word", "count", row=rows).drop_nulls()

    def trusted(self, slot: str) -> int:
        """How many of the slot's words are frequent enough to be suggested."""
        return max(30, int((self.known(slot)["count"] >= MIN_SUGGESTED).sum()))

    def vectors(self, slot: str) -> tuple[np.ndarray, Vectors]:
        known = self.known(slot)
        vectors = self.scorer.vectors(slot)[known["row"].to_numpy()] if known.height else np.zeros((0, 1))
        return known["owner"].to_numpy(), unit_rows(vectors)

    def similar(self) -> Iterator[tuple[int, list[tuple[int, float]]]]:
        for slot in ("verb", "object"):
            owners, vectors = self.vectors(slot)
            for start in range(0, len(owners), ROWS_AT_ONCE):
                cosines = vectors[start : start + ROWS_AT_ONCE] @ vectors[: self.trusted(slot)].T
                for row, columns in enumerate(top_columns(cosines, SIMILAR + 1)):
                    near = [(int(owners[n]), round(float(cosines[row, n]), 2)) for n in columns if n != start + row]
                    yield int(owners[start + row]), near[:SIMILAR]

    def unseen(self, attested: pl.DataFrame) -> Iterator[tuple[int, str, list[tuple[int, float]]]]:
        """For verbs and for nouns, the partners in a slot that are both likely and particular, with their scores."""
        verbs = self.known("verb").with_row_index("verb_place")
        for slot in ("subject", "object"):
            nouns = self.known(slot).with_row_index("noun_place")
            if not (verbs.height and nouns.height):
                continue
            ids, rows = verbs["row"].to_numpy() + self.lexicon.spans["verb"].start, nouns["row"].to_numpy()
            parts = np.array_split(ids, 1 + len(ids) // ROWS_AT_ONCE)
            scores = np.vstack([self.scorer.grid({"verb": part}, slot, ("verb", slot))[:, rows] for part in parts])
            seen = attested.filter(pl.col("slot") == slot).select("head", "filler").cast(pl.String)
            seen = seen.join(verbs, left_on="head", right_on="word").join(nouns, left_on="filler", right_on="word")
            # A verb that hardly has the slot would fill it with anything.
            taken = np.bincount(seen["verb_place"].to_numpy(), minlength=verbs.height) >= 3
            merit = scores - 0.75 * self.scorer.log_prior(slot)[rows]
            merit += 0.25 * self.scorer.log_prior("verb")[verbs["row"], None]
            merit[seen["verb_place"].to_numpy(), seen["noun_place"].to_numpy()] = merit[~taken] = -np.inf
            for owners, others, own, shown in ((verbs, nouns, merit, scores), (nouns, verbs, merit.T, scores.T)):
                numbers = others["owner"].to_list()
                trusted = own[:, : self.trusted("verb" if others is verbs else slot)]
                for row, columns in enumerate(top_columns(trusted, UNSEEN)):
                    found = [(numbers[n], round(float(shown[row, n]), 1)) for n in columns if own[row, n] > -np.inf]
                    yield owners["owner"][row], slot, found

    def map(self) -> list[tuple[int, float, float]]:
        owners, vectors = (part[:MAX_MAPPED] for part in self.vectors("verb"))
        if len(owners) < 5:
            return []
        places = tsne(vectors)
        places = (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9)
        return list(zip(owners.tolist(), *places.astype(float).round(3).T.tolist(), strict=True))


def tsne(vectors: Vectors, steps: int = 300) -> Vectors:
    """t-SNE (van der Maaten and Hinton 2008) on each point's nearest neighbours, from the principal components."""
    count, cosines = len(vectors), vectors @ vectors.T - 2 * np.eye(len(vectors), dtype=np.float32)
    near, affinities = top_columns(cosines, min(12, count // 3)), np.zeros_like(cosines)
    np.put_along_axis(affinities, near, 1 / np.sqrt(np.arange(1, near.shape[1] + 1)), 1)
    affinities = (affinities + affinities.T) / (2 * affinities.sum())
    places, speed = 0.1 * principal_components(vectors, 3)[:, :2], np.zeros((count, 2), np.float32)
    for step in range(steps):
        squares = (places**2).sum(1)
        kernel = 1 / (1 + squares[:, None] + squares - 2 * places @ places.T)
        exaggeration = 4 if step < steps // 3 else 1
        pull = (exaggeration * affinities - kernel / (kernel.sum() - count)) * kernel
        speed = 0.8 * speed - count / 4 * (pull.sum(1)[:, None] * places - pull @ places)
        places = places + speed
    return places
