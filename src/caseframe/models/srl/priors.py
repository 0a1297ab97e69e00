"""Prior knowledge of roles, from files that a linguist can edit."""

import math
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from caseframe.annotation.positions import KINDS
from caseframe.errors import CaseframeError
from caseframe.io.files import open_text
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import LogLinear
from caseframe.learning.reconstruction import Reconstruction
from caseframe.models.srl.labellers import Layer

FOLDER = Path(__file__).parents[2] / "data" / "priors"
NONE = "none"
SECTIONS = ("once", "positions", "seeds", "frames")
# In logits: a role that a position rules out, and what a seed word adds.
IMPOSSIBLE = -40.0
SEED = 12.0
RELIABILITY = 0.93
TEMPLATES = (("kind",), ("position",), ("word",))


@dataclass(frozen=True)
class Priors:
    """positions: the odds of each role, for a kind or for a kind with a marker. seeds: the words of each role.

    frames: the verbs of each frame.
    """

    once: tuple[str, ...]
    positions: Mapping[str, Mapping[str, float]]
    seeds: Mapping[str, tuple[str, ...]]
    frames: Mapping[str, tuple[str, ...]]

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(role for odds in self.positions.values() for role in odds))

    def table(self) -> tuple[Vocabulary, np.ndarray]:
        """Rows of logits whose sum over `TEMPLATES` is log p0(role), up to a constant."""
        roles = self.roles

        def logits(position: str) -> np.ndarray:
            odds = self.positions[position]
            return np.array([math.log(odds[role]) if role in odds else IMPOSSIBLE for role in roles])

        rows = {("kind", kind): logits(kind) for kind in KINDS}
        rows |= {("position", p): logits(p) - logits(p.split()[0]) for p in self.positions if p not in KINDS}
        for role, words in self.seeds.items():
            for word in words:
                rows["word", word] = rows.get(("word", word), 0) + SEED * (np.array(roles) == role)
        entries = pl.DataFrame(list(rows), schema=["template", "value"], orient="row")
        return Vocabulary(TEMPLATES, entries), np.array([np.zeros(len(roles)), *rows.values()], np.float32)


def prior_layer(source: str) -> Layer:
    priors = read_priors(source)
    vocabulary, logits = priors.table()
    once = tuple(priors.roles.index(role) for role in priors.once if role in priors.roles)
    stage = Reconstruction(LogLinear(TEMPLATES), (), {"features": vocabulary}, {"features": logits})
    return Layer(tuple(priors.roles), once, (stage,), RELIABILITY)


def read_priors(source: str) -> Priors:
    """`none`, the code of a language that has a bundled file, or a path. Each builds on `none`."""
    bundled = FOLDER / f"{source.lower()}.toml"
    path = bundled if source.isalpha() and bundled.is_file() else Path(source)
    priors = Priors((), {}, {}, {})
    for file in (FOLDER / f"{NONE}.toml", path):
        try:
            with open_text(file) as text:
                priors = extended(priors, tomllib.loads(unicodedata.normalize("NFC", text.read())))
        except ValueError as error:
            raise CaseframeError(f"{file}: {error}. See {FOLDER / 'en.toml'} for an example.") from None
    return priors


def extended(base: Priors, file: Mapping[str, Any]) -> Priors:
    sections = {name.lower(): value for name, value in file.items()}
    if strange := set(sections) - set(SECTIONS):
        raise ValueError(f"'{min(strange)}' is not one of {', '.join(SECTIONS)}")
    positions = dict(base.positions)
    for name, odds in table_of(sections, "positions").items():
        kind, *markers = words(name, "a position") or ("",)
        if kind not in KINDS:
            raise ValueError(f"the position '{name}' does not start with one of {', '.join(KINDS)}")
        positions |= dict.fromkeys([f"{kind} {marker}" for marker in markers] or [kind], read_odds(name, odds))
    seeds = {role.lower(): words(seeds, f"the seeds of {role}") for role, seeds in table_of(sections, "seeds").items()}
    frames = {name: phrases(verbs, f"the verbs of {name}") for name, verbs in table_of(sections, "frames").items()}
    priors = Priors(words(sections.get("once", base.once), "once"), positions, {**base.seeds, **seeds}, frames)
    named = [*priors.seeds, *(priors.once if "once" in sections else ())]
    if unused := [role for role in named if role not in priors.roles]:
        raise ValueError(f"no position allows the role '{unused[0]}', so add it to one under [positions]")
    return priors


def table_of(sections: Mapping[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := sections.get(name, {}), dict):
        raise ValueError(f"{name} must be a section, headed [{name}]")
    return table


def words(value: Any, what: str) -> tuple[str, ...]:
    return tuple(word for phrase in phrases(value, what) for word in phrase.split())


def phrases(value: Any, what: str) -> tuple[str, ...]:
    """A list's items, or a string's parts: between its commas if it has any, and else between its spaces."""
    parts = value.split("," if "," in value else None) if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        raise ValueError(f"{what} must be words in quotes")
    return tuple(filter(None, (" ".join(part.lower().replace(",", " ").split()) for part in parts)))


def read_odds(position: str, value: Any) -> dict[str, float]:
    odds = {value: 1} if isinstance(value, str) else value
    numbers = list(odds.values()) if isinstance(odds, dict) else []
    if not numbers or not all(isinstance(n, int | float) and 0 < n < math.inf for n in numbers):
        raise ValueError(f"'{position}' needs a role in quotes, or roles with odds above zero, as in {{ time = 0.1 }}")
    if wrong := [role for role in odds if not role.replace("-", "").replace("_", "").isalnum()]:
        raise ValueError(f"the role '{wrong[0]}' must be one word, of letters, digits and hyphens")
    return {role.lower(): number / sum(odds.values()) for role, number in odds.items()}
