"""The parts of one name: its titles, its own words, and any ending such as *Jr.* or *Corp*."""

from collections.abc import Iterable
from functools import cache, lru_cache

from caseframe.io import lexicon
from caseframe.io.lexicon import is_common, referents
from caseframe.syntax.languages import read

PARTS = {name: frozenset(words.split()) for name, words in read("names").items()}
FEMININE = PARTS["feminine"] | PARTS["married"] | PARTS["unmarried"]
COURTESIES = PARTS["masculine"] | FEMININE | PARTS["either"]
RANKS = PARTS["familiar"] | PARTS["ranks"] | PARTS["nobility"] | PARTS["elders"]
MIN_SURNAME_SHARE = 0.35
MAX_CACHED = 200_000


@cache
def known_names() -> dict[tuple[str, str], tuple[float, ...]]:
    """For a word and its place in a name (`first`, `last` or `alone`), the probability of each `agreement.CLASSES`."""
    return {(word, place): tuple(n / 255 for n in own) for word, place, *own in lexicon.table("names").iter_rows()}


def personhood(word: str, place: str) -> float | None:
    """How often a name with this word there is a person's, if that is known."""
    return sum(known[:2]) if (known := known_names().get((word, place))) else None


def is_surname(word: str) -> bool:
    return not is_common(word) if (share := personhood(word, "last")) is None else share > MIN_SURNAME_SHARE


def is_given(word: str) -> bool:
    return (personhood(word, "first") or 0) > 0.5


class Name:
    """`words` and `titles` are in lower case. `full` is as written, without what only describes its bearer.

    `short` also lacks what one text may give and another leave out: *Sir*, or *Corp*. `ends` are its outer words,
    and `spelt_out` counts those that are no initials.
    """

    def __init__(
        self,
        full: str,
        short: str,
        words: list[str],
        titles: Iterable[str] = (),
        generation: str = "",
        legal: bool = False,
    ) -> None:
        self.full, self.short, self.words, self.titles = full, short, tuple(words), frozenset(titles)
        self.generation, self.legal = generation, legal
        self.is_firm = legal or (len(words) > 1 and words[-1] in PARTS["businesses"])
        self.ends = (words[-1],) if words[0] == words[-1] else (words[-1], words[0])
        self.gender = gender_of(self.titles) if self.titles else None
        self.acronyms: tuple[str, ...] = ()
        if len(words) + legal > 1 and not self.titles:
            initials = "".join([word[0] for word in full.split() if word[0].isupper()]).lower()
            self.acronyms = tuple(own for own in (initials, initials[:-1] * legal) if len(own) > 1)
        self.spelt_out, courtesy = sum([len(word) > 1 for word in words]), not self.titles.isdisjoint(COURTESIES)
        self.fullness = len(words), self.spelt_out, bool(generation), legal, courtesy, bool(self.titles)


def gender_of(titles: frozenset[str]) -> str | None:
    found = {"feminine" if t in FEMININE else "masculine" if t in PARTS["masculine"] else None for t in titles}
    found = (found - {None}) or {referents().get(title) for title in titles} & {"masculine", "feminine"}
    return found.pop() if len(found) == 1 else None


def is_title(word: str, rest: list[str]) -> bool:
    """*Sergeant Bibot* has a title, but not *Sergeant Street*, nor *Indian Joe*."""
    if word in COURTESIES:
        return True
    ranks = word in RANKS
    if not ranks and (not lexicon.is_title(word) or word in lexicon.counts()["ADJ"]):
        return False
    return is_surname(rest[-1]) or (ranks and is_given(rest[-1]))


@lru_cache(MAX_CACHED)
def read_name(text: str) -> Name:
    text = text.rstrip("-—") or text
    written = text.split() or [text]
    words = [word.lower().replace(".", "").replace("’", "'").strip("_*,") or word for word in written]
    if len(words) == 1:
        return Name(text, text, words)
    # A parser takes the next word into a name, or cuts one short: *Entreating Tom*, *the Elliot pride*, *Armand St.*
    stray = [own.islower() and lexicon.is_lemma(own) and text != text.lower() for own in (written[0], written[-1])]
    stray[0] |= (
        words[0].endswith("ing") and not lexicon.is_lemma(words[0]) and is_given(words[1]) and lexicon.is_word(words[0])
    )
    if words[0] in PARTS["articles"] | PARTS["endearments"] or (stray[0] and not is_title(words[0], words[1:])):
        return read_name(" ".join(written[1:]))
    if stray[1] or (words[-1] in PARTS["particles"] and is_given(words[0])):
        return read_name(" ".join(written[:-1]))
    plural = words[0].endswith("s") and words[0] not in COURTESIES and not is_given(words[0])
    if plural and is_title(words[0][:-1], words[1:]):  # *Captains Harville and Wentworth*
        return read_name(" ".join([written[0][:-1], *written[1:]]))
    end = next((n for n, word in enumerate(words) if n and word in PARTS["links"]), len(words))
    if words[-1] in PARTS["legal"]:
        while len(words) > 1 and words[-1] in PARTS["legal"] | {"&"}:
            words.pop()
        return Name(text, " ".join(written[: len(words)]), words, legal=True)
    generation = words[end - 1] if end > 1 and words[end - 1] in PARTS["generations"] else ""
    own = words[: end - bool(generation)]
    start = next((n + 1 for n in reversed(range(len(own) - 1)) if is_title(own[n], own[n + 1 :])), 0)
    if not start and len(own) > 1 and own[0] in PARTS["epithets"] and is_given(own[1]):
        return read_name(" ".join(written[1:]))
    given = len(own) > 1 and is_given(own[0]) and is_surname(own[-1])
    if not (start or given or generation):
        start = int(len(words) == 2 and words[0] in PARTS["epithets"] and is_surname(words[1]))
        return Name(text, text, words[start:])
    written = text.title().split() if text.isupper() and not generation else written  # A signature
    titles = [n for n in range(start) if words[n] in COURTESIES | PARTS["familiar"] or n == start - 1]

    def spelt(kept: frozenset[str]) -> str:
        shown = [written[n] for n in titles if len(own) - start + bool(generation) == 1 or words[n] in kept]
        return " ".join([*shown, *written[start:end]])

    full, short = spelt(PARTS["married"] | (PARTS["familiar"] - PARTS["unmarried"])), spelt(PARTS["married"])
    return Name(full, short, own[start:], [words[n] for n in titles], generation)
