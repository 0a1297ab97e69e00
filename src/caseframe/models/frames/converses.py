"""Lining up the roles of converses in one frame: whoever *buys from* is whoever is *sold to*."""

import polars as pl

# A word is a party if it is an agent this often.
MIN_AGENCY = 0.25
# A verb gives or takes if this share of its uses name the other party, and so many times more than the other way.
MIN_SHARES, MIN_COUNT, MIN_RATIO = {"recipient": 0.05, "source": 0.02}, 4, 3
# What is passed is mostly a thing: *marry* her *to* and *divorce* her *from* are no converses.
MAX_PARTIES_PASSED = 1 / 3
OTHER_PARTY = {"source": "recipient", "recipient": "source"}


def agent_roles(senses: pl.DataFrame, arguments: pl.DataFrame) -> pl.Series:
    """For each sense, the role that its agent has in its frame, or null. `arguments` have their `sense` and `role`.

    Where one verb of a frame passes things to a `recipient` and another gets them from a `source`, the first one's
    agent is the source, and the other's the recipient.
    """
    role, key, table = pl.col("role"), ["verb", "frame"], senses.select("verb", "frame")
    party = (role == "agent").mean().over(pl.when(pl.col("class") != "PROPN").then("word")) >= MIN_AGENCY
    passed = party & (pl.col("kind") == "oblique") & (pl.col("valency") == "transitive")
    own = arguments.with_columns(table[arguments["sense"]]).with_columns(passed=passed, party=party)
    objects = pl.col("party").filter(pl.col("kind") == "object", pl.col("class") != "PRON")
    parties = ((pl.col("passed") & (role == named)).sum().alias(named) for named in OTHER_PARTY)
    own = own.filter(objects.mean().over(key) <= MAX_PARTIES_PASSED)
    counts = own.group_by(key).agg(pl.col("use").n_unique(), *parties)
    leanings = (
        pl.when(
            pl.col(named) >= pl.max_horizontal(MIN_COUNT, MIN_SHARES[named] * pl.col("use"), MIN_RATIO * pl.col(other))
        ).then(pl.lit(other))
        for named, other in OTHER_PARTY.items()
    )
    agents = counts.select(*key, agent=pl.coalesce(leanings)).drop_nulls()
    agents = agents.filter(pl.col("agent").n_unique().over("frame") > 1)
    return table.join(agents, on=key, how="left", maintain_order="left")["agent"]
