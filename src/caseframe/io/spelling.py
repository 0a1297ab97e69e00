"""Words as people type them."""

import difflib
from collections.abc import Iterable

import polars as pl


def tidy(words: pl.Expr) -> pl.Expr:
    """Words with composed accents and single spaces. An empty cell becomes null."""
    return words.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the nearest spellings, if there are any."""
    near = difflib.get_close_matches(word.lower(), list(known), n=5, cutoff=0.7)
    return f"Did you mean {', '.join(near)}?" if near else otherwise
