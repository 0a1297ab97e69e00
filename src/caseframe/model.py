"""A model, with all its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from caseframe.corpus.files import PathLike
from caseframe.preferences.model import Preferences
from caseframe.storage.corpus import Corpus
from caseframe.storage.folders import CORPUS, check_target, read_file, read_manifest, write_folder
from caseframe.storage.preferences import pack_preferences, unpack_preferences

ENGLISH = "english"
DATA = Path(__file__).parent / "data"


@dataclass(frozen=True, eq=False)
class Model:
    """`trained_on` describes the input. `corpus` is None for a model that is kept without its text."""

    preferences: Preferences
    trained_on: Mapping[str, Any] = field(repr=False)
    corpus: Corpus | None = None

    def save(self, folder: PathLike, *, overwrite: bool = False, smallest: bool = False) -> None:
        """Write the model, and its corpus if it has one, whole or not at all. `smallest` compresses it harder."""
        from caseframe.storage.drafts import draft_folder

        check_target(Path(folder), overwrite=overwrite)
        with draft_folder(Path(folder)) as draft:
            self.write(Path(folder), draft, overwrite=overwrite, smallest=smallest)

    def write(self, folder: Path, draft: Path, *, overwrite: bool, smallest: bool = False) -> None:
        entry, files = pack_preferences(self.preferences, smallest=smallest)
        check_target(folder, overwrite=overwrite)  # The folder may have changed while the model was learning.
        description = {"trained_on": dict(self.trained_on), "preferences": entry}
        write_folder(folder, draft, description, files, self.corpus.folder if self.corpus else None)


def load(model: PathLike = ENGLISH) -> Model:
    """Open a model folder, or `english`, the bundled model. A folder of that name is `./english`."""
    folder = DATA / ENGLISH if model == ENGLISH else Path(model)
    manifest = read_manifest(folder)
    preferences = unpack_preferences(manifest["preferences"], partial(read_file, folder, manifest))
    corpus = Corpus((folder / CORPUS).resolve()) if (folder / CORPUS).is_dir() else None
    return Model(preferences, manifest["trained_on"], corpus)
