"""`ask` and `infer` on a string, on files, or on the corpus of a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from caseframe.applications.inference import gaps
from caseframe.applications.inference.answers import Matcher, answer
from caseframe.applications.inference.questions import read_question, wording_of
from caseframe.errors import CaseframeError
from caseframe.io.files import Inputs
from caseframe.io.inputs import MANIFEST, find_files
from caseframe.io.jobs import each_chunk, parse_text
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.model import Model, load

Text = Inputs | Model | None


def holder(model: Model, text: Text) -> Model | None:
    """The model whose corpus is meant, if any: None is the model's own, and a model's folder is that model's."""
    if text is None or isinstance(text, Model):
        return text or model
    paths = [] if isinstance(text, str) else [Path(text)] if isinstance(text, PathLike) else list(map(Path, text))
    return load(paths[0]) if len(paths) == 1 and (paths[0] / MANIFEST).is_file() else None


def chunks_of(text: Text, held: Model | None, reading: Reading, having: Sequence[str] = ()) -> Iterator[Parsed]:
    """A string is the text itself. Of a corpus, only the chunks `having` one of those lemmas are read."""
    if held is not None:
        if held.corpus is None:
            raise CaseframeError("That model is kept without its corpus. Give the text.")
        return held.corpus.parsed(having)
    if isinstance(text, str):
        if not (parsed := parse_text(text, reading)).tokens.height:
            raise CaseframeError("The text is empty.")
        return iter([parsed])
    assert text is not None and not isinstance(text, Model)
    chunks = each_chunk(find_files(text, reading), reading, lambda *_: None)
    return (parsed for parsed, _ in chunks if parsed.tokens.height)


def ask(model: Model, question: str, text: Text, reading: Reading, top: int | None) -> pl.DataFrame:
    held = holder(model, text)
    aliases = reading.aliases or (held or model).trained_on.get("aliases")
    parsing = replace(reading.or_language(model.frames.language), entities=True, aliases=aliases)
    preferences = model.preferences if "preferences" in model.parts else None
    preferences = preferences if preferences and "object" in preferences.lexicon.tables else None
    asked = read_question(question, model.frames, parsing)
    matcher = Matcher(asked, wording_of(parsing.expected_language), model.frames, preferences, model.entailments)
    return model.frames.shown(answer(matcher, chunks_of(text, held, parsing, matcher.anchors()), reading.language, top))


def infer(model: Model, text: Text, reading: Reading, top: int | None) -> pl.DataFrame:
    expectations, tables, before = model.expectations, [], 0
    for parsed in chunks_of(text, holder(model, text), reading.or_language(model.frames.language)):
        number = pl.col("sentence") - parsed.sentences["sentence"][0] + before
        tables.append(gaps.infer(expectations, parsed, reading.language, top).with_columns(number))
        before += parsed.sentences.height
    return model.frames.shown(pl.concat(tables))
