"""Opening files and pipes as text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import sys
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, TextIO

from caseframe.errors import CaseframeError

PathLike = str | os.PathLike[str]
Inputs = PathLike | Iterable[PathLike]


class Format(Enum):
    """The endings of each. Those of raw text are in order, the plainest first."""

    TEXT = (".txt", ".text", ".md", ".markdown")
    JSON_LINES = (".jsonl", ".ndjson")
    TABLE = (".csv", ".tsv", ".tab")
    JSON = (".json",)
    PARQUET = (".parquet",)
    DOCUMENT = (".docx", ".epub", ".xhtml", ".html", ".htm", ".pdf")
    CONLLU = (".conllu", ".conllup", ".conll", ".conll09", ".cupt")
    MODEL = ()


OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENDINGS = {ending: form for form in Format for ending in form.value}
WORKBOOK = ".xlsx"
MAX_LINE_LENGTH = 100_000_000
READABLE = f"{', '.join(ENDINGS)}, each also as {', '.join(OPENERS)}"
STANDARD_INPUT = Path("-")


def ending(path: Path) -> str:
    """The file's ending in lower case, under any compression."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in OPENERS else suffix


def as_paths(inputs: Inputs) -> list[Path]:
    return list(map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs))


def spell_path(path: PathLike) -> str:
    """A path as text that a table can hold: a byte that is not UTF-8 becomes an escape such as \\xe9."""
    return os.fspath(path).encode(errors="surrogateescape").decode(errors="backslashreplace")


def check_spelling(path: Path) -> None:
    """Polars can't open a path that is not UTF-8."""
    if spell_path(path) != str(path):
        raise CaseframeError(f"{path} is not a UTF-8 name, so tables can't be kept there. Rename it, or use another.")


def own_name(path: PathLike) -> str:
    """A file's or folder's name, also where the path is `.` or a link."""
    return spell_path(Path(path).resolve().name)


def shareable(source: str | None) -> str | None:
    """A file or folder by its name alone: a model is made to be shared, and a path says more than its owner may wish.

    What is not on this disk, such as a hub model's name, stays whole.
    """
    return own_name(source) if source and Path(source).exists() else source


def is_stream(path: Path) -> bool:
    """Whether it can be read only once. On macOS that holds of /dev/stdin even where that is a file."""
    special = path.exists() and not path.is_file() and not path.is_dir()
    return special or path in (STANDARD_INPUT, Path("/dev/stdin")) or path.parent == Path("/dev/fd")


@contextmanager
def reading_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CaseframeError(f"{path} can't be read: {cause}. Check its path, and that it is whole.") from None


class Spool:
    """All that came through a pipe, in a temporary file without a name, so that it can be read more than once."""

    def __init__(self, path: Path) -> None:
        self.file = TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        with ExitStack() as stack:
            with reading_faults(path):
                pipe = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            shutil.copyfileobj(pipe, stack.enter_context(self.open("wb")))

    def open(self, mode: str = "rb") -> Any:
        self.file.seek(0)
        return open(self.file.fileno(), mode, closefd=False)


@dataclass(frozen=True)
class Source:
    """A file or a pipe. It has the `encoding` of `--encoding` if it is INPUT. Any other has None, and is UTF-8."""

    path: Path
    encoding: str | None = None
    format: Format = Format.TEXT
    spool: Spool | None = field(default=None, repr=False)

    @classmethod
    def of(cls, path: PathLike, encoding: str | None = None) -> Source:
        """With the format that its ending gives."""
        path = Path(path)
        form = Format.TABLE if path.suffix.lower() == WORKBOOK else ENDINGS.get(ending(path), Format.TEXT)
        return cls(path, encoding, form, Spool(path) if is_stream(path) else None)

    def __str__(self) -> str:
        return "stdin" if self.path == STANDARD_INPUT else spell_path(self.path)

    @property
    def name(self) -> str:
        return own_name(self.path) if self.format is Format.MODEL else Path(str(self)).name

    @property
    def size(self) -> int:
        if self.format is Format.MODEL:
            return sum(path.stat().st_size for path in self.path.glob("corpus/*/*"))
        return (os.fstat(self.spool.file.fileno()) if self.spool else self.path.stat()).st_size

    @contextmanager
    def open_bytes(self) -> Iterator[BinaryIO]:
        """Without any compression. Faults met while it is read become clear errors."""
        with reading_faults(self.path), self.spool.open() if self.spool else self.path.open("rb") as file:
            opener = OPENERS.get(self.path.suffix.lower())
            yield opener(file, "rb") if opener else file

    @contextmanager
    def open_text(self, *, newline: str | None = None, errors: str = "strict") -> Iterator[TextIO]:
        try:
            codec = codecs.lookup(self.encoding or "utf-8").name
            "".encode(codec)
        except LookupError, UnicodeError:
            raise CaseframeError(f"'{self.encoding}' is not an encoding. Try utf-8, cp1252 or utf-16.") from None
        try:
            with (
                self.open_bytes() as file,
                io.TextIOWrapper(file, "utf-8-sig" if codec == "utf-8" else codec, errors, newline) as text,
            ):
                yield text
        except UnicodeError:
            raise self.not_text() from None

    def not_text(self, example: str = "cp1252") -> CaseframeError:
        remedy = (
            f" Or, only if all of INPUT is in one other encoding, name that, such as --encoding {example}: "
            "it covers every file of INPUT, and would garble those in UTF-8."
        )
        return CaseframeError(
            f"{self} is not {self.encoding or 'utf-8'} text. Save it as UTF-8." + remedy * bool(self.encoding)
        )


def open_text(path: Path) -> AbstractContextManager[TextIO]:
    """A file of priors or vectors. Those are opened anew by each part that needs them, so a pipe won't do."""
    if is_stream(path):
        raise CaseframeError(f"{path} is a pipe, and it must be read more than once. Save it as a file.")
    return Source(path).open_text()


def bounded_lines(file: TextIO, source: Source) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise CaseframeError(
                f"{source}, line {number} has over {MAX_LINE_LENGTH:,} characters. Give a record a line."
            )
        yield line
