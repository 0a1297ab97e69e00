"""What each part of the default model of roles is worth.

    python benchmarks/role_ablations.py DATA/roles/english.conllu.xz [--seeds 3]

Settings were tuned on the verbs whose lemma has an even CRC-32. The others are the check.
"""

import argparse
import logging
import statistics
import zlib
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import polars as pl

import caseframe
from caseframe.annotation.instances import IS_LABELLED
from caseframe.evaluation.gold import cluster_scores
from caseframe.learning.parts import Bilinear, LogLinear, Prototypes
from caseframe.models.roles import induction
from caseframe.models.srl import labellers, priors, words


def objective(**changes):
    return {}, patch.object(induction, "DEFAULT", replace(induction.DEFAULT, **changes))


def systems():
    features, decoders = induction.DEFAULT.encoder.features, induction.DEFAULT.decoders
    return {
        "default": ({},),
        "learning off": ({"passes": 0},),
        "decoder without the word": ({}, patch.object(words, "LENGTH", 0.0)),
        "decoder without the verb": objective(decoders=(Prototypes(),)),
        "decoder learns from q": objective(anchoring=0),
        "with the bilinear decoder too": objective(decoders=(*decoders, Bilinear()), anchoring=0),
        "encoder sees the word": objective(encoder=LogLinear((*features, ("word",)))),
        "no KL term": objective(divergence=0),
        "no cost for a role used twice": ({}, patch.object(labellers, "REPETITION", 0.0)),
        "no seed words": ({}, patch.object(priors, "SEED", 0.0)),
        "`--priors none`": ({"priors": "none"},),
        "`--priors none`, learning off (`rule`)": ({"method": "rule"},),
        "`paper`": ({"method": "paper"},),
        "`paper`, no decoder": ({"method": "paper", "decoders": ()},),
        "`paper`, learning off": ({"method": "paper", "passes": 0},),
        "`split-merge`": ({"method": "split-merge"},),
        "`syntax`": ({"method": "syntax"},),
    }


def figures(path, settings):
    model = caseframe.learn(path, only="roles", roles=caseframe.RoleSettings(**settings))
    table = pl.concat(map(model.roles.label_instances, model.corpus))
    table = table.filter(IS_LABELLED, predicate_class="VERB")
    tuned = pl.Series([zlib.crc32(verb.encode()) % 2 == 0 for verb in table["verb"]])
    halves = [cluster_scores(table.filter(half))["f1"] for half in (tuned, ~tuned)]
    return *halves, cluster_scores(table)["f1"], cluster_scores(table)["across_verbs_b3"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    print("| System | F1, tuned verbs | F1, other verbs | F1 | B³ across verbs |\n|---|---|---|---|---|")
    for name, (settings, *patches) in systems().items():
        with ExitStack() as stack:
            list(map(stack.enter_context, patches))
            runs = [figures(arguments.file, settings | {"seed": seed}) for seed in range(arguments.seeds)]
        print(
            f"| {name} | {' | '.join(f'{statistics.mean(run):.1f}' for run in zip(*runs, strict=True))} |", flush=True
        )


if __name__ == "__main__":
    main()
