"""Build the bundled `english` model from parsed Wikipedia, and for roles and frames from novels too.

python scripts/english/build.py WIKIPEDIA/*.conllu.xz --novels NOVELS -o src/caseframe/data/english
"""

import argparse
import logging
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import entailments
import numpy as np
import polars as pl
import teacher
from vocabulary import Vocabulary, build_vocabulary, inflections, widened

from caseframe import (
    Frames,
    FrameSettings,
    Model,
    Preferences,
    PreferenceSettings,
    Reading,
    Relations,
    RelationSettings,
    Roles,
    RoleSettings,
    load,
)
from caseframe.annotation.corpus import Corpus
from caseframe.io.inputs import find_files
from caseframe.models.frames.training import Design, train_frames
from caseframe.models.preferences.counts import add_counts, count_tuples, once
from caseframe.models.preferences.evidence import Evidence, gather
from caseframe.models.preferences.methods.product import Product, normalisers
from caseframe.models.preferences.slots import BITS, CLASSES
from caseframe.models.preferences.training import train_preferences
from caseframe.models.relations.training import train_relations
from caseframe.models.roles.training import train_roles
from caseframe.models.srl.summary import EXAMPLE, Summary

SETTINGS = PreferenceSettings(
    pretrained="sentence-transformers/all-mpnet-base-v2", min_count=40, passes=3, dimensions=96
)
ROLE_SETTINGS = RoleSettings(pretrained="sentence-transformers/all-MiniLM-L6-v2")
FRAME_SETTINGS = FrameSettings(
    dimensions=64, pretrained=SETTINGS.pretrained, teacher="distilbert/distilbert-base-uncased"
)
# Small enough to bundle. A general model leans harder on pretrained verbs than a study of one corpus should.
FRAME_DESIGN = Design(features=2_500, words=10_000, verb_vector_share=0.35, taught_uses=500_000)
# In each slot, the frequency list weighs as much as this many events.
LIST_WEIGHT = {"subject": 100_000, "object": 100_000, "recipient": 10_000, "oblique": 100_000, "noun": 100_000}
LIST_WEIGHT |= {"verb": 100_000, "adjective": 100_000}
# Each argument's fit to all the other words counts once, so a pair of arguments counts twice. Frequency counts half.
EMPHASIS = np.array([0.5, 2], np.float32)
WITH_NOVELS = ("roles", "frames")
MIN_ROLE_SHARE, MIN_FRAME_SHARE = 0.005, 0.03
HALF_PRECISION = ("projections", "prior", "normaliser")


def background(vocabulary: Vocabulary) -> pl.DataFrame:
    weight = pl.col("frequency") ** 0.75
    return pl.concat(
        vocabulary.of(CLASSES[slot]).select(slot=pl.lit(slot), word="lemma", count=total * weight / weight.sum())
        for slot, total in LIST_WEIGHT.items()
    )


def train(counts: pl.DataFrame, forms: pl.DataFrame, vocabulary: Vocabulary, taught: list[pl.DataFrame]) -> Preferences:
    """The teacher's tuples are learnt from, but `frequency` stays a count of the corpus alone."""
    vocabulary = widened(vocabulary)
    model = train_preferences(
        add_counts([counts, *(count_tuples(table, "The teacher") for table in taught)]),
        SETTINGS,
        forms=[
            forms.filter(pl.col("count") > 2).sort("count", "lemma", descending=[True, False]),
            vocabulary.forms,
            inflections(vocabulary.lemmas),
        ],
        background=background(vocabulary),
    )
    weights = compact(model) | {"emphasis": EMPHASIS}
    halved = {name: array.astype(np.float16) for name, array in weights.items() if name.startswith(HALF_PRECISION)}
    tuples = model.lexicon.encode(obliques_apart(counts)).lazy()
    return replace(model, tuples=tuples, weights=weights | halved, training={**model.training, "obliques_apart": True})


def compact(model: Preferences) -> dict[str, np.ndarray]:
    """Its weights in a quarter of the space, with a byte for each number of an embedding."""
    embeddings = Product(model.weights, model.lexicon).embeddings(np.arange(len(model.lexicon), dtype=np.int32))
    scales = np.abs(embeddings).max(axis=1).clip(1e-9) / 127
    rounded = {**model.weights, "embeddings": np.rint(embeddings / scales[:, None]).astype(np.int8), "scales": scales}
    return rounded | normalisers(rounded, model.lexicon)


