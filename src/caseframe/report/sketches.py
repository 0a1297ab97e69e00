"""Word sketches: the fillers of each word's slots, with their counts, scores and sentences."""

from dataclasses import dataclass

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.events import HAPPENED, IS_CLAUSE, SHORT_NAME
from caseframe.learning.counting import Tally, add_up
from caseframe.models.preferences.model import Preferences
from caseframe.models.srl.summary import EXAMPLE
from caseframe.report.neighbours import MAX_COMPARED
from caseframe.syntax.schemes import NOMINALS

# What keeps the report of a large corpus small enough to mail.
MAX_WORDS = 30_000
MAX_LINKS = 150_000
MAX_SENTENCES = 64_000
MAX_FILLERS = 25
MAX_SLOTS = 14
MAX_EXAMPLES = 3
BEST_LENGTH = 16
LINK = ["head", "slot", "filler"]
LINK_SCHEMA = pl.Schema({**dict.fromkeys([*LINK, "word"], pl.Categorical()), "count": pl.Int64()})
SLOT_SCHEMA = pl.Schema({"word": pl.Categorical(), "slot": pl.Categorical(), "count": pl.Int64()})
# In a corpus with more distinct links, the rarest are not ranked.
MAX_RANKED = 2_000_000
CORE = ["subject", "object", "recipient", "complement", "adjective"]
COLUMNS = [*EXAMPLE, "predicate", "slot", "preposition", "argument", "argument_class", "negated", "stance"]
COLUMNS += ["predicate_class", "entity", "name"]
# After the name of a slot: the events that did not happen, or may not have.
UNREAL = "?"


def plain_slot() -> pl.Expr:
    return pl.col("slot").cast(pl.String).str.strip_suffix(UNREAL)


def links_of(events: pl.DataFrame) -> pl.DataFrame:
    """An oblique's slot is its preposition after a space, which no other slot can be.

    The `filler` is the name that a pronoun or a shorter name stands for. The preferences know only its `word`.
    """
    slot, nominal = pl.col("slot"), pl.col("argument_class").is_in(NOMINALS.split())
    named = pl.when(slot == "oblique").then(" " + pl.col("preposition").fill_null("")).otherwise(slot)
    kept = (nominal | slot.is_in(["adjective", "complement"])) & (slot != "clause") & IS_CLAUSE.fill_null(True)
    return events.filter(kept).with_columns(
        head=pl.col("predicate").str.to_lowercase(),
        slot=pl.when(HAPPENED | (slot == "adjective")).then(named).otherwise(named + UNREAL),
        filler=pl.coalesce(SHORT_NAME, "argument").str.to_lowercase(),
        word=pl.col("argument").str.to_lowercase(),
    )


@dataclass(frozen=True)
class Sketches:
    """words: the `word`, `kind` and `count` of each, the commonest first.

    rows: for the word numbered `owner`, each `slot` with its `total`, and each `link` in it with its `other` word.
    links: the `count` and `dice` of each. examples: the sentences of each link.
    attested: the `LINK` and `count` of every subject and object that is a common noun of the corpus.
    """

    words: pl.DataFrame
    rows: pl.DataFrame
    links: pl.DataFrame
    examples: pl.DataFrame
    attested: pl.DataFrame
    all_words: int
    all_links: int


