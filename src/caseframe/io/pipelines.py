"""Finding a spaCy pipeline, and fetching one that is missing."""

import importlib.metadata
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from caseframe.errors import CaseframeError

log = logging.getLogger(__name__)

# Chinese is left out: its pipelines use a scheme of labels that is not known here.
PIPELINES = {"en": "en_core_web_sm"} | {
    code: f"{code}_core_news_sm" for code in "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk".split()
}
OFFICIAL_NAME = re.compile(r"[a-z]{2}_(core|dep)_(web|news)_(sm|md|lg|trf)")
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
FETCH_SECONDS = 900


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
    if not folder.exists():
        fetch(name, folder)
    return str(folder)


def fetch(name: str, folder: Path) -> None:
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
                return
    raise CaseframeError(
        f"The spaCy pipeline {name} is missing and could not be fetched. Install it with\n"
        f"    {sys.executable} -m spacy download {name}\n"
        f"or, in a conda environment, with\n    conda install -c conda-forge spacy-model-{name}"
    )


def fetch_commands(name: str, scratch: Path) -> Iterator[tuple[list[str], Path]]:
    """spaCy's own download, then conda-forge's build through each conda client on the PATH."""
    target = scratch / "spacy"
    yield [sys.executable, "-m", "spacy", "download", name, "--target", str(target)], target
    for client in filter(shutil.which, CONDA_CLIENTS):
        target = scratch / client
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix", str(target)]
        yield [client, "create", *options, f"spacy-model-{name.lower()}"], target
