"""Work in progress, kept beside its target until it is whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from caseframe.errors import CaseframeError


@contextmanager
def draft_folder(target: Path) -> Iterator[Path]:
    """A folder that one run holds at a time. If that run fails with work done, the next run finds the work there."""
    target = target.resolve()
    folder = target.with_name(f".{target.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CaseframeError(f"Another run is writing {target}. Wait for it, or choose another output.") from None
    # A run may have been killed while it was moving its model into place.
    for kept, place in ((folder / "old", target), (folder / "new" / "corpus", folder / "corpus")):
        if kept.exists() and not place.exists():
            kept.rename(place)
    finished = False
    try:
        yield folder
        finished = True
    finally:
        lock.release()
        if finished or not any(folder.rglob("*.parquet")):
            with suppress(OSError):
                shutil.rmtree(folder)
