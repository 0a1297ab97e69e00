"""Giving induced roles, frames and relations names of the user's own."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.spelling import suggestion

Names = Mapping[str, str]


def check_names(kind: str, new: Names, present: Collection[str]) -> None:
    for old, name in new.items():
        if old not in present:
            remedy = suggestion(old, sorted(present), f"`caseframe {kind} show` lists them.")
            raise CaseframeError(f"'{old}' is not one of the model's {kind}. {remedy}")
        # Roles and frames go into the columns of CoNLL-U, where these signs have a meaning.
        if not name.strip() or (kind != "relations" and (name.split() != [name] or name in ("_", "?", "V"))):
            raise CaseframeError(f"'{name}' can't be a name. Give one word, and use hyphens for spaces.")
    names = [new.get(old, old) for old in present]
    if twice := [name for name in new.values() if names.count(name) > 1]:
        raise CaseframeError(f"Two {kind} would be named '{twice[0]}'. Give each its own name.")


def composed(earlier: Names, later: Names, induced: Collection[str]) -> dict[str, str]:
    """From induced names to those shown, after both renamings."""
    shown = {name: later.get(earlier.get(name, name), earlier.get(name, name)) for name in sorted(induced)}
    return {name: new for name, new in shown.items() if name != new}


def renamed(parts: dict[str, Any], roles: Names, frames: Names, relations: Names) -> dict[str, Any]:
    """A role is renamed in both the roles and the frames."""
    for kind, names in (("frames", frames), ("relations", relations)):
        if names and kind not in parts:
            raise CaseframeError(f"This model has no {kind}.")
    induced = {name: set(parts[name].summary.roles["role"]) for name in ("roles", "frames") if name in parts}
    check_names("roles", roles, {parts[name].role_names.get(role, role) for name in induced for role in induced[name]})
    parts = parts | {n: replace(parts[n], role_names=composed(parts[n].role_names, roles, induced[n])) for n in induced}
    if frames:
        own, every = parts["frames"], set(parts["frames"].senses.table["frame"])
        check_names("frames", frames, {own.frame_names.get(name, name) for name in every})
        parts["frames"] = replace(own, frame_names=composed(own.frame_names, frames, every))
    if relations:
        summary = parts["relations"].summary
        check_names("relations", relations, set(summary["relation"]))
        summary = summary.with_columns(pl.col("relation").replace(dict(relations)))
        parts["relations"] = replace(parts["relations"], summary=summary)
    return parts