def obliques_apart(counts: pl.DataFrame) -> pl.DataFrame:
    """Obliques counted with their verbs alone, in half the space."""
    core, oblique = ["subject", "object", "recipient"], ["preposition", "oblique"]
    repeats, bit = pl.col("repeats"), BITS["oblique"]
    return add_counts(
        [
            counts.filter(repeats & bit == 0).drop(oblique),
            counts.filter(once(["verb", "oblique"])).drop(core).with_columns(repeats=bit),
        ]
    )


def build_preferences(evidence: Evidence) -> Preferences:
    vocabulary = build_vocabulary(evidence.corpus.forms)
    taught = teacher.Teacher(vocabulary, SETTINGS.seed).teach()
    return train(evidence.count()[0], evidence.corpus.forms, vocabulary, list(taught.values()))


@cache
def learn_roles(corpus: Corpus) -> Roles:
    """From all of it, since the constructions that tell most are rare."""
    return train_roles(corpus, ROLE_SETTINGS, max_tokens=corpus.about["tokens"])


def build_roles(evidence: Evidence) -> Roles:
    roles = learn_roles(evidence.corpus)
    return replace(roles, summary=frequent(roles.summary, roles.summary.roles["verb"], MIN_ROLE_SHARE))


def build_frames(evidence: Evidence) -> Frames:
    design = replace(FRAME_DESIGN, roles=learn_roles(evidence.corpus).labellers[0])
    frames = train_frames(evidence.corpus, FRAME_SETTINGS, design=design)
    summary = frequent(frames.summary, frames.senses.table["verb"], MIN_FRAME_SHARE)
    return replace(
        frames, summary=summary, verb_roles=frequent_roles(frames.verb_roles, ["frame", "verb"], MIN_FRAME_SHARE)
    )


def build_relations(evidence: Evidence) -> Relations:
    """The labeller of given pairs keeps the counts of more than one pair, for the features of more than two."""
    model = train_relations(evidence.corpus, RelationSettings())
    counts, own = model.labeller.counts.multiply(model.labeller.counts > 1).tocsr(), model.labeller.multinomials
    kept = np.flatnonzero(counts.sum(1) > 2)
    own = replace(own, vocabulary=replace(own.vocabulary, entries=own.vocabulary.entries[kept]))
    return replace(model, labeller=replace(model.labeller, counts=counts[kept], multinomials=own))


def frequent_roles(roles: pl.DataFrame, key: list[str], min_share: float) -> pl.DataFrame:
    """What is frequent, with no pointers to examples: the model has no corpus."""
    count, total = pl.col("count"), pl.col("count").sum().over(key)
    return roles.filter(count >= 3, count >= min_share * total).with_columns(pl.col(EXAMPLE) * 0)


def frequent(summary: Summary, verbs: pl.Series, min_share: float) -> Summary:
    roles = frequent_roles(summary.roles, ["verb"], min_share)
    return Summary(roles, summary.forms.filter(pl.col("lemma").is_in(verbs.implode())))


def build_entailments(evidence: Evidence) -> pl.DataFrame:
    """The fillers of its sentences come from the preferences that are bundled now."""
    vocabulary = build_vocabulary(evidence.corpus.forms)
    questions = entailments.write_questions(evidence.corpus, vocabulary, load().preferences)
    return entailments.entailments(entailments.judge_both_ways(questions))


def main() -> None:
    builders = {"preferences": build_preferences, "roles": build_roles, "frames": build_frames}
    builders |= {"relations": build_relations, "entailments": build_entailments}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--novels", required=True, help="a folder of them")
    parser.add_argument("-o", "--output", required=True, type=Path)
    parser.add_argument(
        "--only", choices=builders, nargs="+", help="build these parts, and keep the others of the output"
    )
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("caseframe").setLevel(logging.INFO)
    kept = load(arguments.output) if arguments.only else None
    with TemporaryDirectory() as scratch:

        @cache
        def evidence(novels: bool) -> Evidence:
            files = find_files([*arguments.inputs, *[arguments.novels] * novels], Reading())
            return gather(files, Path(scratch, str(novels)), Reading(), {})

        parts = {
            name: build(evidence(name in WITH_NOVELS)) if name in (arguments.only or builders) else kept.part(name)
            for name, build in builders.items()
        }
        about = evidence(False).description | {"teacher": teacher.MODEL, "judge": entailments.JUDGE}
    model = Model.of(about, **parts)
    model.save(arguments.output, overwrite=True, smallest=True)


if __name__ == "__main__":
    main()
