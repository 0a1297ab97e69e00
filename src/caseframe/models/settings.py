"""The checks that the settings of all models share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, get_args

from caseframe.errors import CaseframeError
from caseframe.io.files import shareable

Settings = TypeVar("Settings")
# Settings that name a file, a folder or a hub model.
SOURCES = ("priors", "labelled", "pretrained", "start")
# Settings that have no option of the command.
OWN_PARTS = ("features", "encoder", "decoders")
MAXIMA = {"dimensions": 2_048, "relations": 1_000, "frames": 1_000_000, "passes": 1_000_000, "min_count": 10**12}


def check_settings(settings: Any, methods: Any, least: Mapping[str, int]) -> None:
    """`methods` is a `Literal`. Any path among the `SOURCES` becomes a string."""
    if settings.method not in get_args(methods):
        raise CaseframeError(f"'{settings.method}' is not a method. Choose from {', '.join(get_args(methods))}.")
    check_bounds(settings, least)
    for name in SOURCES:
        if (value := getattr(settings, name, None)) is not None:
            object.__setattr__(settings, name, str(value))


def spell_setting(name: str) -> str:
    return f"`{name}`" if name in OWN_PARTS else f"--{name.replace('_', '-')}"


def check_bounds(settings: Any, least: Mapping[str, int]) -> None:
    for name, bound in least.items():
        if (value := getattr(settings, name)) is not None and value < bound:
            raise CaseframeError(f"{spell_setting(name)} must be at least {bound}, not {value}.")
        if value is not None and value > MAXIMA.get(name, value):
            raise CaseframeError(f"{spell_setting(name)} can be at most {MAXIMA[name]:,}, not {value:,}.")


def is_given(settings: Any, name: str) -> bool:
    """Whether a setting differs from its default: `decoders=()` does, where that takes the method's own away."""
    return bool(getattr(settings, name) != getattr(type(settings), name))


def has_own_parts(settings: Any) -> bool:
    return any(hasattr(settings, name) and is_given(settings, name) for name in OWN_PARTS)


def check_methods(settings: Any, needs: Mapping[str, tuple[str, ...]]) -> None:
    """Refuse a setting that would do nothing. `needs` has the methods that use each."""
    for name, methods in needs.items():
        used = is_given(settings, name) if name in OWN_PARTS else getattr(settings, name)
        if used and settings.method not in methods:
            method = "method" if name in OWN_PARTS else "--method"
            raise CaseframeError(
                f"{spell_setting(name)} works with {method} {' or '.join(methods)}, not {settings.method}."
            )


def shareable_settings(settings: Settings) -> Settings:
    return replace(
        settings, **{name: shareable(getattr(settings, name)) for name in SOURCES if hasattr(settings, name)}
    )  # type: ignore[type-var]
