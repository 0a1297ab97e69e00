"""Pairs of entities in a sentence: those that a file gives, and those that its trees connect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from caseframe.annotation.events import find_trees
from caseframe.annotation.links import DATES, find_links
from caseframe.io.opennre import PAIR
from caseframe.io.sentences import ALIAS, SPACE, Parsed

SIDES = ("head", "tail")
GIVEN_SCHEMA = pl.Schema(
    {f"{side}{name}": kind for side in SIDES for name, kind in [("", pl.String()), ("_type", pl.String())]}
    | {f"{side}_{name}": pl.Int64() for side in SIDES for name in ("start", "end")}
    | {"label": pl.String()}
)
PAIR_SCHEMA = pl.Schema(
    {"sentence": pl.Int64(), "origin": pl.Int64(), **GIVEN_SCHEMA, "given": pl.Boolean()}
    | {"link": pl.String(), "flipped": pl.Boolean(), "dated": pl.Boolean(), "linked_types": pl.String()}
)
QUOTES = list('"“”„')
ENTITY = r"(?i)\b(?:NER?|name)=(?:(?<place>[BIESLU])-)?(?<type>[^|]+)"


@dataclass(frozen=True, eq=False)
class Pairs:
    """`table` has the `PAIR_SCHEMA`. Starts and ends count a sentence's tokens from 0, and an end is after its entity.

    A pair whose entities the tree connects has the phrase of that `link`. The link leads from the doer or the thing
    described, which is the tail of a given pair that is `flipped`. `linked_types` and `dated` (it leads to a date)
    are the tagger's. `origin` is the number of the sentence in its corpus.
    """

    table: pl.DataFrame
    parsed: Parsed

    def __len__(self) -> int:
        return self.table.height

    def only(self, kept: pl.Expr | pl.Series | np.ndarray) -> "Pairs":
        table = self.table.filter(kept)
        return Pairs(table, self.parsed.only(table["sentence"]))

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        """With the sentences numbered afresh."""
        tables, before = [], 0
        for part in parts:
            own = part.parsed.sentences["sentence"]
            number = pl.col("sentence").replace_strict(own, before + np.arange(len(own)), return_dtype=pl.Int64)
            tables.append([t.with_columns(number) for t in (part.table, part.parsed.sentences, part.parsed.tokens)])
            before += len(own)
        table, sentences, tokens = map(pl.concat, zip(*tables, strict=True))
        return Pairs(table, Parsed(sentences, tokens))


def entity_tags(tokens: pl.DataFrame) -> pl.DataFrame:
    """Each token's `place` in its entity, by any of the usual schemes, and that entity's `type`."""
    return tokens["misc"].str.extract_groups(ENTITY).struct.unnest().with_columns(pl.col("type").replace("O", None))


def find_entities(tokens: pl.DataFrame) -> pl.DataFrame:
    """The `sentence`, `start`, `end`, `type` and `name` of each, and the `root` token that heads it."""
    kind, place, token, form = map(pl.col, ("type", "place", "token", "form"))
    opens = place.str.to_uppercase().is_in(["B", "S", "U"]) | kind.ne_missing(kind.shift()) | (token == 1)
    inside = tokens.hstack(entity_tags(tokens)).with_columns(entity=opens.fill_null(False).cum_sum()).drop_nulls("type")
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
    """Those of given pairs, as `find_entities` would have them."""
    spans = pl.concat(given.select("sentence", name=s, start=f"{s}_start", end=f"{s}_end") for s in SIDES)
    token, start, end = map(pl.col, ("token", "start", "end"))
    inside = tokens.select("sentence", "token", "head").hstack(entity_tags(tokens)).join(spans, on="sentence")
    roots = inside.filter(token.is_between(start + 1, end), ~pl.col("head").is_between(start + 1, end))
    roots = roots.sort("sentence", "token", "start", "end").unique(
        ["sentence", "start"], keep="last", maintain_order=True
    )
    roots = roots.select("sentence", pl.col("type").fill_null(""), "start", "end", "name", root="token")
    return roots.unique(["sentence", "root"], keep="first", maintain_order=True)


def linked(parsed: Parsed, entities: pl.DataFrame, language: str | None) -> Iterator[pl.DataFrame]:
    for tree in find_trees(parsed.only(entities["sentence"]), language):
        found = find_links(tree, entities)
        for side in SIDES:
            names = {"name": side} | {name: f"{side}_{name}" for name in ("root", "start", "end", "type")}
            found = found.join(entities.rename(names), on=["sentence", f"{side}_root"])
        yield found.with_columns(
            linked_types=pl.format("{} {}", "head_type", "tail_type"), dated=pl.col("tail_type").is_in(DATES)
        )


def find_pairs(parsed: Parsed, language: str | None, *, links: bool = True) -> Pairs:
    """Without `links`, given pairs have none, which saves time."""
    described = pl.col("metadata").str.json_decode(pl.Struct({PAIR: pl.String})).struct.field(PAIR)
    marked = parsed.sentences.filter(pl.col("metadata").str.contains(PAIR, literal=True))
    given = marked.select("sentence", described.str.json_decode(pl.Struct(GIVEN_SCHEMA))).drop_nulls().unnest(PAIR)
    is_given = pl.col("sentence").is_in(given["sentence"].implode())
    entities = find_entities(parsed.tokens.filter(~is_given)).filter(pl.len().over("sentence") > 1)
    if links:
        entities = pl.concat([entities, given_entities(given, parsed.tokens.filter(is_given))])
    found = pl.concat([PAIR_SCHEMA.to_frame(), *linked(parsed, entities, language)], how="diagonal_relaxed")
    own = found.filter(is_given).select("sentence", "link", "dated", "linked_types", leader="head_start")
    given = given.join(own.sort(pl.all()).unique("sentence", keep="first"), on="sentence", how="left")
    tables = [
        given.with_columns(given=True, flipped=(pl.col("leader") != pl.col("head_start")).fill_null(False)),
        found.filter(~is_given, pl.col("head") != pl.col("tail")).with_columns(given=False, flipped=False),
    ]
    table = pl.concat(t.with_columns(origin="sentence").select(PAIR_SCHEMA.names()).cast(PAIR_SCHEMA) for t in tables)
    table = table.sort("sentence", "head_start", "tail_start")
    return Pairs(table, parsed.only(table["sentence"]))
