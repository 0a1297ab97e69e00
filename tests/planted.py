"""Tuples with a known structure: verb `v2_*` takes subjects `s2_*` and objects `o2_*`, and so on."""

import itertools

import numpy as np
import polars as pl

CLASSES, SIZE = 4, 12


def held_out(first, second):
    """Members of one class that never occur together."""
    return (first + second) % 6 == 0


def planted_tuples():
    random, rows = np.random.default_rng(0), []
    for kind, first, second in itertools.product(range(CLASSES), range(SIZE), range(SIZE)):
        if held_out(first, second):
            continue
        verb, noun = f"v{kind}_{first}", f"o{kind}_{second}"
        subjects = [f"s{kind}_{n}" for n in random.choice(SIZE, 4, replace=False)]
        rows += [{"verb": verb, "subject": subject, "object": noun} for subject in subjects]
        rows += [
            {"verb": verb, "object": noun},
            {"verb": verb, "preposition": f"p{kind % 2}", "oblique": f"l{kind}_{second}"},
            {"noun": f"o{kind}_{first}", "adjective": f"a{kind}_{second}"},
        ]
    return pl.DataFrame(rows).with_columns(count=random.integers(1, 4, len(rows)))


def unseen_pairs(head, head_letter, slot, letter, shift):
    """Held-out pairs, with the argument taken from the class `shift` places on."""
    return pl.DataFrame(
        {head: f"{head_letter}{kind}_{first}", slot: f"{letter}{(kind + shift) % CLASSES}_{second}"}
        for kind, first, second in itertools.product(range(CLASSES), range(SIZE), range(SIZE))
        if held_out(first, second)
    )


def write_texts(path, texts):
    """As JSON Lines, with their numbers for ids."""
    pl.DataFrame({"id": list(map(str, range(len(texts)))), "text": texts}).write_ndjson(path)
    return path
