"""Build the bundled table of names: what bears a name with each word, by the votes of unlabelled text.

    python scripts/coreference/names.py DATA/wikipedia/*.conllu.xz DATA/novels

An input may be a model's folder. A word counts once in a document, and must be in several, so that the table knows
*Elizabeth* and *Paris*, but not the people of one book.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from caseframe import Reading
from caseframe.annotation.coreference import agreement, spelling
from caseframe.annotation.coreference.discourse import Discourse
from caseframe.annotation.storing import WITH_ENTITIES, build_corpus
from caseframe.io import lexicon
from caseframe.io.inputs import find_files

MIN_DOCUMENTS = 3
# Each round joins names better, so that *Lopez* and her pronouns tell of *Jennifer*.
ROUNDS = 2
# The guess from spelling alone weighs as much as this many documents.
SMOOTHING = 1.0


def positions(name):
    if len(name.words) > 1:
        # *Mrs. John Dashwood* says nothing of *John*.
        given = name.titles.isdisjoint(spelling.PARTS["married"])
        return [(name.words[-1], "last")] + [(name.words[0], "first")] * given
    if name.titles & spelling.PARTS["familiar"] - {"miss", "lady", "lord"}:
        return [(name.words[0], "first")]
    return [(name.words[0], "last" if name.titles else "alone")]


def evidence(batches):
    """For each word and position, the votes of each document. A title or an ending such as *Corp* is a whole vote."""
    found = defaultdict(dict)
    for batch, mentions in enumerate(batches):
        discourse = Discourse(mentions)
        votes = np.zeros_like(discourse.votes)
        np.add.at(votes, discourse.anchor, discourse.votes)
        for row, bearer in discourse.bearers.items():
            names = [form.name for form in bearer.forms]
            titled = next((name for name in names if name.gender or name.is_firm), None)
            shares = (
                np.array(agreement.prior(titled)) if titled else votes[row] ** 2 / max((votes[row] ** 2).sum(), 0.5)
            )
            for position in (own for name in names for own in positions(name)) if shares.any() else ():
                found[position].setdefault((batch, discourse.document[row]), shares)
    return found


def fit(found):
    for (word, position), documents in sorted(found.items()):
        if len(documents) >= MIN_DOCUMENTS and len(word) > 1:
            guess = agreement.NOT_A_PERSON if lexicon.is_common(word) else agreement.UNKNOWN
            shares = np.array(list(documents.values()))
            total = shares.sum(0) + SMOOTHING * np.array(guess)
            # A vote for either gender says that it is a person, and no more.
            genders = (shares[:, :2] - shares[:, :2].min(1, keepdims=True)).sum(0) + SMOOTHING * np.array(
                agreement.UNKNOWN[:2]
            )
            total[:2] = total[:2].sum() * genders**2 / (genders**2).sum()
            yield word, position, *np.rint(255 * total / total.sum()).astype(int).tolist()


def save(rows):
    schema = {"word": pl.String, "position": pl.String} | dict.fromkeys(agreement.CLASSES, pl.UInt8)
    pl.DataFrame(rows, schema, orient="row").write_parquet(lexicon.FOLDER / "names.parquet", compression_level=19)
    for remembered in (lexicon.table, spelling.known_names, spelling.read_name, agreement.prior):
        remembered.cache_clear()


def build(batches):
    save([])
    for _ in range(ROUNDS):
        save(list(fit(evidence(batches()))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", type=Path, nargs="+")
    files = find_files(parser.parse_args().inputs, reading := Reading(skip_bad=True))
    with TemporaryDirectory() as scratch:
        corpus = build_corpus(files, Path(scratch), reading, WITH_ENTITIES)
        build(lambda: (batch.mentions for batch in corpus.batches()))


if __name__ == "__main__":
    main()
