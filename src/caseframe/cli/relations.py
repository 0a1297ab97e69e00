"""`caseframe relations`."""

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
def relations() -> None:
    """Which relations link the entities of a corpus?"""


@relations.command()
@options.inputs
@options.folder
@options.overwrite
@options.device
@options.relation_training
@options.reading
def train(**values: Any) -> None:
    """Learn relations from text, CoNLL-U with NER=, or OpenNRE's JSON Lines. Labels in INPUT are never trained on."""
    caseframe.learn(**values, only=["relations"], report=False)


@relations.command()
@options.inputs
@options.model
@options.labels(".jsonl")
@options.reading
def label(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Give each pair of entities its relation. A pair that was found, and not given, may have none."""
    show_labels(load(model).relations, inputs, output, reading)


@relations.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@options.model
@options.output
@options.reading
def facts(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """List each fact once, with its count and a source: those of some files, or else of the model's corpus."""
    check_output(output, inputs)
    show_table(load(model).relations.facts(inputs or None, reading=reading), output)


@relations.command()
@click.argument("name", required=False)
@options.model
@options.output
@options.top
def show(name: str | None, model: str, output: Path | None, top: int) -> None:
    """List the largest relations, or those with NAME in their phrases, with their types, pairs and an example."""
    check_output(output)
    show_table(load(model).relations.show(name, top=top), output)


@relations.command()
@options.inputs
@options.model
@options.output
@options.reading
def evaluate(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
    """Score a model against the pairs that have a label, beside the pair of entity types."""
    check_output(output, inputs)
    show_table(caseframe.evaluate_relations(load(model).relations, inputs, reading=reading), output)
