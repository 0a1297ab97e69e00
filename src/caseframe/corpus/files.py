"""Finding input files and opening them as text."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from caseframe.errors import CaseframeError

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]
Inputs = PathLike | Iterable[PathLike]


class Format(Enum):
    TEXT = (".txt", ".text", ".md")
    JSON_LINES = (".jsonl", ".ndjson")
    TABLE = (".csv", ".tsv", ".tab")
    CONLLU = (".conllu", ".conllup", ".conll", ".conll09", ".cupt")


OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENDINGS = {ending: form for form in Format for ending in form.value}
WORKBOOK = ".xlsx"
LONGEST_LINE = 100_000_000
READABLE = f"{', '.join(ENDINGS)}, each also as {', '.join(OPENERS)}"


def ending(path: Path) -> str:
    """The file's ending in lower case, under any compression."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in OPENERS else suffix


def format_of(path: Path) -> Format:
    if not ending(path):
        return Format.TEXT
    if path.suffix.lower() == WORKBOOK:
        return Format.TABLE
    if ending(path) not in ENDINGS:
        raise CaseframeError(f"{path}: can't read '{ending(path)}' files. Save it as one of {READABLE}.")
    return ENDINGS[ending(path)]


def as_paths(inputs: Inputs) -> list[Path]:
    return list(map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs))


def find_files(inputs: Inputs) -> list[Path]:
    """Every file once, with folders opened, in an order that does not depend on the one given."""
    found: dict[Path, Path] = {}
    for path in as_paths(inputs):
        if not path.exists():
            raise CaseframeError(f"{path} does not exist. Check the path.")
        for file in files_in(path) if path.is_dir() else [path]:
            format_of(file)
            found.setdefault(file.resolve(), file)
    if not found:
        raise CaseframeError("No input was given. Name at least one file or folder.")
    return [found[key] for key in sorted(found)]


def no_text(paths: Sequence[Path]) -> CaseframeError:
    return CaseframeError(f"There is no text in {', '.join(map(str, paths[:3]))}. Check the input.")


def shareable(source: str | None) -> str | None:
    """A file or folder by its name alone: a model is made to be shared, and a path says more than its owner may wish.

    What is not on this disk, such as a hub model's name, stays whole.
    """
    return Path(source).resolve().name if source and Path(source).exists() else source


def sorted_out(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's visible files: those that can be read, and the others."""
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    return [path for path in visible if ending(path) in ENDINGS], [p for p in visible if ending(p) not in ENDINGS]


def files_in(folder: Path) -> list[Path]:
    readable, skipped = sorted_out(folder)
    if not readable:
        raise CaseframeError(f"{folder} holds no file that can be read. Readable: {READABLE}.")
    if skipped:
        log.warning("Skipped %d file(s) of other types in %s, such as %s.", len(skipped), folder, skipped[0].name)
    return readable


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise CaseframeError(f"{path}, line {number} has over {LONGEST_LINE:,} characters. Give a record a line.")
        yield line


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a file, compressed or not. Faults met while it is read become clear errors."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CaseframeError(f"{path} can't be read: {cause}. Check its path, and that it is whole.") from None


@contextmanager
def open_text(path: Path, encoding: str = "utf-8", *, newline: str | None = None) -> Iterator[TextIO]:
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise CaseframeError(f"'{encoding}' is not an encoding. Try utf-8, cp1252 or utf-16.") from None
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, "utf-8-sig" if codec == "utf-8" else codec, newline=newline)
    except UnicodeError:
        raise CaseframeError(
            f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding, such as --encoding cp1252."
        ) from None
