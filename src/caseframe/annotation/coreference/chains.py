"""From each anaphor's likely antecedents to its entity.

p(entity | i) = Σ_j p(j | i) p(entity | j)

So an entity gains by each recent mention, and doubt about one pronoun is handed on to the next.
"""

import numpy as np

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.ranking import Ranking
from caseframe.syntax.tree import Tokens, follow

# An anaphor whose likeliest entity is less likely than this is left unresolved.
MIN_PROBABILITY = 0.4
MIN_KEPT = 0.02
# At each step, a person gains by this power of how often they are named nearby. So a long chain finds its way back.
PROMINENCE = 0.15
# What is left of an entity's probability where the sentence says that the anaphor is someone else.
CONTRAINDEXED = 0.05
MAX_SENTENCES_TO_SAME_NOUN = 20

Belief = dict[int, float]


def contraindexed(ranking: Ranking) -> np.ndarray:
    """(anaphors, 4): the rows that each can't be, or its own. In *Ann saw her*, it is not Ann, nor whoever says so."""
    d = ranking.discourse
    subject = np.where(d.function("object") | ~ranking.pronoun, d.pointers["subject"], d.rows)
    return d.anchor[np.stack([subject, *map(d.pointers.get, ("owner", "speaker", "addressee"))], 1)[ranking.anaphors]]


def with_repeated_nouns(ranking: Ranking) -> Tokens:
    """The anchors, with *the mill* led to the last mill. What a name is said to be holds for all its document."""
    d, earlier = ranking.discourse, ranking.namesake
    near = (d.sentence - d.sentence[earlier] <= MAX_SENTENCES_TO_SAME_NOUN) | ranking.name[d.anchor[earlier]]
    repeats = d.kind("definite") & ~ranking.anaphoric & (d.anchor == d.rows) & (earlier >= 0) & near
    repeats &= (d.table["referent"] == d.table["referent"].gather(earlier)).to_numpy() & ~ranking.name[earlier]
    repeats &= (d.table["referent"] != "measure").to_numpy() & (d.anchor[earlier] < d.rows)
    return follow(np.where(repeats, earlier, d.anchor))


def resolve_anaphors(ranking: Ranking, probabilities: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """For each mention, the row that stands for its entity, and the probability of that."""
    d, anaphors, anchor = ranking.discourse, ranking.anaphors, with_repeated_nouns(ranking)
    several = ranking.several[ranking.candidates] & (ranking.accepts[anaphors, agreement.PLURAL] == 1)[:, None]
    targets = np.column_stack([np.where(several, anaphors[:, None], anchor[ranking.candidates]), anaphors])
    kept = probabilities >= MIN_KEPT
    edges = np.append(0, kept.sum(1).cumsum()).tolist()
    gains = np.where(ranking.name, d.prominence**PROMINENCE, 0)[np.column_stack([ranking.candidates, anaphors])]
    choices = list(zip(*(own[kept].tolist() for own in (targets, probabilities, gains)), strict=True))
    gain_of = [1.0] * len(anchor)
    # A noun such as *the doctor* may lead to a name of the other gender.
    genders = np.where(ranking.name, (d.classes[:, :2] < 0.02) @ [1, 2], 0).tolist()
    wanted = ((ranking.accepts[anaphors, :2] > 0) @ [1, 2]).tolist()
    rows, others = anaphors.tolist(), contraindexed(ranking).tolist()
    beliefs: dict[int, Belief] = {}
    chosen, sureness = anchor.tolist(), np.ones(len(anchor))
    for n in np.argsort(ranking.quoted[anaphors], kind="stable").tolist():
        row, belief = rows[n], Belief()
        for target, p, gain in choices[edges[n] : edges[n + 1]]:
            if gain:
                gain_of[target] = gain
            if (known := beliefs.get(target)) is None:
                belief[target] = belief.get(target, 0) + p
            else:
                for entity, q in known.items():
                    belief[entity] = belief.get(entity, 0) + p * q
        for other in others[n]:
            for entity, q in () if other == row else (beliefs.get(other) or {other: 1.0}).items():
                if entity in belief:
                    belief[entity] *= 1 - (1 - CONTRAINDEXED) * q
        if need := wanted[n]:
            belief = {e: p * gain_of[e] for e, p in belief.items() if genders[e] & need != need} or {row: 1.0}
        total, best = sum(belief.values()), max(belief, key=belief.__getitem__)
        beliefs[row] = {entity: p / total for entity, p in belief.items() if p >= MIN_KEPT * total}
        sureness[row] = belief[best] / total
        if sureness[row] >= MIN_PROBABILITY:
            while chosen[best] != best:
                best = chosen[best]
            chosen[row] = best
    return follow(np.array(chosen)), sureness[anchor]
