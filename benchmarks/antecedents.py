"""What the preferences and the frames add to the choice of an antecedent for *it*.

    python benchmarks/antecedents.py INPUT...

No labels exist for *it*, so it is planted: a subject or object such as *the tea*, whose noun stood in the last two
sentences, is taken for *it*. The choice is right if it has that noun.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import caseframe
from caseframe.annotation.coreference.discourse import Discourse
from caseframe.annotation.coreference.ranking import Ranking, fitted_weights
from caseframe.annotation.storing import build_corpus
from caseframe.io.inputs import find_files

REACH = 2
WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2)
ASSOCIATION = "association with the verb"


def planted(mentions):
    """The mentions with pronouns planted, and their rows."""
    plain = Ranking(discourse := Discourse(mentions))
    near = (plain.namesake >= 0) & (discourse.sentence - discourse.sentence[plain.namesake] <= REACH)
    things = mentions.select((pl.col("referent") == "thing") & pl.col("verb").is_not_null()).to_series().to_numpy()
    rows = np.flatnonzero(near & things & discourse.kind("definite") & (discourse.anchor == discourse.rows))
    rows = rows[~np.isin(plain.namesake[rows], rows)]
    changes = {"kind": "pronoun", "referent": "neuter", "class": "PRON"}
    return mentions.with_columns(mentions[name].clone().scatter(rows, new) for name, new in changes.items()), rows


def choices(chunk, frames):
    """For each planted pronoun and candidate: its bare score, the two kinds of evidence, and whether it is right."""
    mentions, rows = planted(chunk.mentions)
    ranking = Ranking(Discourse(mentions))
    own = np.isin(ranking.anaphors, rows)
    i, j = ranking.anaphors[own, None], ranking.candidates[own]
    with np.errstate(divide="ignore"):
        scores = np.log(ranking.probabilities(fitted_weights() | {ASSOCIATION: 0})[own, :-1])
    roles = frames.table(chunk).select(
        "sentence", token="argument_token", role=pl.struct("frame", "role").rank("dense")
    )
    roles = mentions.join(roles.unique(["sentence", "token"]), ["sentence", "token"], "left", maintain_order="left")
    role, word = roles["role"].fill_null(0).to_numpy(), mentions["word"].rank("dense").to_numpy()
    return scores, dict(ranking.features())[ASSOCIATION][own], (role[i] == role[j]) & (role[i] > 0), word[i] == word[j]


def main():
    reading, frames = caseframe.Reading(), caseframe.load().frames
    with TemporaryDirectory() as scratch:
        corpus = build_corpus(find_files(sys.argv[1:], reading), Path(scratch), reading)
        parts = [choices(chunk, frames) for chunk in corpus.batches()]
    scores, preferences, same_role, right = map(np.concatenate, zip(*parts, strict=True))
    print(f"{len(scores):,} planted pronouns.\nweight  preferences  the same role of the same frame  both")
    kept = fitted_weights()[ASSOCIATION] * preferences
    for weight in WEIGHTS:
        options = weight * preferences, weight * same_role, kept + weight * same_role
        shares = [right[np.arange(len(right)), (scores + own).argmax(1)].mean() for own in options]
        print(f"{weight:6}", *(f"{share:12.3f}" for share in shares))


if __name__ == "__main__":
    main()
