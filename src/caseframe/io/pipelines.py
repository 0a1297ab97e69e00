"""Finding a spaCy pipeline, and fetching one that is missing."""

import importlib.metadata
import importlib.util
import itertools
import json
import logging
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from caseframe.errors import CaseframeError

log = logging.getLogger(__name__)

# Chinese is left out: its pipelines use a scheme of labels that is not known here.
PIPELINES = {"en": "en_core_web_sm"} | {
    code: f"{code}_core_news_sm" for code in "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk".split()
}
OFFICIAL_NAME = re.compile(r"[a-z]{2}_(core|dep)_(web|news)_(sm|md|lg|trf)")
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
# conda-forge may have the other languages only in the next size.
ON_CONDA = (PIPELINES["en"], PIPELINES["de"])
FETCH_SECONDS = 900
PACKAGES = "packages"


def cache_folder() -> Path:
    return Path(os.environ.get("CASEFRAME_CACHE") or user_cache_path("caseframe"))


def find_pipeline(language: str | None = None, parser: str | None = None) -> str:
    """What to give `spacy.load`: an installed package's name, or a folder."""
    name = parser or PIPELINES.get(language or "en")
    if name is None:
        raise CaseframeError(
            f"No parser is known for the language '{language}'. Choose from {', '.join(sorted(PIPELINES))}, "
            "name a spaCy pipeline with --parser, or give CoNLL-U."
        )
    if Path(name, "config.cfg").is_file() or any(importlib.metadata.distributions(name=name)):
        return name
    if not OFFICIAL_NAME.fullmatch(name):
        raise CaseframeError(f"'{name}' is neither an installed spaCy pipeline nor a folder of one. Check --parser.")
    folder = cache_folder() / "pipelines" / name
    choices = [folder] if parser or name in ON_CONDA else [folder, folder.with_name(name.replace("_sm", "_md"))]
    folder = next(itertools.chain(filter(Path.exists, choices), filter(fetch, choices)), folder)
    if not folder.exists():
        raise CaseframeError(
            f"The spaCy pipeline {name} is missing and could not be fetched. Install it with\n"
            f"    {sys.executable} -m spacy download {name}\n"
            f"or, in a conda environment, with\n    conda install -c conda-forge spacy-model-{name}"
        )
    if not (folder / PACKAGES).exists() and (lacking := lacking_packages(str(folder))):
        fetch_packages(lacking, folder)
    return str(folder)


def description(pipeline: str) -> dict[str, Any]:
    """The `meta.json` of a folder or an installed pipeline."""
    package = None if Path(pipeline).is_dir() else importlib.util.find_spec(pipeline.replace("-", "_"))
    path = (Path(package.origin).parent if package and package.origin else Path(pipeline)) / "meta.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def lacking_packages(pipeline: str) -> list[str]:
    """Russian, Ukrainian, Japanese and the transformers need more than spaCy."""
    wanted = {re.split(r"[^\w.-]", own)[0]: own for own in description(pipeline).get("requirements", ())}
    return [own for name, own in wanted.items() if not any(importlib.metadata.distributions(name=name))]


def fetch_packages(requirements: list[str], folder: Path) -> None:
    """They are kept with the pipeline, and the user's environment stays as it is."""
    log.info("Fetching what %s needs: %s. This happens once.", folder.name, ", ".join(requirements))
    install = [sys.executable, "-m", "pip", "install"]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = [*install, "--target", str(target := Path(scratch, PACKAGES)), "--", *requirements]
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=FETCH_SECONDS)
        except subprocess.SubprocessError:
            raise CaseframeError(
                f"The spaCy pipeline {folder.name} needs packages that could not be fetched. Install them with\n"
                f"    {shlex.join([*install, *requirements])}"
            ) from None
        if not (folder / PACKAGES).exists():
            target.rename(folder / PACKAGES)


def add_packages(pipeline: str) -> None:
    """Let Python find those that were fetched. A folder from anywhere else brings no code."""
    if (folder := Path(pipeline, PACKAGES)).parent.parent == cache_folder() / "pipelines" and folder.is_dir():
        site.addsitedir(str(folder))


def uses_gpu(pipeline: str) -> bool:
    """A transformer runs on a GPU if there is one, with CuPy. The small pipelines would gain little."""
    if "transformer" not in description(pipeline).get("pipeline", ()) or not importlib.util.find_spec("cupy"):
        return False
    add_packages(pipeline)
    from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

    return has_cupy_gpu and has_torch_cuda_gpu


def fetch(folder: Path) -> bool:
    name = folder.name
    log.info("Fetching the spaCy pipeline %s into %s. This happens once.", name, folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for command, target in fetch_commands(name, Path(scratch)):
            try:
                subprocess.run(command, check=True, capture_output=True, timeout=FETCH_SECONDS)
            except subprocess.SubprocessError:
                continue
            for config in target.rglob(f"{name}-*/config.cfg"):
                if not folder.exists():  # Another run may have been quicker.
                    config.parent.rename(folder)
                return True
    return False


def fetch_commands(name: str, scratch: Path) -> Iterator[tuple[list[str], Path]]:
    """spaCy's own download, then conda-forge's build through each conda client on the PATH."""
    target = scratch / "spacy"
    yield [sys.executable, "-m", "spacy", "download", name, "--target", str(target)], target
    for client in filter(shutil.which, CONDA_CLIENTS):
        target = scratch / client
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix", str(target)]
        yield [client, "create", *options, f"spacy-model-{name.lower()}"], target
