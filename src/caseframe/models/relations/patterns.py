"""Which phrases state each relation, and labelling the pairs that were found by their phrases and types."""

import polars as pl

from caseframe.models.relations.phrases import PATTERN, related

# A phrase states a relation if this share of its pairs have that one, pointing the same way.
MIN_AGREEMENT = 0.6
# How usual a pair of types is taken to be, if the relation never had it.
UNSEEN_TYPES = 0.2
# A phrase that training never saw needs this weight for one that it did, times how usual its types are there.
MIN_UNSEEN = 0.35
# Each token between the two entities is a chance for the parser to go wrong.
HALVING_TOKENS = 20
# What is left of the confidence if only the parser, and not the tagger of entities, saw a name.
UNTAGGED = 0.7
# Below this, a pair has no relation.
MIN_CONFIDENCE = 0.35
# A wrong pronoun makes a wholly wrong fact, so a pair needs more of this than a mention does.
MIN_CERTAINTY = 0.75


def learn_patterns(pairs: pl.DataFrame) -> pl.DataFrame:
    """For each phrase that states a relation, and each pair of types seen with that relation: its `confidence`.

    That is the phrase's agreement, times the root of how usual the types are. `reversed` phrases name the tail first.
    """
    table, size = pairs.with_columns(reversed="flipped").drop_nulls("link"), pl.col("len")
    votes = table.group_by(*PATTERN, "cluster", "reversed").agg(pl.len(), pl.col("trigger").mode().min())
    votes = votes.with_columns(size / size.sum().over(PATTERN))
    votes = votes.filter(size >= MIN_AGREEMENT, pl.col("cluster") >= 0).rename({"len": "agreement"})
    types = table.group_by("cluster", "reversed", "linked_types").len()
    types = types.with_columns(size / size.max().over("cluster", "reversed")).filter(size > UNSEEN_TYPES**2)
    found = votes.join(types, on=["cluster", "reversed"])
    found = found.with_columns(confidence=(pl.col("agreement") * size.sqrt()).round(2))
    return found.drop("agreement", "len").sort(*PATTERN, "linked_types")


def match_patterns(pairs: pl.DataFrame, patterns: pl.DataFrame) -> pl.DataFrame:
    """For each pair, the `cluster` that its phrase states, if any, whether that is `reversed`, and the `confidence`."""
    known = patterns.unique(PATTERN, keep="first", maintain_order=True).drop("linked_types", "confidence")
    table = pairs.select(*PATTERN, "trigger", "linked_types").with_row_index("pair")
    unseen = (
        table.drop_nulls("link").join(known, on=PATTERN, how="anti").unique([*PATTERN, "trigger"], maintain_order=True)
    )
    choices = [table.join(known.select(PATTERN), on=PATTERN).with_columns(known="link", weight=1.0, least=0.0)]
    if unseen.height:
        near = related(unseen, known)
        near = unseen.select(*PATTERN, "trigger")[near["pattern"]].with_columns(
            known=known["link"][near["other"]], weight=near["weight"]
        )
        choices.append(table.join(near, on=[*PATTERN, "trigger"], nulls_equal=True).with_columns(least=MIN_UNSEEN))
    found = pl.concat(choices).drop("link", "trigger").rename({"known": "link"})
    found = found.join(
        patterns.select(*PATTERN, "linked_types", "confidence"), on=[*PATTERN, "linked_types"], how="left"
    )
    found = found.with_columns(pl.col("confidence").fill_null(UNSEEN_TYPES) * pl.col("weight"))
    found = found.filter(pl.col("confidence") >= pl.col("least")).join(known, on=PATTERN)
    best = (
        found.sort("confidence", "link").unique("pair", keep="last").select("pair", "cluster", "reversed", "confidence")
    )
    between = pl.max_horizontal(pl.col("tail_start") - pl.col("head_end"), pl.col("head_start") - pl.col("tail_end"), 0)
    untagged = pl.when(pl.col("head_type").is_null() | pl.col("tail_type").is_null()).then(UNTAGGED).otherwise(1)
    certainty = pl.when(pl.col("certainty") < MIN_CERTAINTY).then(0).otherwise(pl.col("certainty").fill_null(1))
    sound = pairs.select(certainty * untagged / (1 + between / HALVING_TOKENS)).to_series()
    best = table.select("pair").join(best, on="pair", how="left", maintain_order="left").drop("pair")
    best = best.with_columns((pl.col("confidence").sqrt() * sound).round(3))
    return best.select(pl.when(pl.col("confidence") >= MIN_CONFIDENCE).then(pl.all()))
