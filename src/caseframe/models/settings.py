"""What the settings of all models share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, get_args, get_type_hints

from caseframe.errors import CaseframeError
from caseframe.io.files import shareable

# Settings that name a file, a folder or a hub model.
SOURCES = ("priors", "labelled", "pretrained", "teacher", "start")
# Settings that have no option of the command.
OWN_PARTS = ("features", "encoder", "decoders")
BOUNDS = {"seed": (0, math.inf), "passes": (0, 10**6), "min_count": (1, 10**12), "dimensions": (1, 2_048)}
BOUNDS |= {"frames": (1, 10**6), "relations": (1, 1_000)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`needs` has the methods that use each setting, or each value of one. With any other it is refused."""

    needs: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    method: str
    seed: int = 0
    passes: int | None = None
    pretrained: str | None = None
    start: str | None = None

    def __post_init__(self) -> None:
        hints = get_type_hints(type(self))
        for name, value in ((name, value) for name, value in vars(self).items() if value is not None):
            if (choices := choices_of(hints[name])) and value not in choices:
                raise CaseframeError(f"'{value}' is not known for {spell(name)}. Choose from {', '.join(choices)}.")
            if name in BOUNDS and value < BOUNDS[name][0]:
                raise CaseframeError(f"{spell(name)} must be at least {BOUNDS[name][0]}, not {value}.")
            if name in BOUNDS and value > BOUNDS[name][1]:
                raise CaseframeError(f"{spell(name)} can be at most {BOUNDS[name][1]:,}, not {value:,}.")
            if name in SOURCES:
                object.__setattr__(self, name, str(value))
        for need, methods in self.needs.items():
            name, _, wanted = need.partition(" ")
            value = getattr(self, name)
            used = value == wanted if wanted else name in self.own_parts or value
            if used and self.method not in methods:
                option = "method" if name in OWN_PARTS else "--method"
                raise CaseframeError(f"{spell(need)} works with {option} {' or '.join(methods)}, not {self.method}.")

    @property
    def own_parts(self) -> list[str]:
        """Those that differ from their defaults: `decoders=()` does, where that takes the method's own away."""
        return [name for name in OWN_PARTS if getattr(self, name, None) != getattr(type(self), name, None)]

    def check_start(self, start: Self) -> None:
        """Refuse to adapt a model that has these settings, if that can't be done."""

    def shareable(self) -> Self:
        sources: dict[str, Any] = {name: shareable(value) for name, value in vars(self).items() if name in SOURCES}
        return replace(self, **sources)

    def packed(self) -> dict[str, Any]:
        """A model holds no code."""
        return {name: value for name, value in vars(self).items() if name not in ("encoder", "decoders")}


def choices_of(hint: Any) -> tuple[str, ...]:
    """Those of a `Literal`, which may also allow None."""
    return tuple(choice for own in (hint, *get_args(hint)) for choice in get_args(own) if isinstance(choice, str))


def spell(name: str) -> str:
    return f"`{name}`" if name in OWN_PARTS else f"--{name.replace('_', '-')}"
