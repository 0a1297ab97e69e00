"""Learn who does what to whom from unlabelled text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from caseframe.version import __version__ as __version__

if TYPE_CHECKING:
    from caseframe.comparing import Comparison as Comparison
    from caseframe.comparing import compare as compare
    from caseframe.errors import CaseframeError as CaseframeError
    from caseframe.evaluating import evaluate_cloze as evaluate_cloze
    from caseframe.evaluating import evaluate_pseudo as evaluate_pseudo
    from caseframe.evaluation.gold import evaluate_frames as evaluate_frames
    from caseframe.evaluation.gold import evaluate_relations as evaluate_relations
    from caseframe.evaluation.gold import evaluate_roles as evaluate_roles
    from caseframe.evaluation.ratings import evaluate_ratings as evaluate_ratings
    from caseframe.extraction import extract as extract
    from caseframe.io.reading import Reading as Reading
    from caseframe.learning.sources import allow as allow
    from caseframe.model import Model as Model
    from caseframe.model import load as load
    from caseframe.models.frames.model import Frames as Frames
    from caseframe.models.frames.settings import FrameSettings as FrameSettings
    from caseframe.models.preferences.model import Preferences as Preferences
    from caseframe.models.preferences.settings import PreferenceSettings as PreferenceSettings
    from caseframe.models.relations.model import Relations as Relations
    from caseframe.models.relations.settings import RelationSettings as RelationSettings
    from caseframe.models.roles.model import Roles as Roles
    from caseframe.models.roles.settings import RoleSettings as RoleSettings
    from caseframe.pipeline import learn as learn
    from caseframe.report.notebook import display as display

# Imported on first use, so that `--help` and a small query start quickly.
_NAMES = {
    "comparing": "Comparison compare",
    "errors": "CaseframeError",
    "evaluating": "evaluate_cloze evaluate_pseudo",
    "evaluation.gold": "evaluate_frames evaluate_relations evaluate_roles",
    "evaluation.ratings": "evaluate_ratings",
    "extraction": "extract",
    "io.reading": "Reading",
    "learning.sources": "allow",
    "model": "Model load",
    "models.frames.model": "Frames",
    "models.frames.settings": "FrameSettings",
    "models.preferences.model": "Preferences",
    "models.preferences.settings": "PreferenceSettings",
    "models.relations.model": "Relations",
    "models.relations.settings": "RelationSettings",
    "models.roles.model": "Roles",
    "models.roles.settings": "RoleSettings",
    "pipeline": "learn",
    "report.notebook": "display",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'caseframe' has no attribute '{name}'")
    return getattr(import_module(f"caseframe.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
