"""Fit the weights of the antecedent ranker, and score them by cross-validation over novels.

    python scripts/coreference/fit.py DATA/field/entities-novels.jsonl.xz

The file has LitBank's mentions of people, with their chains. Any earlier mention of its chain is a right antecedent.
"""

import argparse
import json
import lzma
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.optimize import minimize

from caseframe import Reading
from caseframe.annotation.coreference.discourse import Discourse
from caseframe.annotation.coreference.entities import find_entities
from caseframe.annotation.coreference.ranking import Ranking
from caseframe.annotation.reading import each_table
from caseframe.io import lexicon
from caseframe.io.inputs import find_files
from caseframe.learning.arrays import log_sum_exp

FOLDS = 10
PENALTY = 1.0
SCORED = ("he", "him", "his", "she", "her")
HEADER = (
    "# The weights of `annotation/coreference/ranking.py`, as `scripts/coreference/fit.py` fitted them on LitBank.\n"
)
# LitBank has no *it*. The association is a log likelihood ratio, so by Bayes' rule its weight is 1.
GIVEN = {"association with the verb": 1.0}
# With learning off: the nearest mention that agrees.
NEAREST = {"log agreement": 1.0, "log mentions between": -10.0, "later": -99.0}


def gold_chains(mentions, documents):
    """For each mention, the chain of the gold mention that it heads, or -1."""
    chains, numbers = np.full(mentions.height, -1), {}
    own = mentions.with_row_index().filter(pl.col("kind") != "tagged").partition_by("document", as_dict=True)
    for document in documents:
        rows, starts, ends = own[document["id"],].select("index", "start", "end").to_numpy().T
        for gold in sorted(document["mentions"], key=lambda m: m["start"] - m["end"]):
            if len(
                inside := np.flatnonzero((starts >= gold["start"] - 4) & (ends <= gold["end"]) & (ends > gold["start"]))
            ):
                best = min(inside, key=lambda n: (abs(starts[n] - gold["start"]), -ends[n]))
                chains[rows[best]] = numbers.setdefault((document["id"], gold["chain"]), len(numbers))
    return chains


def examples(mentions, chains):
    """The features' names; and of each labelled anaphor its document, features, valid choices and right ones."""
    ranking = Ranking(Discourse(mentions))
    pairs, nones = dict(ranking.features()), dict(ranking.features_of_none())
    count, width = ranking.candidates.shape
    features = np.zeros((count, width + 1, len(pairs) + len(nones)), np.float32)
    features[:, :-1, : len(pairs)] = np.stack([np.broadcast_to(own, (count, width)) for own in pairs.values()], 2)
    features[:, -1, len(pairs) :] = np.stack(list(nones.values()), 1)
    own = chains[ranking.anaphors]
    right = ranking.valid & (chains[ranking.candidates] == own[:, None])
    valid, right = np.column_stack([ranking.valid, np.ones(count, bool)]), np.column_stack([right, ~right.any(1)])
    arrays = ranking.discourse.document[ranking.anaphors], features, valid, right
    return [*pairs, *nones], *(array[own >= 0] for array in arrays)


def fit(features, valid, right):
    """By the marginal likelihood of the right antecedents."""

    def loss(weights):
        scores = features @ weights.astype(np.float32)
        every, good = (np.where(mask, scores, -np.inf) for mask in (valid, right))
        total, part = log_sum_exp(np, every), log_sum_exp(np, good)
        slopes = (np.exp(every - total) - np.exp(good - part)).ravel() @ features.reshape(-1, len(weights))
        return (total - part).sum(dtype=float) + PENALTY * weights @ weights / 2, slopes + PENALTY * weights

    return minimize(loss, np.zeros(features.shape[2]), jac=True, method="L-BFGS-B").x


