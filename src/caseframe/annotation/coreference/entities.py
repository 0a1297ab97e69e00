"""Giving each mention of some whole documents its `entity`, `name`, `type` and `certainty`.

An entity that every document may share has its short name for an id: `Acme`, `Lyndon Johnson`. Any other has a word
and the place where it is first mentioned: `Johnson#12.3` is at token 3 of sentence 12.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.chains import resolve_anaphors
from caseframe.annotation.coreference.cues import CUE_TYPES
from caseframe.annotation.coreference.discourse import SURELY_A_PERSON, Discourse
from caseframe.annotation.coreference.ranking import Ranking, fitted_weights
from caseframe.annotation.events import local_id
from caseframe.io.sentences import schema

READ = ["source", "document", "sentence", "token", "text", "class", "word", "nested", "tag", "alias", *CUE_TYPES]
RESOLVED = schema("entity name type certainty")
# A single name that is a person's with this probability stays within its document.
MIN_PERSONHOOD = 0.5


def name_bearers(discourse: Discourse) -> pl.DataFrame:
    """The `root` row, `name`, `short` name and any sure `type` of each bearer of a name, and whether it is `shared`,
    or surely a `place`."""
    roots = np.fromiter(discourse.bearers, np.int64)
    forms = [bearer.fullest for bearer in discourse.bearers.values()]
    personhood = discourse.classes[roots, : agreement.GROUP].sum(1)
    columns = {
        "name": [form.text if form.alias else form.name.full for form in forms],
        "short": [form.text if form.alias else form.name.short for form in forms],
        "full": [form.alias or form.name.spelt_out > 1 for form in forms],
        "titled": [bool(form.name.titles) for form in forms],
        "firm": [form.name.is_firm for form in forms],
    }
    table = pl.DataFrame(columns, {name: pl.String if name in ("name", "short") else pl.Boolean for name in columns})
    shared = pl.col("full") | (~pl.col("titled") & pl.Series(personhood < MIN_PERSONHOOD))
    kind = pl.when("firm").then(pl.lit("ORG")).when(pl.Series(personhood >= SURELY_A_PERSON)).then(pl.lit("PERSON"))
    place = discourse.classes[roots, agreement.PLACE] >= SURELY_A_PERSON
    return table.select("name", "short", root=roots, type=kind, shared=shared, place=place)


def find_entities(mentions: pl.DataFrame, weights: Mapping[str, float] | None = None) -> pl.DataFrame:
    """The columns of `RESOLVED`. A noun that nothing else refers to has no entity, and nor has a doubtful pronoun."""
    if mentions.is_empty():
        return RESOLVED.to_frame()
    ranking = Ranking(discourse := Discourse(mentions))
    root, certainty = resolve_anaphors(ranking, ranking.probabilities(weights or fitted_weights()))
    rooted = (np.bincount(root, minlength=len(root)) > 1) & ~discourse.kind("pronoun", "reflexive", "participant")
    roots = np.flatnonzero((rooted | ranking.name) & (root == discourse.rows))
    table = mentions.select("word", "sentence", "token")[roots].with_columns(root=roots)
    table = table.join(name_bearers(discourse), on="root", how="left", maintain_order="left")

    tags = mentions.select("tag", root=root).filter(ranking.name).drop_nulls().group_by("root", "tag").len()
    tags = tags.sort("len", "tag").unique("root", keep="last")
    local = local_id(pl.coalesce("short", "word"))
    table = table.join(tags, on="root", how="left", maintain_order="left").select(
        entity=pl.when("shared").then("short").otherwise(local),
        name="name",
        # A tagger takes a place that it does not know for a person.
        type=pl.coalesce("type", pl.when(pl.col("place"), tag="PERSON").then(pl.lit("GPE")), "tag"),
    )
    place = np.full(len(root), len(roots))
    place[roots] = np.arange(len(roots))
    found = pl.concat([table, table.clear(1)], rechunk=True)[place[root]]
    sure = pl.when(pl.col("entity").is_not_null()).then(pl.Series(certainty).round(2))
    return found.with_columns(pl.col("type").fill_null(mentions["tag"]), certainty=sure).cast(RESOLVED)
