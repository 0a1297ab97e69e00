"""The settings of a model of frames."""

from dataclasses import dataclass
from typing import Literal

from caseframe.errors import CaseframeError
from caseframe.learning.parts import Decoder, Encoder
from caseframe.models.settings import Settings

FrameMethod = Literal["joint", "verbs", "lemma"]


@dataclass(frozen=True, kw_only=True)
class FrameSettings(Settings):
    """How to learn frames.

    method: `joint`, or a baseline: `verbs` clusters whole verbs, and `lemma` gives each verb its own frame.
    frames: how many frames to make. By default, as many as the corpus bears out.
    priors: `none`, `en`, `de` or a file, as for roles. A file may also seed frames with verbs.
    labelled: a file whose frames and roles are trained on, and whose names the model takes.
    passes: the passes of reconstruction in each round. Zero turns it off.
    pretrained: a word2vec or GloVe file, or a hub model. A masked language model also reads each use in context.
    teacher: a masked language model, whose substitutes for each verb a light encoder learns to restore.
    start: a model whose features of each use are added to the corpus's own: `english`, or a folder.
    dimensions: the width of a use's vector.
    encoder: an encoder of roles, in place of the built-in one. decoders: more decoders.
    """

    needs = dict.fromkeys(("passes", "teacher", "encoder", "decoders"), ("joint",))
    method: FrameMethod = "joint"
    frames: int | None = None
    priors: str | None = None
    labelled: str | None = None
    teacher: str | None = None
    dimensions: int = 128
    encoder: Encoder | None = None
    decoders: tuple[Decoder, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "decoders", tuple(self.decoders or ()))
        if self.dimensions < 2:
            raise CaseframeError(f"--dimensions must be at least 2, not {self.dimensions}.")
        super().__post_init__()
        if self.method == "lemma" and (self.frames or self.pretrained or self.start):
            raise CaseframeError(
                "--method lemma gives each verb a frame. Leave out --frames, --pretrained and --start."
            )
