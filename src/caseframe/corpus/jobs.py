"""Parsing chunks and working on them, on every core and in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import loky

from caseframe.corpus import conllu, parser
from caseframe.corpus.chunks import Chunk
from caseframe.corpus.pipelines import find_pipeline
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed

Result = TypeVar("Result")
# Each process has a core to itself, so threads of its own would only get in the others' way.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def map_chunks(
    chunks: Iterable[Chunk], reading: Reading, work: Callable[[Chunk, Parsed], Result]
) -> Generator[Result, None, None]:
    """`work` runs in threads, a few chunks ahead. spaCy runs in processes."""

    def job(chunk: Chunk, parsing: Future[Parsed] | None) -> Result:
        return work(chunk, conllu.parse(chunk) if parsing is None else parsing.result())

    workers = reading.workers or loky.cpu_count()
    window: deque[Future[Result]] = deque()
    with ExitStack() as pools:
        threads, processes = ThreadPoolExecutor(workers), None
        pools.callback(threads.shutdown, cancel_futures=True)
        for chunk in chunks:
            parsing = None
            if not chunk[0].columns:
                pipeline = find_pipeline(reading.language, reading.parser)
                processes = processes or start_processes(workers, pools)
                parsing = processes.submit(parser.parse, chunk, pipeline)
            window.append(threads.submit(job, chunk, parsing))
            if len(window) > workers + 1:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()


def start_processes(workers: int, pools: ExitStack) -> Any:
    """These are not forked, which JAX forbids, and need no `__main__` guard."""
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
