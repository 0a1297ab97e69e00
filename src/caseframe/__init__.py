"""Learn who does what to whom from unlabelled text."""

# Each is imported on first use, so that `--help` and a small query start quickly.
lazy from caseframe.comparing import Comparison as Comparison
lazy from caseframe.comparing import compare as compare
lazy from caseframe.errors import CaseframeError as CaseframeError
lazy from caseframe.evaluating import evaluate_cloze as evaluate_cloze
lazy from caseframe.evaluating import evaluate_pseudo as evaluate_pseudo
lazy from caseframe.evaluation.gold import evaluate_frames as evaluate_frames
lazy from caseframe.evaluation.gold import evaluate_relations as evaluate_relations
lazy from caseframe.evaluation.gold import evaluate_roles as evaluate_roles
lazy from caseframe.evaluation.ratings import evaluate_ratings as evaluate_ratings
lazy from caseframe.extraction import entities as entities
lazy from caseframe.extraction import extract as extract
lazy from caseframe.io.reading import Reading as Reading
lazy from caseframe.learning.sources import allow as allow
lazy from caseframe.model import Model as Model
lazy from caseframe.model import load as load
lazy from caseframe.models.frames.model import Frames as Frames
lazy from caseframe.models.frames.settings import FrameSettings as FrameSettings
lazy from caseframe.models.preferences.model import Preferences as Preferences
lazy from caseframe.models.preferences.settings import PreferenceSettings as PreferenceSettings
lazy from caseframe.models.relations.model import Relations as Relations
lazy from caseframe.models.relations.settings import RelationSettings as RelationSettings
lazy from caseframe.models.roles.model import Roles as Roles
lazy from caseframe.models.roles.settings import RoleSettings as RoleSettings
lazy from caseframe.pipeline import learn as learn
lazy from caseframe.report.notebook import display as display
lazy from caseframe.version import __version__ as __version__

__all__ = [name for name in dir() if not name.startswith("_")]
