"""A text that is edited step by step, and remembers where each character came from."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int64]
# A half-open range of characters, and what takes its place.
Edit = tuple[int, int, str]


class Edited:
    """Each of the `steps` has a column for each edit that moved the text: its old start and end, and its new ones."""

    def __init__(self, text: str) -> None:
        self.text, self.steps = text, list[Offsets]()

    def apply(self, edits: Iterable[Edit]) -> None:
        """The edits are in order, and do not overlap."""
        parts, moves, done, shift = list[str](), [(0, 0, 0, 0)], 0, 0
        for start, end, new in edits:
            parts += self.text[done:start], new
            if len(new) != end - start:
                moves.append((start, end, start + shift, start + shift + len(new)))
                shift += len(new) - (end - start)
            done = end
        self.text = "".join([*parts, self.text[done:]])
        if len(moves) > 1:
            self.steps.append(np.array(moves).T)

    def substitute(self, pattern: Any, new: str | Callable[[str], str]) -> None:
        """Replace each match of a compiled pattern with a string, or with what a function makes of it."""

        def edit(match: Any) -> Edit:
            if isinstance(new, str):
                return match.start(), match.end(), new
            return narrowed(match.start(), match[0], new(match[0]))

        if edits := list(map(edit, pattern.finditer(self.text))):
            self.apply(edits)

    def original(self, starts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets]:
        """Where these ranges of the text stood at first."""
        for old_start, old_end, new_start, new_end in reversed(self.steps):
            first, last = (new_start.searchsorted(place, "right") - 1 for place in (starts, ends - 1))
            starts = np.where(starts < new_end[first], old_start[first], starts - new_end[first] + old_end[first])
            ends = old_end[last] + (ends - new_end[last]).clip(0)
        return starts, ends


def shared_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second, strict=False)))


def narrowed(start: int, old: str, new: str) -> Edit:
    """The edit that turns `old` into `new`, without what they share at either end."""
    if len(old) == len(new):
        return start, start + len(old), new
    before = shared_length(old, new)
    after = shared_length(old[before:][::-1], new[before:][::-1])
    return start + before, start + len(old) - after, new[before : len(new) - after]
