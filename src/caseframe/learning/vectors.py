"""Vectors for words, from a pretrained model or file."""

import itertools
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from caseframe.errors import CaseframeError
from caseframe.io.files import Source, open_text
from caseframe.learning.arrays import Vectors
from caseframe.learning.caching import cached

log = logging.getLogger(__name__)

VECTOR_FILE_ENDINGS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz")
HUB_PACKAGES = ("torch", "transformers", "sentence_transformers")
# `transformers` swaps its module for another as it is imported, and a thread that imports it meanwhile gets the first.
IMPORTING = threading.RLock()


def check_pretrained(source: str) -> None:
    if Path(source).suffix.lower() in VECTOR_FILE_ENDINGS and not Path(source).exists():
        raise CaseframeError(f"{source} does not exist. Check the path after --pretrained.")


def pretrained_vectors(source: str, words: Sequence[str], *, needed: bool = True) -> Vectors:
    """A row for each word, from a word2vec or GloVe file or a hub model. A word that a file lacks gets zeros."""
    check_pretrained(source)
    if not Path(source).is_file():
        return encode(source, words)
    wanted = {part for word in map(spelling, words) for part in (word, *word.split())}
    found = read_vector_file(Path(source), wanted)
    if not found and not needed:
        found = {"": np.zeros_like(first_vector(Path(source)))}
    if not found:
        raise CaseframeError(f"{source} has a vector for none of the corpus's words. Check its language and format.")
    vectors = np.zeros((len(words), len(next(iter(found.values())))), np.float32)
    for row, word in enumerate(map(spelling, words)):
        if parts := [found[part] for part in ([word] if word in found else word.split()) if part in found]:
            vectors[row] = np.mean(parts, axis=0)
    log.info(f"{source} has vectors for {vectors.any(axis=1).mean():.0%} of the words.")
    return vectors


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Import and load a hub model in one thread at a time, and turn the faults of that into clear errors."""
    try:
        with IMPORTING:
            yield
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and error.name in HUB_PACKAGES:
            raise CaseframeError(
                f"'{model}' is not a file, and a hub model needs another package: pip install sentence-transformers"
            ) from None
        raise CaseframeError(
            f"'{model}' can't be loaded, since an import fails: {error}. Install {', '.join(HUB_PACKAGES)} again."
        ) from error
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CaseframeError(f"'{model}' is neither a file nor a model that can be loaded: {cause}") from None


@lru_cache(1)
def load_encoder(model: str) -> Any:
    with loading(model):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(model)


def encode(model: str, texts: Sequence[str]) -> Vectors:
    options = {"batch_size": 256, "show_progress_bar": False}
    return cached(model, "texts", texts, lambda new: load_encoder(model).encode(new, **options))


def first_vector(path: Path) -> Vectors:
    if not (found := read_vector_file(path, None)):
        raise CaseframeError(f"{path} has no vectors. Give a word2vec or GloVe file.")
    return found.popitem()[1]


def read_vector_file(path: Path, wanted: set[str] | None) -> dict[str, Vectors]:
    """The first vector of each wanted word, whatever its case, or with None, of the first word.

    word2vec joins a phrase's words with `_`.
    """
    reader = read_binary if ".bin" in map(str.lower, path.suffixes) else read_plain
    found: dict[str, Vectors] = {}
    for word, vector in itertools.islice(reader(path, wanted), 1 if wanted is None else None):
        if not np.isfinite(vector).all():
            raise CaseframeError(f"{path}: the vector of '{word}' is not finite. Remove it.")
        found.setdefault(word, vector)
    return found


def spelling(word: str) -> str:
    return word.lower().replace("_", " ")


def read_plain(path: Path, wanted: set[str] | None) -> Iterator[tuple[str, Vectors]]:
    width = 0
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            word, *rest = line.replace("\t", " ").split(" ", 1)
            if not line.strip() or (number == 1 and len(line.split()) == 2 and word.isdigit()):
                continue
            width = width or len(line.split()) - 1
            if (wanted is not None and spelling(word) not in wanted) or len(cells := "".join(rest).split()) > width:
                continue  # GloVe has a few "words" with spaces in them.
            try:
                yield spelling(word), np.array(cells, np.float32).reshape(width)
            except ValueError:
                raise CaseframeError(
                    f"{path}, line {number}: expected a word and {width} numbers. Give a word2vec or GloVe file."
                ) from None


def read_binary(path: Path, wanted: set[str] | None) -> Iterator[tuple[str, Vectors]]:
    with Source(path).open_bytes() as file:
        try:
            count, width = map(int, file.readline(100).split())
            for _ in range(count):
                word = b"".join(iter(lambda: file.read(1) or b" ", b" ")).decode(errors="replace").strip()
                vector = np.frombuffer(file.read(4 * width), "<f4").reshape(width)
                if wanted is None or spelling(word) in wanted:
                    yield spelling(word), vector
        except ValueError:
            raise CaseframeError(f"{path} is not a whole binary word2vec file. Give its text version.") from None
