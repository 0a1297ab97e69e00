"""What each part of the default model of roles is worth.

    python benchmarks/role_ablations.py DATA/roles/english.conllu.xz [--seeds 3]

Settings were tuned on the verbs whose lemma has an even CRC-32. The others are the check.
"""

import argparse
import logging
import math
import statistics
import zlib
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import polars as pl

import caseframe
from caseframe.annotation.instances import IS_LABELLED
from caseframe.evaluation.clusters import calibration_error
from caseframe.evaluation.gold import cluster_scores
from caseframe.models.srl import labellers, priors, prototypes

COLUMNS = "System | F1 | F1, other verbs | B³ | B³, other verbs | Subjects | Subjects, other verbs | Calibration"


def without(part):
    """Part 0 is the evidence of the argument's own word, and 1 that of its verb's other fillers."""
    weights = {kind: tuple(w * (n != part) for n, w in enumerate(own)) for kind, own in prototypes.WEIGHTS.items()}
    return {}, patch.object(prototypes, "WEIGHTS", weights)


def systems():
    return {
        "`english`": (None,),
        "learning off": ({"passes": 0},),
        "default": ({},),
        "`--start english`": ({"start": "english"},),
        "without the word's evidence": without(0),
        "without the verb's": without(1),
        "without constructions": ({}, patch.object(prototypes, "valency_cues", lambda *_: 0)),
        "no cost for a role used twice": ({}, patch.object(labellers, "REPETITION", 0.0)),
        "no seed words": ({}, patch.object(priors, "SEED", 0.0)),
        "`--priors none`": ({"priors": "none"},),
        "the same, learning off (`rule`)": ({"method": "rule"},),
        "`paper`": ({"method": "paper"},),
        "`paper`, no decoder": ({"method": "paper", "decoders": ()},),
        "`paper`, learning off": ({"method": "paper", "passes": 0},),
        "`split-merge`": ({"method": "split-merge"},),
        "`syntax`": ({"method": "syntax"},),
    }


def subject_accuracy(table):
    """Of the subjects of active full verbs with no object or clause: is ARG0 the agent, and ARG1 the patient?"""
    alone = table.filter(kind="intransitive-subject", valency="intransitive", voice="active", relation="nsubj")
    subjects = alone.filter(pl.col("label").is_in(["ARG0", "ARG1"]), pl.col("verb") != "be")
    return 100 * (subjects["role"] == subjects["label"].replace({"ARG0": "agent", "ARG1": "patient"})).mean()


def figures(corpus, settings):
    model = caseframe.load()
    if settings is not None:
        model = caseframe.learn(corpus, only="roles", roles=caseframe.RoleSettings(**settings))
    table = pl.concat(map(model.roles.label_instances, caseframe.load(corpus).corpus))
    table = table.filter(IS_LABELLED, predicate_class="VERB")
    both = table, table.filter(pl.Series([zlib.crc32(verb.encode()) % 2 == 1 for verb in table["verb"]]))
    scores = [cluster_scores(part)[name] for name in ("f1", "across_verbs_b3") for part in both]
    error = calibration_error(table, "confidence", "label", ["verb", "role"])
    named = "agent" in table["role"]
    return *scores, *(subject_accuracy(part) if named else math.nan for part in both), error or math.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    print(f"| {COLUMNS} |\n{'|---' * 8}|")
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        caseframe.learn(arguments.file, corpus, only="roles", roles=caseframe.RoleSettings(passes=0), report=False)
        for name, (settings, *patches) in systems().items():
            with ExitStack() as stack:
                list(map(stack.enter_context, patches))
                seeds = [None] if settings is None else [settings | {"seed": seed} for seed in range(arguments.seeds)]
                *scores, error = map(statistics.mean, zip(*(figures(corpus, own) for own in seeds), strict=True))
            row = f"| {name} | {' | '.join(f'{score:.1f}' for score in scores)} | {error:.3f} |"
            print(row.replace("nan ", ""), flush=True)


if __name__ == "__main__":
    main()
