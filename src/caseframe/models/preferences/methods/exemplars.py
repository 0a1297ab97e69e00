"""The similarity baseline of Erk, Padó and Padó (2010).

An argument scores its mean cosine to the arguments that the head was seen with in that slot,
weighted by their counts. A word's vector holds its positive PMI with each (slot, head). The
scores of several arguments are added.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from caseframe.learning.arrays import best, unit_rows
from caseframe.learning.linalg import pmi_matrix
from caseframe.models.preferences.examples import pairs, slot_pairs
from caseframe.models.preferences.scorer import Floats, Ids, Scorer, Weights
from caseframe.models.preferences.slots import CLASSES, HEADS
from caseframe.models.preferences.task import Task, Trained

HEADS_AT_ONCE = 512


class Exemplars(Scorer):
    """Sparse vectors do not suit the compiled path, so this overrides `score` itself."""

    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        return self.vectors(slot)[ids - self.lexicon.spans[slot].start]

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        """The cosines of unit vectors (words, contexts) with weighted means of them (heads, contexts)."""
        means, words = features
        return (words @ means.toarray().T).T

    def vectors(self, slot: str) -> Any:
        return unpack(self.weights, f"vectors.{slot}")

    def score(self, ids: Mapping[str, Ids]) -> Floats:
        columns = dict(zip(ids, np.broadcast_arrays(*ids.values()), strict=True))
        head, *arguments = slots = tuple(ids)
        heads = columns[head] - self.lexicon.spans[head].start
        if head not in HEADS or not arguments:  # With no head to ask, frequency is all that is left.
            return np.sum([self.log_prior(s)[columns[s] - self.lexicon.spans[s].start] for s in slots], axis=0)
        scores = np.zeros(len(heads), np.float32)
        distinct, places = np.unique(heads, return_inverse=True)
        for slot in arguments:
            seen, vectors = unpack(self.weights, f"seen.{slot}"), self.vectors(slot)
            for start in range(0, len(distinct), HEADS_AT_ONCE):
                rows = np.flatnonzero((places >= start) & (places < start + HEADS_AT_ONCE))
                words, word_places = np.unique(columns[slot][rows], return_inverse=True)
                means = seen[distinct[start : start + HEADS_AT_ONCE]] @ vectors
                cosines = self.combine(np, [means, self.features(slot, words, slots)], None)
                scores[rows] += cosines[places[rows] - start, word_places]
        return scores


def pack(name: str, matrix: Any) -> dict[str, Any]:
    matrix = matrix.tocsr().astype(np.float32)
    return {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")}


def unpack(weights: Weights, name: str) -> Any:
    data, indices, indptr, shape = (weights[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
    matrix.check_format()
    return matrix


def train(task: Task) -> Trained:
    lexicon, weights = task.lexicon, task.priors(task.examples)
    # A noun has one vector, from all the slots that it fills, so number the words by class and key.
    classes = lexicon.words["table"].replace_strict(CLASSES)
    word = (classes + " " + lexicon.words["key"]).rank("dense").to_numpy().astype(np.int64) - 1
    size, as_argument, as_head = len(lexicon), [], []
    for head, slot in slot_pairs(lexicon):
        seen = pairs(task.tuples, head, slot)
        heads, arguments = seen.ids.T
        counts = sparse.csr_array((seen.counts, (heads, arguments)), shape=(size, size))
        own = counts[lexicon.ids(head)][:, lexicon.ids(slot)]
        weights |= pack(f"seen.{slot}", sparse.diags_array(1 / own.sum(axis=1).clip(1e-12)) @ own)
        as_argument.append(sparse.csr_array((seen.counts, (word[arguments], heads)), shape=(size, size)))
        as_head.append(sparse.csr_array((seen.counts, (word[heads], arguments)), shape=(size, size)))
    contexts = sparse.hstack([*as_argument, *as_head], format="csr")
    for slot in lexicon.tables:
        members = np.unique(word[(classes == CLASSES[slot]).to_numpy()])
        vectors = unit_rows(pmi_matrix(own := contexts[members])[:, best(own.sum(axis=0), task.dimensions)])
        weights |= pack(f"vectors.{slot}", vectors[np.searchsorted(members, word[lexicon.ids(slot)])])
    return Trained(weights)
