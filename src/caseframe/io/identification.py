"""Refusing raw text that is in another language than the one it would be parsed as."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from caseframe.errors import CaseframeError
from caseframe.io.pipelines import OFFICIAL_NAME, PIPELINES
from caseframe.io.reading import Reading
from caseframe.io.sentences import Piece

# A file is judged by stretches of this length, so that a quotation or a stray record does not stop a run.
STRETCH_CHARACTERS = 40_000
WORD = re.compile(r"[^\W\d_]+")
# English prose has over 15% of these, and other languages hardly any. That spares most runs the classifier.
ENGLISH = frozenset(
    "the and that with which who whom what where when she they it his their this from were not you be been of have "
    "did does would".split()
)
MIN_ENGLISH_SHARE = 0.08
MIN_WORDS = 3
MIN_PROBABILITY = 0.8
# Of the expected language. A close relative may well be likelier.
MAX_PROBABILITY = 0.01
# "No language", and a pidgin that terse English is taken for.
IGNORED = ("zxx", "pcm")
CODES = {"no": "nb"}


@cache
def classifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(text: str, expected: str) -> str | None:
    """The code of the text's language, if that is surely not the `expected` one."""
    words = WORD.findall(text.lower())
    if expected == "en" and sum(word in ENGLISH for word in words) > MIN_ENGLISH_SHARE * len(words):
        return None
    if len(set(words)) < MIN_WORDS and text.isascii():
        return None
    ranked = {CODES.get(code, code): probability for code, probability in classifier().rank(text)}
    code, probability = next(iter(ranked.items()))
    if probability < MIN_PROBABILITY or ranked.get(expected, 1) > MAX_PROBABILITY or code in IGNORED:
        return None
    return code if expected == "en" or code in PIPELINES else None


def parser_language(parser: str) -> str | None:
    """spaCy names a pipeline after its language."""
    name = Path(parser).name
    return name[:2] if OFFICIAL_NAME.match(name) else None


def checked_language(pieces: Iterable[Piece], reading: Reading) -> Iterator[Piece]:
    """The pieces of one file. A language that the user has named is taken on trust."""
    expected = parser_language(reading.parser) if reading.parser else reading.expected_language or "en"
    if reading.language or expected is None:
        yield from pieces
        return
    stretch, size, judged = list[Piece](), 0, False
    for piece in pieces:
        stretch.append(piece)
        if (size := size + len(piece.text) + 1) >= STRETCH_CHARACTERS:
            check_stretch(stretch, expected, reading.parser)
            yield from stretch
            stretch, size, judged = [], 0, True
    if stretch and not judged:
        check_stretch(stretch, expected, reading.parser)
    yield from stretch


def check_stretch(pieces: list[Piece], expected: str, parser: str | None) -> None:
    if code := other_language("\n".join(piece.text for piece in pieces), expected):
        known = f"Add --language {code}" + " in place of --parser" * bool(parser)
        remedy = known if code in PIPELINES else "Name a spaCy pipeline for it with --parser"
        raise CaseframeError(
            f"{pieces[0].source}, from line {pieces[0].line}: the language seems to be '{code}', but it would be "
            f"parsed as '{expected}'. {remedy}, or add --language {expected} to go on. A run takes one language."
        )
