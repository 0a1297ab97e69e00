"""The settings of a model of roles."""

from dataclasses import dataclass
from typing import Literal

from caseframe.errors import CaseframeError
from caseframe.learning.features import Template
from caseframe.learning.parts import Decoder, Encoder
from caseframe.models.settings import check_methods, check_settings

RoleMethod = Literal["prototypes", "paper", "syntax", "rule", "split-merge"]


@dataclass(frozen=True, kw_only=True)
class RoleSettings:
    """How to learn roles.

    priors: `none`, `en`, `de` or a file. By default, the bundled file of the corpus's language.
    labelled: a file whose roles are trained on, and whose names the model takes.
    passes: the passes of reconstruction. Zero turns it off.
    pretrained: a word2vec or GloVe file, or a hub model, that supplies word vectors.
    start: a model to adapt: `english`, or a folder.
    features: more features for the encoder, each a tuple of attributes, such as ("verb", "modifier").
    encoder, decoders: parts to use instead of the method's own.
    """

    method: RoleMethod = "prototypes"
    seed: int = 0
    priors: str | None = None
    labelled: str | None = None
    passes: int | None = None
    pretrained: str | None = None
    start: str | None = None
    features: tuple[Template, ...] = ()
    encoder: Encoder | None = None
    decoders: tuple[Decoder, ...] | None = None

    def __post_init__(self) -> None:
        check_settings(self, RoleMethod, {"seed": 0, "passes": 0})
        features = tuple((feature,) if isinstance(feature, str) else tuple(feature) for feature in self.features)
        object.__setattr__(self, "features", features)
        needs = dict.fromkeys(("labelled", "pretrained", "start"), ("prototypes",))
        needs |= dict.fromkeys(("passes", "features", "encoder", "decoders"), ("prototypes", "paper"))  # type: ignore[arg-type]
        check_methods(self, needs)
        if self.priors not in (None, "none") and self.method != "prototypes":
            raise CaseframeError(f"--method {self.method} uses no priors. Leave --priors out.")
        if self.features and self.encoder:
            raise CaseframeError("features belong to the built-in encoder. Give either features or an encoder.")