def sketch(corpus: Corpus) -> Sketches:
    chunks = (links_of(events).group_by(*LINK, "word").len("count") for events in corpus.chunks("events", COLUMNS))
    tally = Tally(chunks, LINK_SCHEMA, pl.col("head"))
    count, adjectival = pl.col("count"), pl.col("slot") == "adjective"
    of_heads, of_fillers = (
        add_up((part.group_by("slot", word=side).agg(count.sum()) for part in tally), SLOT_SCHEMA)
        for side in ("head", "filler")
    )
    nouns = of_fillers.filter(~adjectival).with_columns(verb=False)
    every = pl.concat([of_heads.with_columns(verb=~adjectival), nouns]).group_by("word", "verb").agg(count.sum())
    words = every.sort(-count, pl.col("word").cast(pl.String), "verb").head(MAX_WORDS).with_row_index("owner")
    fillers = of_fillers.group_by(filler="word").agg(filler_count=count.sum())
    common = words.filter(~pl.col("verb"))["word"].head(MAX_COMPARED).implode()
    kept, attested, all_links = [], [], 0
    log_dice = 14 + (2 * count / (pl.col("head_count") + pl.col("filler_count"))).log(2)
    for part in tally:
        core = part.filter(pl.col("word").is_in(common)).with_columns(plain_slot(), filler="word")
        all_links += (part := part.group_by(LINK).agg(count.sum())).height
        attested.append(core.filter(pl.col("slot").is_in(["subject", "object"])).group_by(LINK).agg(count.sum()))
        part = part.with_columns(head_count=count.sum().over("head", "slot")).filter(count > tally.rows // MAX_RANKED)
        kept.append(part.join(fillers, on="filler").select(*LINK, count, dice=log_dice))
    links = pl.concat(kept).lazy()
    sides = [
        (links.with_columns(word="head", other="filler", verb=~adjectival, governs=True), of_heads),
        (links.filter(~adjectival).with_columns(word="filler", other="head", verb=False, governs=False), of_fillers),
    ]
    rows = pl.concat(ranked(side, totals, words) for side, totals in sides)
    rows = rows.filter(pl.col("total").rank("dense", descending=True).over("owner") <= MAX_SLOTS)
    rows = rows.cast(dict.fromkeys([*LINK, "other"], pl.String)).sort(-pl.col("merit"), "owner", *LINK, "governs")
    shown = rows.select(*LINK, "count", "dice").unique(LINK, maintain_order=True).head(MAX_LINKS).with_row_index("link")
    examples = choose_examples(corpus, shown)
    shown = shown.join(examples, on="link", how="semi", maintain_order="left")
    rows = rows.drop("count", "dice").join(shown.select(*LINK, "link"), on=LINK, maintain_order="left")
    words = words.select(pl.col("word").cast(pl.String), "verb", "count")
    return Sketches(words, rows, shown, examples, pl.concat(attested), every.height, all_links)


def ranked(side: pl.LazyFrame, totals: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The best fillers of each slot. A frequent slot has the `merit` to show more of them."""
    count, slot = pl.col("count"), ("owner", "slot")
    rows = side.join(words.lazy().select("word", "verb", "owner"), on=["word", "verb"])
    rows = rows.join(totals.lazy().rename({"count": "total"}), on=["word", "slot"])
    rows = rows.with_columns(worth=pl.col("dice") + count.log(2) / 2)
    rows = rows.filter(pl.col("worth").rank("min", descending=True).over(slot) <= MAX_FILLERS)
    rows = rows.sort(-pl.col("worth"), pl.col("other").cast(pl.String))
    rows = rows.with_columns(rank=pl.int_range(pl.len()).over(slot) + 1).filter(pl.col("rank") <= MAX_FILLERS)
    weight = pl.when(pl.col("slot").is_in(CORE)).then(1.5).otherwise(1)
    merit = (pl.col("total") * count).sqrt().sqrt() * weight / pl.col("rank")
    return rows.select(*slot, "total", "governs", "other", "head", "filler", "count", "dice", merit=merit).collect()


def choose_examples(corpus: Corpus, links: pl.DataFrame) -> pl.DataFrame:
    """Short sentences that show many links each. Every link gets its first, by merit, before any gets a second."""
    rarity, parts = (1_000 // pl.col("count").sqrt()).sum().over("sentence"), list[pl.DataFrame]()
    use = rarity / ((pl.col("length") - BEST_LENGTH).abs() + BEST_LENGTH)
    for batch in corpus.batches():
        found = links_of(batch.scan("events").select(COLUMNS).collect()).join(links, on=LINK, maintain_order="left")
        found = found.unique(["link", "sentence"], keep="first", maintain_order=True)
        parts.append(found.join(batch.lengths(), on="sentence").select("link", *EXAMPLE, use=use))
        if sum(map(len, parts)) > 4 * MAX_EXAMPLES * MAX_LINKS:
            parts = [leading(pl.concat(parts)).drop("turn")]
    best = leading(pl.concat(parts)).sort("turn", "link")
    quoted = best["sentence"].unique(maintain_order=True).head(MAX_SENTENCES)
    return best.filter(pl.col("sentence").is_in(quoted.implode())).drop("use", "turn")


def leading(examples: pl.DataFrame) -> pl.DataFrame:
    ordered = examples.sort(-pl.col("use"), *EXAMPLE)
    return ordered.with_columns(turn=pl.int_range(pl.len()).over("link")).filter(pl.col("turn") < MAX_EXAMPLES)


def scores(links: pl.DataFrame, preferences: Preferences | None) -> pl.Series:
    found = pl.repeat(None, links.height, dtype=pl.Float32, eager=True)
    if preferences is None:
        return found
    slot, rows = pl.col("slot"), links.with_columns(plain_slot()).with_row_index("row")
    tables = [rows.filter(slot == name).select("row", verb="head", **{name: "filler"}) for name in CORE[:3]]
    tables.append(rows.filter(slot == "adjective").select("row", noun="head", adjective="filler"))
    obliques = rows.filter(slot.str.contains("^ ."))
    tables.append(obliques.select("row", verb="head", preposition=slot.str.slice(1), oblique="filler"))
    for table in tables:
        if table.height and set(table.columns[1:]) <= preferences.lexicon.tables.keys():
            found = found.scatter(table["row"], preferences.score_columns(table.drop("row"))["score"])
    return found
