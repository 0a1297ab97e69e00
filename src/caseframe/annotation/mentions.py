"""The table of mentions: a row for each noun, name, pronoun and number, at the token that heads it.

start, end, text        its phrase or its name, as written
entity, name, type      what it refers to, and the `certainty` of that. `coreference` fills these.
word, compound          its lemma or whole name, and its short phrase
nested                  whether it only modifies the next noun, as in "the mill owner"
parent, preposition     the token that it depends on, and how
tag, tagged             the type and name of a named entity: the tagger's, or those that a file gives with a pair
alias                   whether its `word` is the name that the user gave an alias

The other columns are the `cues` of coreference.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.coreference.cues import CUE_TYPES, ReferenceCues
from caseframe.annotation.coreference.spelling import PARTS
from caseframe.annotation.phrases import name_edges, spell_phrases
from caseframe.io.opennre import SIDES
from caseframe.io.quoting import SPACE
from caseframe.io.sentences import ALIAS, schema
from caseframe.syntax.schemes import NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Column, Tree
from caseframe.syntax.words import joined, normalised

MENTION_SCHEMA = schema(
    "source document sentence token start end text entity name type certainty class word compound nested parent "
    f"preposition tag tagged alias {' '.join(CUE_TYPES)}",
    **CUE_TYPES,
)
QUOTES = list('"“”„')
ENTITY = r"(?i)\b(?:NER?|name)=(?:(?<place>[BIESLU])-)?(?<type>[^|]+)"


def mention_rows(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    cues = ReferenceCues(arguments)
    tree, words, number = arguments.tree, arguments.words, arguments.tree.upos.among("NUM")
    modifies = (tree.having(R.NAME, R.ADJECTIVE) & ~tree.verb) | (number & (abs(tree.index - tree.head) <= 2))
    modifies &= tree.upos.among("NOUN PROPN NUM")[tree.head] & ~tree.having(R.CONJUNCT) & ~tree.governs(R.PREPOSITION)
    heads, entity = tree.climb(modifies | (words.names != tree.index)), entity_at(tree, entities)
    compounds = joined(words.forms, words.forms, heads).scatter(words.aliased, words.lemmas.gather(words.aliased))
    referring = (tree.upos.among(NOMINALS) & (heads == tree.index)) | cues.name | cues.third | cues.participant
    rows = np.flatnonzero(referring | entity["name"].is_not_null().to_numpy())
    edges = zip(name_edges(words.names), (arguments.first, arguments.last), strict=True)
    first, last = (np.where(cues.noun[rows], phrase[rows], name[rows]) for name, phrase in edges)
    elder = np.flatnonzero(cues.name[rows] & tree.form.among(" ".join(PARTS["elders"]))[first - 1])
    elder = elder[~np.isin(rows[elder], words.aliased.to_numpy())]
    spelt = words.spelt.gather(rows)
    spelt = spelt.scatter(elder, words.forms.gather(first[elder] - 1).str.to_titlecase() + " " + spelt.gather(elder))
    return tree.tokens.select("sentence", "token", pl.col("upos").alias("class"))[rows].with_columns(
        *entity.select(tag="type", tagged="name")[rows],
        **cues.columns(rows, referring),
        start=tree.get("start", first),
        end=tree.get("end", last),
        text=spell_phrases(tree, first, last),
        word=spelt,
        compound=normalised(compounds.gather(rows)),
        nested=heads[rows] != rows,
        parent=np.pad(tree.tokens["token"].to_numpy(), (0, 1))[tree.head[rows]],
        preposition=words.prepositions(tree.preposition[rows]),
        alias=np.isin(rows, words.aliased.to_numpy()),
    )


def mentions_at(mentions: pl.DataFrame, rows: pl.DataFrame, token: str, columns: Sequence[str]) -> pl.DataFrame:
    """For each row, the mention at its `sentence` and its column `token`, or nulls."""
    known, wanted = (
        table.select(pl.col("sentence") * 2**20 + pl.col(name).fill_null(0)).to_series().to_numpy()
        for table, name in ((mentions, "token"), (rows, token))
    )
    places, table = np.searchsorted(known, wanted), mentions.select(columns)
    return pl.concat([table, table.clear(1)], rechunk=True)[
        np.where(np.append(known, -1)[places] == wanted, places, len(known))
    ]


def entity_at(tree: Tree, entities: pl.DataFrame) -> pl.DataFrame:
    """For each token, the entity that it heads, or nulls."""
    places = tree.tokens.select("sentence", root="token")
    if entities.is_empty():
        return entities.clear(tree.none + 1)
    return pl.concat([places, places.clear(1)]).join(entities, ["sentence", "root"], "left", maintain_order="left")


def entity_tags(tokens: pl.DataFrame) -> pl.DataFrame:
    """Each token's `place` in its entity, by any of the usual schemes, and that entity's `type`."""
    misc = Column(tokens["misc"])
    tags = misc.values.str.extract_groups(ENTITY).struct.unnest().with_columns(pl.col("type").replace("O", None))
    return tags[misc.codes[:-1]]


def tagged_entities(tokens: pl.DataFrame) -> pl.DataFrame:
    kind, place, token, form = map(pl.col, ("type", "place", "token", "form"))
    follows = (kind == kind.shift()) & (token == token.shift() + 1) & (pl.col("sentence").diff() == 0)
    opens = place.str.to_uppercase().is_in(["B", "S", "U"]) | ~follows.fill_null(False)
    inside = tokens.hstack(entity_tags(tokens)).drop_nulls("type").with_columns(entity=opens.fill_null(False).cum_sum())
    # spaCy takes an article and a possessive ending into the name.
    article = (pl.col("upos") == "DET") & form.is_in(["the", "a", "an"]) & pl.col("entity").is_first_distinct()
    edge = pl.col("entity").is_first_distinct() | pl.col("entity").is_last_distinct()
    inside = inside.filter(~(article | (edge & ((pl.col("xpos") == "POS") | form.is_in(QUOTES)))))
    alias = pl.when(pl.col("misc").str.ends_with(ALIAS)).then("lemma")
    outward = ~pl.col("head").is_between(token.min(), token.max())
    entities = inside.with_columns(form + SPACE).group_by("entity", maintain_order=True)
    return entities.agg(
        pl.col("sentence", "type").first(),
        start=token.first().cast(pl.Int64) - 1,
        end=token.last().cast(pl.Int64),
        name=pl.coalesce(alias.filter(outward).last(), form.str.join("").str.strip_chars().str.normalize("NFC")),
        root=token.filter(outward).last(),
    ).drop("entity")


def given_entities(given: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    spans = pl.concat(given.select("sentence", name=s, start=f"{s}_start", end=f"{s}_end") for s in SIDES)
    token, start, end = map(pl.col, ("token", "start", "end"))
    inside = tokens.select("sentence", "token", "head").hstack(entity_tags(tokens)).join(spans, on="sentence")
    roots = inside.filter(token.is_between(start + 1, end), ~pl.col("head").is_between(start + 1, end))
    roots = roots.sort("sentence", "token", "start", "end")
    roots = roots.unique(["sentence", "start"], keep="last", maintain_order=True)
    roots = roots.select("sentence", pl.col("type").fill_null(""), "start", "end", "name", root="token")
    return roots.unique(["sentence", "root"], keep="first", maintain_order=True)


def named_entities(tokens: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """The `sentence`, `start`, `end`, `type` and `name` of each, and the `root` token that heads it.

    A sentence with a `given` pair has those two alone.
    """
    if given.is_empty():
        return tagged_entities(tokens)
    is_given = pl.col("sentence").is_in(given["sentence"].implode())
    return pl.concat([tagged_entities(tokens.filter(~is_given)), given_entities(given, tokens.filter(is_given))])
