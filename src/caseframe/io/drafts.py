"""Work in progress, kept beside its target until it is whole."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from caseframe.errors import CaseframeError, TransientError
from caseframe.io.files import check_spelling

log = logging.getLogger(__name__)

# After these, the same command may get further. After any other fault it would not, so its work is deleted.
TRANSIENT = (KeyboardInterrupt, SystemExit, MemoryError, OSError, TransientError)


@contextmanager
def draft_folder(target: Path, check: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """A private folder that one run holds at a time. If that run is cut short, the next run finds its work there.

    `check` may refuse the target, once any earlier model has been put back. That leaves earlier work as it is.
    """
    given, target = target, target.resolve()
    check_spelling(target)
    folder = target.with_name(f".{target.name}.unfinished")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CaseframeError(f"Another run is writing {target}. Wait for it, or choose another output.") from None
    resumable = True
    try:
        # A run may have been killed while it was moving its model into place.
        for kept, place in ((folder / "old", target), (folder / "new" / "corpus", folder / "corpus")):
            if kept.exists() and not place.exists():
                kept.rename(place)
        check(given)
        resumable = False
        yield folder
    except TRANSIENT:
        resumable = True
        raise
    finally:
        lock.release()
        if resumable and any(folder.rglob("*.parquet")):
            log.warning(f"The text read so far is kept in {folder}. Run the command again to carry on, or delete that.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
