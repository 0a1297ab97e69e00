"""`caseframe ask` and `caseframe infer`."""

from pathlib import Path

import click

import caseframe
from caseframe.cli import options
from caseframe.cli.printing import show
from caseframe.io.output import check_output
from caseframe.io.reading import Reading
from caseframe.model import load


@click.command()
@click.argument("question")
@options.inputs
@options.model
@options.output
@options.top
@options.reading
def ask(question: str, inputs: tuple[Path, ...], model: str, output: Path | None, top: int, reading: Reading) -> None:
    """Answer a who, what, where or when question. An INPUT may be a folder from learn, which is not parsed again."""
    check_output(output, inputs)
    show(load(model).ask(question, inputs, top=top, reading=reading), output)


@click.command()
@options.inputs
@options.model
@options.output
@click.option("--top", "-n", default=3, show_default=True, help="How many fillers to list from each origin.")
@click.option("--evaluate", is_flag=True, help="Instead, hide arguments and report how often each is restored.")
@options.reading
def infer(
    inputs: tuple[Path, ...], model: str, output: Path | None, top: int, evaluate: bool, reading: Reading
) -> None:
    """List the likely fillers of the roles that a text leaves empty, from its document and from the vocabulary."""
    check_output(output, inputs)
    if evaluate:
        show(caseframe.evaluate_cloze(load(model), inputs, reading=reading), output)
    else:
        show(load(model).infer(inputs, top=top, reading=reading), output)
