"""From files to a model."""

import logging
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.corpus.files import Inputs, PathLike, find_files
from caseframe.corpus.reading import Reading
from caseframe.errors import CaseframeError
from caseframe.extraction import build_corpus
from caseframe.learning.vectors import check_pretrained
from caseframe.model import Model, load
from caseframe.preferences.counts import add_up, count_events, count_forms, count_table, tuple_header
from caseframe.preferences.lexicon import count_words
from caseframe.preferences.model import Preferences
from caseframe.preferences.settings import PreferenceSettings
from caseframe.preferences.slots import CLASSES
from caseframe.preferences.training import train_preferences
from caseframe.storage.corpus import Corpus
from caseframe.storage.drafts import draft_folder
from caseframe.storage.folders import CORPUS, check_target

log = logging.getLogger(__name__)

# A corpus is taken for English if the bundled model knows this share of its verbs and adjectives.
LEAST_ENGLISH_SHARE = 0.6


@dataclass(frozen=True)
class Evidence:
    """What the input says: its counts of tuples, and for text, its corpus."""

    counts: pl.DataFrame
    corpus: Corpus | None
    description: dict[str, Any]


def gather(paths: Sequence[Path], folder: Path, reading: Reading, columns: Mapping[str, str]) -> Evidence:
    """Count the tuples of tables, and those of any text, whose corpus goes into `folder`."""
    headers = {path: tuple_header(path, columns, reading.text_column, reading.encoding) for path in paths}
    counts = [count_table(header, columns) for header in headers.values() if header]
    # Names alone: a model is made to be shared, and a path says more than its owner may wish.
    description: dict[str, Any] = {"files": sorted([path.name, path.stat().st_size] for path in paths)}
    corpus = None
    if texts := [path for path, header in headers.items() if header is None]:
        corpus, size = build_corpus(texts, folder, reading)
        counts.append(count_events(corpus))
        parser = reading.parser and Path(reading.parser).name
        description |= asdict(size) | {"language": reading.language, "parser": parser}
    return Evidence(counts[0] if len(counts) == 1 else add_up(counts), corpus, description)


def word_forms(evidence: Evidence) -> list[pl.DataFrame]:
    """The corpus's own forms, and for English those of the bundled model: a table of tuples has none."""
    forms = []
    if evidence.corpus:
        forms.append(count_forms(evidence.corpus).sort("count", "lemma", descending=[True, False]))
    english, words = load().preferences.lexicon, count_words(evidence.counts)
    words = words.filter(pl.col("slot").replace_strict(CLASSES).is_in(["verb", "adjective"]))
    known = sum(
        part["count"].filter(english.find(str(slot), part["word"].str.to_lowercase()).is_not_null()).sum()
        for (slot,), part in words.group_by("slot")
    )
    return [*forms, english.forms] if known >= LEAST_ENGLISH_SHARE * int(words["count"].sum()) else forms


def load_start(settings: PreferenceSettings) -> Preferences | None:
    if settings.start is None:
        return None
    start = load(settings.start).preferences
    if start.settings.method != settings.method:
        raise CaseframeError(f"--start needs a model of --method {settings.method}, not {start.settings.method}.")
    for name in ("dimensions", "nouns"):
        if getattr(settings, name) not in (None, getattr(start.settings, name)):
            raise CaseframeError(f"--{name} comes from the model given to --start. Leave it out.")
    return start


def learn(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    preferences: PreferenceSettings | None = None,
    reading: Reading | None = None,
    columns: Mapping[str, str] | None = None,
    keep_corpus: bool = True,
    overwrite: bool = False,
) -> Model:
    """Learn from files and folders of text, CoNLL-U or tuples.

    With `output`, the model is saved there, and a run that was interrupted carries on. `columns`
    maps slots to the columns of tuple tables that have other names.
    """
    paths, settings = find_files(inputs), preferences or PreferenceSettings()
    target = None if output is None else Path(output)
    if target is not None:
        check_target(target, overwrite=overwrite)
    if settings.pretrained:
        check_pretrained(settings.pretrained)
    start = load_start(settings)

    def train(folder: Path) -> Model:
        evidence = gather(paths, folder / CORPUS, reading or Reading(), columns or {})
        trained = train_preferences(evidence.counts, settings, forms=word_forms(evidence), start=start)
        return Model(trained, evidence.description, evidence.corpus if keep_corpus else None)

    if target is None:
        scratch = tempfile.TemporaryDirectory(prefix="caseframe-")
        model = train(Path(scratch.name))
        weakref.finalize(model.corpus or model, scratch.cleanup)
        return model
    with draft_folder(target) as draft:
        model = train(draft)
        model.write(target, draft, overwrite=overwrite)
    log.info(f"Saved the model in {target}.")
    return replace(model, corpus=model.corpus and Corpus((target / CORPUS).resolve()))
