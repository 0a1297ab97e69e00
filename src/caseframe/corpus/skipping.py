"""Leaving out malformed records, on request."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from caseframe.corpus import conllu
from caseframe.corpus.sentences import Parsed, Piece
from caseframe.errors import CaseframeError, RecordError

log = logging.getLogger(__name__)

SENTENCE = re.compile(r"(?:^.*\S.*(?:\n|\Z))+", re.MULTILINE)
NOT_COMMENT = re.compile(r"^(?!#).+$", re.MULTILINE)


def pieces_or_fault(read: Callable[[], Iterable[Piece]], source: str, line: int) -> list[Piece]:
    """A record's pieces, or an empty one that carries its fault."""
    try:
        return list(read())
    except RecordError as error:
        return [Piece(source, line, "", source, fault=str(error))]


def bad_sentences(sentences: Sequence[Piece]) -> Iterator[tuple[Piece, str]]:
    """By halving, so that a few faults in a large chunk cost little."""
    try:
        conllu.parse(sentences)
    except RecordError as error:
        if len(sentences) == 1:
            yield sentences[0], str(error)
        else:
            yield from bad_sentences(sentences[: len(sentences) // 2])
            yield from bad_sentences(sentences[len(sentences) // 2 :])


def parse_skipping(chunk: list[Piece]) -> tuple[list[Piece], Parsed]:
    """The chunk with its bad sentences blanked, so that lines keep their numbers and documents their names."""
    try:
        return chunk, conllu.parse(chunk)
    except RecordError:
        pass
    mended, faults = [], list[str]()
    for piece in chunk:
        lines, line, end = {}, piece.line, 0
        for match in SENTENCE.finditer(piece.text):
            line, end = line + piece.text.count("\n", end, match.start()), match.start()
            lines[end] = replace(piece, line=line, text=match[0])
        bad = dict(bad_sentences(list(lines.values()))) if lines else {}
        faults += bad.values()
        blanked = {start: NOT_COMMENT.sub("", own.text) for start, own in lines.items() if own in bad}
        mended.append(replace(piece, text=SENTENCE.sub(lambda m, own=blanked: own.get(m.start(), m[0]), piece.text)))  # type: ignore[misc]
    return mended, replace(conllu.parse(mended), faults=tuple(faults))


def refusing(pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if piece.fault:
            raise RecordError(piece.fault)
        yield piece


def with_remedy(error: RecordError) -> CaseframeError:
    return CaseframeError(f"{error} Or add --skip-bad to leave out such records.")


def log_skipped(count: int, first: Sequence[str]) -> None:
    if count:
        log.warning(f"Skipped {count:,} malformed record(s). The first: {first[0]}")
