"""A model, with all its parts."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import polars as pl
from safetensors import SafetensorError
lazy from threadpoolctl import threadpool_limits

from caseframe.annotation.corpus import Corpus, open_corpus
from caseframe.annotation.reading import stored_corpus
from caseframe.errors import CaseframeError
from caseframe.io.files import Format, Inputs, PathLike, own_name
from caseframe.io.folders import CORPUS, REPORT, check_target, damaged, read_files, read_manifest, write_folder
from caseframe.io.inputs import Files, find_files
from caseframe.io.reading import Reading
from caseframe.learning.parts import Part
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.preferences.model import Preferences
from caseframe.models.settings import Settings
from caseframe.renaming import Names, renamed
from caseframe.report.html import Page
from caseframe.report.notebook import Shown
lazy from caseframe.applications.inference.answers import ask
lazy from caseframe.applications.inference.gaps import Expectations
lazy from caseframe.io.drafts import draft_folder
lazy from caseframe.models.frames.model import Frames
lazy from caseframe.models.relations.model import Relations
lazy from caseframe.models.roles.model import Roles
lazy from caseframe.report.building import Contents, Words
lazy from caseframe.report.sketches import sketch

log = logging.getLogger(__name__)

ENGLISH = "english"
DATA = Path(__file__).parent / "data"
PARTS = ("preferences", "roles", "frames", "relations")
# A table that a teacher gave the bundled model. `learn` makes none.
ENTAILMENTS = "entailments"
type TextSource = Inputs | Model | None


@dataclass(frozen=True, eq=False)
class Model:
    """`parts` gives each part when it is first used, so that a query pays for no other.

    `trained_on` describes the input. `corpus` is None for a model that is kept without its text.
    """

    parts: Mapping[str, Callable[[], Any]] = field(repr=False)
    trained_on: Mapping[str, Any] = field(repr=False)
    corpus: Corpus | None = None

    @classmethod
    def of(cls, trained_on: Mapping[str, Any], corpus: Corpus | None = None, **parts: Any) -> Model:
        return cls({name: partial(parts.__getitem__, name) for name in parts}, trained_on, corpus)

    @cached_property
    def preferences(self) -> Preferences:
        return self.part("preferences")

    @cached_property
    def roles(self) -> Roles:
        return replace(self.part("roles"), corpus=self.corpus)

    @cached_property
    def frames(self) -> Frames:
        return replace(self.part("frames"), corpus=self.corpus)

    @cached_property
    def relations(self) -> Relations:
        return replace(self.part("relations"), corpus=self.corpus)

    @cached_property
    def entailments(self) -> pl.DataFrame | None:
        return self.part(ENTAILMENTS) if ENTAILMENTS in self.parts else None

    @cached_property
    def expectations(self) -> Expectations:
        return Expectations(self.frames, self.preferences)

    def ask(
        self, question: str, text: TextSource = None, *, top: int | None = 20, reading: Reading | None = None
    ) -> pl.DataFrame:
        """Ranked answers to a who, what, where or when question, with their sentences. No rows if there is none.

        `text` is a string, a `Path` or list of files or model folders, or a model with its corpus: by default this one.
        """
        reading = replace(self.frames.parsing(reading), entities=True)
        found = self.find_text(text, reading)
        about = found.about if isinstance(found, Corpus) else self.trained_on
        reading = replace(reading, aliases=reading.aliases or about.get("aliases"))
        return ask(question, found, reading, self.frames, self.optional("preferences"), self.entailments, top)

    def infer(self, text: TextSource = None, *, top: int | None = 3, reading: Reading | None = None) -> pl.DataFrame:
        """The likely fillers of the roles that a text leaves empty. `text` is as for `ask`."""
        reading = self.frames.parsing(reading)
        return self.expectations.infer(self.find_text(text, reading), reading, top)

    def find_text(self, text: TextSource, reading: Reading) -> Corpus | Files | str:
        if isinstance(text, str):
            return text
        if text is None or isinstance(text, Model):
            if (corpus := (text or self).corpus) is None:
                raise CaseframeError("That model is kept without its corpus. Give the text.")
            return corpus
        files = find_files(text, reading)
        return stored_corpus(files[0].path) if [source.format for source in files] == [Format.MODEL] else files

    def optional(self, name: str) -> Any:
        return getattr(self, name) if name in self.parts else None

    def part(self, name: str) -> Any:
        if name not in self.parts:
            present = " and ".join(name for name in self.parts if name in PARTS)
            raise CaseframeError(
                f"This model has no {name}, only {present}. `caseframe learn` on text gives every part."
            )
        return self.parts[name]()

    def report(self, title: str = "Report") -> Page:
        """One HTML page that opens offline, and quotes the corpus. It has `save(path)`, and shows in a notebook."""
        return self.contents().page(title)

    def contents(self, words: Words | None = None) -> Contents:
        if self.corpus is None:
            raise CaseframeError(
                "A report quotes the corpus, and this model is kept without one. Use `caseframe learn` on text."
            )
        with threadpool_limits(1):
            words = words or report_words(self.corpus, partial(self.optional, "preferences"))
        about = {**self.trained_on, "parts": list(self.parts)}
        return Contents(self.corpus, about, words, self.optional("frames"), self.optional("relations"))

    def rename(
        self, *, roles: Names | None = None, frames: Names | None = None, relations: Names | None = None
    ) -> Model:
        """The same model with new names for old ones. `save` keeps them."""
        parts = renamed({name: self.part(name) for name in self.parts}, roles or {}, frames or {}, relations or {})
        return Model.of(self.trained_on, self.corpus, **parts)

    def _repr_html_(self) -> str:
        sizes = {name: f"{n:,}" for name, n in self.trained_on.items() if name in ("sentences", "tokens", "events")}
        about = {"parts": ", ".join(self.parts), **sizes, "corpus": "kept" if self.corpus else "not kept"}
        return Shown(pl.DataFrame([about]), 1)._repr_html_()

    def save(self, folder: PathLike, *, overwrite: bool = False, smallest: bool = False) -> None:
        """Write the model, and its corpus if it has one, whole or not at all. A report that is there is made anew.

        `smallest` compresses it harder, and keeps the weights of all but the preferences less precisely.
        """
        check_target(target := Path(folder), overwrite=overwrite)
        with draft_folder(target, partial(check_target, overwrite=overwrite)) as draft:
            self.write(target, draft, overwrite=overwrite, smallest=smallest, page=self.next_report(target))

    def next_report(self, folder: Path) -> str | None:
        """What takes the place of any report in `folder`. Without the corpus, this model's own report is kept."""
        if not (folder / REPORT).exists():
            return None
        if self.corpus:
            return self.report(own_name(folder)).html
        with suppress(CaseframeError):
            if read_manifest(folder)["trained_on"] == json.loads(json.dumps(dict(self.trained_on))):
                log.warning(f"{folder / REPORT} is kept as it was, with any old names: making it anew needs {CORPUS}/.")
                return (folder / REPORT).read_bytes().decode(errors="surrogateescape")
        return None

    def write(
        self, folder: Path, draft: Path, *, overwrite: bool, page: str | None, smallest: bool = False
    ) -> Corpus | None:
        """Gives the corpus in its new place."""
        description, files = {"trained_on": dict(self.trained_on)}, dict[str, bytes]()
        for name in self.parts:
            part, packer = getattr(self, name), Packer(name, smallest=smallest)
            if name == ENTAILMENTS:
                description[name], packer.tables["table"] = {}, part
            else:
                description[name] = {"settings": part.settings.packed(), **part.pack(packer)}
            files |= packer.files()
        if self.corpus:
            description[CORPUS] = self.corpus.fingerprints()
        check_target(folder, overwrite=overwrite)  # The folder may have changed while the model was learning.
        write_folder(folder, draft, description, files, self.corpus.folder if self.corpus else None, page)
        return open_corpus(folder, description)


