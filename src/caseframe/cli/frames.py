"""`caseframe frames`."""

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
def frames() -> None:
    """Which kinds of event do verbs describe, and with which roles?"""


@frames.command()
@options.inputs
@options.folder
@options.overwrite
@options.device
@options.frame_training
@options.reading
def train(**values: Any) -> None:
    """Learn frames from text, CoNLL-U, or files that mark arguments. Labels in INPUT are never trained on."""
    caseframe.learn(**values, only=["frames"], report=False)


@frames.command()
@options.inputs
@options.model
@options.labels(".conllu")
@options.reading
def label(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Give each verb its frame, and each argument its role. Where a file marks them, exactly those are labelled."""
    show_labels(load(model).frames, inputs, output, reading)


@frames.command()
@click.argument("name", required=False)
@options.model
@options.output
@options.top
def show(name: str | None, model: str, output: Path | None, top: int) -> None:
    """List the largest frames. Given a verb or a frame, list its frames' verbs, roles, fillers and examples."""
    check_output(output)
    show_table(load(model).frames.show(name, top=top), output)


@frames.command()
@options.inputs
@options.model
@options.output
@options.reading
def evaluate(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Score a model against labelled frames, beside the baselines."""
    check_output(output, inputs)
    show_table(caseframe.evaluate_frames(load(model).frames, inputs, reading=reading), output)
