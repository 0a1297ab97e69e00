"""The one way from any input to its annotation: files are parsed, and a model's folder is read as it is stored."""

import itertools
import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.annotation.aliases import with_aliases
from caseframe.annotation.corpus import Corpus, open_corpus
from caseframe.annotation.resolving import resolved, with_resolved
from caseframe.annotation.tables import Annotation, annotate
from caseframe.errors import CaseframeError, RecordError
from caseframe.io.chunks import Chunk, read_chunks
from caseframe.io.files import Format
from caseframe.io.folders import check_links, read_manifest
from caseframe.io.inputs import Files, find_files, no_text
from caseframe.io.jobs import map_chunks, parse_text
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.io.skipping import log_skipped
from caseframe.io.threads import in_threads
from caseframe.progress import progress
from caseframe.syntax.languages import LANGUAGES

log = logging.getLogger(__name__)

Text = Files | Corpus | str
# The sentences of a labelled file are numbered from here, to tell them from the corpus's own.
FIRST_LABELLED = 2**40
IS_OWN = pl.col("sentence") < FIRST_LABELLED
UNCHECKED = (
    f"The text's language is not one that the rules were checked on ({', '.join(sorted(LANGUAGES))}). They rely on its "
    "UD features, and may miss negation, stance and voice. Read some rows first. If it is one of those, add --language."
)


def stored_corpus(folder: Path) -> Corpus:
    check_links(folder)
    if (corpus := open_corpus(folder, read_manifest(folder))) is None:
        raise CaseframeError(f"The model in {folder} is kept without its corpus. Give the text.")
    return corpus


def check_entities(files: Files) -> None:
    """Entities are looked for only where relations are learnt, and a folder's text is not parsed again."""
    for folder in (source.path for source in files if source.format is Format.MODEL):
        chunks = stored_corpus(folder)
        if not any(chunk.scan("mentions").select(pl.col("tagged").count()).collect().item() for chunk in chunks):
            raise CaseframeError(
                f"The corpus in {folder} has no entities: it was learnt without relations, or from CoNLL-U without "
                "NER=. Give its text instead."
            )


def differs(corpus: Corpus, reading: Reading) -> bool:
    """Whether the user asks for another annotation than the stored one."""
    new_aliases = dict(reading.aliases or ()).items() - corpus.about.get("aliases", {}).items()
    return bool(new_aliases) or reading.language not in (None, corpus.about.get("language"))


def as_stored(text: Text, reading: Reading) -> Corpus | None:
    """The corpus that is all of some text, if its annotation is the one that is asked for."""
    if isinstance(text, Files) and [source.format for source in text] == [Format.MODEL]:
        text = stored_corpus(text[0].path)
    return text if isinstance(text, Corpus) and text.is_current and not differs(text, reading) else None


def stored_chunks(corpus: Corpus, reading: Reading) -> Iterator[Annotation]:
    for chunk in corpus:
        if differs(corpus, reading):
            chunk.language = reading.language or chunk.language
            chunk = chunk.revised(partial(with_aliases, aliases=reading.aliases or (), language=chunk.language))
        yield chunk


def chunks_of(text: Text, reading: Reading) -> Iterator[Chunk | Annotation]:
    if not isinstance(text, Files):
        yield from stored_chunks(text, reading) if isinstance(text, Corpus) else [annotate_text(text, reading)]
        return
    for stored, sources in itertools.groupby(text, lambda source: source.format is Format.MODEL):
        for source in sources if stored else ():
            yield from stored_chunks(stored_corpus(source.path), reading)
        yield from read_chunks(sources, reading)


def map_annotations[Result](
    chunks: Iterable[Any],
    reading: Reading,
    work: Callable[[Annotation], Result],
    *,
    portable: bool = False,
    marked: bool = True,
) -> Generator[Result]:
    """`work` on each of `chunks_of` some text, in parallel and in order. Each has its sentences numbered from 0."""

    def annotated(chunk: Chunk, parsed: Parsed) -> tuple[Result, bool]:
        return work(own := annotate(chunk, parsed, reading, marked=marked)), own.is_unchecked()

    noticed = False

    try:
        for stored, alike in itertools.groupby(chunks, lambda chunk: isinstance(chunk, Annotation)):
            if stored:
                yield from in_threads(lambda chunk: work(chunk.numbered_from(0)), alike, reading.workers)
            else:
                with closing(map_chunks(alike, reading, annotated, portable=portable)) as results:
                    for result, unchecked in results:
                        if unchecked and not noticed:
                            log.warning(UNCHECKED)
                        noticed |= unchecked
                        yield result
    except RecordError as error:
        raise CaseframeError(f"{error} Or add --skip-bad to leave out such records.") from None


def each_annotation[Result](
    text: Text, reading: Reading, work: Callable[[Annotation], Result], *, marked: bool = True, entities: bool = False
) -> Iterator[tuple[int, Result]]:
    """The result for each chunk that has text, after the number of its first sentence. With a progress bar.

    Work that reads `entities` must say so, since a chunk then waits for the end of its last document.
    """

    def sized(chunk: Annotation) -> tuple[Annotation, list[Result]]:
        return chunk, [work(chunk)] if chunk.sentences.height else []

    def with_mentions(chunk: Annotation) -> Annotation:
        chunk.scan("mentions")
        return chunk

    def results_of(chunks: Iterable[Chunk | Annotation]) -> Generator[tuple[Annotation, list[Result]]]:
        if not entities or isinstance(text, str) or as_stored(text, reading):
            yield from map_annotations(chunks, reading, sized, marked=marked)
            return
        with closing(map_annotations(chunks, reading, with_mentions, marked=marked)) as annotations:
            yield from in_threads(sized, resolved(annotations, reading.workers), reading.workers)

    results, faults, first = results_of(chunks_of(text, reading)), list[str](), 0
    with closing(results), progress("Labelling", "sentences") as bar:
        for chunk, found in results:
            yield from ((first, result) for result in found)
            faults += chunk.faults
            first += chunk.sentences.height
            bar.update(chunk.sentences.height)
    log_skipped(len(faults), faults)
    if not first:
        raise no_text(text) if isinstance(text, Files) else CaseframeError("The text is empty.")


def each_table(
    text: Text,
    reading: Reading,
    work: Callable[[Annotation], pl.DataFrame],
    *,
    marked: bool = True,
    entities: bool = False,
) -> Iterator[pl.DataFrame]:
    """With each `sentence` numbered through the whole text."""
    results = each_annotation(text, reading, work, marked=marked, entities=entities)
    return (table.with_columns(pl.col("sentence") + first) for first, table in results)


def annotate_text(text: str, reading: Reading) -> Annotation:
    if (annotation := annotate(*parse_text(text, reading), reading)).is_unchecked():
        log.warning(UNCHECKED)
    return with_resolved(annotation)


def read_labelled(source: str, reading: Reading, tables: Sequence[str]) -> Annotation:
    """The `tables` of a file whose labels are to be trained on."""
    files = find_files(source, reading, option=True)
    parts = each_annotation(files, reading, lambda chunk: Annotation.concat([chunk], tables))
    return Annotation.concat((part.numbered_from(FIRST_LABELLED + first) for first, part in parts), tables)
