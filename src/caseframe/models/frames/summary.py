"""Counting a corpus's frames, with the roles of each, and of each verb in it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import CHUNKS_IN_BATCH, Corpus
from caseframe.models.frames.model import Frames
from caseframe.models.srl.summary import summarise

PARTED = pl.col("verb").cast(pl.String).str.splitn("\t", 2).struct


def summarised(model: Frames, corpus: Corpus) -> Frames:
    """Every use of a full verb is labelled and counted, whichever were trained on."""
    senses, counts = model.senses.table, np.zeros(model.senses.table.height, np.int64)
    both = senses["frame"] + "\t" + senses["verb"]

    def every_argument() -> Iterator[pl.DataFrame]:
        for batch in corpus.batches(CHUNKS_IN_BATCH // 2):
            uses = model.find_uses(batch).only(pl.col("predicate_class") == "VERB")
            frames = model.choose_frames(uses).with_columns(length=uses.verbs["forms"].list.len())
            counts[:] += np.bincount(frames["sense"].to_numpy() + 1, minlength=len(counts) + 1)[1:]
            arguments = model.label_arguments(uses, frames).filter(pl.col("sense") >= 0)
            yield arguments.with_columns(verb=both.gather(arguments["sense"]))

    summary = summarise(every_argument(), corpus.forms, PARTED[0])
    of_verb = pl.col("verb").str.contains("\t")
    verb_roles = summary.roles.filter(of_verb).select(
        PARTED[0].alias("frame"), PARTED[1].alias("verb"), pl.exclude("verb")
    )
    return replace(
        model,
        senses=replace(model.senses, table=senses.with_columns(count=counts)),
        summary=replace(summary, roles=summary.roles.filter(~of_verb)),
        verb_roles=verb_roles,
    )
