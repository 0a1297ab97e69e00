"""Leaving out malformed records, on request."""

import logging
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from caseframe.errors import RecordError
from caseframe.io import conllu
from caseframe.io.sentences import Parsed, Piece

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
        if sentences:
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
        sentences = sentences_of(piece)
        bad = dict(bad_sentences(list(sentences.values())))
        faults += bad.values()
        mended.append(blanked(piece, {start for start, own in sentences.items() if own in bad}))
    return mended, replace(conllu.parse(mended), faults=tuple(faults))


def sentences_of(piece: Piece) -> dict[int, Piece]:
    """A piece for each sentence of CoNLL-U, by its offset."""
    sentences, line, end = {}, piece.line, 0
    for match in SENTENCE.finditer(piece.text):
        line, end = line + piece.text.count("\n", end, match.start()), match.start()
        sentences[end] = replace(piece, line=line, text=match[0])
    return sentences


def blanked(piece: Piece, starts: Container[int]) -> Piece:
    """With nothing but their comments left of the sentences at these offsets."""
    text = SENTENCE.sub(lambda own: NOT_COMMENT.sub("", own[0]) if own.start() in starts else own[0], piece.text)
    return replace(piece, text=text)


def without_sentences(chunk: list[Piece], parsed: Parsed, faults: Mapping[int, str]) -> tuple[list[Piece], Parsed]:
    """The chunk and its tables, less the sentences that have these `faults`."""
    dropped, all_faults = pl.col("sentence").is_in(list(faults)), (*parsed.faults, *faults.values())
    if not chunk[0].columns:
        renumbered = pl.col("sentence").rle_id().cast(pl.Int64)
        sentences, tokens = (t.filter(~dropped).with_columns(renumbered) for t in (parsed.sentences, parsed.tokens))
        return chunk, Parsed(sentences, tokens, all_faults)
    places = set(parsed.sentences.filter(dropped).select("source", "line").rows())

    def is_bad(own: Piece) -> bool:
        return any((own.source, own.line + n) in places for n in range(own.text.count("\n") + 1))

    mended = [blanked(piece, {start for start, own in sentences_of(piece).items() if is_bad(own)}) for piece in chunk]
    return mended, replace(conllu.parse(mended), faults=all_faults)


def refusing(pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if piece.fault:
            raise RecordError(piece.fault)
        yield piece


def log_skipped(count: int, first: Sequence[str]) -> None:
    if count:
        log.warning(f"Skipped {count:,} malformed record(s). The first: {first[0]}")
