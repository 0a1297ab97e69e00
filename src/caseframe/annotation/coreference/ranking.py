"""A log-linear choice of each anaphor's antecedent, among the nearest mentions that agree with it, or of none.

p(j | i) = exp(w · f(i, j)) / (exp(w · f(i, none)) + Σ_k exp(w · f(i, k)))

This is mention ranking (Denis and Baldridge 2008). `scripts/coreference/fit.py` fits w.
"""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.discourse import Discourse
from caseframe.annotation.coreference.selection import associations
from caseframe.io import lexicon
from caseframe.learning.arrays import log_softmax
from caseframe.syntax.tree import Mask, Tokens

EARLIER = 20
MIN_AGREEMENT = 0.03
MAX_SENTENCES = 40
NOUNS = ("general", "definite", "described", "possessed", "indefinite")
SUBJECTS = ("subject", "patient", "speaker")


@cache
def fitted_weights() -> dict[str, float]:
    return tomllib.loads((lexicon.FOLDER / "coreference.toml").read_text(encoding="utf-8"))


def latest_with(keys: np.ndarray, among: Mask) -> Tokens:
    """For each row, the last one before it that is `among` some and has its key, or -1."""
    order = np.argsort(keys, kind="stable")
    before = np.maximum.accumulate(np.where(among[order], np.arange(len(order)), -1))
    before = np.append(-1, before[:-1])
    found = np.empty_like(order)
    found[order] = np.where((before >= 0) & (keys[order[before]] == keys[order]), order[before], -1)
    return found


