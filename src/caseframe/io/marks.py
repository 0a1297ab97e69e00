"""Files that mark predicates and their arguments: Universal Propositions and CoNLL-2009.

After its columns of syntax, a token's line has the sense of its predicate, if it is one, and then
a role for each predicate of the sentence. Those cells are kept as one string, the token's `marks`.
"""

import re

import numpy as np
import polars as pl

SYNTAX = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel")
SENSE_AFTER_TEN = (*SYNTAX, "deps", "misc", "marks")
FLAGGED = (*SYNTAX, "flag", "marks")
CONLL_2009 = tuple("id form lemma plemma xpos ppos feats pfeat head phead deprel pdeprel flag marks".split())
# A token's line that only this layout would have. The first that fits wins.
SIGNS = {
    CONLL_2009: re.compile(r"\n\d+(?:\t[^\t\n]+){5}\t[^\t\n\d][^\t\n]*\t[^\t\n]+\t\d+(?:\t[^\t\n]+){3}\t[Y_]\t"),
    FLAGGED: re.compile(r"\n\d+(?:\t[^\t\n]+){7}\tY\t"),
    SENSE_AFTER_TEN: re.compile(r"\n\d+(?:\t[^\t\n]+){9}\t(?:_\t[^\t\n]|.+\tV\b)"),
}
SIGN_CHARACTERS = 200_000
EMPTY, PREDICATE, UNLABELLED = "_", "V", "?"

# CoNLL-2009 has no universal tags. These are the Penn Treebank's and STTS's, by how they begin.
WORD_CLASSES = {
    "PROPN": "NNP NE",
    "NOUN": "NN TRUNC",
    "AUX": "MD VA VM",
    "VERB": "VB VV",
    "ADJ": "JJ ADJ",
    "ADV": "RB WRB ADV PROAV PAV PWAV",
    "ADP": "IN RP AP PTKVZ KOKOM",
    "DET": "DT PDT ART PIAT PDAT PPOSAT PWAT PRELAT",
    "PRON": "PRP WP WDT EX PPER PRF PIS PDS PREL PWS PPOSS",
    "NUM": "CD CARD",
    "CCONJ": "CC KON",
    "SCONJ": "KOU",
    "PART": "TO POS PTK",
    "PUNCT": ". , : $ ( ) `` '' HYPH",
}


def marked_layout(text: str) -> tuple[str, ...] | None:
    opening = "\n" + text[:SIGN_CHARACTERS]
    return next((columns for columns, sign in SIGNS.items() if sign.search(opening)), None)


def has_own_roles(text: str) -> bool:
    """Whether a file has roles as caseframe names them, in lower case. Treebanks have `ARG0`, `A0` or `Agent`."""
    columns = marked_layout(text)
    return bool(columns and re.search(rf"(?m)^\d+(?:\t[^\t\n]*){{{len(columns) - 1},}}\t[a-z]", text))


def universal_tags(tags: pl.Series) -> pl.Series:
    def convert(tag: str) -> str:
        if tag in WORD_CLASSES:
            return tag
        return next((name for name, starts in WORD_CLASSES.items() if tag.startswith(tuple(starts.split()))), "X")

    return tags.replace_strict({tag: convert(tag) for tag in tags.unique().drop_nulls()}, return_dtype=pl.String)


def cells(tokens: pl.DataFrame) -> pl.DataFrame:
    """A row for each cell of marks: the `row` of its token, its `column` (0 for the sense) and its `label`."""
    split = tokens.select(row=pl.int_range(pl.len()), label=pl.col("marks").str.split("\t")).drop_nulls()
    return split.with_columns(column=pl.int_ranges(pl.col("label").list.len())).explode("label", "column")


def senses(tokens: pl.DataFrame) -> pl.Series:
    """Null for a token that is no marked predicate."""
    return tokens["marks"].str.extract(r"^([^\t]*)").replace({EMPTY: None, "": None})


def marked_arguments(tokens: pl.DataFrame) -> pl.DataFrame:
    """The rows of the `predicate` and the `argument`, and the `column` and `label` of each mark."""
    filled = cells(tokens).filter(~pl.col("label").is_in([EMPTY, ""]))
    predicates = filled.filter(pl.col("column") == 0)["row"].to_numpy()
    marks = filled.filter(pl.col("column") > 0, pl.col("label") != PREDICATE)
    sentence = tokens["sentence"].to_numpy()
    first = np.searchsorted(sentence[predicates], sentence[marks["row"].to_numpy()])
    return marks.select("column", "label", argument="row", predicate=predicates[first + marks["column"].to_numpy() - 1])


def misfits(tokens: pl.DataFrame) -> pl.Series:
    """The tokens that have a role beyond their sentence's predicates, or too few columns for them."""
    marks = pl.col("marks").fill_null("")
    predicates = (~marks.str.contains(r"^_?(\t|$)")).sum().over("sentence")
    used = marks.str.replace(r"(\t_?)+$", "").str.count_matches("\t")
    return tokens.select((used > predicates) | (marks.str.count_matches("\t") < predicates)).to_series()
