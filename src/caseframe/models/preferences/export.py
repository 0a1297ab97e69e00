"""Writing embeddings in word2vec's formats."""

from pathlib import Path

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.replacing import replacing

ENDINGS = (".txt", ".vec", ".bin")


def write_word2vec(words: pl.Series, vectors: np.ndarray, path: Path) -> None:
    """Binary for `.bin`. A space in a word becomes `_`; of words that are then alike, the first is kept."""
    if path.suffix.lower() not in ENDINGS or not path.parent.is_dir():
        raise CaseframeError(f"Can't write to {path}. Name a .txt, .vec or .bin file, in a folder that exists.")
    words = words.str.replace_all(r"\s", "_")
    kept = words.is_first_distinct()
    words, vectors = words.filter(kept), vectors[kept.to_numpy()].astype("<f4")
    with replacing(path) as file:
        file.write("{} {}\n".format(*vectors.shape).encode())
        if path.suffix.lower() == ".bin":
            for word, row in zip(words, vectors, strict=True):
                file.write(word.encode() + b" " + row.tobytes() + b"\n")
        else:
            table = pl.DataFrame(vectors, orient="row").insert_column(0, words)
            table.write_csv(file, include_header=False, separator=" ", quote_style="never")
