"""`caseframe roles`."""

from pathlib import Path
from typing import Any

import click

import caseframe
from caseframe.cli import options
from caseframe.cli.printing import show as show_table
from caseframe.cli.printing import show_labels
from caseframe.corpus.output import check_output
from caseframe.corpus.reading import Reading
from caseframe.model import load


@click.group()
def roles() -> None:
    """Which roles do a verb's arguments play?"""


@roles.command()
@options.inputs
@options.folder
@options.overwrite
@options.device
@options.role_training
@options.reading
def train(**values: Any) -> None:
    """Learn roles from text, CoNLL-U, or files that mark arguments. Labels in INPUT are never trained on."""
    caseframe.learn(**values, only=["roles"], report=False)


@roles.command()
@options.inputs
@options.model
@options.labels(".conllu")
@options.reading
def label(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Give each argument its role. Where a file marks arguments, exactly those are labelled."""
    show_labels(load(model).roles, inputs, output, reading)


@roles.command()
@click.argument("verb", required=False)
@options.model
@options.output
@options.top
def show(verb: str | None, model: str, output: Path | None, top: int) -> None:
    """List a verb's roles, or all roles, with their realisations, fillers and examples."""
    check_output(output)
    show_table(load(model).roles.show(verb, top=top), output)


@roles.command()
@options.inputs
@options.model
@options.output
@options.reading
def evaluate(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Score a model against labelled roles, beside the baselines."""
    check_output(output, inputs)
    show_table(caseframe.evaluate_roles(load(model).roles, inputs, reading=reading), output)
