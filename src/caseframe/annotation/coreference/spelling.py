"""The parts of one name: its titles, its own words, and any ending such as *Jr.* or *Corp*."""

from dataclasses import dataclass
from functools import cache, lru_cache

from caseframe.io import lexicon
from caseframe.syntax.languages import read

PARTS = {name: frozenset(words.split()) for name, words in read("names").items()}
FEMININE = PARTS["feminine"] | PARTS["married"] | PARTS["unmarried"]
COURTESIES = PARTS["masculine"] | FEMININE | PARTS["either"]
PEOPLE = ("masculine", "feminine", "person")
# A word that Wikipedia has this often in lower case is a common one.
MIN_COMMON_COUNT = 10
MIN_SURNAME_SHARE = 0.35
MAX_CACHED = 200_000


@cache
def referents() -> dict[str, str]:
    return dict(lexicon.table("noun_referents").iter_rows())


@cache
def known_names() -> dict[tuple[str, str], tuple[float, ...]]:
    """For a word and its place in a name (`first`, `last` or `alone`), the probability of each `agreement.CLASSES`."""
    return {(word, place): tuple(n / 255 for n in own) for word, place, *own in lexicon.table("names").iter_rows()}


def is_common(word: str) -> bool:
    counts = lexicon.counts()
    return (
        max(counts[own].get(form, 0) for own in ("NOUN", "ADJ") for form in (word, word.removesuffix("s")))
        >= MIN_COMMON_COUNT
    )


def personhood(word: str, place: str) -> float | None:
    """How often a name with this word there is a person's, if that is known."""
    return sum(known[:2]) if (known := known_names().get((word, place))) else None


def is_surname(word: str) -> bool:
    return not is_common(word) if (share := personhood(word, "last")) is None else share > MIN_SURNAME_SHARE


@dataclass(frozen=True)
class Name:
    """`words` and `titles` are in lower case. `full` is as written, without what only describes its bearer.

    `short` also lacks what one text may give and another leave out: *Sir*, or *Corp*.
    """

    full: str
    short: str
    words: tuple[str, ...]
    titles: frozenset[str] = frozenset()
    generation: str = ""
    legal: bool = False

    @property
    def gender(self) -> str | None:
        found = {"feminine" if t in FEMININE else "masculine" if t in PARTS["masculine"] else None for t in self.titles}
        found = (found - {None}) or {referents().get(title) for title in self.titles} & {"masculine", "feminine"}
        return found.pop() if len(found) == 1 else None

    @property
    def is_firm(self) -> bool:
        return self.legal or (len(self.words) > 1 and self.words[-1] in PARTS["businesses"])


def is_title(word: str, rest: list[str]) -> bool:
    """*Sergeant Bibot* has a title, but not *Sergeant Street*, nor *Indian Joe*."""
    if word in COURTESIES:
        return True
    ranks = word in PARTS["familiar"] or word in PARTS["ranks"]
    if not ranks and (referents().get(word) not in PEOPLE or not is_common(word) or word in lexicon.counts()["ADJ"]):
        return False
    return is_surname(rest[-1]) or (ranks and (personhood(rest[-1], "first") or 0) > 0.5)


@lru_cache(MAX_CACHED)
def read_name(text: str) -> Name:
    written = text.split() or [text]
    words = [word.lower().replace(".", "").replace("’", "'").strip("_*,") or word for word in written]
    end = next((n for n, word in enumerate(words) if n and word in PARTS["links"]), len(words))
    if len(words) > 1 and words[-1] in PARTS["legal"]:
        while len(words) > 1 and words[-1] in PARTS["legal"] | {"&"}:
            words.pop()
        return Name(text, " ".join(written[: len(words)]), tuple(words), legal=True)
    generation = words[end - 1] if end > 1 and words[end - 1] in PARTS["generations"] else ""
    own = words[: end - bool(generation)]
    start = next((n + 1 for n in reversed(range(len(own) - 1)) if is_title(own[n], own[n + 1 :])), 0)
    if not start and len(own) > 1 and own[0] in PARTS["epithets"] and (personhood(own[1], "first") or 0) > 0.5:
        return read_name(" ".join(written[1:]))
    given = len(own) > 1 and (personhood(own[0], "first") or 0) > 0.5 and is_surname(own[-1])
    if not (start or given or generation):
        start = int(len(words) == 2 and words[0] in PARTS["epithets"] and is_surname(words[1]))
        return Name(text, text, tuple(words[start:]))
    titles = [n for n in range(start) if words[n] in COURTESIES | PARTS["familiar"] or n == start - 1]

    def spelt(kept: frozenset[str]) -> str:
        shown = [written[n] for n in titles if len(own) - start + bool(generation) == 1 or words[n] in kept]
        return " ".join([*shown, *written[start:end]])

    full, short = spelt(PARTS["married"] | (PARTS["familiar"] - PARTS["unmarried"])), spelt(PARTS["married"])
    return Name(full, short, tuple(own[start:]), frozenset(words[n] for n in titles), generation)
