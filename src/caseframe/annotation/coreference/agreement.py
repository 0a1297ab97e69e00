"""Which pronoun suits each mention, as probabilities over `CLASSES`. In other languages, gender is grammatical."""

from functools import lru_cache

import numpy as np
import polars as pl

from caseframe.annotation.coreference.spelling import MAX_CACHED, Name, is_surname, known_names
from caseframe.io.lexicon import is_common, referents

CLASSES = ("masculine", "feminine", "group", "place", "thing", "plural")
MASCULINE, FEMININE, GROUP, PLACE, THING, PLURAL = range(len(CLASSES))
Shares = tuple[float, ...]
REFERENTS: dict[str, Shares] = {
    "masculine": (1, 0, 0, 0, 0, 0),
    "feminine": (0, 1, 0, 0, 0, 0),
    "person": (0.6, 0.4, 0, 0, 0, 0),
    "either": (0.25, 0.15, 0, 0, 0.6, 0),
    "animal": (0.25, 0.1, 0, 0, 0.65, 0),
    "group": (0, 0, 1, 0, 0, 0),
    "place": (0, 0, 0, 1, 0, 0),
    "thing": (0, 0, 0, 0, 1, 0),
    "neuter": (0, 0, 0.35, 0.25, 0.4, 0),
    "plural": (0, 0, 0, 0, 0, 1),
    "anything": (0.25, 0.25, 0, 0, 0.5, 0),
}
UNKNOWN = (0.3, 0.2, 0.2, 0.15, 0.14, 0.01)
NOT_A_PERSON = (0.03, 0.02, 0.3, 0.25, 0.39, 0.01)
# How well each class is served by a pronoun, or by a noun, of each referent. A firm may be *they*.
ACCEPTS = {name: tuple(share / max(own) for share in own) for name, own in REFERENTS.items()}
ACCEPTS |= {"neuter": (0, 0, 1, 1, 1, 0), "plural": (0, 0, 0.3, 0, 0, 1)}
# The log odds that one vote adds. Votes within a document are not independent, so their number is damped.
VOTE = 1.8
DAMPING = 0.75
FLOOR = 0.003


def mixed(share: float, first: Shares, second: Shares) -> Shares:
    return tuple([share * a + (1 - share) * b for a, b in zip(first, second, strict=True)])


@lru_cache(MAX_CACHED)
def prior(name: Name) -> Shares:
    """From the name's spelling alone."""
    known, first, last = known_names(), name.words[0], name.words[-1]
    if name.gender or name.is_firm:
        return REFERENTS[name.gender or "group"]
    guess = NOT_A_PERSON if is_common(first) or (len(name.words) == 1 and name.full.isupper()) else UNKNOWN
    if len(name.words) == 1 and not name.titles:
        as_noun = REFERENTS.get(referents().get(first, "")) if is_common(first) else None
        return known.get((first, "alone")) or known.get((first, "first")) or as_noun or guess
    man, woman, *_ = known.get((first, "first"), guess)
    person = (man + FLOOR) / (man + woman + 2 * FLOOR), (woman + FLOOR) / (man + woman + 2 * FLOOR), 0, 0, 0, 0
    if name.titles:
        return person if len(name.words) > 1 and man + woman > 0.5 else REFERENTS["person"]
    head = name.words[name.words.index("of", 1) - 1] if "of" in name.words[1:] else last
    surname = head == last and is_surname(last)
    if not surname and is_common(head) and (noun := referents().get(head)):
        return mixed(0.8, REFERENTS.get(noun, NOT_A_PERSON), NOT_A_PERSON)
    return mixed((man + woman) ** 0.5 if surname else 0.1 * (man + woman), person, NOT_A_PERSON)


def posterior(priors: np.ndarray, votes: np.ndarray) -> np.ndarray:
    logits = np.log(priors + FLOOR) + VOTE * votes**DAMPING
    shares = np.exp(logits - logits.max(1, keepdims=True))
    return shares / shares.sum(1, keepdims=True)


def votes_of(mentions: pl.DataFrame, accepts: np.ndarray, document: np.ndarray, same: np.ndarray) -> np.ndarray:
    """(mentions, classes): what the context of each name says of it.

    That is a noun which it is said to be, an article or a preposition of place, and the pronoun that follows it.
    """
    kind, function = mentions["kind"], mentions["function"]
    sentence = mentions["sentence"].to_numpy()
    name, pronoun = (kind == "name").to_numpy(), kind.is_in(["pronoun", "reflexive"]).to_numpy()
    votes = np.zeros_like(accepts)
    nouns = np.flatnonzero(~name & name[same])
    np.add.at(votes, same[nouns], accepts[nouns] > 0.2)
    votes[(function == "place").to_numpy(), GROUP:PLURAL] += (0.3, 0.7, 0.4)
    votes[(mentions["article"] & ~mentions["nested"]).to_numpy(), GROUP:] += 0.4
    votes[function.is_in(["speaker", "vocative"]).to_numpy(), :GROUP] += 0.5

    # A subject has the next pronoun's vote, unless something that may be a person stands between.
    rival = (name & ~mentions["nested"].to_numpy() & (function != "place").to_numpy()) | accepts[:, :GROUP].all(1)
    events = np.flatnonzero(rival | pronoun)
    subject, following = events[:-1], events[1:]
    leads = function.is_in(["subject", "patient", "speaker"]).to_numpy() & ~mentions["listed"].to_numpy()
    quotation, apart = mentions["quotation"].to_numpy(), sentence[following] - sentence[subject]
    counts = name[subject] & leads[subject] & pronoun[following] & (document[subject] == document[following])
    counts &= (quotation[subject] == quotation[following]) & (apart <= leads[following])
    counts &= (leads | (function == "possessor").to_numpy())[following]
    # *It* and *they* often mean something else. *Its* in the same sentence seldom does.
    owning = (apart == 0) & ~leads[following]
    strength = np.where(accepts[following, :GROUP].any(1), 0.6 + 0.4 * owning, 0.15 + 0.6 * owning)
    votes[subject[counts]] += (strength[:, None] * accepts[following])[counts]
    return votes * name[:, None]
