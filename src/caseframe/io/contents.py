"""Telling from a file's opening what it holds, where its name does not say."""

import csv
import itertools
import json
import re
from collections.abc import Collection, Iterable

import polars as pl

from caseframe.io import marks
from caseframe.io.files import Format, Source
from caseframe.io.headers import SEPARATORS, key
from caseframe.io.records import scan_parquet

OPENING_CHARACTERS = 20_000
TITLE_LINES = 10
# A token's line: ten columns or more, some of them `_`, with a head and its label where CoNLL-U or CoNLL-2009 has them.
CONLL = re.compile(
    r"^(?=.*\t_(?:\t|$))\d+(?:\t[^\t\n]+){5}(?:(?:\t[^\t\n]+){2}\t\d+\t[\d_]+|\t[\d_]+)\t[^\t\n\d]+\t[^\t\n]+\t"
    r"|\A\s*#\s*global\.columns\s*=",
    re.MULTILINE,
)
JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
JSON_ARRAY = re.compile(rf"\s*\[{JSON_OBJECT.pattern}")
OWN_PAGE = re.compile(r"""script-src 'sha256-[^']+'">\s*<title>caseframe</title>""")
WORD_VECTORS = re.compile(r"\d+ \d+\n\S+(?: -?\d\S*)+(?:\n|$)")
LABELLED_PAIR = re.compile(r'\{(?=.*"cluster(?:_\d+)?": )(?=.*"confidence(?:_\d+)?": ).*"(?:head_start|pos)": ?')
# Each table that caseframe writes has one of these sets of columns.
OWN_COLUMNS = [
    set(names.split())
    for names in (
        "predicate predicate_token",
        "start end text entity name certainty",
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


def has_header(opening: str, text_column: str) -> bool:
    """Whether the first line names columns of ours, or a later one does above a row as wide. Prose has spaces there."""
    lines = [line for line in opening.split("\n") if line.strip()][:TITLE_LINES]
    for separator in SEPARATORS:
        rows = [next(csv.reader([line], delimiter=separator)) for line in lines]
        for number, (names, below) in enumerate(itertools.pairwise(rows)):
            keys, spaced = set(map(key, names)), any(name.startswith(" ") for name in names)
            ours = len(names) > 1 and not spaced and (key(text_column) in keys or names_tuples(keys))
            if ours and (not number or len(below) == len(names)):
                return True
    return False


def recognise_format(opening: str, text_column: str) -> Format:
    """For a `.txt` file, a pipe or a file without an ending. What is not plainly something else is prose."""
    if JSON_OBJECT.match(opening):
        return Format.JSON_LINES
    if JSON_ARRAY.match(opening):
        return Format.JSON
    if CONLL.search(opening):
        return Format.CONLLU
    return Format.TABLE if has_header(opening, text_column) else Format.TEXT


def is_own_output(source: Source) -> bool:
    """Whether a file is of a kind that caseframe writes, by `-o` or to standard output."""
    if source.format is Format.PARQUET:
        return has_own_columns(parquet_columns(source))
    opening = read_opening(Source(source.path))
    if source.format is Format.DOCUMENT:
        return bool(OWN_PAGE.search(opening))
    if source.format is Format.CONLLU:
        return marks.has_own_roles(opening)
    if source.format is Format.JSON_LINES:
        return bool(LABELLED_PAIR.match(opening))
    return has_own_columns(re.split("[,\t]", opening.partition("\n")[0])) or bool(WORD_VECTORS.match(opening))


def has_own_columns(columns: Iterable[str]) -> bool:
    names = {re.sub(r"_\d+$", "", name) for name in columns}
    return (len(names) == 2 and "similarity" in names) or any(own <= names for own in OWN_COLUMNS)


def parquet_columns(source: Source) -> list[str]:
    """Empty if it can't be read."""
    try:
        return scan_parquet(source).collect_schema().names()
    except pl.exceptions.PolarsError:
        return []


def holds_records(source: Source, text_column: str) -> bool:
    """Whether a JSON or Parquet file has text. Many are settings or figures."""
    if source.format is Format.PARQUET:
        return key(text_column) in map(key, parquet_columns(source))
    field = rf'"\s*(?:{re.escape(json.dumps(text_column.strip())[1:-1])}|tokens?)\s*"\s*:'
    return bool(re.search(rf'{field}|^\s*\[\s*"[^"]* ', read_opening(source), re.IGNORECASE))
