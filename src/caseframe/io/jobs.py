"""Parsing chunks and working on them, on every core and in order."""

import itertools
import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from multiprocessing import resource_tracker
from typing import Any

lazy import loky

from caseframe.errors import CaseframeError, TransientError
from caseframe.io import conllu, parser
from caseframe.io.chunks import Chunk
from caseframe.io.cluster import connect
from caseframe.io.documents import PIECE_CHARACTERS, parts, whole
from caseframe.io.gutenberg import without_boilerplate
from caseframe.io.identification import checked_language
from caseframe.io.pipelines import find_pipeline, uses_gpu
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed, Piece
from caseframe.io.skipping import parse_skipping
from caseframe.io.threads import cores, in_order, thread_pool

# Each process has a core to itself, so threads of its own would only get in the others' way.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def read_chunk(chunk: Chunk, reading: Reading) -> tuple[Chunk, Parsed]:
    """The chunk, without any sentences that were skipped, and its tables."""
    if chunk[0].columns:
        return parse_skipping(chunk) if reading.skip_bad else (chunk, conllu.parse(chunk))
    parsed = parser.parse(chunk, find_pipeline(reading.expected_language, reading.parser), reading.entities)
    return chunk, replace(parsed, faults=tuple(piece.fault for piece in chunk if piece.fault))


def work_on[Result](chunk: Chunk, reading: Reading, work: Callable[[Chunk, Parsed], Result]) -> Result:
    return work(*read_chunk(chunk, reading))


def map_chunks[Result](
    chunks: Iterable[Chunk], reading: Reading, work: Callable[[Chunk, Parsed], Result], *, portable: bool = False
) -> Generator[Result]:
    """`work` runs in threads, a few chunks ahead. spaCy runs in processes.

    With a scheduler, its workers read the chunks, and also do `portable` work.
    """
    workers, first = cores(reading.workers), list(itertools.islice(chunks := iter(chunks), 2))
    with ExitStack() as pools:
        threads = pools.enter_context(thread_pool(workers))
        cluster = pools.enter_context(connect(reading.scheduler)) if reading.scheduler else None
        processes = cache(lambda: cluster or start_parsers(workers, reading, pools))
        on_gpu = cache(lambda: uses_gpu(find_pipeline(reading.expected_language, reading.parser)))

        def submit(chunk: Chunk) -> Future[Result]:
            if cluster and portable:
                return cluster.submit(work_on, chunk, reading, work)
            # A lone chunk is parsed sooner than a process starts, and a GPU has room for one transformer.
            if not cluster and (chunk[0].columns or len(first) == 1 or on_gpu()):
                return threads.submit(work_on, chunk, reading, work)
            pool = processes()
            with deaf_to_interrupts():
                parsing = pool.submit(read_chunk, chunk, reading)
            return threads.submit(lambda: work(*parsing.result()))

        with worker_faults():
            futures = map(submit, itertools.chain(first, chunks))
            yield from in_order(futures, lambda: 2 * cluster.size() if cluster else workers)


@contextmanager
def worker_faults() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise TransientError("A worker died, perhaps for lack of memory. Lower --workers, and run again.") from None


def parse_text(text: str, reading: Reading) -> tuple[Chunk, Parsed]:
    """In this process, so that the pipeline is loaded once for many calls."""
    if not isinstance(text, str):
        raise CaseframeError(f"Give the text as a string, not a {type(text).__name__}. For files, use label_files.")
    cuts = parts(whole(text), PIECE_CHARACTERS)
    pieces = without_boilerplate(Piece("text", 1, part, "text", record=True, offset=n) for n, part in cuts)
    return read_chunk(list(checked_language(pieces, reading)) or [Piece("text", 1, "", "text")], reading)


def in_processes[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None
) -> Iterator[Result]:
    """As `in_threads`, for work that holds Python's lock."""

    def submit(item: Item) -> Future[Result]:
        with deaf_to_interrupts():
            return pool.submit(work, item)

    with ExitStack() as pools, worker_faults():
        pool = start_processes(size := cores(workers), pools)
        yield from in_order(map(submit, items), lambda: size)


def start_parsers(workers: int, reading: Reading, pools: ExitStack) -> Any:
    find_pipeline(reading.expected_language, reading.parser)  # If it must be fetched, then only once.
    return start_processes(workers, pools)


def start_processes(workers: int, pools: ExitStack) -> Any:
    """These are not forked, which JAX forbids, and need no `__main__` guard."""
    # Where psutil is installed, loky renews a worker that has grown. No work is lost.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    pool: Any = loky.ProcessPoolExecutor(workers, env=ONE_THREAD, initializer=end_with, initargs=(os.getpid(),))
    pools.callback(pool.shutdown, kill_workers=True)
    return pool


@contextmanager
def deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal's job. Workers started within this leave it to their parent."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting that, as the first worker would, unblocks the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def end_with(parent: int) -> None:
    """Make a worker exit once its parent has been killed."""

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
