"""The `caseframe` command."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option, Typer

import caseframe
from caseframe.cli import preferences as prefs
from caseframe.cli.options import Columns, Folder, Inputs, Overwrite, column_choices, with_reading, with_training
from caseframe.cli.printing import aligned
from caseframe.corpus.reading import Reading
from caseframe.errors import CaseframeError
from caseframe.model import DATA
from caseframe.preferences.settings import PreferenceSettings

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(prefs.app, name="prefs")


def print_version(wanted: bool) -> None:
    if wanted:
        print(f"caseframe {caseframe.__version__}")
        raise Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", help="Show the version.", callback=print_version)] = False,
) -> None:
    """Learn who does what to whom from unlabelled text."""


@app.command()
def demo() -> None:
    """Learn from a small sample, and run some queries."""
    import polars as pl

    sample = DATA / "sample.conllu"
    print("Learning from a small sample of parsed sentences.", flush=True)
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    learnt, english = caseframe.learn(sample).preferences, caseframe.load().preferences
    rows = [("Farmers", "drank", "tea"), ("Farmers", "drank", "letters"), ("Farmers", "drank", "zorbs")]
    stimuli = pl.DataFrame(rows, schema=["subject", "verb", "object"], orient="row")
    columns = ["sentence", "predicate", "negated", "slot", "preposition", "argument"]
    for title, table in {
        "The first events (caseframe extract)": caseframe.extract(sample).select(columns).head(8),
        "What is drunk? (caseframe prefs rank object --verb drink)": learnt.rank("object", verb="drink", top=5),
        "What is like reading? (caseframe prefs similar --verb read)": learnt.similar(verb="read", top=3),
        "Stimuli (caseframe prefs score)": learnt.score(stimuli)[:, :6],
        "What does a surgeon hold? (the bundled english model)": english.rank(
            "object", subject="surgeon", verb="hold", top=5
        ),
    }.items():
        print(f"\n{title}\n{aligned(table)}")
    print("\nNow try your own text: caseframe learn book.txt -o book")


@app.command()
@with_training
@with_reading
def learn(
    inputs: Inputs,
    output: Folder,
    reading: Reading,
    preferences: PreferenceSettings,
    only: Annotated[Literal["prefs", "preferences"] | None, Option(help="Learn this part alone.")] = None,
    column: Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn a model from a corpus, and keep its sentences and events. An interrupted run carries on."""
    columns = column_choices(column)
    caseframe.learn(inputs, output, preferences=preferences, reading=reading, columns=columns, overwrite=overwrite)


@app.command()
@with_reading
def extract(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .parquet, .tsv or .csv file.")],
    reading: Reading,
) -> None:
    """Write the events of a corpus: a row for each argument of each predicate."""
    caseframe.extract(inputs, output, reading=reading)


def main() -> None:
    # A training step is too small to share: on two cores, one JAX thread is faster than two.
    os.environ.setdefault("PJRT_NPROC", "1")
    log = logging.getLogger("caseframe")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except CaseframeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}. Check the path, its permissions and the free space.")
