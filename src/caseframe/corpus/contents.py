"""Telling from a file's opening what it holds, where its name does not say."""

import csv
import re
from collections.abc import Collection

from caseframe.corpus import marks
from caseframe.corpus.files import Format, Source
from caseframe.corpus.headers import SEPARATORS, key

OPENING_CHARACTERS = 20_000
CONLL = re.compile(r"\s*(?:#.*\n\s*)*1(?:-\d+)?(?:\t[^\t\n]+){4}(?:\t[^\t\n]+){5}|\s*#\s*global\.columns\s*=")
JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
WORD_VECTORS = re.compile(r"\d+ \d+\n\S+(?: -?\d\S*)+(?:\n|$)")
LABELLED_PAIR = re.compile(r'\{(?=.*"cluster(?:_\d+)?": )(?=.*"confidence(?:_\d+)?": ).*"(?:head_start|pos)": ?')
# Each table that caseframe writes has one of these sets of columns.
OWN_COLUMNS = [
    set(names.split())
    for names in (
        "predicate predicate_token",
        "head cluster tail confidence",
        "head relation tail confidence",
        "answer score match frame",
        "log_ratio other_count",
        "score frequency unknown",
        "score frequency probability association",
        "system corruption",
        "system accuracy",
        "system b3",
        "predictor spearman",
        "role count fillers",
        "frame count verbs",
        "relation count phrases",
    )
]


def read_opening(source: Source) -> str:
    """A fault of its encoding is left for the reader to name."""
    with source.open_text(errors="replace") as file:
        return file.read(OPENING_CHARACTERS)


def names_tuples(keys: Collection[str]) -> bool:
    """A table of letters may well have a `subject` and a `recipient`, so those alone don't make one of tuples."""
    return "verb" in keys or ("noun" in keys and "adjective" in keys)


def first_rows(opening: str) -> list[list[list[str]]]:
    """For each separator, the cells of the first line and of the second."""
    lines = [line for line in opening.split("\n") if line.strip()][:2]
    return [[next(csv.reader([line], delimiter=separator)) for line in lines] for separator in SEPARATORS]


def recognise_format(opening: str, text_column: str) -> Format:
    """For a `.txt` file, a pipe or a file without an ending. What is not plainly something else is prose."""
    if CONLL.match(opening):
        return Format.CONLLU
    if JSON_OBJECT.match(opening):
        return Format.JSON_LINES
    for names, *rest in first_rows(opening) if opening.strip() else ():
        keys, spaced = set(map(key, names)), any(name.startswith(" ") for name in names)
        if len(names) > 1 and rest and not spaced and (key(text_column) in keys or names_tuples(keys)):
            return Format.TABLE
    return Format.TEXT


def is_own_output(source: Source) -> bool:
    """Whether a file is of a kind that caseframe writes, by `-o` or to standard output."""
    opening = read_opening(Source(source.path))
    if source.format is Format.CONLLU:
        return marks.has_own_roles(opening)
    if source.format is Format.JSON_LINES:
        return bool(LABELLED_PAIR.match(opening))
    header = opening.partition("\n")[0]
    names = {re.sub(r"_\d+$", "", name) for name in re.split("[,\t]", header)}
    alike = len(names) == 2 and "similarity" in names
    return alike or any(own <= names for own in OWN_COLUMNS) or bool(WORD_VECTORS.match(opening))
