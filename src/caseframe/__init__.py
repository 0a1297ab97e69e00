"""Learn who does what to whom from unlabelled text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from caseframe.comparison.comparing import Comparison, compare
    from caseframe.corpus.reading import Reading
    from caseframe.errors import CaseframeError
    from caseframe.evaluation.cloze import evaluate_cloze
    from caseframe.evaluation.frames import evaluate_frames
    from caseframe.evaluation.pseudo import evaluate_pseudo
    from caseframe.evaluation.ratings import evaluate_ratings
    from caseframe.evaluation.relations import evaluate_relations
    from caseframe.evaluation.roles import evaluate_roles
    from caseframe.extraction import extract
    from caseframe.frames.model import Frames
    from caseframe.frames.settings import FrameSettings
    from caseframe.learning.sources import allow
    from caseframe.model import Model, load
    from caseframe.notebook import display
    from caseframe.pipeline import learn
    from caseframe.preferences.model import Preferences
    from caseframe.preferences.settings import PreferenceSettings
    from caseframe.relations.model import Relations
    from caseframe.relations.settings import RelationSettings
    from caseframe.roles.model import Roles
    from caseframe.roles.settings import RoleSettings

__all__ = [
    "CaseframeError",
    "Comparison",
    "FrameSettings",
    "Frames",
    "Model",
    "PreferenceSettings",
    "Preferences",
    "Reading",
    "RelationSettings",
    "Relations",
    "RoleSettings",
    "Roles",
    "allow",
    "compare",
    "display",
    "evaluate_cloze",
    "evaluate_frames",
    "evaluate_pseudo",
    "evaluate_ratings",
    "evaluate_relations",
    "evaluate_roles",
    "extract",
    "learn",
    "load",
]

# Imported on first use, so that `--help` and a small query start quickly.
_MODULES = {
    "CaseframeError": "errors",
    "Comparison": "comparison.comparing",
    "allow": "learning.sources",
    "compare": "comparison.comparing",
    "display": "notebook",
    "FrameSettings": "frames.settings",
    "Frames": "frames.model",
    "evaluate_cloze": "evaluation.cloze",
    "evaluate_frames": "evaluation.frames",
    "Model": "model",
    "PreferenceSettings": "preferences.settings",
    "Preferences": "preferences.model",
    "Reading": "corpus.reading",
    "evaluate_pseudo": "evaluation.pseudo",
    "evaluate_ratings": "evaluation.ratings",
    "RelationSettings": "relations.settings",
    "Relations": "relations.model",
    "evaluate_relations": "evaluation.relations",
    "RoleSettings": "roles.settings",
    "Roles": "roles.model",
    "evaluate_roles": "evaluation.roles",
    "extract": "extraction",
    "learn": "pipeline",
    "load": "model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'caseframe' has no attribute '{name}'")
    return getattr(import_module(f"caseframe.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
