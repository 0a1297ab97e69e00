"""From each anaphor's likely antecedents to its entity.

p(entity | i) = Σ_j p(j | i) p(entity | j)

So an entity gains by each recent mention, and doubt about one pronoun is handed on to the next.
"""

import numpy as np
import polars as pl

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.ranking import MIN_AGREEMENT, Ranking
from caseframe.syntax.tree import Tokens, follow

# An anaphor whose likeliest entity is less likely than this is left unresolved.
MIN_PROBABILITY = {"pronoun": 0.4, "general": 0.6, "definite": 0.8, "possessed": 0.8}
MIN_KEPT = 0.02
# At each step, a person gains by this power of how often they are named nearby. So a long chain finds its way back.
PROMINENCE = 0.15
# What is left of an entity's probability where the sentence says that the anaphor is someone else.
CONTRAINDEXED = 0.02
MAX_SENTENCES_TO_SAME_NOUN = 20
# The ranker is too sure of descriptions, and of pronouns in speech, which often mean someone who is not named nearby.
DISCOUNT = 0.8

Belief = dict[int, float]


def contraindexed(ranking: Ranking) -> np.ndarray:
    """(anaphors, 4): the rows that each can't be, or its own. In *Ann saw her*, it is not Ann, nor whoever says so."""
    d = ranking.discourse
    subject = np.where(d.function("object") | ~ranking.pronoun, d.pointers["subject"], d.rows)
    return d.anchor[
        np.stack([subject, *(d.pointers[name] for name in ("owner", "speaker", "addressee"))], 1)[ranking.anaphors]
    ]


def with_repeated_nouns(ranking: Ranking) -> Tokens:
    """The anchors, with *the mill* led to the last mill. What a name is said to be holds for all its document."""
    d, earlier = ranking.discourse, ranking.namesake
    near = (d.sentence - d.sentence[earlier] <= MAX_SENTENCES_TO_SAME_NOUN) | ranking.name[d.anchor[earlier]]
    repeats = d.kind("definite") & ~ranking.anaphoric & (d.anchor == d.rows) & (earlier >= 0) & near
    repeats &= (d.referents.codes[:-1] == d.referents.codes[earlier]) & ~ranking.name[earlier]
    repeats &= ~d.referent("measure") & (d.anchor[earlier] < d.rows)
    return follow(np.where(repeats, earlier, d.anchor))


def least_probabilities(ranking: Ranking, probabilities: np.ndarray) -> list[float]:
    d, anaphors = ranking.discourse, ranking.anaphors
    # *The doctor* is as sure as *the man*, where someone was just called a doctor. *It* often means an event.
    best = np.column_stack([ranking.candidates, anaphors])[np.arange(len(anaphors)), probabilities.argmax(1)]
    kinds = d.table["kind"].gather(anaphors).cast(str)
    repeated = d.kind("definite")[anaphors] & (d.heads[best] == d.heads[anaphors])
    kinds = kinds.scatter(np.flatnonzero(repeated | ranking.impersonal[anaphors]), "general")
    return kinds.replace_strict(MIN_PROBABILITY, return_dtype=pl.Float64).to_list()


def resolve_anaphors(ranking: Ranking, probabilities: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """For each mention, the row that stands for its entity, and the probability of that."""
    d, anaphors, anchor = ranking.discourse, ranking.anaphors, with_repeated_nouns(ranking)
    several = ranking.several[ranking.candidates] & (ranking.accepts[anaphors, agreement.PLURAL] == 1)[:, None]
    targets = np.column_stack([np.where(several, anaphors[:, None], anchor[ranking.candidates]), anaphors])
    kept = probabilities >= MIN_KEPT
    edges = np.append(0, kept.sum(1).cumsum()).tolist()
    gains = np.where(ranking.name, d.prominence**PROMINENCE, 0)[np.column_stack([ranking.candidates, anaphors])]
    choices = [own[kept].tolist() for own in (targets, probabilities, gains)]
    gain_of = [1.0] * len(anchor)
    # A pronoun, or a noun such as *the doctor*, may lead on to something that does not agree.
    bits = 2 ** np.arange(len(agreement.CLASSES))
    classes, wanted = (((own >= MIN_AGREEMENT) @ bits).tolist() for own in (ranking.classes, ranking.accepts[anaphors]))
    rows, others = anaphors.tolist(), contraindexed(ranking).tolist()
    least = least_probabilities(ranking, probabilities)
    beliefs: dict[int, Belief] = {}
    chosen, sureness = anchor.tolist(), np.ones(len(anchor))
    for n in np.argsort(ranking.quoted[anaphors], kind="stable").tolist():
        row, own = rows[n], slice(edges[n], edges[n + 1])
        belief: Belief = {}
        for target, p, gain in zip(choices[0][own], choices[1][own], choices[2][own], strict=False):
            if gain:
                gain_of[target] = gain
            if (known := beliefs.get(target)) is None:
                belief[target] = belief.get(target, 0) + p
            else:
                for entity, q in known.items():
                    belief[entity] = belief.get(entity, 0) + p * q
        for other in others[n]:
            if other != row:
                for entity, q in (beliefs.get(other) or {other: 1.0}).items():
                    if entity in belief:
                        belief[entity] *= CONTRAINDEXED**q
        belief = {e: p * gain_of[e] for e, p in belief.items() if classes[e] & wanted[n] or e == row} or {row: 1.0}
        total, best = sum(belief.values()), max(belief, key=belief.__getitem__)
        beliefs[row] = {entity: p / total for entity, p in belief.items() if p >= MIN_KEPT * total}
        sureness[row] = belief[best] / total
        if sureness[row] >= least[n]:
            while chosen[best] != best:
                best = chosen[best]
            chosen[row] = best
    sureness[anaphors[(ranking.quoted | ranking.descriptive)[anaphors]]] *= DISCOUNT
    return follow(np.array(chosen)), sureness[anchor]
