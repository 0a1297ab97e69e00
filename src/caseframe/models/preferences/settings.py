"""The settings of a preference model."""

from dataclasses import dataclass
from typing import Literal, Self

from caseframe.errors import CaseframeError
from caseframe.models.settings import Settings

MethodName = Literal["product", "paper", "ntn", "rooth", "erk", "ntf"]
OptimizerName = Literal["adagrad", "lbfgs"]
NounTables = Literal["shared", "separate"]
NETWORKS = ("product", "paper", "ntn")


@dataclass(frozen=True, kw_only=True)
class PreferenceSettings(Settings):
    """How to learn preferences. A setting left at None is chosen to suit the method and the corpus.

    min_count: words seen fewer times are left out.
    passes: the most passes over the data. Zero turns learning off.
    dimensions: the size of an embedding, or the number of latent classes.
    nouns: whether the noun slots share one table of embeddings.
    pretrained: a word2vec or GloVe file, or a hub model, that supplies word vectors.
    start: a model to adapt: `english`, or a folder.
    """

    needs = dict.fromkeys(("pretrained", "nouns shared", "optimizer lbfgs"), NETWORKS) | {"start": ("product",)}
    method: MethodName = "product"
    min_count: int | None = None
    dimensions: int | None = None
    nouns: NounTables | None = None
    optimizer: OptimizerName = "adagrad"

    def check_start(self, start: Self) -> None:
        if start.method != self.method:
            raise CaseframeError(f"--start needs a model of --method {self.method}, not {start.method}.")
        for name in ("dimensions", "nouns"):
            if getattr(self, name) not in (None, getattr(start, name)):
                raise CaseframeError(f"--{name} comes from the model given to --start. Leave it out.")
