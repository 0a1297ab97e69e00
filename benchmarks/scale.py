"""The time and peak memory of each stage of `learn`, on so many million tokens.

    python benchmarks/scale.py DATA SCRATCH MILLIONS

Beyond the 20 shards, each copy trades every noun for one of about its frequency and respells a third of
the rare words, so that both the tuples and the vocabulary keep growing. 200 million tokens need 17 GB in SCRATCH.
"""

import lzma
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import psutil

# What the command says when it has finished a stage.
ENDS = {"Read ": "read and annotate", "Writing the report": "train", "Saved": "report and save"}


def varied(text, copy, nouns):
    rows = pl.Series("line", [text]).str.split("\n").explode().to_frame()
    rows = rows.with_columns(pl.col("line").str.splitn("\t", 5).struct.rename_fields(list("abcde")).struct.unnest())
    if nouns is None:
        return rows.filter(d="NOUN")["c"].value_counts().sort("count", "c", descending=True)["c"]
    order = np.argsort(np.arange(len(nouns)) // 20 + np.random.default_rng(copy).random(len(nouns)))
    lemma, content = pl.col("c"), pl.col("d").is_in(["NOUN", "PROPN", "VERB", "ADJ"])
    rare = content & (pl.len().over("c") < 5) & (lemma.hash() % 3 == 0)
    word = pl.when(rare).then(lemma + f"x{copy}").when(pl.col("d") == "NOUN").then(lemma.replace(nouns, nouns[order]))
    line = pl.concat_str("a", word, word, "d", "e", separator="\t").fill_null(pl.col("line"))
    return rows.select(line.str.join("\n")).item()


def write_corpus(data, folder, millions):
    shards = sorted(data.glob("wikipedia/prose-*.conllu.xz"))[:millions]
    folder.mkdir(parents=True, exist_ok=True)
    nouns = varied(lzma.decompress(shards[0].read_bytes()).decode(), 0, None)
    for number, shard in enumerate(shards):
        text = lzma.decompress(shard.read_bytes()).decode()
        for copy in range(millions // len(shards)):
            if not (path := folder / f"{copy:02}-{number:02}.conllu").exists():
                path.write_text(varied(text, copy, nouns) if copy else text, encoding="utf-8")


def main():
    data, scratch, millions = Path(sys.argv[1]), Path(sys.argv[2], sys.argv[3]), int(sys.argv[3])
    write_corpus(data, scratch / "text", millions)
    command = [sys.executable, "-m", "caseframe", "learn", scratch / "text", "-o", scratch / "model", "--overwrite"]
    run, start, peak = psutil.Popen(command, stderr=subprocess.PIPE, text=True), time.perf_counter(), 0
    os.set_blocking(run.stderr.fileno(), False)
    while (line := run.stderr.readline()) or run.poll() is None:
        if stage := next((name for words, name in ENDS.items() if words in line), None):
            print(f"| {millions}M | {stage} | {time.perf_counter() - start:.0f} s | {peak / 1e9:.2f} GB |", flush=True)
            start, peak = time.perf_counter(), 0
        elif not line:
            time.sleep(0.05)
            peak = max(peak, run.memory_info().rss)
    if run.returncode:
        sys.exit("learn failed")
    print(f"| {millions}M | report.html | {(scratch / 'model/report.html').stat().st_size / 1e6:.1f} MB | |")


if __name__ == "__main__":
    main()
