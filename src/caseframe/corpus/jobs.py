"""Parsing chunks and working on them, on every core and in order."""

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

import loky

from caseframe.corpus import conllu, parser
from caseframe.corpus.chunks import Chunk, read_chunks
from caseframe.corpus.documents import PIECE_CHARACTERS, parts, whole
from caseframe.corpus.files import no_text
from caseframe.corpus.pipelines import find_pipeline
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed, Piece
from caseframe.errors import CaseframeError
from caseframe.progress import progress

Result = TypeVar("Result")
# Each process has a core to itself, so threads of its own would only get in the others' way.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def map_chunks(
    chunks: Iterable[Chunk], reading: Reading, work: Callable[[Chunk, Parsed], Result]
) -> Generator[Result, None, None]:
    """`work` runs in threads, a few chunks ahead. spaCy runs in processes."""

    def job(chunk: Chunk, parsing: Future[Parsed] | None) -> Result:
        return work(chunk, aliased(conllu.parse(chunk) if parsing is None else parsing.result(), reading))

    workers = reading.workers or loky.cpu_count()
    window: deque[Future[Result]] = deque()
    with ExitStack() as pools:
        threads, processes = ThreadPoolExecutor(workers), None
        pools.callback(threads.shutdown, cancel_futures=True)
        for chunk in itertools.chain(first := list(itertools.islice(chunks := iter(chunks), 2)), chunks):
            parsing = None
            if not chunk[0].columns:
                pipeline = find_pipeline(reading.language, reading.parser)
                # A lone chunk is parsed sooner than a process starts.
                processes = processes or (start_processes(workers, pools) if len(first) > 1 else threads)
                parsing = processes.submit(parser.parse, chunk, pipeline, reading.entities)
            window.append(threads.submit(job, chunk, parsing))
            if len(window) > workers + 1:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()


def each_chunk(
    paths: Sequence[Path], reading: Reading, work: Callable[[Chunk, Parsed], Result]
) -> Iterator[tuple[Parsed, Result]]:
    """`map_chunks` over files, with a progress bar."""
    results, tokens = map_chunks(read_chunks(paths, reading), reading, lambda chunk, p: (p, work(chunk, p))), 0
    with closing(results), progress("Labelling", "tokens") as bar:
        for parsed, result in results:
            tokens += parsed.tokens.height
            bar.update(parsed.tokens.height)
            yield parsed, result
    if not tokens:
        raise no_text(paths)


def parse_text(text: str, reading: Reading) -> Parsed:
    """In this process, so that the pipeline is loaded once for many calls."""
    if not isinstance(text, str):
        raise CaseframeError(f"Give the text as a string, not a {type(text).__name__}. For files, use label_files.")
    pieces = [Piece("text", 1, part, "text", record=True) for _, part in parts(whole(text), PIECE_CHARACTERS)]
    return aliased(parser.parse(pieces, find_pipeline(reading.language, reading.parser), reading.entities), reading)


def aliased(parsed: Parsed, reading: Reading) -> Parsed:
    if not reading.aliases:
        return parsed
    from caseframe.events.aliases import with_aliases

    return with_aliases(parsed, reading.aliases, reading.language)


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
