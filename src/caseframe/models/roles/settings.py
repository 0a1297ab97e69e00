"""The settings of a model of roles."""

from dataclasses import dataclass
from typing import Literal, Self

from caseframe.errors import CaseframeError
from caseframe.learning.features import Template
from caseframe.learning.parts import Decoder, Encoder
from caseframe.models.settings import OWN_PARTS, Settings

RoleMethod = Literal["prototypes", "paper", "syntax", "rule", "split-merge"]
NEEDS: dict[str, tuple[str, ...]] = dict.fromkeys(("labelled", "pretrained", "start"), ("prototypes",))
NEEDS |= dict.fromkeys(("passes", *OWN_PARTS), ("prototypes", "paper"))


@dataclass(frozen=True, kw_only=True)
class RoleSettings(Settings):
    """How to learn roles.

    priors: `none`, `en`, `de` or a file. By default, the bundled file of the corpus's language.
    labelled: a file whose roles are trained on, and whose names the model takes.
    passes: the passes of reconstruction. Zero turns it off.
    pretrained: a word2vec or GloVe file, or a hub model, that supplies word vectors.
    start: a model to adapt: `english`, or a folder.
    features: more features for the encoder, each a tuple of attributes, such as ("verb", "modifier").
    encoder, decoders: parts to use instead of the method's own.
    """

    needs = NEEDS
    method: RoleMethod = "prototypes"
    priors: str | None = None
    labelled: str | None = None
    features: tuple[Template, ...] = ()
    encoder: Encoder | None = None
    decoders: tuple[Decoder, ...] | None = None

    def __post_init__(self) -> None:
        features = tuple((feature,) if isinstance(feature, str) else tuple(feature) for feature in self.features)
        object.__setattr__(self, "features", features)
        super().__post_init__()
        if self.priors not in (None, "none") and self.method != "prototypes":
            raise CaseframeError(f"--method {self.method} uses no priors. Leave --priors out.")
        if self.features and self.encoder:
            raise CaseframeError("features belong to the built-in encoder. Give either features or an encoder.")

    def check_start(self, start: Self) -> None:
        if start.method != "prototypes":
            raise CaseframeError(f"--start needs a model of --method prototypes, not {start.method}.")
        if self.priors:
            raise CaseframeError("The model given to --start brings its own priors. Leave --priors out.")