def load(model: PathLike = ENGLISH, *, parts: Iterable[Part] = ()) -> Model:
    """Open a model folder, or `english`, the bundled model. A folder of that name is `./english`.

    `parts` are the encoder and decoders of your own that it was learnt with, if any.
    """
    folder = DATA / ENGLISH if model == ENGLISH else Path(model)
    manifest, own = read_manifest(folder), {type(part).__name__: part for part in parts}
    read = read_files(folder, manifest)

    def unpack(name: str) -> Any:
        try:
            files = Unpacker(name, read, own)
            if name == ENTAILMENTS:
                return files.table("table")
            return resolve_name(f"caseframe.models.{name}.model:{name.capitalize()}").unpack(manifest[name], files)
        except (KeyError, TypeError, ValueError, SafetensorError, pl.exceptions.PolarsError) as error:
            raise damaged(folder, f"its {name} can't be read ({type(error).__name__})") from None

    openers = {name: partial(unpack, name) for name in (*PARTS, ENTAILMENTS) if name in manifest}
    return Model(openers, manifest["trained_on"], open_corpus(folder, manifest))


def report_words(corpus: Corpus, wait_for: Callable[[], Preferences | None]) -> Words:
    sketches, preferences = sketch(corpus), wait_for()
    start = load().preferences if preferences and preferences.settings.start == ENGLISH else None
    return Words.of(sketches, preferences, start)


def load_start(name: str, settings: Settings) -> Any:
    """The part that these settings adapt, if any."""
    if settings.start is None:
        return None
    settings.check_start((start := getattr(load(settings.start), name)).settings)
    return start
