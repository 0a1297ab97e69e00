"""Which parties of a sentence it connects closely enough to state a fact, and by which phrase.

Most pairs in a sentence are unrelated. These are kept, and those of `attributes`:

    an event's subject with its other arguments      A bought B; B was bought by A; A lived in B; A's purchase of B
    the subject of a passive with its obliques       A was born in B
    a subject with whoever owns its object           A bought a stake in B; A bought B's division
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import CLAUSE, COMPLEMENT, OBJECT, OBLIQUE, RECIPIENT, SUBJECT, Arguments
from caseframe.annotation.attributes import MAX_ADDRESS, NATIONALITIES, addresses, attribute_links, last_brackets
from caseframe.annotation.circumstances import with_circumstances
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.parties import EVENT, NEGATED, Parties, phrase
from caseframe.syntax.schemes import Relation as R

LINK_COLUMNS = ("head", "tail", "link", "trigger", "stance", "negated", "predicate")
PASSIVE = pl.col("lead") == OBJECT
DIRECT = pl.col("slot").is_in([OBJECT, COMPLEMENT])


def find_links(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    """The tokens of the `head` and the `tail` of each `link`, the class of its `trigger`, its `stance`, whether it is
    `negated`, and its circumstances. `entities` has a row for each token."""
    parties = Parties(arguments, entities)
    found = [own.with_columns(trigger=pl.lit("VERB")) for own in (event_links(parties), owner_links(parties))]
    found = [own.select(LINK_COLUMNS) for own in (*found, attribute_links(parties))]
    links = pl.concat(found, how="vertical_relaxed").filter(pl.col("head") != pl.col("tail"))
    links, tree = with_wider_places(links, parties), parties.tree
    # What stands in brackets leads to nothing after them.
    bracket = last_brackets(tree)
    head, tail = links.select("head", "tail").to_numpy().T
    links = links.filter(~tree.form.among("(")[bracket[head]] | (bracket[tail] <= bracket[head]))
    links = links.filter(~parties.typed(*NATIONALITIES, "LANGUAGE")[links["head"].to_numpy()])
    links = links.sort(~HAPPENED, pl.col("link").str.count_matches(" "), pl.all()).unique(
        ["head", "tail"], keep="first"
    )
    return with_circumstances(links, parties)


def with_wider_places(links: pl.DataFrame, parties: Parties) -> pl.DataFrame:
    """Whoever was born in Paris, Texas was born in Texas."""
    wider, found = pl.DataFrame(dict(zip(("tail", "outer"), addresses(parties), strict=True))), [links]
    inside = links.filter(pl.col("link").str.split(" ").list.last() == parties.tree.language.containing)
    for _ in range(MAX_ADDRESS - 1):
        found.append(inside := inside.join(wider, on="tail").with_columns(tail="outer").drop("outer"))
    return pl.concat(found)


def verb_phrase(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """A passive's lead has the participle: *born*. A noun is spelt as its verb."""
    predicate = found["predicate"].to_numpy()
    verb = parties.arguments.predicates(predicate, np.ones(len(predicate), bool))[0].str.to_lowercase()
    participle = parties.arguments.words.forms.gather(predicate).str.to_lowercase()
    return pl.when(PASSIVE).then(phrase(pl.lit(participle), pl.lit(verb.str.extract(" (.+)")))).otherwise(verb)


