"""Options that several commands share."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args, get_type_hints

import click

from caseframe.cli.printing import show
from caseframe.errors import CaseframeError
from caseframe.io.output import check_distinct, check_output
from caseframe.io.reading import Reading
from caseframe.model import ENGLISH
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.slots import TUPLE_SLOTS
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.settings import choices_of

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False, allow_dash=True)


def column_choices(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise CaseframeError(f"--column takes SLOT=NAME, such as --column verb=V, not '{wrong[0]}'.")
    return dict(pair.split("=", 1) for pair in pairs)


inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
folder = click.option("--output", "-o", metavar="DIR", required=True, type=PATH, help="The folder for the model.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace a model that is already in the folder.")
device = click.option(
    "--device", type=click.Choice(["cpu", "gpu"]), help="Where to train. Default: a GPU if JAX has one."
)
model = click.option("--model", metavar="MODEL", default=ENGLISH, help="A trained model's folder. Default: english.")
top = click.option("--top", "-n", default=20, show_default=True, help="How many rows to list.")
columns = click.option(
    "--column",
    "columns",
    metavar="SLOT=NAME",
    multiple=True,
    callback=column_choices,
    help="The column that fills a slot. SLOT= leaves the slot out.",
)

READING = {
    "language": "A code such as en or de. Default: en for raw text, recognised for CoNLL-U.",
    "parser": "The name or folder of a spaCy pipeline. Default: the language's small one.",
    "text_column": "The column or field that holds the text.",
    "encoding": "The encoding of every file of INPUT. Files that options name are UTF-8.",
    "scheduler": "The address of a Dask scheduler, to parse and extract on its workers.",
    "skip_bad": "Leave out malformed records and sentences, and count them.",
    "aliases": "A table with the columns alias and name, whose names are merged.",
    "workers": "How many cores to work on. Default: all.",
}
TRAINING = {
    "method": "The model to train.",
    "seed": "The same seed and input give the same model.",
    "start": "A model to adapt: english, or a folder.",
    "pretrained": "Word vectors: a word2vec or GloVe file, or a hub model.",
    "min_count": "Leave out words seen fewer times. Default: to suit the corpus.",
    "passes": "The most passes over the data; 0 turns learning off. Default: to suit the corpus.",
    "dimensions": "The size of an embedding, or the number of latent classes.",
    "nouns": "One table of embeddings for all noun slots, or one each.",
    "optimizer": "How a network learns.",
}
ROLE_TRAINING = {name: TRAINING[name] for name in ("method", "seed", "start", "pretrained")} | {
    "priors": "A file of prior knowledge, or en, de or none. Default: that of the corpus's language.",
    "labelled": "A file with labelled roles, to train on as well. The model takes their names.",
    "passes": "The passes of reconstruction; 0 turns it off. Default: to suit the corpus.",
}
FRAME_TRAINING = ROLE_TRAINING | {
    "start": "A model to learn from as well: english, or a folder.",
    "pretrained": "A word2vec or GloVe file, or a hub model. A masked language model reads each use in context.",
    "labelled": "A file with labelled frames and roles, to train on as well. The model takes their names.",
    "teacher": "A masked language model, whose substitutes for each verb are learnt. Labelling does not need it.",
    "frames": "How many frames to make. Default: to suit the corpus.",
}
RELATION_TRAINING = {name: TRAINING[name] for name in ("method", "seed")} | {
    "relations": "The most relations to make. Default: to suit the corpus.",
    "priors": 'A file of seed phrases, with lines such as birthplace = "born in, native of".',
    "labelled": "JSON Lines with labelled pairs, to train on as well. The model takes their names.",
    "start": "A model whose relations serve as seeds: english, or a folder.",
    "pretrained": "A word2vec or GloVe file, or a hub model. A masked language model reads each pair in context.",
    "passes": "The steps or passes of learning; 0 turns it off. Default: to suit the method.",
    "losses": "For rescal, selectional and hybrid: what keeps the encoder from collapsing.",
}


def output(own: str = "") -> Decorator:
    """`own` is the ending of any other kind of file that the command can write."""
    text = f"A {own + ', ' if own else ''}.csv, .tsv or .parquet file. Default: a table on standard output."
    return click.option("--output", "-o", metavar="FILE", type=PATH, help=text)


def table(command: Command) -> Command:
    """The command gives a table to show or write. A bad `--output` is refused before the work."""

    @functools.wraps(command)
    def wrapper(output: Path | None, **values: Any) -> None:
        check_output(output, filter(None, [*values.get("inputs", ()), values.get("aliases")]))
        show(command(**values), output)

    return output()(wrapper)


def learning(command: Command) -> Command:
    return inputs(folder(overwrite(device(command))))


def grouped(name: str, build: Callable[..., Any], options: Mapping[str, Mapping[str, Any]]) -> Decorator:
    """Add `options` to a command, whose parameter `name` gets `build(**their values)`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> Any:
            if isinstance(values.get("output"), Path) and values.get("aliases"):
                check_distinct(values["output"], [values["aliases"]])
            group = build(**{field: values.pop(field) for field in options})
            return command(**values, **{name: group})

        for field, attributes in reversed(list(options.items())):
            click.option(f"--{field.replace('_', '-')}", **attributes)(wrapper)
        return wrapper

    return decorate


def option_type(hint: Any) -> Any:
    """Click's type for `int`, `str` or a `Literal`, each perhaps with None."""
    if hint is Any:
        return PATH
    return click.Choice(choices_of(hint), case_sensitive=False) if choices_of(hint) else (*get_args(hint), hint)[0]


def from_settings(name: str, settings: type, texts: Mapping[str, str]) -> Decorator:
    """An option for each of some fields of a dataclass, with that field's type and default."""
    hints = get_type_hints(settings)
    options = {
        field: {
            "type": option_type(hints[field]),
            "default": None if hints[field] is Any else getattr(settings, field),
            "help": text,
            "is_flag": hints[field] is bool or None,
        }
        for field, text in texts.items()
    }
    return grouped(name, settings, options)


reading = from_settings("reading", Reading, READING)
training = from_settings("preferences", PreferenceSettings, TRAINING)
role_training = from_settings("roles", RoleSettings, ROLE_TRAINING)
frame_training = from_settings("frames", FrameSettings, FRAME_TRAINING)
relation_training = from_settings("relations", RelationSettings, RELATION_TRAINING)
words = grouped(
    "words",
    lambda **words: {slot: word for slot, word in words.items() if word is not None},
    {slot: {"metavar": "WORD", "help": f"The {slot}."} for slot in TUPLE_SLOTS},
)
