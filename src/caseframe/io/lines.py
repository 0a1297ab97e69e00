"""Telling the line breaks of wrapped prose from those that end an item, such as a heading, a post or an answer."""

import itertools
import re
from collections.abc import Iterator, Sequence

from caseframe.io.editing import Edit
from caseframe.io.lexicon import is_word

BLOCK = re.compile(r"(?m)^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)+")
CLOSERS = "\"'”’»)]"
ENDS = tuple(".!?:…。！？—")
ENDS_INSIDE = re.compile(r"[.!?][\"'”’]? |[。！？]")
# No item ends like this.
OPEN_END = re.compile(
    r"[,;(，、]$|\b(?:the|an?|and|or|of|by|but|my|your|his|its|our|their|Mr|Mrs|Dr)$|\b(?:Mr|Mrs|Dr|St)\.$"
)
BULLET = tuple("•◦▪‣●○■–")
# A line is full if it and the next word reach this share of the usual width. Type is not all of one width.
FULL = 0.8
MIN_FULL_SHARE = 0.6
# Prose is seldom wrapped narrower, and then its lines do not all start with a capital.
MIN_WIDTH = 50
MAX_WIDTH = 200
MAX_CAPITALS_IN_A_ROW = 3
# A sentence that was broken by hand ends within so many lines.
MAX_RAGGED_LINES = 4
LINE_END_HYPHEN = re.compile(r"\b([^\W\d_]+)([-\u2010\u00ad])([^\S\n]*\n[^\S\n]*)(?=([^\W\d_]+))")


def hyphen_edits(text: str) -> Iterator[Edit]:
    """Join the words that a line's end cuts. *Well-known* keeps its hyphen, and *govern-ment* does not."""
    for match in LINE_END_HYPHEN.finditer(text) if re.search(r"[-\u2010\u00ad][^\S\n]*\n", text) else ():
        first, sign, _, second = match.groups()
        if second in ("and", "or", "und", "oder"):  # "pre- and post-war"
            continue
        both = is_word(first.lower()) and is_word(second.lower())
        whole = first + second in text or is_word((first + second).lower())
        compound = second[0].isupper() > first.isupper() or f"{first}-{second}" in text or (both and not whole)
        yield match.start(3 if compound and sign != "\u00ad" else 2), match.end(), ""


def is_closed(line: str) -> bool:
    return line.rstrip(CLOSERS).endswith((*ENDS, "--"))


def continued(lines: Sequence[str]) -> list[bool]:
    """For each line but the last, whether the next one carries it on."""
    pairs = list(itertools.pairwise(lines))
    width = sorted(map(len, lines))[3 * len(lines) // 4]
    full = [len(line) + 1 + len(after.split(maxsplit=1)[0]) >= FULL * width for line, after in pairs]
    capital = [after.lstrip("\"'“‘(")[:1].isupper() and not after.isupper() for _, after in pairs]
    headlines = all(capital) and len(pairs) > (1 if width < MIN_WIDTH else MAX_CAPITALS_IN_A_ROW)
    punctuated = is_closed(lines[-1]) or lines[-1].endswith((",", ";")) or any(map(ENDS_INSIDE.search, lines))
    # A paragraph that leads into verse, or is cut off, has no full stop.
    punctuated |= width >= MIN_WIDTH and all(full) and any(", " in line or "; " in line for line in lines)
    wrapped = punctuated and not headlines and width <= MAX_WIDTH and sum(full) >= MIN_FULL_SHARE * len(full)
    # Text in sentences, with breaks wherever its writer liked.
    cased = lines[0].lstrip("\"'“‘(")[:1].isupper() and is_closed(lines[-1])

    def carries_on(n: int) -> bool:
        if pairs[n][1].startswith(BULLET):
            return False
        if OPEN_END.search(lines[n][-8:]) or (wrapped and (full[n] or not capital[n])):
            return True
        ends_soon = any(is_closed(line) or OPEN_END.search(line[-8:]) for line in lines[n + 1 : n + MAX_RAGGED_LINES])
        return cased and ends_soon and not capital[n] and not is_closed(lines[n])

    return list(map(carries_on, range(len(pairs))))


def unwrapping_edits(text: str) -> Iterator[Edit]:
    """A space for each line break that wraps prose."""
    for block in BLOCK.finditer(text) if "\n" in text.strip() else ():
        lines, end = block[0].split("\n"), block.start() - 1
        for line, joined in zip(lines, continued([line.strip() for line in lines]), strict=False):
            end += len(line) + 1
            if joined:
                yield end, end + 1, " "
