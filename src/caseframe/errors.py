"""`CaseframeError` is the one exception that callers need to catch."""

import re
from collections.abc import Collection
from itertools import islice

# Controls that a terminal would obey, marks that turn the direction of text, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MAX_LISTED = 30


def printable(message: str) -> str:
    """A message that may quote the input, with escapes such as \\x1b for all that is not text."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1].replace("udc", "x"), message)


def listed(names: Collection[str], most: int = MAX_LISTED) -> str:
    return ", ".join(islice(names, most)) + f" and {len(names) - most:,} more" * (len(names) > most)


class CaseframeError(Exception):
    """A fault in the user's input or set-up. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class RecordError(CaseframeError):
    """A fault in one record or sentence of a corpus, which can be skipped."""


class TransientError(CaseframeError):
    """A fault of the machines, after which the same command may succeed. Finished work is kept for it."""
