"""Vectors from a pretrained model, computed once and then kept in the cache folder."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from caseframe.io.pipelines import cache_folder
from caseframe.io.replacing import replacing
from caseframe.progress import progress

ITEMS_IN_FILE = 2_000
# One model on all cores is quicker than one for each thread, and a tokenizer can't be shared.
LOCK = threading.Lock()


def digest(value: object) -> bytes:
    return hashlib.blake2b(repr(value).encode(errors="replace"), digest_size=12).digest()


def cached[Item](
    model: str, kind: object, items: Sequence[Item], compute: Callable[[list[Item]], np.ndarray]
) -> np.ndarray:
    """A flat row for each item. The cache holds digests and vectors in half precision, and no text."""
    # A model in a folder may be trained again under the same name.
    version = sorted((path.name, path.stat().st_mtime_ns) for path in Path(model).glob("*"))
    folder = cache_folder() / "vectors" / digest((model, version, kind)).hex()
    keys = pl.Series("key", list(map(digest, items)), pl.Binary)

    def stored(*columns: str) -> pl.DataFrame:
        files = [pl.scan_parquet(path, glob=False).select(columns) for path in folder.glob("*.parquet")]
        nothing = pl.LazyFrame(schema=dict.fromkeys(columns, pl.Binary))
        return pl.concat([nothing, *files]).filter(pl.col("key").is_in(keys.implode())).unique("key").collect()

    with LOCK:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        lacking = (keys.is_first_distinct() & ~keys.is_in(stored("key")["key"].implode())).arg_true().to_numpy()
        with progress(f"Reading with {model}", "items", len(lacking)) as bar:
            for start in range(0, len(lacking), ITEMS_IN_FILE):
                rows = lacking[start : start + ITEMS_IN_FILE]
                vectors = [row.astype(np.float16).tobytes() for row in compute([items[row] for row in rows])]
                with replacing(folder / f"{digest(keys[rows].to_list()).hex()}.parquet") as file:
                    pl.DataFrame({"key": keys[rows], "vectors": vectors}).write_parquet(file, compression="lz4")
                bar.update(len(rows))
        found = keys.to_frame().join(stored("key", "vectors"), on="key", maintain_order="left")["vectors"]
    return np.frombuffer(b"".join(found), np.float16).reshape(len(keys), -1).astype(np.float32)
