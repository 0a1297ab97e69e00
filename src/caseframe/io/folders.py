"""Model folders: a manifest, and the files that it vouches for."""

import io
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.inputs import MANIFEST
from caseframe.io.replacing import check_writable, copy_access
from caseframe.io.threads import in_threads
from caseframe.version import __version__

FORMAT = 2
CORPUS = "corpus"
REPORT = "report.html"
# No name in a manifest can lead out of its folder.
FILE_NAME = re.compile(r"[a-z]+/[a-z]+\.[a-z]+")
# A query reads only the groups of rows that hold its word.
ROWS_IN_GROUP = 131_072
READERS = 8
# What a file manager leaves in any folder that it has shown.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def damaged(folder: Path, cause: str) -> CaseframeError:
    return CaseframeError(f"The model in {folder} is damaged: {cause}. Copy it again, or train it again.")


def read_manifest(folder: Path) -> dict[str, Any]:
    if (folder / MANIFEST).is_symlink():
        raise CaseframeError(f"{folder / MANIFEST} is a link that may lead out of its model. Put a copy in its place.")
    if not (folder / MANIFEST).is_file():
        cause = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise CaseframeError(
            f"{folder} {cause}, so it is not a model. Give `english`, or a folder from learn or train."
        )
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format"]
        if version > FORMAT:
            raise CaseframeError(
                f"The model in {folder} has format {version}, and this caseframe reads up to {FORMAT}. "
                "Upgrade caseframe to use it."
            )
        if manifest.pop("checksum") != checksum(manifest):
            raise damaged(folder, f"{MANIFEST} has been changed")
        # A manifest of 0.2.0 has the names of some skipped files beside their number.
        if isinstance(skipped := manifest["trained_on"].get("skipped_files"), list):
            manifest["trained_on"]["skipped_files"] = skipped[0]
    except ValueError, LookupError, TypeError, AttributeError:
        raise damaged(folder, f"{MANIFEST} can't be read") from None
    return manifest


def fingerprint(content: bytes) -> str:
    return f"{len(content)}:{zlib.crc32(content):08x}"


def checksum(manifest: Mapping[str, Any]) -> str:
    return fingerprint(json.dumps(manifest, sort_keys=True).encode())


def check_links(folder: Path, model: Path | None = None) -> None:
    model = model or folder.resolve()
    for path in [Path(entry) for entry in os.scandir(folder) if entry.is_symlink() or entry.is_dir()]:
        if not path.resolve().is_relative_to(model):
            raise CaseframeError(f"{path} is a link that leads out of its model. Put a copy in its place.")
        if not path.is_symlink():
            check_links(path, model)


def read_files(folder: Path, manifest: Mapping[str, Any]) -> Callable[[str], bytes]:
    """Check every file now, and give a function that hands out their contents."""

    def checked(name: str) -> bytes:
        if not FILE_NAME.fullmatch(name) or not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if fingerprint(content := (folder / name).read_bytes()) != manifest["files"][name]:
            raise damaged(folder, f"{name} is not the file that was saved")
        return content

    check_links(folder)
    contents = dict(zip(manifest["files"], in_threads(checked, manifest["files"], READERS), strict=True))

    def read(name: str) -> bytes:
        if name not in contents:
            raise damaged(folder, f"{name} is missing")
        return contents[name]

    return read


def parquet(table: pl.DataFrame | pl.LazyFrame, *, smallest: bool) -> bytes:
    file = io.BytesIO()
    table.lazy().sink_parquet(file, row_group_size=ROWS_IN_GROUP, compression_level=19 if smallest else 3)
    return file.getvalue()


def check_target(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder whose replacement would lose anything but, with `overwrite`, a model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise CaseframeError(f"{folder} is a file. A model needs a folder: choose another name.")
    if folder.resolve() == Path.cwd().resolve():
        raise CaseframeError("A model can't replace the current folder. Name a new one, such as -o model.")
    check_writable(folder)
    present = [path for path in sorted(folder.rglob("*")) if not path.is_dir() and path.name not in LITTER]
    if not present:
        return
    if not (folder / MANIFEST).is_file():
        raise CaseframeError(f"{folder} is not empty, and is not a model. Choose a new folder.")
    if not overwrite:
        raise CaseframeError(f"{folder} already holds a model. Choose another folder, or add --overwrite.")
    try:
        listed = {MANIFEST, REPORT, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except ValueError, KeyError, TypeError:
        raise CaseframeError(f"{folder} is not a model that can be recognised. Delete it, or choose another.") from None
    for path in present:
        name = path.relative_to(folder)
        if name.as_posix() not in listed and not name.match(f"{CORPUS}/*/*-*.parquet"):
            raise CaseframeError(f"{path} is not part of the model, and --overwrite would delete it. Move it first.")
        check_writable(path)


def write_folder(
    folder: Path,
    draft: Path,
    description: Mapping[str, Any],
    files: Mapping[str, bytes],
    corpus: Path | None,
    report: str | None,
) -> None:
    """Build the model in `draft`, and then put it in the place of `folder`."""
    new, old = draft / "new", draft / "old"
    shutil.rmtree(new, ignore_errors=True)
    manifest = {"format": FORMAT, "caseframe": __version__, **description}
    manifest["files"] = {name: fingerprint(content) for name, content in files.items()}
    text = json.dumps(manifest | {"checksum": checksum(manifest)}, indent=2) + "\n"
    page = {REPORT: report.encode(errors="surrogateescape")} if report else {}
    for name, content in {**files, MANIFEST: text.encode(), **page}.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        with (new / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    if corpus is not None and corpus.is_relative_to(draft):
        corpus.rename(new / CORPUS)
    elif corpus is not None:
        shutil.copytree(corpus, new / CORPUS)
    folder = folder.resolve()
    if folder.exists():
        for path in (new, *new.rglob("*")):
            if (before := folder / path.relative_to(new)).exists():
                copy_access(before, path)
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    try:
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
