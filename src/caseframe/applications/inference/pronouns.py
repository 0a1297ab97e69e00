"""Following personal pronouns of the third person to a noun shortly before."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from caseframe.applications.inference.framing import NOUNS

# In sentences.
REACH = 5
SALIENCE = {"subject": 1.5, "object": 0.7, "recipient": 0.5}
PARALLEL = 0.6
PERSONS = ("PERSON", "PER")
COPIED = ("key", "text", "type", "class")

Word = dict[str, Any]


def suits(pronoun: Word, noun: Word, humanity: Mapping[str, float]) -> float | None:
    """How well a noun serves as the antecedent, or None if it can't."""
    if None not in (numbers := {pronoun["number"], noun["number"]}) and len(numbers) > 1:
        return None
    if None not in (genders := {pronoun["gender"], noun["gender"]}) and len(genders) > 1:
        return None
    if (noun["sentence"], noun["verb"]) == (pronoun["sentence"], pronoun["verb"]) and noun["verb"]:
        return None  # In "Ann saw her", it is someone else.
    score = noun["sentence"] - pronoun["sentence"] + SALIENCE.get(noun["slot"], 0)
    score += PARALLEL * (noun["slot"] == pronoun["slot"])
    if pronoun["gender"] is None or noun["gender"]:
        return score
    if noun["class"] == "PROPN":
        human = 1.0 if noun["type"] in PERSONS else 0.5 if noun["slot"] in SALIENCE else -1.0
    else:
        human = humanity[noun["key"]]
    return score + 1.5 * (-human if pronoun["gender"] == "Neut" else human)


def follow_pronouns(arguments: pl.DataFrame, mentions: pl.DataFrame, humanity: Mapping[str, float]) -> pl.DataFrame:
    """The arguments, with each pronoun's antecedent in its place. `humanity` runs from -1 for a thing to 1."""
    feats = pl.col("feats")
    personal = (pl.col("class") == "PRON") & feats.str.contains("Person=3") & ~feats.str.contains("Poss=Yes|Reflex=Yes")
    words = mentions.filter(personal | (pl.col("class").is_in(NOUNS) & ~pl.col("nested"))).with_columns(
        gender=feats.str.extract(r"\bGender=(\w+)"), number=feats.str.extract(r"\bNumber=(\w+)")
    )
    recent: list[Word] = []
    genders: dict[tuple[str, str], str] = {}
    found = []
    for word in words.iter_rows(named=True):
        recent = [w for w in recent if w["document"] == word["document"] and word["sentence"] - w["sentence"] <= REACH]
        if word["class"] == "PRON":
            # A name that has been "he" is not "she" later.
            nouns = [w for w in recent if genders.get((w["document"], w["key"]), word["gender"]) == word["gender"]]
            scores = [(score, n) for n, noun in enumerate(nouns) if (score := suits(word, noun, humanity)) is not None]
            if not scores:
                continue
            word |= {name: nouns[max(scores)[1]][name] for name in COPIED}
            if word["class"] == "PROPN" and word["gender"]:
                genders[word["document"], word["key"]] = word["gender"]
            found.append([word[name] for name in ("sentence", "token", *COPIED)])
        recent.append(word)
    schema = {"sentence": pl.Int64(), "argument_token": pl.Int32()} | dict.fromkeys(COPIED, pl.String())
    return arguments.update(pl.DataFrame(found, schema, orient="row"), on=["sentence", "argument_token"])
