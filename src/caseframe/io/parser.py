"""Parsing raw text with spaCy."""

import json
import re
import threading
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy import spacy
lazy from spacy.language import Language
lazy from spacy.strings import StringStore
lazy from spacy.tokens import Doc

from caseframe.errors import CaseframeError
from caseframe.io import lexicon, quoting
from caseframe.io.pipelines import add_packages, uses_gpu
from caseframe.io.sentences import NEW_PARAGRAPH, SENTENCE_SCHEMA, TOKEN_SCHEMA, Parsed, Piece
lazy from caseframe.io.cleaning import clean, paragraphs
lazy from caseframe.io.networks import speed_up
lazy from caseframe.io.rules import Rules

BATCH = 64
# spaCy remembers every word that it meets. Past so many, the pipeline is loaded afresh.
MAX_WORDS = 200_000
ONE_AT_A_TIME = threading.Lock()
STRINGS = {"form": "ORTH", "lemma": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH", "deprel": "DEP"}
STRINGS |= {"entity": "ENT_TYPE"}
ATTRIBUTES: list[Any] = [*STRINGS.values(), "HEAD", "SENT_START", "SPACY", "ENT_IOB", "LENGTH", "IDX"]
# spaCy's code for the first token of an entity.
BEGINS = 3
FIRM_STOP = re.compile(r"\b[A-Z][\w&]*,? (?:& )?(?:Corp|Inc|Co|Ltd)\. (?=([A-Z]\w*))")
AFTER_FIRM = re.compile(r"Inc|Ltd|Corp|LLC|PLC|C[EFOT]O|Vice|Senior|Class|Series|Board|[A-Z][a-z]+day")


@cache
def load_pipeline(name: str, entities: bool = False) -> tuple[Language, Rules]:
    add_packages(name)
    if gpu := uses_gpu(name):
        spacy.require_gpu()  # type: ignore[attr-defined]
    try:
        pipeline = spacy.load(name, exclude=["senter"] if entities else ["senter", "ner"])
    except (OSError, ImportError, ValueError, AttributeError, TypeError) as error:
        raise CaseframeError(f"The spaCy pipeline {name} can't be loaded: {error}") from None
    finally:
        if gpu:
            spacy.require_cpu()  # type: ignore[attr-defined]
    if not any("token.dep" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise CaseframeError(f"The spaCy pipeline {name} has no dependency parser. Choose another with --parser.")
    if not gpu:
        speed_up(pipeline)
    return pipeline, Rules(pipeline)


def run_pipeline(texts: Sequence[tuple[str, bool]], name: str, entities: bool) -> tuple[list[Any], StringStore]:
    """The `ATTRIBUTES` of each text, which is a paragraph or else the JSON list of a given sentence's words."""
    distinct = sorted(set(texts), key=lambda text: (len(text[0]), text))  # A batch lasts as long as its longest.
    with ONE_AT_A_TIME:
        pipeline, rules = load_pipeline(name, entities)
        inputs = (sentence_of(text, pipeline) if given else with_firm_stops(text, pipeline) for text, given in distinct)
        docs = list(pipeline.pipe(inputs, batch_size=BATCH))
        arrays = np.split(rules(docs, ATTRIBUTES), np.cumsum(list(map(len, docs)))[:-1])
        if len(pipeline.vocab) + len(rules.known) // 4 > MAX_WORDS:
            load_pipeline.cache_clear()
    return list(map(dict(zip(distinct, arrays, strict=True)).__getitem__, texts)), pipeline.vocab.strings


def parse(pieces: Sequence[Piece], pipeline_name: str, entities: bool = False) -> Parsed:
    cleaned = [clean("" if piece.original else piece.text) for piece in pieces]
    found = [
        (number, offset, text)
        for number, piece in enumerate(pieces)
        for offset, text in ([(0, piece.text)] if piece.original else paragraphs(cleaned[number].text))
    ]
    if not found:
        return Parsed(SENTENCE_SCHEMA.to_frame(), TOKEN_SCHEMA.to_frame())
    arrays, strings = run_pipeline([(t, bool(pieces[n].original)) for n, _, t in found], pipeline_name, entities)
    tokens, sizes = token_table(arrays, strings), np.array(list(map(len, arrays)))
    piece_of, offsets = (np.repeat([paragraph[n] for paragraph in found], sizes) for n in (0, 1))
    lengths, starts = np.concatenate([array[:, -2:] for array in arrays]).astype(np.int64).T
    starts, ends = starts + offsets, starts + offsets + lengths
    edges = piece_of.searchsorted(np.arange(len(pieces) + 1))
    for text, first, last in zip(cleaned, edges, edges[1:], strict=False):
        starts[first:last], ends[first:last] = text.original(starts[first:last], ends[first:last])
    opens = np.isin(np.arange(tokens.height), sizes.cumsum() - sizes)
    tokens = placed(tokens, pieces, piece_of, starts, ends, opens)
    firsts = (tokens["token"] == 1).arg_true().to_numpy()
    about = pl.DataFrame({name: [getattr(p, name) for p in pieces] for name in ("source", "document", "metadata")})
    sentences = about[piece_of[firsts]].with_columns(sentence=np.arange(len(firsts)), line=tokens["line"][firsts])
    return Parsed(sentences.select(SENTENCE_SCHEMA.names()), tokens)


def placed(
    tokens: pl.DataFrame, pieces: Sequence[Piece], piece_of: Any, starts: Any, ends: Any, opens: Any
) -> pl.DataFrame:
    """With where each token stands, and how it was written. Offsets count within a piece. Some `opens` a paragraph."""
    about = np.array([(len(p.text) + 1, p.offset, p.line, p.record, bool(p.original)) for p in pieces], np.int64).T
    base, (offset, line, record, given) = (about[0].cumsum() - about[0])[piece_of], about[1:, piece_of]
    text, own = "\0".join(piece.text for piece in pieces), pl.lit(pl.Series(given == 0))
    breaks = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), np.uint32) == ord("\n"))
    written = quoting.from_offsets(text, base + starts, base + ends, np.roll(opens, -1))
    marked = (pl.col("misc") + f"|{NEW_PARAGRAPH}").str.strip_prefix("_|")
    return tokens.with_columns(
        line=line + np.where(record, 0, breaks.searchsorted(base + starts) - breaks.searchsorted(base)),
        start=pl.when(own).then(pl.Series(offset + starts)),
        end=pl.when(own).then(pl.Series(offset + ends)),
        written=pl.when(own).then(written).otherwise(quoting.guessed()),
        misc=pl.when(own & pl.Series(opens)).then(marked).otherwise("misc"),
    )


