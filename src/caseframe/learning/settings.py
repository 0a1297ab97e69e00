"""The checks that the settings of roles, frames and relations share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, get_args

from caseframe.corpus.files import shareable
from caseframe.errors import CaseframeError

Settings = TypeVar("Settings")
# Settings that name a file, a folder or a hub model.
SOURCES = ("priors", "labelled", "pretrained", "start")


def check_settings(settings: Any, methods: Any, least: Mapping[str, int]) -> None:
    """`methods` is a `Literal`. Any path among the `SOURCES` becomes a string."""
    if settings.method not in get_args(methods):
        raise CaseframeError(f"'{settings.method}' is not a method. Choose from {', '.join(get_args(methods))}.")
    for name, bound in least.items():
        if (value := getattr(settings, name)) is not None and value < bound:
            raise CaseframeError(f"--{name} must be at least {bound}, not {value}.")
    for name in SOURCES:
        if (value := getattr(settings, name, None)) is not None:
            object.__setattr__(settings, name, str(value))


def shareable_settings(settings: Settings) -> Settings:
    return replace(
        settings, **{name: shareable(getattr(settings, name)) for name in SOURCES if hasattr(settings, name)}
    )  # type: ignore[type-var]
