"""The files of a model of frames."""

from collections.abc import Mapping
from typing import Any

from caseframe.models.frames.features import Contextual, Counted, View, Views, Worded
from caseframe.models.frames.fillers import Fillers
from caseframe.models.frames.model import Frames
from caseframe.models.frames.names import RoleNames
from caseframe.models.frames.senses import Senses
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.packing import Packer, Unpacker, pack_settings
from caseframe.models.roles.storage import pack_labeller, pack_names, pack_summary, unpack_labeller, unpack_summary

FILLER_ARRAYS = ("words", "senses", "projections")


def pack(model: Frames, packer: Packer) -> dict[str, Any]:
    pack_summary(model.summary, packer)
    packer.tables |= {"senses": model.senses.table} | ({"names": model.names.table} if model.names else {})
    packer.array("centres", model.senses.centres)
    packer.array("centre", model.views.centre)
    packer.array("contrast", model.views.contrast)
    for name in FILLER_ARRAYS if model.fillers else ():
        packer.array(f"fillers.{name}", getattr(model.fillers, name))
    return {
        "settings": pack_settings(model.settings),
        "language": model.language,
        "views": [pack_view(view, f"view{n}", packer) for n, view in enumerate(model.views.views)],
        "layer": pack_labeller(model.layer, packer),
        "fillers": model.fillers and packer.vocabulary("fillers", model.fillers.vocabulary),
        "names": model.names is not None,
        **pack_names(model),
    }


def pack_view(view: View, name: str, packer: Packer) -> dict[str, Any]:
    packer.array(name, view.weights)
    if isinstance(view, Contextual):
        return {"model": view.model, "masked": view.masked}
    entry = {"templates": packer.vocabulary(name, view.vocabulary)}
    if isinstance(view, Counted):
        return entry | {"source": view.source}
    packer.array(f"{name}.words", view.words)
    return entry


def unpack_view(entry: Mapping[str, Any], name: str, files: Unpacker) -> View:
    if "model" in entry:
        return Contextual(entry["model"], entry["masked"], files.array(name))
    vocabulary = files.vocabulary(name, entry["templates"])
    if "source" in entry:
        return Counted(entry["source"], vocabulary, files.array(name))
    return Worded(vocabulary, files.array(f"{name}.words"), files.array(name))


def unpack(entry: Mapping[str, Any], files: Unpacker) -> Frames:
    views, fillers = tuple(unpack_view(view, f"view{n}", files) for n, view in enumerate(entry["views"])), None
    if entry["fillers"]:
        arrays = (files.array(f"fillers.{name}") for name in FILLER_ARRAYS)
        fillers = Fillers(files.vocabulary("fillers", entry["fillers"]), *arrays)
    return Frames(
        FrameSettings(**entry["settings"]),
        entry["language"],
        Views(views, files.array("centre"), files.array("contrast")),
        Senses(files.table("senses"), files.array("centres")),
        unpack_labeller(entry["layer"], files),
        fillers,
        RoleNames(files.table("names")) if entry["names"] else None,
        unpack_summary(files),
        **entry.get("renamed", {}),
    )
