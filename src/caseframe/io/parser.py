"""Parsing raw text with spaCy."""

import json
import re
import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from caseframe.errors import CaseframeError
from caseframe.io.documents import parts
from caseframe.io.sentences import SENTENCE_SCHEMA, TOKEN_SCHEMA, Parsed, Piece

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.strings import StringStore
    from spacy.tokens import Doc

PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
PARAGRAPH_CHARACTERS = 10_000
BATCH = 32
# Threads that share a pipeline would free each other's words.
ONE_AT_A_TIME = threading.Lock()
STRINGS = {"form": "ORTH", "lemma": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH", "deprel": "DEP"}
STRINGS |= {"entity": "ENT_TYPE"}
ATTRIBUTES: list[Any] = [*STRINGS.values(), "HEAD", "SENT_START", "SPACY", "ENT_IOB", "IDX"]
# spaCy's code for the first token of an entity.
BEGINS = 3


@cache
def load_pipeline(name: str, entities: bool = False) -> "Language":
    import spacy

    try:
        pipeline = spacy.load(name, exclude=[] if entities else ["ner"])
    except (OSError, ImportError, ValueError, AttributeError, TypeError) as error:
        raise CaseframeError(f"The spaCy pipeline {name} can't be loaded: {error}") from None
    if not any("token.dep" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise CaseframeError(f"The spaCy pipeline {name} has no dependency parser. Choose another with --parser.")
    return pipeline


def paragraphs(piece: Piece) -> Iterator[tuple[str, int, NDArray[np.int64]]]:
    """Each paragraph unwrapped, with its first line and the offsets at which its later lines start."""
    if piece.original:
        yield piece.text, piece.line, np.zeros(0, np.int64)
        return
    text = unicodedata.normalize("NFC", piece.text)
    line, position = piece.line, 0
    for match in PARAGRAPH.finditer(text):
        line += 0 if piece.record else text.count("\n", position, match.start())
        position = match.start()
        lines = [" ".join(row.split()) for row in match[0].split("\n")]
        breaks = np.cumsum([] if piece.record else [len(row) + 1 for row in lines], dtype=np.int64)
        for offset, part in parts(" ".join(lines), PARAGRAPH_CHARACTERS):
            yield part.rstrip(), line, breaks - offset


def parse(pieces: Sequence[Piece], pipeline_name: str, entities: bool = False) -> Parsed:
    found = [(number, *paragraph) for number, piece in enumerate(pieces) for paragraph in paragraphs(piece)]
    found = [paragraph for paragraph in found if paragraph[1]]
    if not found:
        return Parsed(SENTENCE_SCHEMA.to_frame(), TOKEN_SCHEMA.to_frame())
    pipeline = load_pipeline(pipeline_name, entities)
    # Without the zone, spaCy would remember every word that it has ever met.
    with ONE_AT_A_TIME, pipeline.memory_zone():
        texts = [(text, bool(pieces[number].original)) for number, text, _, _ in found]
        distinct = list(dict.fromkeys(texts))
        docs = pipeline.pipe((sentence_of(t, pipeline) if given else t for t, given in distinct), batch_size=BATCH)
        parses = {text: doc.to_array(ATTRIBUTES) for text, doc in zip(distinct, docs, strict=True)}
        tokens = token_table(arrays := [parses[text] for text in texts], pipeline.vocab.strings)
    offsets = (array[:, -1].astype(np.int64) for array in arrays)
    lines = np.hstack([n + ends.searchsorted(at, "right") for (*_, n, ends), at in zip(found, offsets, strict=True)])
    starts = (tokens["token"] == 1).arg_true().to_numpy()
    piece_of = np.repeat([number for number, *_ in found], [len(array) for array in arrays])[starts]
    about = pl.DataFrame({name: [getattr(p, name) for p in pieces] for name in ("source", "document", "metadata")})
    sentences = about[piece_of].with_columns(sentence=np.arange(len(starts)), line=lines[starts])
    return Parsed(sentences.select(SENTENCE_SCHEMA.names()), tokens.with_columns(line=lines))


def token_table(arrays: Sequence[NDArray[Any]], strings: "StringStore | Mapping[int, str]") -> pl.DataFrame:
    """From the `ATTRIBUTES` of some Docs. The lines are left empty."""
    values = np.concatenate(arrays)
    columns = {name: spell(values[:, n], strings) for n, name in enumerate(STRINGS)}
    offset, opens, spaced, begins, _ = values[:, len(STRINGS) :].astype(np.int64).T
    starts, sentence = np.flatnonzero(opens == 1), np.cumsum(opens == 1) - 1
    token = np.arange(len(values)) - starts[sentence] + 1
    tokens = pl.DataFrame(columns).with_columns(
        sentence=sentence,
        token=token,
        head=np.where(offset == 0, 0, token + offset),
        misc=misc(columns["entity"], begins == BEGINS, spaced),
        lemma=pl.when(pl.col("lemma") == "_").then("form").otherwise("lemma"),
        line=None,
        marks=None,
    )
    return tokens.select(TOKEN_SCHEMA.names()).cast(TOKEN_SCHEMA)


def sentence_of(text: str, pipeline: "Language") -> "Doc":
    from spacy.tokens import Doc

    words = [unicodedata.normalize("NFC", word) or " " for word in json.loads(text)]
    return Doc(pipeline.vocab, words, sent_starts=[n == 0 for n in range(len(words))])


def misc(entities: pl.Series, begins: np.ndarray, spaced: np.ndarray) -> pl.Expr:
    entity = pl.Series(["NER=I-", "NER=B-"]).gather(begins.astype(int)) + entities.replace("_", None)
    space = pl.Series(["SpaceAfter=No", None]).gather(spaced)
    return pl.concat_str(pl.lit(entity), pl.lit(space), separator="|", ignore_nulls=True).replace("", "_")


def spell(hashes: NDArray[np.uint64], strings: "StringStore | Mapping[int, str]") -> pl.Series:
    distinct, places = np.unique(hashes, return_inverse=True)
    return pl.Series([strings[value] or "_" for value in distinct.tolist()]).gather(places)
