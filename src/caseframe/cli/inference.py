"""`caseframe ask` and `caseframe infer`."""

from pathlib import Path

import click
import polars as pl

import caseframe
from caseframe.cli import options
from caseframe.io.reading import Reading
from caseframe.model import load


@click.command()
@click.argument("question")
@options.inputs
@options.model
@options.table
@options.top
@options.reading
def ask(question: str, inputs: tuple[Path, ...], model: str, top: int, reading: Reading) -> pl.DataFrame:
    """Answer a who, what, where or when question. An INPUT may be a folder from learn, which is not parsed again."""
    return load(model).ask(question, inputs, top=top, reading=reading)


@click.command()
@options.inputs
@options.model
@options.table
@click.option("--top", "-n", default=3, show_default=True, help="How many fillers to list from each origin.")
@click.option("--evaluate", is_flag=True, help="Instead, hide arguments and report how often each is restored.")
@options.reading
def infer(inputs: tuple[Path, ...], model: str, top: int, evaluate: bool, reading: Reading) -> pl.DataFrame:
    """List the likely fillers of the roles that a text leaves empty, from its document and from the vocabulary."""
    if evaluate:
        return caseframe.evaluate_cloze(load(model), inputs, reading=reading)
    return load(model).infer(inputs, top=top, reading=reading)
