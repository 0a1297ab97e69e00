"""Steering relations to a user's schema: by seed phrases, by labelled pairs, or by another model."""

import logging
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.files import open_text
from caseframe.io.spelling import suggestion
from caseframe.learning.counting import commonest

log = logging.getLogger(__name__)

Seeds = Mapping[str, tuple[str, ...]]
EXAMPLE = 'Write a line for each relation, such as birthplace = "born in, native of"'


def read_seeds(source: str | None) -> Seeds:
    """The phrases of each relation. The lines may stand under [relations]."""
    if source is None:
        return {}
    try:
        with open_text(Path(source)) as file:
            table = tomllib.loads(unicodedata.normalize("NFC", file.read()))
    except ValueError as error:
        raise CaseframeError(f"{source}: {error}. {EXAMPLE}") from None
    table = next((own for name, own in table.items() if name.lower() == "relations" and isinstance(own, dict)), table)
    seeds = {name: value.split(",") if isinstance(value, str) else value for name, value in table.items()}
    if not seeds or not all(isinstance(own, list) and all(isinstance(p, str) for p in own) for own in seeds.values()):
        raise CaseframeError(f"{source}: each relation needs phrases in quotes. {EXAMPLE}")
    return {name: tuple(filter(None, (" ".join(p.lower().split()) for p in own))) for name, own in seeds.items()}


def seeded(pairs: pl.DataFrame, phrases: pl.Series, seeds: Seeds, tokens: pl.DataFrame) -> pl.Series:
    """The relation of each pair whose phrase is a seed, as typed or in lemmas. Auxiliaries and articles don't count."""
    words = commonest(tokens.with_columns(pl.col("form", "lemma").str.to_lowercase()), "form", "lemma", "upos")
    words = words.unique("form", keep="first")
    lemmas = dict(words.select("form", "lemma").rows())
    idle = set(words.filter(pl.col("upos").is_in(["AUX", "DET"]))["form"])
    idle |= {lemmas[word] for word in idle}

    def bare(phrase: str) -> str:
        return " ".join(word for word in phrase.split() if word not in idle)

    links = pairs["link"]
    spelt = phrases.replace_strict({phrase: bare(phrase) for phrase in phrases.unique()}, return_dtype=pl.String)
    present, names = pl.concat([links, spelt]).drop_nulls().unique().sort(), dict[str, str]()
    for name, own in seeds.items():
        for phrase in own:
            typed = bare(phrase) or phrase
            found = [form for form in (typed, " ".join(lemmas.get(w, w) for w in typed.split())) if form in present]
            names |= dict.fromkeys(found, name)
            if not found:
                log.warning(f"No pair is linked by the seed '{phrase}'. {suggestion(typed, present)}".strip())
    by_link, by_phrase = (own.replace_strict(names, default=None, return_dtype=pl.String) for own in (links, spelt))
    relation = pl.coalesce(by_link, pl.when("given").then(by_phrase))
    # A seed says which way its relation points.
    return pairs.select(pl.when(~pl.col("flipped")).then(relation)).to_series()
