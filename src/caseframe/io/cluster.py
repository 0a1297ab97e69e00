"""Working on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from caseframe.errors import CaseframeError, TransientError
from caseframe.version import __version__

log = logging.getLogger(__name__)

CONNECTING_SECONDS = 10


def on_worker(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    if version != __version__:
        raise TransientError(
            f"A worker has caseframe {__version__}, and this machine {version}. Install the same on all."
        )
    return function(*arguments)


class Cluster:
    """Dask runs a task again if its worker dies, for as long as the task's future is held."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def size(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would search bare lists among the arguments for its own keys.
        return self.client.submit(lambda: on_worker(__version__, function, *arguments), pure=False)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CaseframeError('--scheduler needs Dask: pip install "caseframe[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise TransientError(
            f"No Dask scheduler answers at {address}. Start `dask scheduler`, and check --scheduler."
        ) from None
    with client:
        if not client.nthreads():
            log.warning(f"Waiting for a worker. Start one with: dask worker {address} --nthreads 1")
        try:
            yield Cluster(client)
        except KilledWorker:
            raise TransientError("Several workers died on one chunk. Give them more memory, and run again.") from None
