"""Parsing chunks and working on them, on every core and in order."""

import itertools
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import loky

from caseframe.annotation.aliases import with_aliases
from caseframe.annotation.limits import overlong_lists
from caseframe.errors import CaseframeError, RecordError, TransientError
from caseframe.io import conllu, parser
from caseframe.io.chunks import Chunk, read_chunks
from caseframe.io.cluster import connect
from caseframe.io.documents import PIECE_CHARACTERS, parts, whole
from caseframe.io.files import Source
from caseframe.io.identification import checked_language
from caseframe.io.inputs import no_text
from caseframe.io.pipelines import find_pipeline
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed, Piece
from caseframe.io.skipping import log_skipped, parse_skipping, with_remedy, without_sentences
from caseframe.progress import progress

Result = TypeVar("Result")
WAIT_SECONDS = 0.2
# Each process has a core to itself, so threads of its own would only get in the others' way.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def read_chunk(chunk: Chunk, reading: Reading) -> tuple[Chunk, Parsed]:
    """The chunk, without any sentences that were skipped, and its tables."""
    if not chunk[0].columns:
        parsed = parser.parse(chunk, find_pipeline(reading.expected_language, reading.parser), reading.entities)
        parsed = replace(parsed, faults=tuple(piece.fault for piece in chunk if piece.fault))
    elif reading.skip_bad:
        chunk, parsed = parse_skipping(chunk)
    else:
        parsed = conllu.parse(chunk)
    if faults := overlong_lists(parsed, reading.language):
        if not reading.skip_bad:
            raise RecordError(next(iter(faults.values())))
        chunk, parsed = without_sentences(chunk, parsed, faults)
    if reading.aliases:
        parsed = with_aliases(parsed, reading.aliases, reading.expected_language)
    return chunk, parsed


def work_on(chunk: Chunk, reading: Reading, work: Callable[[Chunk, Parsed], Result]) -> Result:
    return work(*read_chunk(chunk, reading))


def map_chunks(
    chunks: Iterable[Chunk], reading: Reading, work: Callable[[Chunk, Parsed], Result], *, portable: bool = False
) -> Generator[Result, None, None]:
    """`work` runs in threads, a few chunks ahead. spaCy runs in processes.

    With a scheduler, its workers read the chunks, and also do `portable` work.
    """
    workers = reading.workers or loky.cpu_count()
    window: deque[Future[Result]] = deque()
    with ExitStack() as pools:
        threads, processes = ThreadPoolExecutor(workers), None
        pools.callback(threads.shutdown, cancel_futures=True)
        cluster = pools.enter_context(connect(reading.scheduler)) if reading.scheduler else None
        try:
            for chunk in itertools.chain(first := list(itertools.islice(chunks := iter(chunks), 2)), chunks):
                if cluster and portable:
                    window.append(cluster.submit(work_on, chunk, reading, work))
                # A lone chunk is parsed sooner than a process starts.
                elif cluster or (not chunk[0].columns and len(first) > 1):
                    processes = processes or cluster or start_processes(workers, reading, pools)
                    with deaf_to_interrupts():
                        parsing = processes.submit(read_chunk, chunk, reading)
                    window.append(threads.submit(lambda parsing: work(*parsing.result()), parsing))
                else:
                    window.append(threads.submit(work_on, chunk, reading, work))
                while len(window) > (2 * cluster.size() if cluster else workers) + 1:
                    yield result_of(window.popleft())
            while window:
                yield result_of(window.popleft())
        except RecordError as error:
            raise with_remedy(error) from None
        except loky.BrokenProcessPool:
            raise TransientError("A worker died, perhaps for lack of memory. Lower --workers, and run again.") from None


def result_of(future: Future[Result]) -> Result:
    """In short waits, since Polars has set one long wait to go on through Ctrl-C."""
    while not future.done():
        with suppress(TimeoutError):
            return future.result(WAIT_SECONDS)
    return future.result()


def each_chunk(
    sources: Sequence[Source], reading: Reading, work: Callable[[Chunk, Parsed], Result]
) -> Iterator[tuple[Parsed, Result]]:
    """`map_chunks` over files, with a progress bar."""
    results, tokens = map_chunks(read_chunks(sources, reading), reading, lambda chunk, p: (p, work(chunk, p))), 0
    faults: list[str] = []
    with closing(results), progress("Labelling", "tokens") as bar:
        for parsed, result in results:
            faults += parsed.faults
            tokens += parsed.tokens.height
            bar.update(parsed.tokens.height)
            yield parsed, result
    log_skipped(len(faults), faults)
    if not tokens:
        raise no_text(sources)


def parse_text(text: str, reading: Reading) -> Parsed:
    """In this process, so that the pipeline is loaded once for many calls."""
    if not isinstance(text, str):
        raise CaseframeError(f"Give the text as a string, not a {type(text).__name__}. For files, use label_files.")
    pieces = [Piece("text", 1, part, "text", record=True) for _, part in parts(whole(text), PIECE_CHARACTERS)]
    return read_chunk(list(checked_language(pieces, reading)) or [Piece("text", 1, "", "text")], reading)[1]


def start_processes(workers: int, reading: Reading, pools: ExitStack) -> Any:
    """These are not forked, which JAX forbids, and need no `__main__` guard."""
    find_pipeline(reading.expected_language, reading.parser)  # If it must be fetched, then only once.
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
