"""Which parties of a sentence it connects closely enough to state a fact, and by which phrase.

Most pairs in a sentence are unrelated. These are kept, and those of `attributes`:

    an event's subject with its other arguments      A bought B; B was bought by A; A lived in B; A's purchase of B
    the subject of a passive with its obliques       A was born in B
    a subject with whoever owns its object           A bought a stake in B; A bought B's division
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import COMPLEMENT, OBJECT, OBLIQUE, RECIPIENT, SUBJECT, Arguments
from caseframe.annotation.attributes import NATIONALITIES, attribute_links
from caseframe.annotation.circumstances import with_circumstances
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.parties import EVENT, NEGATED, Parties, phrase
from caseframe.syntax.schemes import Relation as R

LINK_COLUMNS = ("head", "tail", "link", "trigger", "stance", "negated", "predicate")


def find_links(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    """The tokens of the `head` and the `tail` of each `link`, the class of its `trigger`, its `stance`, whether it is
    `negated`, and its circumstances. `entities` has a row for each token."""
    parties = Parties(arguments, entities)
    found = [own.with_columns(trigger=pl.lit("VERB")) for own in (event_links(parties), owner_links(parties))]
    found = [own.select(LINK_COLUMNS) for own in (*found, attribute_links(parties))]
    links = pl.concat(found, how="vertical_relaxed").filter(pl.col("head") != pl.col("tail"))
    links = links.filter(~parties.typed(*NATIONALITIES, "LANGUAGE")[links["head"].to_numpy()])
    links = links.sort(~HAPPENED, pl.col("link").str.count_matches(" "), pl.all()).unique(
        ["head", "tail"], keep="first"
    )
    return with_circumstances(links, parties)


def verb_phrase(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """A passive's lead has the participle: *born*. A noun is spelt as its verb."""
    predicate = found["predicate"].to_numpy()
    verb = parties.arguments.predicates(predicate, np.ones(len(predicate), bool))[0].str.to_lowercase()
    participle = parties.arguments.words.forms.gather(predicate).str.to_lowercase()
    return (
        pl.when(pl.col("lead") == OBJECT)
        .then(phrase(pl.lit(participle), pl.lit(verb.str.extract(" (.+)"))))
        .otherwise(verb)
    )


def is_plain(parties: Parties, found: pl.DataFrame) -> pl.Expr:
    """ "A became king in B", "A forced B to leave" and "A said in B that..." say nothing of A and B alone."""
    tree, predicate = parties.tree, found["predicate"].to_numpy()
    simple = pl.Series(~tree.governs(R.COMPLEMENT, R.CLAUSE, R.OPEN_CLAUSE)[predicate])
    return (pl.col("slot") != pl.col("lead")) & ((pl.col("slot") == COMPLEMENT) | simple)


def event_links(parties: Parties) -> pl.DataFrame:
    tree, links, slot = parties.tree, parties.links, pl.col("slot")
    tails = links.filter((parties.party | parties.date)[links["party"].to_numpy()])
    # "A is the poet" describes A.
    tails = tails.filter(
        slot.is_in([OBJECT, RECIPIENT, OBLIQUE]) | pl.Series(parties.name[tails["argument"].to_numpy()])
    )
    objects = links.filter(slot == OBJECT).unique(EVENT, keep="first")
    objects = objects.select(*EVENT, thing="argument", noun=parties.noun[objects["party"].to_numpy()])
    found = parties.heads.join(tails.filter(slot != SUBJECT), on=EVENT).join(objects, on=EVENT, how="left")
    passive, direct = pl.col("lead") == OBJECT, slot.is_in([OBJECT, COMPLEMENT])
    placing = tree.lemma.among(tree.language.locatives)[found["preposition"].to_numpy()]
    dated = parties.date[found["party"].to_numpy()]
    found = found.with_columns(dated=dated, elsewhere=~placing & ~dated)
    found = found.filter(
        is_plain(parties, found),
        # A name with no preposition is only someone who is addressed: "Come, Kitty".
        (slot != OBLIQUE) | pl.col("dated") | (pl.col("preposition") != tree.none),
        # In "A moved to B in 1990" and "A won a medal in 1990", the year is only the time of something else.
        ~pl.col("dated") | passive | (pl.col("thing").is_null() & ~pl.col("elsewhere").any().over(EVENT)),
        # "A sold B to C" says nothing of A and C alone, but "A won a medal at C" does.
        passive | direct | pl.col("noun").fill_null(True),
        ~pl.Series(tree.upos.among("AUX")[found["predicate"].to_numpy()]) | ~direct,
    )
    link = phrase(
        verb_phrase(parties, found),
        pl.when(~passive & ~direct).then(parties.word(found["thing"])),
        pl.lit(parties.arguments.words.prepositions(found["preposition"].to_numpy())),
    )
    return found.with_columns(tail="party", link=link, negated=NEGATED)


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
