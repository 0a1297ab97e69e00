"""The table of Marcheggiani and Titov (2016) on FewRel and Re-DocRED, with ablations: B³, mean of three seeds.

python benchmarks/relation_tables.py DATA
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import caseframe
from caseframe.annotation.storing import build_corpus
from caseframe.annotation.tables import Annotation
from caseframe.evaluation.clusters import agreement
from caseframe.io.inputs import find_files
from caseframe.learning import contexts
from caseframe.learning.clustering import k_means
from caseframe.models.relations.embedding import prompts
from caseframe.models.relations.training import PAIR_TABLES, train_relations

BERT, MINI = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
RUNS = {f"`{method}`": {"method": method} for method in ("types", "dirt", "rel-lda", "selectional", "rescal", "hybrid")}
RUNS |= {
    "`hybrid --losses paper`": {"method": "hybrid", "losses": "paper"},
    "`hybrid`, no decoder": {"method": "hybrid", "decoders": ()},
    "`mixture --passes 0`": {"passes": 0},
    "`mixture` (default)": {},
    "`mixture`, number not given": {"relations": None},
    "`mixture --pretrained` MiniLM": {"pretrained": MINI},
}
READING = caseframe.Reading(entities=True)


def without_types(corpus):
    for path in corpus.files("pairs"):
        pairs = pl.read_parquet(path)
        pairs.with_columns(pl.when(False).then(pl.col("head_type", "tail_type"))).write_parquet(path)


def given_pairs(corpus):
    return Annotation.concat(corpus, PAIR_TABLES)


def b3(corpus, options):
    text, scores = given_pairs(corpus), []
    settings = caseframe.RelationSettings(**{"relations": text.pairs["label"].n_unique()} | options)
    for seed in range(3):
        model = train_relations(corpus, replace(settings, seed=seed))
        scores.append(agreement(model.label_pairs(text), ["label"], ["cluster"])["b3"])
    return f"{np.mean(scores):.1f}"


def mask_vectors(text):
    """PromptORE reads the last layer, and keeps no cache."""
    depth, contexts.DEPTH = contexts.DEPTH, 1
    contexts.load_reader.cache_clear()
    contexts.load_reader(BERT)
    contexts.DEPTH = depth
    return lambda: contexts.run_reader(BERT, prompts(text.pairs, text.tokens))[:, 2].astype(np.float32)


def prompt_ore(corpus):
    text = given_pairs(corpus)
    vectors, count = mask_vectors(text)(), text.pairs["label"].n_unique()
    runs = [k_means(vectors, count, np.random.default_rng(seed), tries=10) for seed in range(3)]
    return np.mean([agreement(text.pairs.with_columns(found=run), ["label"], ["found"])["b3"] for run in runs])


def main():
    with TemporaryDirectory() as scratch:
        names = ("fewrel-wiki", "redocred", "redocred", "fewrel-wiki-small")
        paths = [Path(sys.argv[1], f"relations/{name}.jsonl.xz") for name in names]
        *corpora, small = (
            build_corpus(find_files(path, READING), Path(scratch, str(n)), READING) for n, path in enumerate(paths)
        )
        without_types(corpora[2])
        print("| Method | FewRel wiki | Re-DocRED | Re-DocRED, types removed |\n|---|---|---|---|")
        for name, options in RUNS.items():
            print(f"| {name} | {' | '.join(b3(corpus, options) for corpus in corpora)} |", flush=True)
        print(f"\nFewRel wiki, small: default {b3(small, {})}, with BERT {b3(small, {'pretrained': BERT})}", end="")
        print(f", PromptORE {prompt_ore(small):.1f}")


if __name__ == "__main__":
    main()
