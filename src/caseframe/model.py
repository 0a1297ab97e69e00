"""A model, with all its parts."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from safetensors import SafetensorError

from caseframe.annotation.corpus import Corpus
from caseframe.errors import CaseframeError
from caseframe.io.files import PathLike, own_name
from caseframe.io.folders import (
    CORPUS,
    REPORT,
    check_target,
    damaged,
    parquet,
    read_files,
    read_manifest,
    write_folder,
)
from caseframe.io.reading import Reading
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.storage import pack_preferences, unpack_preferences

if TYPE_CHECKING:
    from caseframe.applications.inference.gaps import Expectations
    from caseframe.applications.inference.texts import Text
    from caseframe.learning.parts import Part
    from caseframe.models.frames.model import Frames
    from caseframe.models.relations.model import Relations
    from caseframe.models.roles.model import Roles
    from caseframe.report.html import Page

log = logging.getLogger(__name__)

ENGLISH = "english"
DATA = Path(__file__).parent / "data"
PARTS = ("preferences", "roles", "frames", "relations")
# A table that a teacher gave the bundled model. `learn` makes none.
ENTAILMENTS = "entailments"


@dataclass(frozen=True, eq=False)
class Model:
    """`parts` gives each part when it is first used, so that a query pays for no other.

    `trained_on` describes the input. `corpus` is None for a model that is kept without its text.
    """

    parts: Mapping[str, Callable[[], Any]] = field(repr=False)
    trained_on: Mapping[str, Any] = field(repr=False)
    corpus: Corpus | None = None

    @classmethod
    def of(cls, trained_on: Mapping[str, Any], corpus: Corpus | None = None, **parts: Any) -> "Model":
        return cls({name: partial(parts.__getitem__, name) for name in parts}, trained_on, corpus)

    @cached_property
    def preferences(self) -> Preferences:
        return self.part("preferences")

    @cached_property
    def roles(self) -> "Roles":
        return replace(self.part("roles"), corpus=self.corpus)

    @cached_property
    def frames(self) -> "Frames":
        return replace(self.part("frames"), corpus=self.corpus)

    @cached_property
    def relations(self) -> "Relations":
        return replace(self.part("relations"), corpus=self.corpus)

    @cached_property
    def entailments(self) -> pl.DataFrame | None:
        return self.part(ENTAILMENTS) if ENTAILMENTS in self.parts else None

    @cached_property
    def expectations(self) -> "Expectations":
        from caseframe.applications.inference.gaps import Expectations

        return Expectations(self.frames, self.preferences)

    def ask(
        self, question: str, text: "Text" = None, *, top: int | None = 20, reading: Reading | None = None
    ) -> pl.DataFrame:
        """Ranked answers to a who, what, where or when question, with their sentences. No rows if there is none.

        `text` is a string, or a `Path` or list of files, or a model with its corpus. By default it is this one.
        """
        from caseframe.applications.inference.texts import ask

        return ask(self, question, text, reading or Reading(), top)

    def infer(self, text: "Text" = None, *, top: int | None = 3, reading: Reading | None = None) -> pl.DataFrame:
        """The likely fillers of the roles that a text leaves empty. `text` is as for `ask`."""
        from caseframe.applications.inference.texts import infer

        return infer(self, text, reading or Reading(), top)

    def part(self, name: str) -> Any:
        if name not in self.parts:
            present = " and ".join(name for name in self.parts if name in PARTS)
            raise CaseframeError(
                f"This model has no {name}, only {present}. `caseframe learn` on text gives every part."
            )
        return self.parts[name]()

    def report(self, title: str = "Report") -> "Page":
        """One HTML page that opens offline, and quotes the corpus. It has `save(path)`, and shows in a notebook."""
        from caseframe.report.building import build_report

        return build_report(self, title)

    def rename(
        self,
        *,
        roles: Mapping[str, str] | None = None,
        frames: Mapping[str, str] | None = None,
        relations: Mapping[str, str] | None = None,
    ) -> "Model":
        """The same model with new names for old ones. `save` keeps them."""
        from caseframe.renaming import renamed

        parts = renamed({name: self.part(name) for name in self.parts}, roles or {}, frames or {}, relations or {})
        return Model.of(self.trained_on, self.corpus, **parts)

    def _repr_html_(self) -> str:
        from caseframe.report.notebook import Shown

        sizes = {
            name: f"{self.trained_on[name]:,}" for name in ("sentences", "tokens", "events") if name in self.trained_on
        }
        about = {"parts": ", ".join(self.parts), **sizes, "corpus": "kept" if self.corpus else "not kept"}
        return Shown(pl.DataFrame([about]), 1)._repr_html_()

    def save(self, folder: PathLike, *, overwrite: bool = False, smallest: bool = False) -> None:
        """Write the model, and its corpus if it has one, whole or not at all. A report that is there is made anew.

        `smallest` compresses it harder, and keeps the weights of all but the preferences less precisely.
        """
        from caseframe.io.drafts import draft_folder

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
            description[name], own = pack(name, getattr(self, name), smallest=smallest)
            files |= own
        if self.corpus:
            description[CORPUS] = self.corpus.fingerprints()
        check_target(folder, overwrite=overwrite)  # The folder may have changed while the model was learning.
        write_folder(folder, draft, description, files, self.corpus.folder if self.corpus else None, page)
        return open_corpus(folder, description)


def open_corpus(folder: Path, manifest: Mapping[str, Any]) -> Corpus | None:
    if not (folder / CORPUS).is_dir():
        return None
    return Corpus((folder / CORPUS).resolve(), manifest["trained_on"].get("sentences"), manifest.get(CORPUS))


def load(model: PathLike = ENGLISH, *, parts: Iterable["Part"] = ()) -> Model:
    """Open a model folder, or `english`, the bundled model. A folder of that name is `./english`.

    `parts` are the encoder and decoders of your own that it was learnt with, if any.
    """
    folder = DATA / ENGLISH if model == ENGLISH else Path(model)
    manifest, own = read_manifest(folder), {type(part).__name__: part for part in parts}
    read = read_files(folder, manifest)
    openers = {
        name: partial(opened, folder, name, manifest[name], read, own)
        for name in (*PARTS, ENTAILMENTS)
        if name in manifest
    }
    return Model(openers, manifest["trained_on"], open_corpus(folder, manifest))


def pack(name: str, part: Any, *, smallest: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A part's entry in the manifest, and its files."""
    if name == "preferences":
        return pack_preferences(part, smallest=smallest)
    if name == ENTAILMENTS:
        return {}, {f"{name}/table.parquet": parquet(part, smallest=smallest)}
    from caseframe.models.packing import Packer

    packer = Packer(name, smallest=smallest)
    return import_module(f"caseframe.models.{name}.storage").pack(part, packer), packer.files()


def opened(folder: Path, name: str, *arguments: Any) -> Any:
    try:
        return unpack(name, *arguments)
    except (KeyError, TypeError, ValueError, SafetensorError, pl.exceptions.PolarsError) as error:
        raise damaged(folder, f"its {name} can't be read ({type(error).__name__})") from None


def unpack(name: str, entry: Mapping[str, Any], read: Callable[[str], bytes], own: Mapping[str, "Part"]) -> Any:
    if name == "preferences":
        return unpack_preferences(entry, read)
    if name == ENTAILMENTS:
        return pl.read_parquet(read(f"{name}/table.parquet"))
    from caseframe.models.packing import Unpacker

    return import_module(f"caseframe.models.{name}.storage").unpack(entry, Unpacker(name, read, own))
