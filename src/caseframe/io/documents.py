"""Reading a file that is one document, and cutting long texts."""

import io
import re
from collections.abc import Iterator

from caseframe.io.converting import document_text
from caseframe.io.files import Format, Source
from caseframe.io.sentences import Piece

PIECE_CHARACTERS = 50_000
# Where to cut a long text, best first: a paragraph's end, a sentence's end, a line's end, any space.
BOUNDARIES = tuple(map(re.compile, (r"\n\s*\n", r"[.!?。][\"'”’»)]*\s+(?![a-z])", r"\n", r"\s")))
FENCE = "\n```"


def cut(text: str, limit: int) -> int:
    """The best place to end the first part of `text`, at most `limit` characters in."""
    if len(text) <= limit:
        return len(text)
    ends = (max((match.end() for match in boundary.finditer(text, 0, limit)), default=0) for boundary in BOUNDARIES)
    end = next(filter(None, ends), limit)
    # Within a block of code, the fence that closes it would seem to open one.
    opening = text.rfind(FENCE, limit // 2, end) if f"\n{text}".count(FENCE, 0, end) % 2 else -1
    return opening + 1 or end


def parts(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Parts of at most `limit` characters, each with its offset."""
    start = 0
    while start < len(text):
        end = start + cut(text[start : start + limit + 1], limit)
        yield start, text[start:end]
        start = end


def read_plain(source: Source) -> Iterator[Piece]:
    line, offset, text = 1, 0, ""
    with io.StringIO(document_text(source)) if source.format is Format.DOCUMENT else source.open_text() as file:
        while text := text + file.read(PIECE_CHARACTERS + 1 - len(text)):
            if "\0" in text:
                raise source.not_text("utf-16")
            end = cut(text, PIECE_CHARACTERS)
            yield Piece(str(source), line, text[:end], str(source), offset=offset)
            line, offset, text = line + text.count("\n", 0, end), offset + end, text[end:]


def whole(text: str) -> str:
    """JSON can spell half a surrogate pair, as in a tweet cut short, and no table can store that."""
    return text.encode(errors="replace").decode()
