"""`caseframe prefs`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import caseframe
from caseframe.cli.options import (
    Columns,
    Folder,
    Inputs,
    ModelName,
    Output,
    Overwrite,
    Top,
    column_choices,
    with_reading,
    with_training,
    with_words,
)
from caseframe.cli.printing import show
from caseframe.corpus.output import check_output
from caseframe.corpus.reading import Reading
from caseframe.errors import CaseframeError
from caseframe.model import ENGLISH, load
from caseframe.preferences.model import Order
from caseframe.preferences.settings import PreferenceSettings
from caseframe.preferences.stimuli import has_ratings, read_stimuli

app = Typer(help="Which arguments does a verb prefer?", no_args_is_help=True)


@app.command()
@with_training
@with_reading
def train(
    inputs: Inputs,
    output: Folder,
    reading: Reading,
    preferences: PreferenceSettings,
    column: Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn preferences from a corpus or from tables of tuples. The model keeps no text."""
    columns = column_choices(column)
    caseframe.learn(
        inputs,
        output,
        preferences=preferences,
        reading=reading,
        columns=columns,
        keep_corpus=False,
        overwrite=overwrite,
    )


@app.command()
def score(
    table: Annotated[Path, Argument(help="A CSV or TSV file with columns such as subject, verb and object.")],
    model: ModelName = ENGLISH,
    output: Output = None,
    target: Annotated[str | None, Option(metavar="SLOT", help="Add this slot's probability and association.")] = None,
    column: Columns = None,
    encoding: Annotated[str, Option(help="The encoding of the table.")] = Reading.encoding,
) -> None:
    """Score each row of a table. Higher is more plausible."""
    check_output(output, [table])
    stimuli = read_stimuli(table, column_choices(column), encoding)
    scored = load(model).preferences.score(stimuli.table, target=target, columns=stimuli.columns)
    show(scored, output, verbatim=stimuli.table.columns)


@app.command()
@with_words
def rank(
    slot: Annotated[str, Argument(help="The slot to fill, such as object.")],
    words: dict[str, str],
    model: ModelName = ENGLISH,
    output: Output = None,
    top: Top = 20,
    by: Annotated[Order, Option(help="What to sort by.")] = "score",
) -> None:
    """List the best fillers of a slot: rank object --verb drink."""
    check_output(output)
    show(load(model).preferences.rank(slot, top=top, by=by, **words), output)


@app.command()
@with_words
def similar(words: dict[str, str], model: ModelName = ENGLISH, output: Output = None, top: Top = 20) -> None:
    """List the words that behave most like one word: similar --verb drink."""
    check_output(output)
    show(load(model).preferences.similar(top=top, **words), output)


@app.command()
@with_training
@with_reading
def evaluate(
    inputs: Inputs,
    reading: Reading,
    preferences: PreferenceSettings,
    model: Annotated[str | None, Option(metavar="MODEL", help="The model to compare with ratings.")] = None,
    ratings: Annotated[str | None, Option(metavar="COLUMN", help="The column of ratings. Default: rating.")] = None,
    folds: Annotated[int, Option(help="The number of folds.")] = 10,
    slots: Annotated[str | None, Option(help="The slots to test, such as subject,verb,object.")] = None,
    column: Columns = None,
    output: Output = None,
) -> None:
    """Correlate a model with tables of ratings, or else cross-validate a method by pseudo-disambiguation."""
    check_output(output, inputs)
    columns = column_choices(column)
    if model or ratings or any(has_ratings(path, reading.encoding) for path in inputs):
        if preferences != PreferenceSettings():
            raise CaseframeError("Ratings are compared with a trained model. Train one first, and give it as --model.")
        from caseframe.evaluation.ratings import evaluate_files

        trained = load(model or ENGLISH).preferences
        show(evaluate_files(trained, inputs, ratings or "rating", columns, reading.encoding), output)
    else:
        chosen = slots.split(",") if slots else None
        results = caseframe.evaluate_pseudo(
            inputs, preferences=preferences, folds=folds, slots=chosen, reading=reading, columns=columns
        )
        show(results, output)
