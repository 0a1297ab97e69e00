"""Work in threads, with results in order. Polars, NumPy and JAX all let go of Python's lock."""

import ctypes
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

lazy import loky

WAIT_SECONDS = 0.2


def cores(workers: int | None) -> int:
    return workers or loky.cpu_count()  # That heeds a container's limit.


@contextmanager
def thread_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def in_order[Result](futures: Iterable[Future[Result]], ahead: Callable[[], int]) -> Iterator[Result]:
    """Their results. No more of them are taken than keeps so many workers busy."""
    window = deque[Future[Result]]()
    for future in futures:
        window.append(future)
        while len(window) > ahead() + 1:
            yield result_of(window.popleft())
    while window:
        yield result_of(window.popleft())


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None
) -> Iterator[Result]:
    size = cores(workers)
    with thread_pool(size) as pool:
        yield from in_order((pool.submit(work, item) for item in items), lambda: size)


def run_together(tasks: Mapping[str, Callable[[], Any]], workers: int) -> dict[str, Any]:
    """They start in order. If one fails, or at Ctrl-C, the others are interrupted as the main thread would be."""
    if min(workers, len(tasks)) == 1:
        return {name: task() for name, task in tasks.items()}
    busy, stopped = set[int](), threading.Event()

    def run(task: Callable[[], Any]) -> Any:
        busy.add(threading.get_ident())
        try:
            return None if stopped.is_set() else task()  # It may have left the queue too late to be interrupted.
        finally:
            busy.remove(threading.get_ident())

    with thread_pool(workers) as pool:
        futures = {name: pool.submit(run, task) for name, task in tasks.items()}
        try:
            while True:
                done, waiting = wait(futures.values(), WAIT_SECONDS, FIRST_EXCEPTION)
                results = {name: future.result() for name, future in futures.items() if future in done}
                if not waiting:
                    return results
        finally:
            stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)
            for thread in busy.copy():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt))


def result_of[Result](future: Future[Result]) -> Result:
    """In short waits, since Polars has set one long wait to go on through Ctrl-C."""
    while not future.done():
        with suppress(TimeoutError):
            return future.result(WAIT_SECONDS)
    return future.result()
