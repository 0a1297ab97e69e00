"""Learning frames and their roles together, by reconstruction."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import LogLinear, Projections
from caseframe.learning.reconstruction_training import Objective, Schedule, for_labelling, train_parts
from caseframe.models.frames.fillers import Fillers
from caseframe.models.frames.merging import COUNTED, TAUGHT, WHOLE_VERBS, merge
from caseframe.models.frames.names import name_frames, name_senses
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.srl.labellers import Layer

# Passes are chosen to make about this many updates of one argument each, in each round.
UPDATES = 500_000
OBJECTIVE = Objective(
    encoder=LogLinear((("position",), ("frame", "position"), ("sense", "kind"))),
    decoders=(Projections(),),
    divergence=2.0,
    anchoring=2,
    penalty=2.0,
)
SCHEDULE = Schedule(passes=1, table_rate=0.1, dense_rate=0.01)
# What the decoder has learnt of a sense, against the corpus's own features.
DECODER_WEIGHT = 0.5


@dataclass(frozen=True)
class Task:
    """senses: the `verb`, `count`, number of `uses` and any `label` of each. means: the mean of their uses' vectors.

    arguments: with the number of their `sense`. variance: that of all features, where the corpus's own have 1.
    """

    settings: FrameSettings
    senses: pl.DataFrame
    means: Vectors
    variance: float
    arguments: pl.DataFrame
    prior: Layer
    words: tuple[Vocabulary, Vectors]
    random: np.random.Generator
    taught: bool

    def frames(self, vectors: Vectors) -> pl.DataFrame:
        """The `frame` and the `name` of each sense."""
        settings, uses = self.settings, self.senses["uses"].to_numpy().astype(np.int64)
        verbs = self.senses["verb"].rle_id().to_numpy()
        linkage = TAUGHT if self.taught else COUNTED if settings.method == "joint" else WHOLE_VERBS
        numbers = verbs if settings.method == "lemma" else merge(vectors, verbs, uses, settings.frames, linkage)
        senses = self.senses.with_columns(name_senses(self.senses, numbers, self.arguments))
        senses = senses.with_columns(frame=name_frames(senses, numbers, vectors))
        return senses.select("frame", pl.col("name").first().over("verb", "frame"))

    def reconstruct(self, frames: pl.Series, passes: int) -> tuple[Layer, Fillers]:
        settings, table = self.settings, self.arguments.with_columns(frame=frames.gather(self.arguments["sense"]))
        decoders = (*OBJECTIVE.decoders, *settings.decoders)
        objective = replace(OBJECTIVE, encoder=settings.encoder or OBJECTIVE.encoder, decoders=decoders)
        schedule = replace(SCHEDULE, passes=passes, min_count=2 + table.height // 100_000)
        model = train_parts(objective, table, self.prior.logits(table), schedule, self.random, vectors=self.words)
        # The built-in encoder only serves the decoder: the prototypes label as well without it.
        stages = (for_labelling(model, table),) if settings.own_parts else ()
        return replace(self.prior, stages=(*self.prior.stages, *stages)), Fillers.of(
            model, frames.rename("frame").to_frame().with_row_index("sense")
        )


def induce(task: Task) -> tuple[pl.DataFrame, Layer, Fillers | None]:
    """The `frame` and `name` of each sense, the roles, and the decoder.

    In the first round each sense is a frame of its own. Senses are then merged, by their uses' vectors
    and by what the decoder needs to restore their arguments, and a second round fits those frames.
    Where the vectors were taught, the first round would add nothing.
    """
    settings, usual = task.settings, min(30, max(1, UPDATES // max(1, task.arguments.height)))
    passes = usual if settings.passes is None else settings.passes
    if settings.method != "joint" or not passes or task.arguments.is_empty():
        return task.frames(task.means), task.prior, None
    vectors = task.means
    if not task.taught:
        learnt = task.reconstruct(pl.repeat("", task.senses.height, eager=True), passes)[1].senses
        learnt = unit_rows(learnt - np.average(learnt, 0, task.senses["uses"].to_numpy().clip(max=30)))
        vectors = np.hstack([unit_rows(vectors), DECODER_WEIGHT / np.sqrt(task.variance) * learnt])
    frames = task.frames(vectors)
    return frames, *task.reconstruct(frames["frame"], passes)
