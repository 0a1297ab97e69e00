"""Putting a file in place whole or not at all, as its owner had it."""

import errno
import glob
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from caseframe.errors import CaseframeError


def check_writable(path: Path) -> None:
    """A rename would get past a file's own mode, and so would the superuser."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise CaseframeError(f"{path} is read-only. Make it writable, or choose another output.")


def copy_access(old: Path, new: Path) -> None:
    """The mode, and the owner and group as far as this user may give them."""
    status = old.stat()
    for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
    new.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def writing_faults(path: Path) -> Iterator[None]:
    """A full disk or the like, as an `OSError` that names `path` and no draft of it."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        # Polars reports a full disk as a fault of the Parquet file.
        if re.search("os error|transport error", str(error)):
            raise OSError(errno.EIO, "It can't be written", str(path)) from None
        raise
    except OSError as error:
        if error.filename and Path(os.fsdecode(error.filename)).parent != Path(os.path.realpath(path)).parent:
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file whose content becomes that of `path` if the block ends well. It has no name, so a kill leaves nothing."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    # A rename would part a file from its other hard links, and would put a file in the place of a pipe or a device.
    in_place = target.exists() and (not target.is_file() or target.stat().st_nlink > 1)
    with writing_faults(path), TemporaryFile(dir=None if in_place else target.parent) as content:
        yield content
        content.seek(0)
        if in_place:
            with target.open("wb") as file:
                shutil.copyfileobj(content, file)
        else:
            move_into_place(content, target)


def move_into_place(content: IO[bytes], target: Path) -> None:
    stem = f".{target.name}"
    for stale in target.parent.glob(f"{glob.escape(stem)}.[0-9]*.draft"):
        stale.unlink(missing_ok=True)
    draft = target.with_name(f"{stem}.{os.getpid()}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                copy_access(target, draft)
            shutil.copyfileobj(content, file, 2**20)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
