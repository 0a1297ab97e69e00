"""Which entities of a sentence its tree connects closely enough to state a fact, and by which phrase.

Most pairs in a sentence are unrelated. These are kept:

    a verb's subject with its other arguments        A bought B; B was bought by A; A lived in B
    the subject of a passive with its obliques       A was born in B
    an entity with the owner of a noun that it is    A is the capital of B; A, B's president
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import COMPLEMENT, OBJECT, OBLIQUE, RECIPIENT, SUBJECT, Arguments
from caseframe.annotation.clauses import Clauses
from caseframe.annotation.events import normalised
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Column, Tree
from caseframe.syntax.words import spell_prepositions, spell_words

# spaCy's types that count and measure are no entities here. Its dates can be tails only.
NUMBERS = ["CARDINAL", "ORDINAL", "PERCENT", "QUANTITY", "MONEY", "TIME"]
DATES = ["DATE"]
# In a longer list of subjects or objects, the later ones are left out: lists multiply.
MAX_IN_SLOT = 10
APPOSITIONS = "appos app"
OWNERS = "poss nmod:poss ag"


def find_links(tree: Tree, entities: pl.DataFrame) -> pl.DataFrame:
    """The `sentence`, `head_root`, `tail_root` and `link` of each."""
    tokens, clauses, label = tree.tokens, Clauses(tree), Column(tree.tokens["deprel"], lower=True)
    kinds = tokens.select("sentence", root="token").join(entities, ["sentence", "root"], "left", maintain_order="left")
    kind = kinds["type"].str.to_uppercase().extend_constant(None, 1)
    entity = (~kind.is_in(NUMBERS)).fill_null(False).to_numpy() & ~tree.upos.among("ADJ ADV")
    # "Two years" is a date to spaCy, and so is "Tuesday".
    entity &= (
        ~(kind.is_in(DATES) & ~kinds["name"].str.contains(r"\d{3}").extend_constant(None, 1))
        .fill_null(False)
        .to_numpy()
    )
    name, noun = entity & ~kind.is_in(DATES).fill_null(True).to_numpy(), tree.upos.among("NOUN") & ~entity
    words = normalised(spell_words(tree, tree.index)).str.to_lowercase()
    preposition = tree.first_child(tree.having(R.PREPOSITION))

    # In "the poet Keats wrote", and "her son, Tom, left", the noun stands for the name.
    apposed = tree.first_child(label.among(APPOSITIONS) & name)
    referent = np.where(noun & (apposed != tree.none), apposed, tree.index)
    links = Arguments(tree, clauses).links().sort("predicate", "slot", "argument")
    predicate = links["predicate"].to_numpy()
    unreal = (clauses.modal != tree.none) | (clauses.infinitive & ~tree.having(R.CONJUNCT)) | clauses.negated
    links = links.filter(
        ~unreal[tree.climb(clauses.conjoined)][predicate] & ~unreal[predicate] & ~links["excluded"].to_numpy()
    )
    links = links.filter(pl.int_range(pl.len()).over("predicate", "slot") < MAX_IN_SLOT)
    predicate, argument, slot = (links[column].to_numpy() for column in ("predicate", "argument", "slot"))
    links = links.with_columns(
        verb=words.gather(predicate),
        marker=normalised(spell_prepositions(tree, links["preposition"].to_numpy())),
        entity=referent[argument],
    )
    leads = (slot == SUBJECT) | ((slot == OBJECT) & clauses.passive[predicate])
    heads = links.filter(leads & name[referent[argument]]).select("predicate", head="entity", lead="slot")
    tails = links.filter(entity[referent[argument]] & np.isin(slot, (OBJECT, RECIPIENT, OBLIQUE, COMPLEMENT)))
    objects = links.filter(slot == OBJECT).unique("predicate", keep="first")
    objects = objects.select(
        "predicate", thing=words.gather(objects["argument"]), named=~noun[referent[objects["argument"].to_numpy()]]
    )
    verbal = heads.join(tails, on="predicate").join(objects, on="predicate", how="left")
    passive, direct = pl.col("lead") == OBJECT, pl.col("slot").is_in([OBJECT, COMPLEMENT])
    verb = verbal["predicate"].to_numpy()
    verbal = verbal.filter(
        pl.col("slot") != pl.col("lead"),
        # "A sold B to C" says nothing of A and C alone, but "A won a medal at C" does.
        passive | direct | ~pl.col("named").fill_null(False),
        # Nor does "A became king in B", "A forced B to leave" or "A said in B that...".
        (pl.col("slot") == COMPLEMENT) | ~tree.governs(R.COMPLEMENT, R.CLAUSE, R.OPEN_CLAUSE)[verb],
        ~tree.upos.among("AUX")[verb],
    )
    participle = tokens["form"].gather(verbal["predicate"]).str.to_lowercase()
    particle = pl.col("verb").str.extract(r" (.+)")
    parts = (
        pl.when(passive)
        .then(pl.concat_str(pl.lit(participle), particle, separator=" ", ignore_nulls=True))
        .otherwise("verb"),
        pl.when(~passive & ~direct).then("thing"),
        "marker",
    )
    verbal = verbal.select("head", tail="entity", phrase=pl.concat_str(*parts, separator=" ", ignore_nulls=True))

    # The nouns that an entity is said to be.
    said = links.filter((slot == COMPLEMENT) & noun[argument] & ~tree.governs(R.OBJECT)[predicate])
    said = heads.join(said, on="predicate").select("head", noun="argument")
    after = np.flatnonzero(label.among(APPOSITIONS) & noun & name[tree.head])
    before = np.flatnonzero(referent != tree.index)
    nouns = pl.concat(
        [said, pl.DataFrame({"head": np.append(tree.head[after], referent[before]), "noun": np.append(after, before)})]
    )
    owned = np.flatnonzero(
        name & noun[tree.head] & (label.among(OWNERS) | (preposition != tree.none)) & ~tree.having(R.CONJUNCT)
    )
    marker = (
        normalised(spell_prepositions(tree, preposition[owned])).fill_null(tree.language.name_links).replace("", None)
    )
    owners = pl.DataFrame(
        {"noun": tree.head[owned], "tail": owned, "word": words.gather(tree.head[owned]), "marker": marker}
    )
    nominal = nouns.join(owners, on="noun")
    nominal = nominal.select("head", "tail", phrase=pl.concat_str("word", "marker", separator=" ", ignore_nulls=True))

    found = (
        pl.concat([verbal, nominal])
        .filter(pl.col("head") != pl.col("tail"))
        .sort(pl.all())
        .unique(["head", "tail"], keep="first")
    )
    roots = {f"{side}_root": tokens["token"].gather(found[side]) for side in ("head", "tail")}
    return pl.DataFrame({"sentence": tokens["sentence"].gather(found["head"]), **roots, "link": found["phrase"]})
