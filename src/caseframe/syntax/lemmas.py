"""Mending the lemmas of spaCy's English pipelines, which take the first that a rule or a list offers."""

from functools import lru_cache

import polars as pl

from caseframe.io import lexicon

CLASSES = {"NNS": "NOUN", "JJR": "ADJ", "JJS": "ADJ"} | dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), "VERB")
CLITICS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "'ll": "will", "'d": "would", "ca": "can", "wo": "will"}
CLITICS |= {"sha": "shall", "'": "be"}
# A word stands for itself if it is so many times commoner than what it looks like a form of: *species*, *data*.
OWN_WORD_ODDS = 10


@lru_cache(200_000)
def mended(form: str, xpos: str, lemma: str) -> str:
    """`form` is in lower case. A `lemma` that no rule gives is someone's choice, and stays."""
    if xpos == "PRP":
        return "we" if form in ("'s", "’s") else lemma
    if xpos != "NNS" and (plain := form.replace("’", "'")) in CLITICS and lemma.replace("’", "'") in (plain, "'"):
        return CLITICS[plain]
    if xpos not in CLASSES or not form.isalpha():
        return lemma
    upos = CLASSES[xpos]
    counts, stems = lexicon.counts()[upos], lexicon.stems(form, upos)
    if lemma != form and lemma not in stems:
        return lemma
    words = [stem for stem in stems if stem in counts and stem != form]
    # *Hoping* is not from *hop*, which doubles its letter.
    words = [stem for stem in words if (stem + stem[-1] + form[len(stem) :], upos) not in lexicon.irregular()] or words
    best = max(words, key=counts.__getitem__, default=None)
    if best and form in counts:
        if upos == "NOUN":
            return form if counts[form] > OWN_WORD_ODDS * counts[best] else best
        irregular = best in lexicon.irregular().get((form, upos), ())
        if xpos in ("VB", "VBP"):  # The tagger takes a past tense for a present: *they saw*.
            return best if xpos == "VBP" and irregular and counts[best] > OWN_WORD_ODDS * counts[form] else form
        return best if irregular or counts[best] > counts[form] else form
    if best or form in counts:
        return best or form
    # WordNet lacks the verb *text*, but has the noun. *Infrared* is no verb at all.
    others = [stem for stem in stems if len(stem) > 3 and lexicon.is_lemma(stem)]
    return others[0] if others else form if lexicon.is_lemma(form) else lemma


def with_real_lemmas(tokens: pl.DataFrame) -> pl.DataFrame:
    """Only spaCy has Penn tags under a `ROOT` in capitals, and no marks."""
    spacy = pl.col("sentence").is_in(tokens.filter(pl.col("deprel") == "ROOT")["sentence"].implode())
    inflected = pl.col("xpos").is_in([*CLASSES, "MD", "PRP"]) & (pl.col("upos") != "PROPN") & pl.col("marks").is_null()
    rows = tokens.select((spacy & inflected).arg_true()).to_series()
    words = tokens.select("form", "xpos", "lemma")[rows]
    types = words.unique()
    new = pl.Series([mended(form.lower(), xpos, lemma) for form, xpos, lemma in types.iter_rows()], dtype=pl.String)
    changes = types.with_columns(new=new).filter(pl.col("new") != pl.col("lemma"))
    found = words.with_columns(row=rows).join(changes, on=words.columns).sort("row")
    return tokens.with_columns(tokens["lemma"].clone().scatter(found["row"], found["new"]))
