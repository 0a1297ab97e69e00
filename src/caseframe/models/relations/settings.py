"""The settings of a model of relations."""

from dataclasses import dataclass
from typing import Literal

from caseframe.learning.parts import Decoder, Encoder
from caseframe.models.settings import Settings

RelationMethod = Literal["mixture", "rescal", "selectional", "hybrid", "dirt", "rel-lda", "types"]
Losses = Literal["simon", "paper"]
NETWORKS = ("rescal", "selectional", "hybrid")
NEEDS: dict[str, tuple[str, ...]] = dict.fromkeys(("priors", "labelled", "start"), ("mixture", *NETWORKS))
NEEDS |= {"pretrained": ("mixture",), "encoder": NETWORKS, "decoders": NETWORKS}


@dataclass(frozen=True, kw_only=True)
class RelationSettings(Settings):
    """How to learn relations.

    relations: the most relations to make. By default the corpus decides, or for the published methods, 100.
    priors: a file of seed phrases. labelled: pairs whose relations are trained on. The model takes their names.
    passes: the steps of EM, or the passes of another method. Zero turns learning off.
    pretrained: a word2vec or GloVe file, or a hub model, that supplies vectors for entities and phrases.
    start: a model whose relations serve as seeds: `english`, or a folder.
    losses: what keeps the paper's encoder from collapsing: its own entropy bonus, or the two losses of Simon et al.
    encoder, decoders: parts to use instead of those of the paper's model.
    """

    needs = NEEDS
    method: RelationMethod = "mixture"
    relations: int | None = None
    priors: str | None = None
    labelled: str | None = None
    losses: Losses = "simon"
    encoder: Encoder | None = None
    decoders: tuple[Decoder, ...] | None = None

    def __post_init__(self) -> None:
        if self.priors == "none":
            object.__setattr__(self, "priors", None)
        super().__post_init__()
