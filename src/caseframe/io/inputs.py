"""From the paths that a user names to the files that are read."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from caseframe.errors import CaseframeError, listed
from caseframe.io.contents import holds_records, is_own_output, names_tuples, read_opening, recognise_format
from caseframe.io.converting import EXTRA, has_extra
from caseframe.io.files import ENDINGS, READABLE, Format, Inputs, Source, as_paths, ending, is_stream
from caseframe.io.headers import find_header, key
from caseframe.io.reading import Reading

log = logging.getLogger(__name__)

MANIFEST = "model.json"
# Why a file in a folder is not read.
OTHER_TYPE = "of other types"
LINK = "whose links lead nowhere, or back to the folder"
OWN_OUTPUT = "that caseframe wrote"
NO_TEXT = "of stimuli or aliases"
NO_FIELD = "without the column or field that holds the text"
COPY = "with the name of a plainer one"
NO_EXTRA = f"that need `{EXTRA}`"
LESS_PLAIN = (Format.JSON, Format.PARQUET, Format.DOCUMENT)


@dataclass(frozen=True)
class Files(Sequence[Source]):
    """The `sources` to read, and how many other files of their folders were `skipped`."""

    sources: list[Source]
    skipped: int

    def __getitem__(self, index: int) -> Source:  # type: ignore[override]
        return self.sources[index]

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sources]


def find_files(inputs: Inputs | Files, reading: Reading, *, option: bool = False) -> Files:
    """Every file or model once, with other folders opened, in an order that does not depend on the one given.

    Files that an `option` names are UTF-8, whatever the encoding of INPUT.
    """
    if isinstance(inputs, Files):
        return inputs
    encoding, found, skipped = None if option else reading.encoding, dict[Path, Source](), list[tuple[str, Path]]()
    for path in as_paths(inputs):
        if not path.exists() and not is_stream(path):
            raise CaseframeError(f"{path} does not exist. Check the path.")
        if is_model(path):
            sources = [Source(path, format=Format.MODEL)]
        elif path.is_dir():
            sources, others = files_in(path, encoding, reading.text_column)
            skipped += others
        else:
            sources = [] if path.resolve() in found else [open_source(path, encoding, reading.text_column)]
        for source in sources:
            found.setdefault(source.path.resolve(), source)
    if not found:
        raise CaseframeError("No input was given. Name at least one file or folder.")
    skipped = [(cause, path) for cause, path in skipped if Path(os.path.realpath(path)) not in found]
    for cause in dict.fromkeys(cause for cause, _ in skipped):
        paths = [str(path) for own, path in skipped if own == cause]
        remedy = " To read one, name it as an INPUT." * (cause in (OWN_OUTPUT, NO_TEXT, COPY))
        log.warning(f"Skipped {len(paths):,} file(s) {cause}: {listed(paths, 3)}.{remedy}")
    return Files([found[path] for path in sorted(found)], len(skipped))


def open_source(path: Path, encoding: str | None, text_column: str) -> Source:
    source = Source.of(path, encoding)
    if source.format is not Format.TEXT:
        return source
    if ending(path) not in ("", *ENDINGS):
        raise CaseframeError(f"{path}: can't read '{ending(path)}' files. Save it as one of {READABLE}.")
    return replace(source, format=recognise_format(read_opening(source), text_column))


def walk(folder: Path) -> Iterator[Path]:
    """The visible files, through links and outside any model. A link that would go in a circle comes as it is."""

    def refuse(error: OSError) -> NoReturn:
        raise CaseframeError(f"{error.filename} can't be read: {error.strerror}. Check its permissions.")

    seen = {top := folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        inner = [Path(parent, name) for name in sorted(folders) if not name.startswith(".")]
        folders.clear()
        for path in inner:
            if top.is_relative_to(real := path.resolve()):
                yield path
            # A link within the folder leads to files that come anyway.
            elif not (real in seen or (path.is_symlink() and is_visible(real, top)) or is_model(path)):
                seen.add(real)
                folders.append(path.name)


def is_visible(path: Path, folder: Path) -> bool:
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and any(folder.glob("*/weights.safetensors"))


def files_in(folder: Path, encoding: str | None, text_column: str) -> tuple[list[Source], list[tuple[str, Path]]]:
    """The files to read, and the others with their causes.

    Stimuli are read only where there is no text, and our own output only where there is nothing else.
    """
    kinds: dict[str | None, list[Source]] = {None: [], NO_TEXT: [], OWN_OUTPUT: []}
    skipped = []
    for path in walk(folder):
        if not path.exists() or path.is_dir():
            skipped.append((LINK, path))
        elif ending(path) not in ENDINGS or not path.is_file():
            skipped.append((OTHER_TYPE, path))
        # An empty file may be where the shell is about to put this run's output.
        elif path.stat().st_size:
            source = open_source(path, encoding, text_column)
            cause = OWN_OUTPUT if is_own_output(source) else NO_TEXT if has_no_text(source, text_column) else None
            if ENDINGS[ending(path)] in LESS_PLAIN and (reason := cause or passed_over(source, text_column)):
                skipped.append((reason, path))
            else:
                kinds[cause].append(source)
    chosen = next(filter(None, kinds.values()), None)
    if chosen is None:
        causes = "".join(f" It has files {own}." for own in (NO_FIELD, NO_EXTRA) if own in dict(skipped))
        raise CaseframeError(f"{folder} holds no text in a file that can be read.{causes} Readable: {READABLE}.")
    skipped += [(cause, source.path) for cause, own in kinds.items() if cause and own is not chosen for source in own]
    return chosen, skipped


def passed_over(source: Source, text_column: str) -> str | None:
    """Why a file of a `LESS_PLAIN` format is not read with its folder. `book.pdf` would double `book.txt`."""
    kind = (Format.TEXT, Format.DOCUMENT) if source.format is Format.DOCUMENT else (Format.JSON_LINES, *LESS_PLAIN[:2])
    endings = [own for form in kind for own in form.value]
    if any(source.path.with_suffix(own).is_file() for own in takewhile(ending(source.path).__ne__, endings)):
        return COPY
    if source.format is Format.DOCUMENT:
        return None if has_extra() else NO_EXTRA
    return None if holds_records(source, text_column) else NO_FIELD


def has_no_text(source: Source, text_column: str) -> bool:
    """Whether it is a table of stimuli or aliases. Tuples with a `count` are meant for training.

    A table of any other kind counts as text, so that a column of another name gives an error.
    """
    if source.format is not Format.TABLE:
        return False
    keys = find_header(source, [text_column, "verb", "noun", "adjective", "alias", "name"]).keys
    return key(text_column) not in keys and ((names_tuples(keys) and "count" not in keys) or {"alias", "name"} <= keys)


def no_text(sources: Sequence[Source]) -> CaseframeError:
    return CaseframeError(f"There is no text in {listed(list(map(str, sources)), 3)}. Check the input.")
