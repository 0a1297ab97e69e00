"""`caseframe roles`, `frames` and `relations`, which have the same four commands."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import polars as pl

import caseframe
from caseframe.cli import options, printing
from caseframe.io.reading import Reading
from caseframe.model import load


def group_of(part: str, training: options.Decorator, ending: str, shown: str, **texts: str) -> click.Group:
    """`ending` is that of the part's own kind of labelled file, `shown` what `show` takes, and `texts` are the help."""
    group = click.Group(part, help=texts["group"])

    @group.command(help=f"{texts['train']} Labels in INPUT are never trained on.")
    @options.learning
    @training
    @options.reading
    def train(**values: Any) -> None:
        caseframe.learn(**values, only=[part], report=False)

    @group.command(help=texts["label"])
    @options.inputs
    @options.model
    @options.output(ending)
    @options.reading
    def label(inputs: tuple[Path, ...], model: str, output: Path | None, reading: Reading) -> None:
        if (table := getattr(load(model), part).label_files(inputs, output, reading=reading)) is not None:
            printing.show(table)

    @group.command(help=texts["show"])
    @click.argument("name", metavar=f"[{shown}]", required=False)
    @options.model
    @options.table
    @options.top
    def show(name: str | None, model: str, top: int) -> pl.DataFrame:
        return getattr(load(model), part).show(name, top=top)

    @group.command(help=f"Score a model against labelled {part}, beside its baselines.")
    @options.inputs
    @options.model
    @options.table
    @options.reading
    def evaluate(inputs: tuple[Path, ...], model: str, reading: Reading) -> pl.DataFrame:
        return getattr(caseframe, f"evaluate_{part}")(getattr(load(model), part), inputs, reading=reading)

    return group


roles = group_of(
    "roles",
    options.role_training,
    ".conllu",
    "VERB",
    group="Which roles do a verb's arguments play?",
    train="Learn roles from text, CoNLL-U, or files that mark arguments.",
    label="Give each argument its role. Where a file marks arguments, exactly those are labelled.",
    show="List a verb's roles, or all roles, with their realisations, fillers and examples.",
)
frames = group_of(
    "frames",
    options.frame_training,
    ".conllu",
    "VERB|FRAME",
    group="Which kinds of event do verbs describe, and with which roles?",
    train="Learn frames from text, CoNLL-U, or files that mark arguments.",
    label="Give each verb its frame, and each argument its role. Where a file marks them, exactly those are labelled.",
    show="List the largest frames. Given a verb or a frame, list its frames' verbs, roles, fillers and examples.",
)
relations = group_of(
    "relations",
    options.relation_training,
    ".jsonl",
    "NAME",
    group="Which relations link the entities of a corpus?",
    train="Learn relations from text, CoNLL-U with NER=, or OpenNRE's JSON Lines.",
    label="Give each pair of entities its relation. A pair that was found, and not given, may have none.",
    show="List the largest relations, or those with NAME in their phrases, with their types, pairs and an example.",
)


@relations.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@options.model
@options.output(".graphml")
@click.option("--all-stances", is_flag=True, help="Also list what is negated, denied, agreed or only possible, apart.")
@options.reading
def facts(inputs: tuple[Path, ...], model: str, output: Path | None, all_stances: bool, reading: Reading) -> None:
    """List each fact once, with its count and its sources: those of some files, or else of the model's corpus."""
    find = partial(load(model).relations.facts, inputs or None, reading=reading, all_stances=all_stances)
    if output is None:
        printing.show(find())
    else:
        find(output=output)