def score(mentions, documents):
    """Right, found and gold pronouns. An entity stands for the person whom most of its gold names refer to."""
    tally, own = Counter(), mentions.filter(pl.col("kind") != "tagged").partition_by("document", as_dict=True)
    for document in documents:
        rows = own[document["id"],]
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()

        def entity(gold, rows=rows, starts=starts, ends=ends):
            holding = np.flatnonzero((starts < gold["end"]) & (gold["end"] <= ends))
            return (
                rows["entity"][int(min(holding, key=lambda n: abs(starts[n] - gold["start"]) + ends[n]))]
                if len(holding)
                else None
            )

        votes = defaultdict(Counter)
        for name in (names := [m for m in document["mentions"] if m["kind"] == "PROP"]):
            votes[entity(name)][name["chain"]] += 1
        votes.pop(None, None)
        for gold in document["mentions"]:
            if document["text"][gold["start"] : gold["end"]].lower() in SCORED:
                vote, named = votes.get(entity(gold)), any(name["chain"] == gold["chain"] for name in names)
                tally.update(
                    right=bool(vote) and vote.most_common(1)[0][0] == gold["chain"], found=bool(vote), gold=named
                )
    return tally


def report(title, tally):
    right, found, gold = tally["right"], tally["found"], tally["gold"]
    print(f"{title:28} precision {right / found:.3f}  recall {right / gold:.3f}  F1 {2 * right / (found + gold):.3f}")


def report_kinds(mentions, chains):
    """Of the labelled mentions of each kind: the share that get a name, and how often that is the right person."""
    table = mentions.with_columns(chain=chains).filter(pl.col("chain") >= 0)
    people = table.filter(kind="name").group_by("entity").agg(person=pl.col("chain").mode().min())
    table = table.filter(pl.col("kind") != "name").join(people, on="entity", how="left")
    sort = pl.when(pl.col("class") == "PRON").then("referent").when(pl.col("same") != 0).then(pl.lit("equated noun"))
    shares = {"named": pl.col("person").is_not_null().mean(), "right": (pl.col("person") == pl.col("chain")).mean()}
    kinds = table.group_by(sort=sort.otherwise(pl.col("kind").cast(pl.String))).agg(pl.len(), **shares)
    for kind, size, named, right in kinds.drop_nulls().filter(pl.col("named") > 0.01).sort("sort").rows():
        print(f"{kind:14} {size:6,} labelled  {named:.2f} get a name  {right:.2f} of those rightly")


def cross_validate(mentions, documents):
    """Print the scores, and give the weights that all the novels teach."""
    names, document, *arrays = examples(mentions, chains := gold_chains(mentions, documents))

    def tally(weights, chosen):
        rows = mentions.filter(pl.col("document").is_in([own["id"] for own in chosen]))
        return score(rows.with_columns(find_entities(rows, defaultdict(float, weights))), chosen)

    held_out = Counter()
    for fold in range(FOLDS):
        weights = fit(*(array[document % FOLDS != fold] for array in arrays))
        held_out += tally(dict(zip(names, weights, strict=True)) | GIVEN, documents[fold::FOLDS])
    weights = dict(zip(names, fit(*arrays).round(2).tolist(), strict=True)) | GIVEN
    report(
        "nearest that agrees", tally(NEAREST | {name: -99.0 for name in names if name.startswith("none")}, documents)
    )
    report(f"{FOLDS}-fold cross-validation", held_out)
    report("on the novels fitted", tally(weights, documents))
    report_kinds(mentions.with_columns(find_entities(mentions, weights)), chains)
    return weights


def save(weights):
    lines = "".join(f'"{name}" = {weight}\n' for name, weight in weights.items())
    (lexicon.FOLDER / "coreference.toml").write_text(HEADER + lines, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path)
    documents = list(map(json.loads, lzma.decompress(parser.parse_args().gold.read_bytes()).splitlines()))
    with TemporaryDirectory() as scratch:
        texts = Path(scratch, "texts.parquet")
        pl.DataFrame({name: [document[name] for document in documents] for name in ("id", "text")}).write_parquet(texts)
        mentions = pl.concat(each_table(find_files(texts, Reading()), Reading(), lambda chunk: chunk.mentions))
    save(cross_validate(mentions, documents))


if __name__ == "__main__":
    main()
