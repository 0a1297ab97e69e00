"""Mending short English sentences that spaCy takes for a noun with a participle, as in "Farrow tutored Mbeki." """

import polars as pl

from caseframe.corpus.sentences import Parsed

LONGEST = 12
NOMINALS = ["NOUN", "PROPN", "PRON"]


def mended(parsed: Parsed) -> Parsed:
    """Where a full stop ends a sentence without a verb at its root, its first past form after a noun becomes that."""
    token, head, label = pl.col("token"), pl.col("head"), pl.col("deprel")
    fragment = ((label == "ROOT") & pl.col("upos").is_in(NOMINALS)).any() & (pl.col("form").last() == ".")
    past = (
        pl.col("xpos").is_in(["VBN", "VBD"])
        & pl.col("upos").shift().is_in(NOMINALS)
        & (pl.col("lemma").shift(-1) != "by")
    )
    found = pl.when(fragment & (pl.len() <= LONGEST)).then(token.filter(past & label.is_in(["acl", "amod"])).first())
    tokens, verb = parsed.tokens.with_columns(verb=found.over("sentence")), pl.col("verb")
    crosses = (head == 0) | ((head < verb) != (token < verb))
    subject = token.filter((token < verb) & crosses).last().over("sentence")
    tokens, subject = tokens.with_columns(subject=subject), pl.col("subject")
    cases = [
        (token == verb, pl.lit(0), pl.lit("ROOT")),
        (token == subject, verb, pl.lit("nsubj")),
        (crosses & (token < verb), subject, label),
        (crosses & (token > verb), verb, pl.when(pl.col("upos").is_in(NOMINALS)).then(pl.lit("dobj")).otherwise(label)),
    ]
    cases = [(case & subject.is_not_null(), parent, name) for case, parent, name in cases]
    tokens = tokens.with_columns(
        head=pl.coalesce(*(pl.when(case).then(parent) for case, parent, _ in cases), head),
        deprel=pl.coalesce(*(pl.when(case).then(name) for case, _, name in cases), label),
        xpos=pl.when(cases[0][0]).then(pl.lit("VBD")).otherwise("xpos"),
        feats=pl.when(cases[0][0]).then(pl.lit("Tense=Past|VerbForm=Fin")).otherwise("feats"),
    )
    return Parsed(parsed.sentences, tokens.drop("verb", "subject"))
