"""A model, with all its parts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from caseframe.corpus.files import PathLike
from caseframe.errors import CaseframeError
from caseframe.preferences.model import Preferences
from caseframe.storage.corpus import Corpus
from caseframe.storage.folders import CORPUS, check_target, read_files, read_manifest, write_folder
from caseframe.storage.preferences import pack_preferences, unpack_preferences

if TYPE_CHECKING:
    from caseframe.learning.parts import Part
    from caseframe.roles.model import Roles

ENGLISH = "english"
DATA = Path(__file__).parent / "data"
PARTS = ("preferences", "roles")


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

    def part(self, name: str) -> Any:
        if name not in self.parts:
            present = " and ".join(self.parts)
            raise CaseframeError(
                f"This model has no {name}, only {present}. `caseframe learn` on text gives every part."
            )
        return self.parts[name]()

    def save(self, folder: PathLike, *, overwrite: bool = False, smallest: bool = False) -> None:
        """Write the model, and its corpus if it has one, whole or not at all.

        `smallest` compresses it harder, and halves the precision of the roles' weights.
        """
        from caseframe.storage.drafts import draft_folder

        check_target(Path(folder), overwrite=overwrite)
        with draft_folder(Path(folder)) as draft:
            self.write(Path(folder), draft, overwrite=overwrite, smallest=smallest)

    def write(self, folder: Path, draft: Path, *, overwrite: bool, smallest: bool = False) -> None:
        from caseframe.storage.roles import pack_roles

        packers: dict[str, Callable[..., Any]] = {"preferences": pack_preferences, "roles": pack_roles}
        description, files = {"trained_on": dict(self.trained_on)}, dict[str, bytes]()
        for name in self.parts:
            description[name], own = packers[name](getattr(self, name), smallest=smallest)
            files |= own
        check_target(folder, overwrite=overwrite)  # The folder may have changed while the model was learning.
        write_folder(folder, draft, description, files, self.corpus.folder if self.corpus else None)


def load(model: PathLike = ENGLISH, *, parts: Iterable["Part"] = ()) -> Model:
    """Open a model folder, or `english`, the bundled model. A folder of that name is `./english`.

    `parts` are the encoder and decoders of your own that its roles were learnt with, if any.
    """
    folder = DATA / ENGLISH if model == ENGLISH else Path(model)
    manifest, own = read_manifest(folder), {type(part).__name__: part for part in parts}
    read = read_files(folder, manifest)

    def roles() -> "Roles":
        from caseframe.storage.roles import unpack_roles

        return unpack_roles(manifest["roles"], read, own)

    openers = {"preferences": lambda: unpack_preferences(manifest["preferences"], read), "roles": roles}
    corpus = Corpus((folder / CORPUS).resolve()) if (folder / CORPUS).is_dir() else None
    return Model({name: openers[name] for name in PARTS if name in manifest}, manifest["trained_on"], corpus)
