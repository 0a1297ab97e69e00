"""`caseframe prefs`."""

from pathlib import Path
from typing import Any

import click
import polars as pl

import caseframe
from caseframe.cli import options
from caseframe.cli.printing import show
from caseframe.errors import CaseframeError
from caseframe.io.files import Source
from caseframe.io.inputs import find_files
from caseframe.io.output import check_output
from caseframe.io.reading import Reading
from caseframe.model import ENGLISH, load
from caseframe.models.preferences.model import Order
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.stimuli import has_ratings, read_stimuli
lazy from caseframe.evaluation.ratings import evaluate_files


@click.group()
def prefs() -> None:
    """Which arguments does a verb prefer?"""


@prefs.command()
@options.learning
@options.columns
@options.training
@options.reading
def train(**values: Any) -> None:
    """Learn preferences from a corpus or from tables of tuples. The model keeps no text."""
    caseframe.learn(**values, only=["preferences"], keep_corpus=False)


@prefs.command()
@click.argument("table", type=options.PATH)
@options.model
@options.output()
@click.option("--target", metavar="SLOT", help="Add this slot's probability and association.")
@options.columns
@click.option("--encoding", default=Reading.encoding, help="The encoding of the table.")
def score(
    table: Path, model: str, output: Path | None, target: str | None, columns: dict[str, str], encoding: str
) -> None:
    """Score each row of a table. Higher is more plausible.

    TABLE is a CSV, TSV or .xlsx file, or - for standard input, with columns such as subject, verb and object.
    """
    check_output(output, [table])
    stimuli = read_stimuli(Source.of(table, encoding), columns)
    scored = load(model).preferences.score(stimuli.table, target=target, columns=stimuli.columns)
    show(scored, output, verbatim=stimuli.table.columns)


@prefs.command()
@click.argument("slot")
@options.words
@options.model
@options.table
@options.top
@click.option("--by", type=options.option_type(Order), default="score", help="What to sort by.")
def rank(slot: str, words: dict[str, str], model: str, top: int, by: Order) -> pl.DataFrame:
    """List the best fillers of a slot: rank object --verb drink."""
    return load(model).preferences.rank(slot, top=top, by=by, **words)


@prefs.command()
@options.words
@options.model
@options.table
@options.top
def similar(words: dict[str, str], model: str, top: int) -> pl.DataFrame:
    """List the words that behave most like one word: similar --verb drink."""
    return load(model).preferences.similar(top=top, **words)


@prefs.command()
@click.argument("slot")
@options.model
@click.option("--output", "-o", metavar="FILE", required=True, type=options.PATH, help="A .txt, .vec or .bin file.")
def export(slot: str, model: str, output: Path) -> None:
    """Write the embeddings of a slot's words in word2vec's format: export verb -o verbs.vec."""
    load(model).preferences.export(slot, output)


@prefs.command()
@options.inputs
@click.option("--model", metavar="MODEL", help="The model to compare with ratings. Default: english.")
@click.option("--ratings", metavar="COLUMN", help="The column of ratings. Default: rating.")
@click.option("--folds", default=10, show_default=True, help="The number of folds.")
@click.option("--slots", help="The slots to test, such as subject,verb,object.")
@options.columns
@options.table
@options.training
@options.reading
def evaluate(
    inputs: tuple[Path, ...], model: str | None, ratings: str | None, slots: str | None, **settings: Any
) -> pl.DataFrame:
    """Correlate a model with tables of ratings, or else cross-validate a method by pseudo-disambiguation."""
    files = find_files(inputs, settings["reading"])
    if not (model or ratings or any(map(has_ratings, files))):
        return caseframe.evaluate_pseudo(files, slots=slots.split(",") if slots else None, **settings)
    if settings["preferences"] != PreferenceSettings():
        raise CaseframeError("Ratings are compared with a trained model. Train one first, and give it as --model.")
    return evaluate_files(load(model or ENGLISH).preferences, files, ratings or "rating", settings["columns"])
