"""Leaving out what Project Gutenberg puts before and after a book."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from caseframe.io.sentences import Piece

MARK = r"\*{3} ?%s OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*{3}"
CREDIT = r"(?:\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from)(?:.+\n)+)?"
START = re.compile(rf"(?:{MARK % 'START'}|^\*END\W? ?THE SMALL PRINT.*){CREDIT}", re.IGNORECASE | re.MULTILINE)
END = re.compile(rf"{MARK % 'END'}|^End of (?:the |this )?Project Gutenberg", re.IGNORECASE | re.MULTILINE)
NAME = re.compile("GUTENBERG|Gutenberg|gutenberg|SMALL PRINT")


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def without_boilerplate(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """It turns to spaces, so that the rest keeps its lines and offsets. A document may hold several books."""
    outside = False
    for piece in pieces:
        outside &= piece.offset > 0
        if piece.original or not (outside or NAME.search(piece.text)):
            yield piece
            continue
        text, kept, done = piece.text, [], 0
        if not piece.offset and (start := START.search(text)):
            outside = not END.search(text, 0, start.start())
        while match := (START if outside else END).search(text, done):
            kept.append(blank(text[done : match.end()]) if outside else text[done : match.start()])
            done, outside = match.end() if outside else match.start(), not outside
        yield replace(piece, text="".join(kept) + (blank(text[done:]) if outside else text[done:]))
