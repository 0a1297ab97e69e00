"""Frames on FrameNet, beside their baselines and the two-step clustering of Yamada et al. (2021).

python benchmarks/frame_tables.py DATA [--seeds 3]
"""

import argparse
import statistics
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, linkage

import caseframe
from caseframe.evaluation.clusters import agreement
from caseframe.learning.linalg import averages
from caseframe.models.frames.features import ContextFeatures
from caseframe.models.frames.instances import PredicateInstances, find_uses

BERT, MINI = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
COLUMNS = "Run | B³ | B³, other frames | Senses | Senses, other verbs | Roles | Frames | Calibration"
RUNS = {
    "`english`": None,
    "`--method lemma`": {"method": "lemma"},
    "`--method verbs`": {"method": "verbs"},
    "`--passes 0`": {"passes": 0},
    "default": {},
    "`--start english`": {"start": "english"},
    "`--teacher` DistilBERT": {"teacher": "distilbert/distilbert-base-uncased"},
    "`--pretrained` MiniLM": {"pretrained": MINI},
    "`--pretrained` BERT": {"pretrained": BERT},
}


def yamada(uses, model):
    """The best figures over its mixing weight and two thresholds, which the paper tunes on labelled data."""
    table, results = uses.verbs.select("verb", "label"), []
    word, mask = (ContextFeatures(caseframe.allow(model), masked, np.zeros(0)).read(uses) for masked in (False, True))
    verbs = table.with_row_index().group_by("verb").agg("index")["index"].to_list()
    for alpha in (0.3, 0.5, 0.7, 0.9):
        vectors = (1 - alpha) * word + alpha * mask
        trees = [linkage(vectors[rows], "average") if len(rows) > 1 else None for rows in verbs]
        heights = [tree[-1, 2] for tree in trees if tree is not None]
        for share in (0.7, 0.85, 0.95):
            sense = np.zeros(len(vectors), int)
            for number, (rows, tree) in enumerate(zip(verbs, trees, strict=True)):
                sense[rows] = 1000 * number + (
                    0 if tree is None else fcluster(tree, np.quantile(heights, share), "distance")
                )
            sense = np.unique(sense, return_inverse=True)[1]
            for method in ("average", "ward"):
                tree = linkage(averages(sense) @ vectors, method)
                for count in range(150, 601, 50):
                    found = table.with_columns(frame=fcluster(tree, count, "maxclust")[sense])
                    several = found.filter(pl.col("label").n_unique().over("verb") > 1)
                    senses = agreement(several, ["verb", "label"], ["verb", "frame"])["b3"]
                    results.append((agreement(found, ["label"], ["frame"])["b3"], senses, count))
    return max(results)


def figures(frames, uses):
    """B³ of all uses and of those of the frames that were not tuned on, and so within the verbs that have several."""
    table = frames.choose_frames(uses).hstack(uses.verbs.select("verb", "label"))
    several = table.filter(pl.col("label").n_unique().over("verb") > 1)
    other_verbs = several.filter(pl.Series([zlib.crc32(verb.encode()) % 2 == 1 for verb in several["verb"]]))
    # A use's precision counts the uses of all frames, or half of the errors would be lost.
    shared = pl.len().over("label", "frame")
    shares = table.select(precision=shared / pl.len().over("frame"), recall=shared / pl.len().over("label"))
    other = shares.filter(pl.Series([zlib.crc32(label.encode()) // 2 % 2 == 1 for label in table["label"]]))
    whole = [100 * statistics.harmonic_mean(part.mean().row(0)) for part in (shares, other)]
    return *whole, *(agreement(part, ["verb", "label"], ["verb", "frame"])["b3"] for part in (several, other_verbs))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    gold = arguments.data / "frames/framenet.conllu.xz"
    corpus = caseframe.learn(gold, only="frames", frames=caseframe.FrameSettings(method="lemma")).corpus
    uses = PredicateInstances.joined(list(map(find_uses, corpus)))
    print(f"| {COLUMNS} |\n{'|---' * 8}|")
    for name, options in RUNS.items():
        rows = []
        for seed in range(1 if options is None or options == {"method": "lemma"} else arguments.seeds):
            model = caseframe.load()
            if options is not None:
                model = caseframe.learn(gold, only="frames", frames=caseframe.FrameSettings(seed=seed, **options))
            others = caseframe.evaluate_frames(model.frames, gold).select("roles_b3", "frames", "calibration_error")
            rows.append((*figures(model.frames, uses), *others.row(0)))
        *scores, count, error = np.mean(rows, 0)
        print(f"| {name} | {' | '.join(f'{score:.1f}' for score in scores)} | {count:.0f} | {error:.3f} |", flush=True)
    for name in (BERT, MINI):
        print("| Yamada et al., {} | {:.1f} | | {:.1f} | | | {} | |".format(name, *yamada(uses, name)), flush=True)


if __name__ == "__main__":
    main()
