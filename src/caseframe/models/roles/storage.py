"""The files of a model of roles."""

from collections.abc import Mapping
from typing import Any

from caseframe.models.packing import Packer, Unpacker, pack_settings, tuples
from caseframe.models.roles.model import Roles
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, Layer, Lookup
from caseframe.models.srl.summary import Summary


def pack(model: Roles, packer: Packer) -> dict[str, Any]:
    pack_summary(model.summary, packer)
    labellers = [pack_labeller(labeller, packer) for labeller in model.labellers]
    return {"settings": pack_settings(model.settings), "language": model.language, "labellers": labellers} | pack_names(
        model
    )


def unpack(entry: Mapping[str, Any], files: Unpacker) -> Roles:
    labellers = tuple(unpack_labeller(labeller, files) for labeller in entry["labellers"])
    return Roles(
        RoleSettings(**entry["settings"]),
        entry["language"],
        labellers,
        unpack_summary(files),
        **entry.get("renamed", {}),
    )


def pack_names(model: Any) -> dict[str, Any]:
    names = {name: dict(own) for name in ("role_names", "frame_names") if (own := getattr(model, name, None))}
    return {"renamed": names} if names else {}


def pack_labeller(labeller: Labeller, packer: Packer) -> dict[str, Any]:
    if isinstance(labeller, Lookup):
        packer.tables["merged"] = labeller.merged
        return {"key": labeller.key}
    return {"roles": labeller.roles, "once": labeller.once, "stages": list(map(packer.stage, labeller.stages))}


def unpack_labeller(entry: Mapping[str, Any], files: Unpacker) -> Any:
    if "key" in entry:
        return Lookup(tuples(entry["key"]), files.table("merged"))
    return Layer(tuples(entry["roles"]), tuples(entry["once"]), tuple(map(files.stage, entry["stages"])))


def pack_summary(summary: Summary | None, packer: Packer) -> None:
    assert summary is not None
    packer.tables |= {"summary": summary.roles, "forms": summary.forms}


def unpack_summary(files: Unpacker) -> Summary:
    return Summary(files.table("summary"), files.table("forms"))