class Ranking:
    """`anaphors` are rows. `candidates` and `valid` are (anaphors, candidates), the nearest first.

    After the `EARLIER` mentions come the last one with the same noun, and a name later in the sentence.
    """

    def __init__(self, discourse: Discourse) -> None:
        self.discourse, table, rows = discourse, discourse.table, discourse.rows
        free, nested = discourse.anchor == rows, table["nested"].to_numpy()
        person = discourse.referent("masculine", "feminine", "person")
        self.pronoun, self.name = discourse.kind("pronoun"), discourse.kind("name")
        self.anaphoric = free & (
            self.pronoun | discourse.kind("general") | (discourse.kind("definite", "possessed") & person)
        )
        self.anaphors = np.flatnonzero(self.anaphoric)
        self.impersonal = self.pronoun & discourse.referent("neuter")
        # *The company* is as empty as *it*, and is chosen for as a pronoun is.
        self.descriptive = ~self.pronoun & person
        self.quoted = table["quotation"].to_numpy() > 0
        self.accepts = discourse.accepts
        referring = discourse.kind("name", "pronoun", *NOUNS) & (~nested | self.name)
        self.namesake = latest_with(discourse.document * (discourse.heads.max() + 1) + discourse.heads, referring)
        # "Ann and Bob" agree with *they*, which then has no one antecedent.
        self.several = table["listed"].to_numpy() & ~discourse.referent("plural")
        self.classes = np.where(self.pronoun[:, None], self.accepts, discourse.classes)
        self.classes[self.several, agreement.PLURAL] = 0.5

        self.candidates = np.full((len(self.anaphors), EARLIER + 2), -1)
        referents = table["referent"].gather(self.anaphors)
        for referent in referents.unique():
            own = (referents == referent).to_numpy()
            agrees = self.classes @ np.array(agreement.ACCEPTS[referent], np.float32) >= MIN_AGREEMENT
            listed = np.append(np.flatnonzero(referring & agrees), -1)
            places = np.searchsorted(listed[:-1], self.anaphors[own])[:, None] - 1 - np.arange(EARLIER)
            self.candidates[own, :EARLIER] = listed[places.clip(-1)]
            names = np.append(np.flatnonzero(self.name & agrees), -1)
            self.candidates[own, -1] = names[np.searchsorted(names[:-1], self.anaphors[own])]
        far = np.where(self.descriptive, self.namesake, -1)[self.anaphors]
        self.candidates[:, -2] = np.where((self.candidates == far[:, None]).any(1), -1, far)
        i, j = self.anaphors[:, None], self.candidates
        self.distance = discourse.sentence[i] - discourse.sentence[j]
        self.valid = (j >= 0) & (discourse.document[j] == discourse.document[i]) & (self.distance >= 0)
        self.valid[:, :EARLIER] &= self.distance[:, :EARLIER] <= MAX_SENTENCES
        self.valid &= (discourse.anchor[j] != i) & (self.pronoun[i] | (j < i))
        # *The company* is no army, and *the city* no side.
        other = discourse.kind(*NOUNS)[j] & (discourse.heads[i] != discourse.heads[j]) & ~self.name[discourse.anchor[j]]
        self.valid &= ~((~self.pronoun & ~self.descriptive)[i] & other & ~discourse.kind("general")[j])
        # Narration is resolved first, so it can't lean on a quotation's anaphors.
        self.valid &= ~((self.anaphoric & self.quoted)[discourse.anchor][j] & ~self.quoted[i])

    def features(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each is (anaphors, candidates)."""
        d, i, j = self.discourse, self.anaphors[:, None], self.candidates
        table, pointers, pronoun, quoted = d.table, d.pointers, self.pronoun, self.quoted
        subject, possessor = d.function(*SUBJECTS), d.function("possessor")
        agrees = np.einsum("ic,ijc->ij", self.accepts[self.anaphors], self.classes[j])
        quotation = table["quotation"].to_numpy()
        place = np.cumsum(~d.kind("tagged"), dtype=np.float32)
        rivals = ((quoted[i] == quoted[j]) & self.valid).cumsum(1, dtype=np.float32)
        apart = np.log1p(self.distance.clip(0).astype(np.float32))
        yield "log agreement", np.log(agrees.clip(MIN_AGREEMENT, 1))
        yield "log sentences between", apart
        yield "log mentions between", np.log(np.abs(place[i] - place[j]).clip(1))
        yield "log rivals between", np.log(rivals.clip(1))
        yield "in the sentence", self.distance == 0
        yield "in the sentence before", self.distance == 1
        yield "association with the verb", associations(table, self.anaphors, j) * self.impersonal[i]
        yield "later", j > i
        yield "name", self.name[j]
        yield "log mentions of the name", np.log(d.prominence)[j]
        yield "pronoun", pronoun[j]
        yield "definite", d.kind("general", "definite")[j]
        yield "indefinite", d.kind("indefinite")[j]
        yield "subject", subject[j]
        yield "main subject", (subject & ~table["embedded"].to_numpy())[j]
        yield "object", d.function("object")[j]
        yield "possessor", possessor[j]
        yield "modifier", d.function("modifier", "place")[j]
        yield (
            "subject before an embedded one",
            (subject & table["embedded"].to_numpy())[i] & subject[j] & (self.distance == 0),
        )
        yield "just before a possessive", possessor[i] & (rivals == 1) & (self.distance == 0)
        yield "in a list", table["listed"].to_numpy()[j] & (self.accepts[i, agreement.PLURAL] == 0)
        yield "both subjects", subject[i] & subject[j]
        yield "both objects", d.function("object", "oblique")[i] & d.function("object", "oblique")[j]
        yield "subject of a possessive's clause", possessor[i] & (pointers["subject"][i] == j)
        yield "subject of another's clause", ~possessor[i] & (pointers["subject"][i] == j)
        yield "subject of the clause above", pointers["above"][i] == j
        yield "owned by it", pointers["owned"][i] == j
        yield "quoted, for narration", quoted[j] & ~quoted[i]
        yield "narration, for a quotation", quoted[i] & ~quoted[j]
        yield "in the quotation", quoted[i] & (quotation[i] == quotation[j]) & (self.distance < MAX_SENTENCES)
        yield "both speakers", d.function("speaker")[i] & d.function("speaker")[j]
        same = d.heads[i] == d.heads[j]
        yield "same noun", self.descriptive[i] & same
        owner, possessed = d.heads[pointers["owner"]], d.kind("possessed")
        yield "same noun and owner", possessed[i] & same & (owner[i] == owner[j])
        yield "name, for a noun", self.descriptive[i] & self.name[j]
        yield "another noun", self.descriptive[i] & ~same & d.kind(*NOUNS)[j]
        yield "sentences between, for a noun", self.descriptive[i] * apart

    def features_of_none(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each is (anaphors,)."""
        d, i = self.discourse, self.anaphors
        plural = self.accepts[i, agreement.PLURAL] > 0
        yield "none, for a pronoun", ~self.descriptive[i] & ~plural
        yield "none, for they", plural
        yield "none, for a general noun", (d.kind("general") & self.descriptive)[i]
        yield "none, for another noun", d.kind("definite")[i]
        yield "none, for a possessed noun", d.kind("possessed")[i]

    def probabilities(self, weights: Mapping[str, float]) -> np.ndarray:
        """(anaphors, candidates + 1). The last is that of no antecedent."""
        scores = np.zeros((len(self.anaphors), self.candidates.shape[1] + 1), np.float32)
        for name, values in self.features():
            scores[:, :-1] += np.float32(weights[name]) * values
        scores[:, :-1][~self.valid] = -np.inf
        scores[:, -1] = sum(weights[name] * values for name, values in self.features_of_none())
        return np.exp(log_softmax(np, scores))
