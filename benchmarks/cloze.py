"""Fit the weights with which `infer` chooses among a document's nouns, on documents that the model has not seen.

python benchmarks/cloze.py MODEL UNSEEN.conllu...
"""

import argparse

import numpy as np
from scipy.optimize import brentq, minimize

import caseframe
from caseframe.annotation.reading import each_annotation
from caseframe.applications.inference.salience import WEIGHTS
from caseframe.evaluation.cloze import cloze_items
from caseframe.io.inputs import find_files


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("inputs", nargs="+")
    arguments = parser.parse_args()
    expectations, reading = caseframe.load(arguments.model).expectations, caseframe.Reading()
    files = find_files(arguments.inputs, reading)
    chunks = each_annotation(files, reading, lambda chunk: list(cloze_items(expectations, chunk, 0, 1))[::2])
    every = [item for _, found in chunks for item in found]
    items = [item for item in every if item[1] >= 0]
    features = np.concatenate([rows for rows, _ in items])
    item = np.repeat(np.arange(len(items)), [len(rows) for rows, _ in items])
    wanted = sum(rows[right] for rows, right in items)

    def loss(weights):
        odds = np.exp(features @ weights)
        totals = np.bincount(item, odds)
        gradient = (odds / totals[item]) @ features - wanted
        return (np.log(totals).sum() - wanted @ weights) / len(items), gradient / len(items)

    fitted = minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x
    for name, weight in zip(WEIGHTS, fitted, strict=True):
        print(f'    "{name}": {weight:.2f},')
    totals = np.array([np.exp(rows @ fitted).sum() for rows, _ in every])
    elsewhere = brentq(lambda score: (totals / (totals + np.exp(score))).sum() - len(items), -20, 20)
    print(f"ELSEWHERE = {elsewhere:.2f}")


if __name__ == "__main__":
    main()
