"""The table that roles are learnt from and given to: a row for each argument, with what is known of it.

It has the marked arguments of a file that has marks, with the text of each mark as its `label`. Otherwise it has
those of the events, and their verbs' modifiers. Where a verb tells of several events, an argument of just one has
that `variant`. A phrase that the sentence rejects has -1.
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.positions import KINDS, Kind, Positions
from caseframe.annotation.stance import STANCES
from caseframe.io import marks
from caseframe.io.sentences import schema
from caseframe.learning.features import codes
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tokens
from caseframe.syntax.words import plain_words

# What a feature can be made of. Each is a string, and "" where it does not apply.
ATTRIBUTES = "verb word class kind marker position relation case voice side modifier governor"
INSTANCE_SCHEMA = schema(
    f"sentence predicate_class predicate_token argument_token line predicate argument {ATTRIBUTES} "
    "negated stance variant label"
)
TRANSITIVE = [KINDS[kind] for kind in (Kind.SUBJECT, Kind.OBJECT, Kind.CLAUSE)]
# R- and C- point to a relative pronoun or the rest of an argument that has its own mark.
IS_LABELLED = ~pl.col("label").str.contains(r"^(\?$|[RC]-)")


def numbered(instances: pl.DataFrame) -> pl.DataFrame:
    """With a number for each `event`, one for each `place`, which is a position within an event, and the `valency`.

    An event is `transitive` if it is passive, or has an object or a clause.
    """
    event = pl.struct("sentence", "predicate_token").rle_id().cast(pl.Int64)
    instances = instances.with_columns(event=event, place=event * 2**24 + codes(instances["position"]))
    core = instances.select(pl.col("kind").is_in(TRANSITIVE) | (pl.col("voice") == "passive")).to_series()
    transitive = np.bincount(events := instances["event"].to_numpy(), core.to_numpy())[events] > 0
    return instances.with_columns(valency=pl.Series(["intransitive", "transitive"]).gather(transitive.astype(int)))


def instance_rows(arguments: Arguments) -> pl.DataFrame:
    tree, tokens, positions = arguments.tree, arguments.tree.tokens, Positions(arguments)
    if tokens["marks"].count():
        given = marks.marked_arguments(tokens).sort("predicate", "argument")
        predicate, marked, label = given["predicate"].to_numpy(), given["argument"].to_numpy(), given["label"]
        argument = positions.phrase(predicate, marked)
    else:
        predicate, marked = positions.found()
        argument, label = marked, pl.repeat(None, len(marked), dtype=pl.String, eager=True)
    kind, marker = positions.locate(predicate, argument)
    referent, lemmas = arguments.referent[argument], plain_words(tree.lemma.values).extend_constant("", 1)

    def lemma(chosen: Tokens) -> pl.Series:
        return lemmas.gather(tree.lemma.codes[chosen])

    cases = tree.feats.values.str.extract(r"\bCase=(\w+)").str.to_lowercase().extend_constant(None, 1).fill_null("")
    modifier = tree.first_child(tree.having(R.DETERMINER, R.ADJECTIVE, R.ADVERB) | tree.upos.among("NUM"))
    markers = lemma(np.where(kind == Kind.ADVERB, argument, marker))
    participles = np.flatnonzero(tree.verb[marker])  # "according to", not "accord to"
    markers = markers.scatter(participles, plain_words(tree.get("form", marker[participles])))
    nominal = arguments.nominals.event[predicate] & ~np.bool_(tokens["marks"].count())
    spelt, _ = arguments.predicates(predicate, nominal)
    table = pl.DataFrame(
        {
            "sentence": tree.get("sentence", predicate),
            "predicate_class": tree.get("upos", predicate),
            "predicate_token": tree.get("token", predicate),
            "argument_token": tree.get("token", marked),
            "line": tree.get("line", marked),
            "predicate": spelt,
            "argument": arguments.words.spelt.gather(referent),
            "verb": spelt.zip_with(pl.Series(nominal), lemma(predicate)),
            "word": lemma(referent),
            "class": tree.get("upos", referent),
            "kind": pl.Series(KINDS).gather(kind),
            "marker": markers,
            "relation": tree.get("deprel", marked),
            "case": cases.gather(tree.feats.codes[argument]),
            "voice": pl.Series(["active", "passive"]).gather(arguments.clauses.passive[predicate].astype(int)),
            "side": pl.Series(["after", "before"]).gather((marked < predicate).astype(int)),
            "modifier": lemma(modifier[argument]),
            "governor": tree.get("deprel", predicate),
            "negated": arguments.negated[predicate],
            "stance": pl.Series(STANCES).gather(arguments.stance[predicate]),
            "variant": positions.variants(predicate, argument),
            "label": label,
        }
    )
    # Where a language has no preposition, its case does the same work.
    by_case = (pl.col("marker") == "") & (pl.col("kind") == KINDS[Kind.OBLIQUE])
    table = table.with_columns(marker=pl.when(by_case).then(pl.col("case").replace("", "bare")).otherwise("marker"))
    position = pl.concat_str("kind", pl.col("marker").replace("", None), separator=" ", ignore_nulls=True)
    return table.with_columns(position=position)
