"""A table that merges names: *Lizzy* and *Eliza* are *Elizabeth Bennet*."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from caseframe.errors import CaseframeError, listed
from caseframe.io.files import Source
from caseframe.io.headers import find_header, key
from caseframe.io.tables import read_rows

Aliases = tuple[tuple[str, str], ...]


def alias_key(name: str) -> str:
    """Letter case, spaces and full stops don't count."""
    return "".join(unicodedata.normalize("NFC", name).lower().replace(".", "").split())


def read_aliases(source: str | Path | Mapping[str, str] | Aliases) -> Aliases:
    """Each alias's key with its name, from a table with the columns `alias` and `name`, or from a mapping."""
    if isinstance(source, str | Path):
        header = find_header(Source.of(source), ["alias", "name"])
        with header.explaining():
            if not {"alias", "name"} <= header.keys:
                raise CaseframeError(f"{source} needs the columns alias and name. Found: {listed(header.names)}.")
        places = [list(map(key, header.names)).index(column) for column in ("alias", "name")]
        rows = [(f"{source}, line {line}", *(cells[n] for n in places)) for line, cells in read_rows(header)]
    else:
        rows = [("The aliases", alias, name) for alias, name in dict(source).items()]
    names: dict[str, str] = {}
    for where, alias, name in rows:
        name = " ".join(unicodedata.normalize("NFC", name).split())
        if not (name and alias_key(alias)):
            raise CaseframeError(f"{where}: an alias or its name is empty. Fill it in, or delete the row.")
        for spelling in (alias, name):
            if alias_key(known := names.setdefault(alias_key(spelling), name)) != alias_key(name):
                raise CaseframeError(f"{where}: '{spelling}' stands for both '{known}' and '{name}'. Keep one.")
    return tuple(sorted(names.items()))