def is_plain(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """Not so "A became king in B", "A forced B to leave" and "A said in B that...", which are not of A and B alone."""
    tree, predicate = parties.tree, found["predicate"].to_numpy()
    simple = pl.Series(~tree.governs(R.COMPLEMENT, R.CLAUSE, R.OPEN_CLAUSE)[predicate])
    return (pl.col("slot") != pl.col("lead")) & ((pl.col("slot") == COMPLEMENT) | simple)


def event_links(parties: Parties) -> pl.DataFrame:
    links, slot = parties.links, pl.col("slot")
    # "A is the poet" describes A, so only a name is a complement here.
    named = pl.Series(parties.name[links["argument"].to_numpy()])
    tails = links.filter(
        (parties.party | parties.date)[links["party"].to_numpy()], slot != SUBJECT, (slot < CLAUSE) | named
    )
    objects = links.filter(slot == OBJECT).unique(EVENT, keep="first")
    objects = objects.select(*EVENT, thing="argument", noun=parties.noun[objects["party"].to_numpy()])
    found = parties.heads.join(tails, on=EVENT).join(objects, on=EVENT, how="left")
    found = found.with_columns(verb=verb_phrase(parties, found), dated=parties.date[found["party"].to_numpy()])
    found = found.filter(is_plain(parties, found), says_enough(parties, found), is_own_date(parties, found))
    preposition = pl.lit(parties.arguments.words.prepositions(found["preposition"].to_numpy()))
    link = phrase("verb", pl.when(~PASSIVE & ~DIRECT).then(parties.word(found["thing"])), preposition)
    return found.with_columns(tail="party", link=link, negated=NEGATED)


def says_enough(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """Whether the verb and its preposition, with any noun that is its object, state something of the two."""
    tree, clauses, language = parties.tree, parties.arguments.clauses, parties.tree.language
    predicate, argument = found.select("predicate", "argument").to_numpy().T
    empty = tree.lemma.among(language.light_verbs)[predicate] | tree.lemma.among(language.labels)[argument]
    finite = clauses.has_auxiliary | clauses.has_subject | clauses.conjoined
    return pl.all_horizontal(
        # "A sold B to C" says nothing of A and C alone, but "A won a medal at C" does.
        PASSIVE | DIRECT | pl.col("noun").fill_null(True),
        # "A had two sons, B and C" and "A used the name B" say nothing without their nouns.
        ~DIRECT | (pl.col("party") == pl.col("argument")) | pl.Series(~empty),
        ~DIRECT | pl.Series(~tree.upos.among("AUX")[predicate]),
        # "A, baptised B" is a passive, whatever the parser says.
        pl.Series((~clauses.past | clauses.passive | finite)[predicate]),
        # A name with no preposition is only someone who is addressed: "Come, Kitty".
        (pl.col("slot") != OBLIQUE) | pl.col("dated") | (pl.col("preposition") != tree.none),
    )


def is_own_date(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """In "A moved to B in 1990" and "A won a medal in 1990", the year is no tail, but the time of something else."""
    tree, obliques = parties.tree, parties.links.filter(pl.col("slot").is_in([OBLIQUE, RECIPIENT]))
    predicate, preposition, party = obliques.select("predicate", "preposition", "party").to_numpy().T
    placing = tree.lemma.among(tree.language.locatives)[preposition] | parties.date[party]
    alone = pl.Series(~np.isin(found["predicate"], predicate[~placing]))
    vital = pl.col("verb").is_in([own.split()[0] for own in tree.language.life.split(", ") if own])
    return ~pl.col("dated") | vital | ((PASSIVE | pl.col("thing").is_null()) & alone)


def owner_links(parties: Parties) -> pl.DataFrame:
    tree, nominals = parties.tree, parties.arguments.nominals
    # "Its purchase of B" is an event of its own.
    whole = (
        (nominals.subject != tree.none) & (nominals.object != tree.none) & ~tree.lemma.among(tree.language.divisions)
    )
    thing = parties.noun & (parties.referent == tree.index) & ~(whole & nominals.event)
    share = (
        tree.lemma.among(tree.language.shares)[tree.head] & tree.lemma.among(tree.language.containing)[tree.preposition]
    )
    owner = np.flatnonzero((parties.owners() | share) & thing[tree.head] & parties.name[parties.referent])
    owned = pl.DataFrame({"argument": tree.head[owner], "tail": parties.referent[owner]}).with_columns(
        marker=parties.arguments.words.prepositions(tree.preposition[owner]).fill_null(tree.language.name_links)
    )
    found = parties.heads.join(parties.links.filter(slot=OBJECT).join(owned, on="argument"), on=EVENT)
    found = found.filter(is_plain(parties, found))
    link = phrase(
        verb_phrase(parties, found), pl.lit(parties.word(found["argument"])), pl.col("marker").replace("", None)
    )
    return found.with_columns(link=link, negated=NEGATED)
