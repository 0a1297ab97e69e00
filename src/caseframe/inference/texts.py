"""`ask` and `infer` on a string, on files, or on the corpus of a model."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from caseframe.corpus.files import Inputs, find_files
from caseframe.corpus.jobs import each_chunk, parse_text
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed
from caseframe.errors import CaseframeError
from caseframe.inference import gaps
from caseframe.inference.answers import Matcher, answer
from caseframe.inference.questions import read_question, wording_of
from caseframe.model import Model, load
from caseframe.storage.corpus import Corpus
from caseframe.storage.folders import MANIFEST

Text = Inputs | Corpus | None


def open_text(model: Model, text: Text, reading: Reading) -> Corpus | Iterator[Parsed]:
    """A string is the text itself. None is the model's own corpus, and a model's folder is that model's."""
    if isinstance(text, str):
        if not (parsed := parse_text(text, reading)).tokens.height:
            raise CaseframeError("The text is empty.")
        return iter([parsed])
    if isinstance(text, Corpus):
        return text
    paths = [] if text is None else [Path(text)] if isinstance(text, PathLike) else list(map(Path, text))
    if text is not None and not (len(paths) == 1 and (paths[0] / MANIFEST).is_file()):
        return (parsed for parsed, _ in each_chunk(find_files(paths), reading, lambda *_: None) if parsed.tokens.height)
    if (corpus := (load(paths[0]) if paths else model).corpus) is None:
        raise CaseframeError("That model is kept without its corpus. Give the text.")
    return corpus


def ask(model: Model, question: str, text: Text, reading: Reading, top: int | None) -> pl.DataFrame:
    parsing = replace(reading.or_language(model.frames.language), entities=True)
    preferences = model.preferences if "preferences" in model.parts else None
    preferences = preferences if preferences and "object" in preferences.lexicon.tables else None
    asked = read_question(question, model.frames, parsing)
    matcher = Matcher(asked, wording_of(parsing.language), model.frames, preferences, model.entailments)
    chunks = open_text(model, text, parsing)
    if isinstance(chunks, Corpus):
        chunks = chunks.parsed(having=matcher.anchors())
    return answer(matcher, chunks, reading.language, top)


def infer(model: Model, text: Text, reading: Reading, top: int | None) -> pl.DataFrame:
    expectations, tables, before = gaps.Expectations(model.frames, model.preferences), [], 0
    chunks = open_text(model, text, reading.or_language(model.frames.language))
    for parsed in chunks.parsed() if isinstance(chunks, Corpus) else chunks:
        number = pl.col("sentence") - parsed.sentences["sentence"][0] + before
        tables.append(gaps.infer(expectations, parsed, reading.language, top).with_columns(number))
        before += parsed.sentences.height
    return pl.concat(tables)
