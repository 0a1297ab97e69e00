"""The two result tables of Van de Cruys (2014), and its lists of neighbours, for every system here.

    python benchmarks/paper_tables.py DATA/tuples/*.tsv.xz [--folds 10] [--only SYSTEM ...]

Times are medians over the folds, so they leave out compiling. Pretrained vectors are encoded once.
"""

import argparse
import logging
import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from caseframe import PreferenceSettings, Reading
from caseframe.evaluation.pseudo import CORRUPTIONS, make_folds, tuple_types
from caseframe.io.inputs import find_files
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.preferences.evidence import gather

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
SYSTEMS = {
    "rooth": {"method": "rooth"},
    "erk": {"method": "erk"},
    "ntf": {"method": "ntf"},
    "paper": {"method": "paper"},
    "paper, learning off": {"method": "paper", "passes": 0},
    "paper, lbfgs": {"method": "paper", "optimizer": "lbfgs"},
    "paper, shared nouns": {"method": "paper", "nouns": "shared"},
    "paper, pretrained": {"method": "paper", "pretrained": True},
    "ntn": {"method": "ntn"},
    "product": {},
    "product, learning off": {"passes": 0},
    "product, separate nouns": {"nouns": "separate"},
    "product, pretrained": {"pretrained": True},
}
NEIGHBOURS = {
    "verb": ["drink", "program", "interview", "flood"],
    "object": ["paper", "raspberry", "secretary", "designer"],
}


def save_vectors(types, path):
    words = pl.concat(column.rename("word") for column in types.drop("count")).unique().sort().to_list()
    with path.open("w", encoding="utf-8") as file:
        for word, vector in zip(words, pretrained_vectors(PRETRAINED, words), strict=True):
            print(word.replace(" ", "_"), *vector, file=file)
    return str(path)


def spread(results):
    columns = ([result[kind] for result in results] for kind in CORRUPTIONS)
    return " | ".join(f"{statistics.mean(values):.3f} ± {statistics.stdev(values):.3f}" for values in columns)


def run_system(name, options, folds):
    results, training, scoring = [], [], []
    for fold in folds:
        start = time.perf_counter()
        model = fold.train(PreferenceSettings(**options))
        trained = time.perf_counter()
        results.append(fold.test(model))
        training.append(trained - start)
        tested = sum(table.height for tables in fold.tests.values() for table in tables)
        scoring.append(tested / (time.perf_counter() - trained))
    speeds = f"{statistics.median(training):.1f} | {statistics.median(scoring) / 1e3:,.0f}k"
    print(f"| {name} | {spread(results)} | {speeds} |", flush=True)
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    arguments = parser.parse_args()
    os.environ.setdefault("PJRT_NPROC", "1")  # As the command does.
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    for path in arguments.tables:
        with TemporaryDirectory() as scratch:
            types = tuple_types(gather(find_files(path, Reading()), Path(scratch), Reading(), {}).count()[0], None)
            folds, models = list(make_folds(types, arguments.folds, seed=0)), {}
            print(f"\n{path.name}: {types.height:,} tuple types, {arguments.folds} folds\n")
            print("| System | Uniform | Matched | Training, s | Scored tuples/s |\n|---|---|---|---|---|")
            print(f"| word frequency | {spread([fold.test_frequency() for fold in folds])} | | |")
            vectors = Path(scratch, "vectors.txt")
            for name in arguments.only:
                options = dict(SYSTEMS[name])
                if options.get("nouns") and types.width == 3:
                    continue  # With one noun slot there is nothing to share.
                if options.get("pretrained"):
                    options["pretrained"] = str(vectors) if vectors.exists() else save_vectors(types, vectors)
                models[name] = run_system(name, options, folds)
        print("\n| Word | System | Neighbours |\n|---|---|---|")
        for slot, words in NEIGHBOURS.items():
            for word, name in ((word, name) for word in words for name in ("paper", "product") if name in models):
                if models[name].find(slot, word) is not None:
                    print(f"| {word} | {name} | {', '.join(models[name].similar(top=5, **{slot: word})[slot])} |")


if __name__ == "__main__":
    main()
