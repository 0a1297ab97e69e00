"""The methods. Each has a `Scorer`, which needs NumPy alone, and a function that trains its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from caseframe.models.preferences.scorer import Scorer
lazy from caseframe.models.preferences.task import Task, Trained


@dataclass(frozen=True)
class Method:
    """A method's parts, by name so that they are imported when needed, and its default settings."""

    scorer_name: str
    trainer_name: str
    dimensions: int
    passes: int
    shared_nouns: bool = False

    @property
    def scorer(self) -> type[Scorer]:
        return resolve_name(f"{__name__}.{self.scorer_name}")

    @property
    def train(self) -> Callable[[Task], Trained]:
        return resolve_name(f"{__name__}.{self.trainer_name}")


METHODS = {
    "product": Method("product:Product", "product_training:train", dimensions=128, passes=7, shared_nouns=True),
    "paper": Method("networks:Network", "network_training:train", dimensions=50, passes=30),
    "ntn": Method("networks:TensorNetwork", "network_training:train", dimensions=50, passes=30),
    "rooth": Method("factors:LatentClasses", "factors:train_latent_classes", dimensions=50, passes=100),
    "ntf": Method("factors:Factors", "factors:train_factors", dimensions=300, passes=40),
    "erk": Method("exemplars:Exemplars", "exemplars:train", dimensions=2_000, passes=1),
}
