"""From any input to a corpus on disk, chunk by chunk, carrying on where an earlier run stopped."""

import hashlib
import json
import logging
import operator
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.annotation.corpus import VERSION, Corpus
from caseframe.annotation.reading import as_stored, chunks_of, map_annotations, stored_corpus
from caseframe.annotation.resolving import RESOLVED_TABLES, resolved
from caseframe.annotation.tables import TABLES, Annotation
from caseframe.io.chunks import Chunk
from caseframe.io.files import Format, shareable
from caseframe.io.inputs import Files, no_text
from caseframe.io.reading import Reading
from caseframe.io.replacing import replacing
from caseframe.io.skipping import log_skipped
from caseframe.io.threads import cores, in_threads
from caseframe.progress import progress
from caseframe.version import __version__

log = logging.getLogger(__name__)

MAX_FAULTS_KEPT = 5
MIN_TOKENS_FOR_PROCESSES = 1_500_000
WITH_ENTITIES = ("sentences", "mentions", "events")
# In each file's metadata: the `Size` of the corpus up to the end of its chunk.
SO_FAR = "corpus_so_far"


@dataclass
class Size:
    """`faults` are those of the first records that were `skipped`."""

    sentences: int = 0
    tokens: int = 0
    events: int = 0
    skipped: int = 0
    faults: list[str] = field(default_factory=list)


def build_corpus(files: Files, folder: Path, reading: Reading, tables: Sequence[str] = TABLES) -> Corpus:
    """Write `tables` into `folder`, keeping the first chunks there if this input would give them again.

    Entities are filled in if the tables include `WITH_ENTITIES`.
    A model's folder alone is used where it is, if its annotation is the one that is asked for.
    """
    if corpus := as_stored(files, reading):
        return corpus
    stored = [stored_corpus(source.path) for source in files if source.format is Format.MODEL]
    for table in tables:
        (folder / table).mkdir(parents=True, exist_ok=True)
    size, reused, names = Size(), 0, []

    def unfinished() -> Iterator[Chunk | Annotation]:
        nonlocal size, reused
        for name, chunk in named(chunks_of(files, reading), reading, tables):
            names.append(name)
            if len(names) == reused + 1 and (folder / "events" / name).exists():
                size = Size(**json.loads(pl.read_parquet_metadata(folder / "events" / name)[SO_FAR]))
                reused += 1
            else:
                yield chunk

    def work(chunk: Annotation) -> tuple[dict[str, pl.DataFrame], Size]:
        sizes = chunk.sentences.height, chunk.tokens.height, chunk.events["event"].n_unique(), len(chunk.faults)
        return {table: getattr(chunk, table) for table in tables}, Size(*sizes, list(chunk.faults))

    results = map_annotations(unfinished(), reading, work, portable=True, marked="instances" in tables)
    with closing(results), progress("Reading", "tokens") as bar:
        for number, result in enumerate(results):
            size = write_chunk(*result, size, folder, names[reused + number])
            bar.update(size.tokens - bar.n)
    wanted = {folder / table / name for table in tables for name in names}
    for stale in set(folder.glob("*/*")) - wanted:
        stale.unlink()
    if reused:
        log.info("Carried on from %d finished chunk(s).", reused)
    log_skipped(size.skipped, size.faults)
    if not size.tokens:
        raise no_text(files)
    if set(WITH_ENTITIES) <= set(tables):
        large = size.tokens >= MIN_TOKENS_FOR_PROCESSES and cores(reading.workers) > 1
        resolve_stored(folder, names, [table for table in RESOLVED_TABLES if table in tables], reading.workers, large)
    log.info(f"Read {size.tokens:,} tokens in {size.sentences:,} sentences, and found {size.events:,} events.")
    return Corpus(folder, description(size, reading, stored, len(files) == len(stored)), checked=wanted)


def resolve_stored(folder: Path, names: Sequence[str], tables: Sequence[str], workers: int | None, large: bool) -> None:
    """Fill in the entities, once every chunk is there. They follow from the other columns, so a second time is safe."""

    def read(name: str) -> Annotation:
        return Annotation(lambda table: pl.read_parquet((folder / table / name).read_bytes()).lazy())

    def rewrite(named: tuple[str, Annotation]) -> None:
        name, chunk = named
        so_far = pl.read_parquet_metadata(folder / "events" / name)[SO_FAR]
        for table in tables:
            write_table(getattr(chunk, table), folder / table / name, so_far)

    chunks = resolved(map(read, names), workers, large=large)
    with closing(chunks), progress("Finding entities", "chunks", len(names)) as bar:
        for _ in in_threads(rewrite, zip(names, chunks, strict=True), workers):
            bar.update()


def description(size: Size, reading: Reading, stored: Sequence[Corpus], inherited: bool) -> dict[str, Any]:
    """A model is made to be shared: it keeps where each fault was, but neither its text nor its folder."""
    about = asdict(size) | {"language": reading.language, "parser": shareable(reading.parser), "annotation": VERSION}
    about["faults"] = [Path(re.split(r"(?<=\d): |: (?=not readable|no text)", fault)[0]).name for fault in size.faults]
    for name in ("language", "parser") if inherited else ():
        values = {corpus.about.get(name) for corpus in stored}
        about[name] = about[name] or (values.pop() if len(values) == 1 else None)
    aliases = dict(ChainMap(dict(reading.aliases or ()), *(corpus.about.get("aliases", {}) for corpus in stored)))
    return about | ({"aliases": aliases} if aliases else {})


def named(chunks: Iterable[Any], reading: Reading, tables: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """A name holds a digest of the settings and of all the input so far, since numbering runs on."""
    settings = reading.language, reading.parser, reading.entities, reading.aliases, reading.skip_bad
    digest = hashlib.sha256(repr((__version__, VERSION, tables, *settings)).encode())
    for number, chunk in enumerate(chunks):
        for piece in chunk.chunk if isinstance(chunk, Annotation) else chunk:
            digest.update(repr(piece).encode(errors="replace"))
            digest.update(piece.text.encode(errors="replace"))
        yield f"{number:06d}-{digest.hexdigest()[:16]}.parquet", chunk


def write_chunk(tables: dict[str, pl.DataFrame], own: Size, before: Size, folder: Path, name: str) -> Size:
    """Number the chunk on from `before`. `events` comes last, so its file shows that the chunk is whole."""
    after = Size(*map(operator.add, astuple(before), astuple(own), strict=True))
    del after.faults[MAX_FAULTS_KEPT:]
    tables["events"] = tables.pop("events").with_columns(pl.col("event").rle_id().cast(pl.Int64) + before.events)
    for table, rows in tables.items():
        write_table(
            rows.with_columns(pl.col("sentence") + before.sentences), folder / table / name, json.dumps(vars(after))
        )
    return after


def write_table(rows: pl.DataFrame, path: Path, so_far: str) -> None:
    with replacing(path) as file:
        rows.write_parquet(file, compression_level=1, metadata={SO_FAR: so_far})
