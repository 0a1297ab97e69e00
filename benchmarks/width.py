"""Time every command and Python call, on a small and a large input, against a floor.

    python benchmarks/width.py DATA [--only WORD]

A floor is the least that any tool would have to do: start Python with Polars, read and write the same table,
or extract the events of the same corpus. Each figure is the best of a few tries.
"""

import argparse
import itertools
import lzma
import shlex
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import caseframe

START = "import numpy, polars"
COPY = "import polars as pl; pl.read_csv('{size}.csv', infer_schema=False).write_csv('out.csv')"
EXTRACT = "extract {size}.conllu -o out.parquet"
PARSE = "extract {size}.jsonl -o out.parquet"
SPACY = "extract small.txt -o out.parquet"
GOLD = "extract gold-{size}.conllu -o out.parquet"
# For each floor, the commands that are timed against it. One without {size} has one size.
COMMANDS = {
    START: [
        "--help",
        "prefs rank object --verb make --model {size}",
        "prefs similar --verb make --model {size}",
        "prefs export verb --model {size} -o out.vec",
        "roles show make --model {size}",
        "frames show make --model {size}",
        "relations show --model {size}",
    ],
    COPY: ["prefs score {size}.csv -o out.csv", "prefs evaluate {size}.csv"],
    EXTRACT: [
        *(f"{part} train {{size}}.conllu -o out --overwrite" for part in ("prefs", "roles", "frames", "relations")),
        *(f"{part} label {{size}}.conllu -o out.parquet" for part in ("roles", "frames", "relations")),
        "infer {size}.conllu -o out.parquet",
        "infer {size}.conllu --evaluate",
        "relations facts --model {size} -o out.parquet",
        "compare {size} small -o out.html",
        "report {size}",
        "learn {size}.conllu -o out --overwrite",
    ],
    GOLD: ["roles evaluate gold-{size}.conllu", "frames evaluate gold-{size}.conllu"],
    PARSE: ["relations evaluate {size}.jsonl"],
    SPACY: ["ask 'Who founded the school?' small.txt", "ask 'Who founded the school?' {size}", "demo"],
}
TEXT = "Ann Lee established the school in Leeds. The pupils were taught."


def seconds(work, budget=2.0):
    times = []
    while sum(times) < budget and len(times) < 5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(words):
    arguments = ["-c", words] if words.startswith("import") else ["-m", "caseframe", *shlex.split(words)]
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def prepare(data):
    """Small is 300 sentences or 100 rows. Large is a shard of 1M tokens, a million rows, or a gold file."""
    english, random = caseframe.load().preferences, np.random.default_rng(0)
    words = {slot: english.rank(slot, top=3_000)[slot] for slot in ("subject", "verb", "object")}
    table = pl.DataFrame({slot: own.gather(random.integers(3_000, size=1_000_000)) for slot, own in words.items()})
    for size, rows in (("small", table.head(100)), ("large", table)):
        rows.with_columns(rating=random.integers(7, size=rows.height)).write_csv(f"{size}.csv")
    sources = {"{}.conllu": "wikipedia/names-01.conllu", "gold-{}.conllu": "frames/framenet.conllu"}
    for name, source in (sources | {"{}.jsonl": "relations/fewrel-wiki-small.jsonl"}).items():
        text, end = lzma.decompress((data / f"{source}.xz").read_bytes()).decode(), "\n" if "json" in name else "\n\n"
        Path(name.format("large")).write_text(text, encoding="utf-8")
        Path(name.format("small")).write_text(end.join(text.split(end)[:300]) + end, encoding="utf-8")
    Path("small.txt").write_text(TEXT, encoding="utf-8")
    for size in ("small", "large"):
        command(f"learn {size}.conllu -o {size} --no-report")()


def calls(data):
    """For each floor, the calls that are timed against it."""
    import spacy

    from caseframe.io.pipelines import find_pipeline

    english, bare, piped = caseframe.load(), spacy.load(find_pipeline()), spacy.load(find_pipeline())
    piped.add_pipe("caseframe")
    paragraphs = pl.read_ndjson(lzma.decompress((data / "wikipedia/raw.jsonl.xz").read_bytes()))["text"].head(200)
    for size, text in (("small", TEXT), ("large", "\n\n".join(paragraphs))):
        texts, table = text.split("\n\n"), pl.read_csv(f"{size}.csv")
        ours = {
            f"{n}.label": lambda n=n, t=text: getattr(english, n).label(t) for n in ("roles", "frames", "relations")
        }
        ours |= {
            "ask": lambda t=text: english.ask("Who founded the school?", t),
            "infer": lambda t=text: english.infer(t),
        }
        ours |= {"the spaCy component": lambda t=texts: list(piped.pipe(t))}
        yield size, "spaCy alone", lambda t=texts: list(bare.pipe(t)), ours
        ours = {"preferences.score": lambda t=table: english.preferences.score(t)}
        yield size, "Polars, grouping the rows", lambda t=table: t.group_by(pl.all()).len(), ours


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="time only what has this word in its name")
    arguments, floors = parser.parse_args(), {}
    data = arguments.data.resolve()

    def row(name, size, work, floor, floor_work):
        if arguments.only in name:
            least = floors[floor, size] = floors.get((floor, size)) or seconds(floor_work)
            took = seconds(work)
            print(f"| `{name}` | {size} | {took:.3g} s | `{floor}` | {took / least:.1f}× |", flush=True)

    with TemporaryDirectory() as scratch, chdir(scratch):
        prepare(data)
        print("| Job | Input | Time | Floor | Times the floor |\n|---|---|---|---|---|")
        for (floor, jobs), size in itertools.product(COMMANDS.items(), ("small", "large")):
            for job in (job for job in jobs if "{size}" in job or size == "small"):
                row(job, size, command(job.format(size=size)), floor, command(floor.format(size=size)))
        for size, floor, floor_work, ours in calls(data):
            for name, work in ours.items():
                row(name, size, work, floor, floor_work)


if __name__ == "__main__":
    main()