def token_table(arrays: Sequence[NDArray[Any]], strings: StringStore | Mapping[int, str]) -> pl.DataFrame:
    """From the `ATTRIBUTES` of some Docs. Where they stand is left empty."""
    values = np.concatenate(arrays)
    columns = {name: spell(values[:, n], strings) for n, name in enumerate(STRINGS)}
    offset, opens, spaced, begins, *_ = values[:, len(STRINGS) :].astype(np.int64).T
    starts, sentence = np.flatnonzero(opens == 1), np.cumsum(opens == 1) - 1
    token = np.arange(len(values)) - starts[sentence] + 1
    tokens = pl.DataFrame(columns).with_columns(
        sentence=sentence,
        token=token,
        head=np.where(offset == 0, 0, token + offset),
        misc=misc(columns["entity"], begins == BEGINS, spaced),
        lemma=pl.when(pl.col("lemma") == "_").then("form").otherwise("lemma"),
        **dict.fromkeys(("line", "marks", "start", "end", "written")),
    )
    return tokens.select(TOKEN_SCHEMA.names()).cast(TOKEN_SCHEMA)


def sentence_of(text: str, pipeline: Language) -> Doc:
    words = [unicodedata.normalize("NFC", word) or " " for word in json.loads(text)]
    return Doc(pipeline.vocab, words, sent_starts=[n == 0 for n in range(len(words))])


def with_firm_stops(text: str, pipeline: Language) -> Doc | str:
    """In *bought Bolt Corp. Acme said*, the abbreviation ends a sentence, and a parser would read one name."""
    if pipeline.lang != "en" or not (starts := {m.start(1) for m in FIRM_STOP.finditer(text) if opens_sentence(m[1])}):
        return text
    doc = pipeline.make_doc(text)
    for token in doc:
        if token.idx in starts:
            token.is_sent_start = True
    return doc


def opens_sentence(word: str) -> bool:
    """Not so in *Bolt Corp. Chairman Lee*, or *Bolt Inc. Monday said*."""
    return not (AFTER_FIRM.fullmatch(word) or lexicon.is_title(word.lower()))


def misc(entities: pl.Series, begins: np.ndarray, spaced: np.ndarray) -> pl.Expr:
    entity = pl.Series(["NER=I-", "NER=B-"]).gather(begins.astype(int)) + entities.replace("_", None)
    space = pl.Series(["SpaceAfter=No", None]).gather(spaced)
    return pl.concat_str(pl.lit(entity), pl.lit(space), separator="|", ignore_nulls=True).replace("", "_")


def spell(hashes: NDArray[np.uint64], strings: StringStore | Mapping[int, str]) -> pl.Series:
    distinct, places = np.unique(hashes, return_inverse=True)
    return pl.Series([strings[value] or "_" for value in distinct.tolist()]).gather(places)
