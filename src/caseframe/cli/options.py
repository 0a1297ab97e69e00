"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Argument, Option

from caseframe.corpus.reading import Reading
from caseframe.errors import CaseframeError
from caseframe.preferences.settings import PreferenceSettings
from caseframe.preferences.slots import SLOTS

Command = Callable[..., None]

Inputs = Annotated[
    list[Path],
    Argument(metavar="INPUT...", help="Files or folders: text, JSON Lines, CSV, TSV or CoNLL-U, compressed or not."),
]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the model.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A .csv, .tsv or .parquet file. Default: standard output.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a model that is already in the folder.")]
ModelName = Annotated[str, Option(metavar="MODEL", help="A folder from learn or train, or english.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="SLOT=NAME", help="The column that fills a slot. SLOT= leaves the slot out."),
]
Top = Annotated[int, Option("--top", "-n", help="How many words to list.")]

READING = {
    "language": "A code such as en or de. Default: en for raw text, recognised for CoNLL-U.",
    "parser": "The name or folder of a spaCy pipeline. Default: the language's small one.",
    "text_column": "The column or field that holds the text.",
    "encoding": "The encoding of the input.",
    "workers": "How many cores to read and parse on. Default: all.",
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


def grouped(name: str, build: Callable[..., Any], options: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """Show `options` in the place of a command's parameter `name`, which gets `build(**their values)`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            group = build(**{option.name: values.pop(option.name) for option in options})
            command(**values, **{name: group})

        own = [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(command).parameters.values() if p.name != name]
        wrapper.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *options)}
        return wrapper

    return decorate


def option(name: str, kind: Any, default: Any, text: str, panel: str) -> inspect.Parameter:
    annotation: Any = Annotated[kind, Option(help=text, rich_help_panel=panel, case_sensitive=False)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def from_settings(name: str, settings: type, texts: dict[str, str], panel: str) -> Callable[[Command], Command]:
    """An option for each field of a dataclass, with that field's type and default."""
    kinds = get_type_hints(settings)
    options = [option(field, kinds[field], getattr(settings, field), text, panel) for field, text in texts.items()]
    return grouped(name, settings, options)


with_reading = from_settings("reading", Reading, READING, "Reading")
with_training = from_settings("preferences", PreferenceSettings, TRAINING, "Training")
with_words = grouped(
    "words",
    lambda **words: {slot: word for slot, word in words.items() if word is not None},
    [option(slot, str | None, None, f"The {slot}.", "Words") for slot in SLOTS],
)


def column_choices(pairs: list[str] | None) -> dict[str, str]:
    choices = {}
    for pair in pairs or []:
        slot, equals, name = pair.partition("=")
        if not equals:
            raise CaseframeError(f"--column takes SLOT=NAME, such as --column verb=V, not '{pair}'.")
        choices[slot] = name
    return choices
