"""The pretrained models and files that this user has named.

A model that needs one for labelling holds only its name. A stranger's model therefore can't have
a file read, or a download started, that the user has not asked for.
"""

import hashlib
import os
from pathlib import Path

from caseframe.errors import CaseframeError
from caseframe.io.files import PathLike, shareable
from caseframe.io.pipelines import cache_folder
from caseframe.io.replacing import replacing


def record_of(name: str) -> Path:
    return cache_folder() / "allowed" / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


def name_of(source: str) -> str:
    """A hub model's name, or that of a file or folder with its size."""
    if not (path := Path(source)).exists():
        return source
    return f"{shareable(source)} ({sum(p.stat().st_size for p in (path, *path.glob('*')) if p.is_file())} bytes)"


def allow(source: PathLike) -> str:
    """Let models use this pretrained model, file or folder. Training with it does that too. Gives its name."""
    path, name = Path(source), name_of(str(source))
    record_of(name).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(record_of(name)) as file:
        file.write(os.fsencode(path.resolve() if path.exists() else source))
    return name


def allowed(name: str) -> str:
    """Where the source of that name is."""
    if not record_of(name).exists() or name_of(source := os.fsdecode(record_of(name).read_bytes())) != name:
        raise CaseframeError(
            f"This model needs the pretrained '{name}', which is outside its folder. "
            "To let it be read, give its name or path to `caseframe allow`."
        )
    return source
