"""From files to a corpus on disk, chunk by chunk, carrying on where an earlier run stopped."""

import hashlib
import json
import logging
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, overload

import loky
import polars as pl

from caseframe import __version__
from caseframe.corpus import conllu, parser
from caseframe.corpus.chunks import Chunk, read_chunks
from caseframe.corpus.files import Inputs, PathLike, find_files
from caseframe.corpus.output import check_output, replacing, write_table
from caseframe.corpus.pipelines import find_pipeline
from caseframe.corpus.reading import Reading
from caseframe.corpus.tables import free_name
from caseframe.errors import CaseframeError
from caseframe.events.table import find_events
from caseframe.progress import progress
from caseframe.storage.corpus import TABLES, Corpus
from caseframe.storage.drafts import draft_folder

log = logging.getLogger(__name__)

Tables = dict[str, pl.DataFrame]
# Each process has a core to itself, so threads of its own would only get in the others' way.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


@dataclass
class Size:
    sentences: int = 0
    tokens: int = 0
    events: int = 0


def analyse(chunk: Chunk, pipeline: str | None, language: str | None) -> Tables:
    """All the work on one chunk. It depends on no other, so it can run anywhere."""
    parsed = conllu.parse(chunk) if pipeline is None else parser.parse(chunk, pipeline)
    return {"sentences": parsed.sentences, "tokens": parsed.tokens, "events": find_events(parsed, language)}


def build_corpus(
    paths: Sequence[Path], folder: Path, reading: Reading, tables: Sequence[str] = TABLES
) -> tuple[Corpus, Size]:
    """Write `tables` into `folder`, keeping the chunks there that this input would give again."""
    size, names, reused = Size(), set(), 0
    for table in tables:
        (folder / table).mkdir(parents=True, exist_ok=True)
    with ExitStack() as pools, progress("Reading", "tokens") as bar:
        for name, job in start_jobs(read_chunks(paths, reading), folder / "events", reading, pools):
            if job is None:
                size = Size(**json.loads(pl.read_parquet_metadata(folder / "events" / name)["corpus_so_far"]))
                reused += 1
            else:
                size = write_chunk(job.result(), size, [folder / table / name for table in tables])
            names.add(name)
            bar.update(size.tokens - bar.n)
    for stale in [path for path in folder.glob("*/*") if path.name not in names]:
        stale.unlink()
    if reused:
        log.info("Carried on from %d finished chunk(s).", reused)
    if not size.tokens:
        raise CaseframeError(f"There is no text in {', '.join(map(str, paths[:3]))}. Check the input.")
    log.info(f"Read {size.tokens:,} tokens in {size.sentences:,} sentences, and found {size.events:,} events.")
    return Corpus(folder), size


def start_jobs(
    chunks: Iterable[Chunk], finished: Path, reading: Reading, pools: ExitStack
) -> Iterator[tuple[str, Future[Tables] | None]]:
    """Each chunk's file name and job, in order, with a few more under way. A finished chunk has no job.

    A name holds a digest of the settings and of all the input so far, since numbering runs on
    from chunk to chunk.
    """
    workers = reading.workers or loky.cpu_count()
    threads = ThreadPoolExecutor(workers)
    pools.callback(threads.shutdown, cancel_futures=True)
    processes: Executor | None = None
    digest = hashlib.sha256(repr((__version__, reading.language, reading.parser)).encode())
    window: deque[tuple[str, Future[Tables] | None]] = deque()
    for number, chunk in enumerate(chunks):
        for piece in chunk:
            digest.update(repr(piece).encode(errors="replace"))
            digest.update(piece.text.encode(errors="replace"))
        name = f"{number:06d}-{digest.hexdigest()[:16]}.parquet"
        if (finished / name).exists():
            job = None
        elif chunk[0].columns:
            job = threads.submit(analyse, chunk, None, reading.language)
        else:
            pipeline = find_pipeline(reading.language, reading.parser)
            processes = processes or start_processes(workers, pools)
            job = processes.submit(analyse, chunk, pipeline, reading.language)
        window.append((name, job))
        if len(window) > workers + 1:
            yield window.popleft()
    yield from window


def start_processes(workers: int, pools: ExitStack) -> Executor:
    """spaCy needs processes. These are not forked, which JAX forbids, and need no `__main__` guard."""
    pool: Any = loky.ProcessPoolExecutor(workers, env=ONE_THREAD, initializer=end_with, initargs=(os.getpid(),))
    pools.callback(pool.shutdown, kill_workers=True)
    return pool


def end_with(parent: int) -> None:
    """Make a worker exit once its parent has been killed."""

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def write_chunk(tables: Tables, before: Size, paths: Sequence[Path]) -> Size:
    """Number the chunk on from `before`. `events` comes last, so its file shows that the chunk is whole."""
    after = Size(
        before.sentences + tables["sentences"].height,
        before.tokens + tables["tokens"].height,
        before.events + tables["events"]["event"].n_unique(),
    )
    tables["events"] = tables["events"].with_columns(pl.col("event") + before.events)
    for path in paths:
        table = tables[path.parent.name].with_columns(pl.col("sentence") + before.sentences)
        with replacing(path) as draft:
            table.write_parquet(draft, compression_level=1, metadata={"corpus_so_far": json.dumps(vars(after))})
    return after


def with_metadata_columns(corpus: Corpus) -> pl.LazyFrame:
    """The events, with a column for each field of their documents' metadata."""
    events = corpus.scan("events")
    fields: dict[str, None] = {}
    for chunk in corpus.chunks("events", ["metadata"]):
        for described in chunk["metadata"].unique(maintain_order=True):
            fields |= dict.fromkeys(json.loads(described))
    names = events.collect_schema().names()
    values = pl.col("metadata").str.json_decode(pl.Struct(dict.fromkeys(fields, pl.String)))
    for field in fields:
        names.append(free_name(field, names))
    if fields:
        events = events.with_columns(values.struct.rename_fields(names[-len(fields) :])).unnest("metadata")
    return events.select(pl.selectors.by_name([name for name in names if name != "metadata"]))


@overload
def extract(inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
@overload
def extract(inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
def extract(inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None) -> pl.DataFrame | None:
    """The events of a corpus, as a table or streamed into a .parquet, .tsv or .csv file."""
    paths = find_files(inputs)
    target = None if output is None else Path(output)
    check_output(target, paths)
    with TemporaryDirectory() if target is None else draft_folder(target) as folder:
        corpus, _ = build_corpus(paths, Path(folder), reading or Reading(), ["events"])
        events = with_metadata_columns(corpus)
        if target is None:
            return events.collect()
        write_table(events, target)
        return None
