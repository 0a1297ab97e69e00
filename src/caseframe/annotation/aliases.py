"""Putting names in the place of their aliases."""

from dataclasses import replace

import polars as pl

from caseframe.io.aliases import Aliases, alias_key
from caseframe.io.sentences import ALIAS, Parsed
from caseframe.syntax.recognition import find_trees
from caseframe.syntax.words import Words, joined

PLACE = ["sentence", "token"]


def with_aliases(parsed: Parsed, aliases: Aliases, language: str | None) -> Parsed:
    """The head of each whole name that is an alias gets its name for a lemma. The text stays as it was."""
    names, found = dict(aliases), []
    for tree in find_trees(parsed, language):
        words = Words(tree)
        table = tree.tokens.select(*PLACE, "misc", "upos", text=joined(words.forms, words.forms, words.names)[:-1])
        capital = pl.col("text").str.contains(r"^\p{Lu}") & pl.col("upos").is_in(["NOUN", "ADJ", "X", "ADV"])
        table = table.filter((words.names == tree.index)[:-1], (pl.col("upos") == "PROPN") | capital)
        known = {text: names[alias_key(text)] for text in table["text"].unique() if alias_key(text) in names}
        lemma = pl.col("text").replace_strict(known, default=None, return_dtype=pl.String)
        misc = (pl.col("misc") + f"|{ALIAS}").str.strip_prefix("_|")
        found.append(table.select(*PLACE, lemma=lemma, misc=misc, upos=pl.lit("PROPN")).drop_nulls())
    return replace(parsed, tokens=parsed.tokens.update(pl.concat(found), on=PLACE)) if found else parsed
