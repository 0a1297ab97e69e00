"""How often `compare` finds a difference that is not there, and one that is.

python benchmarks/comparison.py DATA

The simulation is that of the tests, with more corpora. The speeches keep their real bursts, and lose their labels.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import caseframe
from caseframe.annotation.corpus import Corpus
from caseframe.annotation.storing import build_corpus
from caseframe.applications.comparison.keyness import keyness
from caseframe.io.inputs import find_files

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from test_keyness import BURSTS, DESIGNS, PLANTED, RATES, simulate

NULL_CORPORA, PLANTED_CORPORA, SHUFFLES = 300, 30, 60
SURE = pl.col("q") <= 0.05


def simulated(design, bursts):
    random, ratio = np.random.default_rng(100), 4 if design == "2 equal" else 30
    null = [keyness(*simulate(design, bursts, random)) for _ in range(NULL_CORPORA)]
    fourfold = pl.concat(
        keyness(*simulate(design, bursts, random, 4, np.full(100, RATES[PLANTED]), slice(None))) for _ in range(10)
    )
    planted = pl.concat(keyness(*simulate(design, bursts, random, ratio)) for _ in range(PLANTED_CORPORA))
    return {
        "design": design,
        "bursts": bursts,
        "any discovery": np.mean([table["q"].min() <= 0.05 for table in null]),
        "coverage, null": (pl.concat(null)["low"] <= 0).mean(),
        "coverage, 4x": fourfold.filter(group=0).select(pl.lit(2).is_between("low", "high").mean()).item(),
        "planted": ratio,
        "found": planted.filter(SURE, group=0, pattern=PLANTED).height / PLANTED_CORPORA,
    }


def shuffled(corpus, folder, what, random):
    """With the sentences dealt out among the documents, or with the metadata dealt out among those."""
    shutil.copytree(corpus.folder, folder, dirs_exist_ok=True)
    about = corpus.scan("sentences").select("document", "metadata").collect()
    if what == "sentences":
        about = about[random.permutation(about.height)]
    else:
        documents = about.unique("document", maintain_order=True)
        others = documents["metadata"].gather(random.permutation(documents.height))
        about = about.with_columns(metadata=pl.col("document").replace_strict(documents["document"], others))
    for path in corpus.files("sentences"):
        chunk = pl.read_parquet(path)
        chunk.with_columns(about[chunk["sentence"]]).write_parquet(folder / "sentences" / path.name)
    return caseframe.Model.of({}, Corpus(folder, corpus.about))


def main():
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=140, float_precision=3)
    with TemporaryDirectory() as scratch:
        reading, random = caseframe.Reading(), np.random.default_rng(0)
        corpus = build_corpus(find_files(Path(sys.argv[1], "speeches.csv.xz"), reading), Path(scratch, "a"), reading)
        for what, by in (("sentences", "year"), ("sentences", "party"), ("labels", "party"), ("labels", "president")):
            models = (shuffled(corpus, Path(scratch, "b"), what, random) for _ in range(SHUFFLES))
            found = [caseframe.compare(model, by=by).table.filter(SURE).height for model in models]
            print(
                json.dumps(
                    {"shuffled": what, "by": by, "any discovery": int(np.count_nonzero(found)), "rows": sum(found)}
                )
            )
    print(pl.DataFrame([simulated(design, bursts) for design in DESIGNS for bursts in BURSTS]))


if __name__ == "__main__":
    main()
