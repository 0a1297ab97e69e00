"""From a corpus to a model of roles, by any method."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import numbered
from caseframe.annotation.sampling import sample_text
from caseframe.annotation.tables import Annotation
from caseframe.models.roles.baselines import split_merge, syntactic_function
from caseframe.models.roles.induction import Task, refine, supervise, train_paper
from caseframe.models.roles.model import Roles
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, Layer, apply
from caseframe.models.srl.model import articles, as_read, default_priors
from caseframe.models.srl.priors import NONE, prior_layer
from caseframe.models.srl.summary import summarise

log = logging.getLogger(__name__)


def train_roles(
    corpus: Corpus,
    settings: RoleSettings,
    start: Roles | None = None,
    labelled: Annotation | None = None,
    max_tokens: int | None = None,
) -> Roles | None:
    usual = default_priors(corpus.language) if settings.method == "prototypes" else NONE
    settings = replace(settings, priors=start.settings.priors if start else settings.priors or usual)

    def instances(text: Iterable[Annotation]) -> pl.DataFrame:
        return numbered(pl.concat(as_read(chunk, settings.priors, corpus.language).instances for chunk in text))

    # Anything can be the subject of a copula, so it would only blur what the other verbs teach.
    own = instances(sample_text(corpus, settings.seed, max_tokens)).filter(predicate_class="VERB").drop("label")
    if own.is_empty():
        log.warning("No roles were learnt: no full verb has an argument.")
        return None
    log.info(f"Training roles ({settings.method}, priors {settings.priors}) on {own.height:,} arguments.")
    task = Task(
        settings,
        own,
        sample_text(corpus, settings.seed),
        np.random.default_rng(settings.seed),
        articles(settings.priors, corpus.language),
    )
    labellers = induce(task, start)
    if labelled:
        labellers.append(supervise(task, labellers, instances([labelled])))
    del task, own

    def every_argument() -> Iterator[pl.DataFrame]:
        is_verb = (pl.col("predicate_class") != "NOUN") | pl.col("label").is_not_null()
        for batch in corpus.batches():
            table = apply(labellers, instances([batch]).filter(is_verb)).join(batch.lengths(), on="sentence")
            yield table.with_columns(verb=pl.col("predicate").str.to_lowercase())

    summary = summarise(every_argument(), corpus.forms)
    return Roles(settings.shareable(), tuple(labellers), language=corpus.language, summary=summary)


def induce(task: Task, start: Roles | None) -> list[Labeller]:
    match task.settings.method:
        case "syntax":
            return [syntactic_function()]
        case "split-merge":
            return [split_merge(task.instances)]
        case "rule":
            return [prior_layer(NONE)]
        case "paper":
            return [train_paper(task)]
    *earlier, last = start.labellers if start else [prior_layer(task.settings.priors or NONE)]
    assert isinstance(last, Layer)
    return [*earlier, refine(task, last, apply(earlier, task.instances))]
