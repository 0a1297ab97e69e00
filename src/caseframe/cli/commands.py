"""The `caseframe` group of commands, and those that belong to no part."""

import logging
from pathlib import Path
from typing import Any

import click
import polars as pl

import caseframe
from caseframe.cli import options
from caseframe.cli.inference import ask, infer
from caseframe.cli.parts import frames, relations, roles
from caseframe.cli.preferences import prefs
from caseframe.cli.printing import aligned, show
from caseframe.cli.reports import compare, rename, report
from caseframe.errors import printable
from caseframe.io.reading import Reading
from caseframe.model import DATA, PARTS


@click.group(
    commands=[prefs, roles, frames, relations, ask, infer, report, compare, rename],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(caseframe.__version__, message="caseframe %(version)s")
def app() -> None:
    """Learn who does what to whom from unlabelled text.

    An INPUT is a file or folder of text, JSON, CSV, TSV, Parquet or CoNLL-U, compressed or not, or - for standard
    input. With the extra `documents` it may be .docx, .pdf, .html or .epub.
    """


@app.command()
def demo() -> None:
    """Learn from a small sample, and run some queries."""
    sample = DATA / "sample.conllu"
    print("Learning from a small sample of parsed sentences.", flush=True)
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    model = caseframe.learn(sample, only=["preferences", "roles"])
    learnt, held = model.preferences, caseframe.load().preferences.rank("object", subject="surgeon", verb="hold", top=5)
    rows = [("Farmers", "drank", "tea"), ("Farmers", "drank", "letters"), ("Farmers", "drank", "zorbs")]
    stimuli = pl.DataFrame(rows, schema=["subject", "verb", "object"], orient="row")
    columns = ["sentence", "predicate", "negated", "slot", "preposition", "argument"]
    for title, table in {
        "The first events (caseframe extract)": caseframe.extract(sample).select(columns).head(8),
        "What is drunk? (caseframe prefs rank object --verb drink)": learnt.rank("object", verb="drink", top=5),
        "What is like reading? (caseframe prefs similar --verb read)": learnt.similar(verb="read", top=3),
        "Stimuli (caseframe prefs score)": learnt.score(stimuli)[:, :6],
        "Who gives what? (caseframe roles show give)": model.roles.show("give", top=3).drop("realisations"),
        "What does a surgeon hold? (the bundled english model)": held,
    }.items():
        print(f"\n{title}\n{aligned(table)}")
    print("\nNow try your own text: caseframe learn book.txt -o book, and open book/report.html")


@app.command()
@options.learning
@click.option("--only", type=click.Choice(["prefs", *PARTS]), multiple=True, help="Learn just this part. Repeatable.")
@click.option("--report/--no-report", default=True, help="Write DIR/report.html. Default: yes.")
@options.columns
@options.training
@options.reading
def learn(**values: Any) -> None:
    """Learn preferences, roles, frames and relations from a corpus, with a report. An interrupted run carries on."""
    caseframe.learn(**values)


@app.command()
@options.inputs
@click.option("--output", "-o", metavar="FILE", required=True, type=options.PATH, help="A .parquet, .tsv or .csv file.")
@options.reading
def extract(inputs: tuple[Path, ...], output: Path, reading: Reading) -> None:
    """Write the events of a corpus: a row for each argument of each predicate."""
    caseframe.extract(inputs, output, reading=reading)


@app.command()
@options.inputs
@options.output()
@options.reading
def entities(inputs: tuple[Path, ...], output: Path | None, reading: Reading) -> None:
    """Say who is who: a row for each name, pronoun and repeated noun, with the entity that it refers to."""
    if output is None:
        show(caseframe.entities(inputs, reading=reading))
    else:
        caseframe.entities(inputs, output, reading=reading)


@app.command()
@click.argument("source")
def allow(source: str) -> None:
    """Let a model from elsewhere use the pretrained model, file or folder that it asks for."""
    click.echo(printable(f"Models may now use {caseframe.allow(source)}."), err=True)
