"""The settings of a preference model."""

from dataclasses import dataclass
from typing import Literal, get_args

from caseframe.errors import CaseframeError
from caseframe.models.settings import check_bounds

MethodName = Literal["product", "paper", "ntn", "rooth", "erk", "ntf"]
OptimizerName = Literal["adagrad", "lbfgs"]
NounTables = Literal["shared", "separate"]
NETWORKS = ("product", "paper", "ntn")


@dataclass(frozen=True, kw_only=True)
class PreferenceSettings:
    """How to learn preferences. A setting left at None is chosen to suit the method and the corpus.

    min_count: words seen fewer times are left out.
    passes: the most passes over the data. Zero turns learning off.
    dimensions: the size of an embedding, or the number of latent classes.
    nouns: whether the noun slots share one table of embeddings.
    pretrained: a word2vec or GloVe file, or a hub model, that supplies word vectors.
    start: a model to adapt: `english`, or a folder.
    """

    method: MethodName = "product"
    seed: int = 0
    min_count: int | None = None
    passes: int | None = None
    dimensions: int | None = None
    nouns: NounTables | None = None
    optimizer: OptimizerName = "adagrad"
    pretrained: str | None = None
    start: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("method", MethodName), ("optimizer", OptimizerName), ("nouns", NounTables)):
            if (value := getattr(self, name)) is not None and value not in get_args(choices):
                raise CaseframeError(
                    f"'{value}' is not known for --{name}. Choose from {', '.join(get_args(choices))}."
                )
        check_bounds(self, {"seed": 0, "min_count": 1, "passes": 0, "dimensions": 1})
        needs = {
            "--pretrained": (self.pretrained, NETWORKS),
            "--nouns shared": (self.nouns == "shared", NETWORKS),
            "--optimizer lbfgs": (self.optimizer == "lbfgs", NETWORKS),
            "--start": (self.start, ("product",)),
        }
        for option, (used, methods) in needs.items():
            if used and self.method not in methods:
                raise CaseframeError(f"{option} works with --method {' or '.join(methods)}, not {self.method}.")
