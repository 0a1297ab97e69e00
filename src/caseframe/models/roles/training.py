"""From a corpus to a model of roles, by any method."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import find_instances, in_turn, numbered
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.models.roles.baselines import split_merge, syntactic_function
from caseframe.models.roles.induction import Task, refine, supervise, train_paper
from caseframe.models.roles.model import Roles
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.settings import shareable_settings
from caseframe.models.srl.labellers import Labeller, Layer, apply
from caseframe.models.srl.priors import NONE, prior_layer
from caseframe.models.srl.summary import summarise, with_lengths
from caseframe.progress import progress
from caseframe.syntax.languages import LANGUAGES
from caseframe.syntax.recognition import recognise_language

log = logging.getLogger(__name__)

# Beyond this, training takes an even sample of the sentences that have no marks.
MAX_TOKENS = 3_000_000


def train_roles(
    corpus: Corpus,
    forms: pl.DataFrame,
    settings: RoleSettings,
    reading: Reading,
    start: Roles | None,
    labelled: list[Parsed],
) -> Roles | None:
    sample = list(sampled(corpus))
    language = reading.language or main_language(sample)
    if start is not None:
        priors = start.settings.priors
    else:
        priors = settings.priors or (language if language in LANGUAGES and settings.method == "prototypes" else NONE)
    settings = replace(settings, priors=priors)

    def arguments(chunks: list[Parsed]) -> pl.DataFrame:
        tables = [find_instances(parsed, reading.language, neutral=priors == NONE) for parsed in chunks]
        return numbered(in_turn(tables))

    # Anything can be the subject of a copula, so it would only blur what the other verbs teach.
    instances = arguments(sample).filter(predicate_class="VERB").drop("label")
    if instances.is_empty():
        log.warning("No roles were learnt: no full verb has an argument.")
        return None
    log.info(f"Training roles ({settings.method}, priors {priors}) on {instances.height:,} arguments.")
    task = Task(settings, instances, [parsed.tokens for parsed in sample], np.random.default_rng(settings.seed))
    labellers = induce(task, start)
    if labelled:
        labellers.append(supervise(task, labellers, arguments(labelled)))
    model = Roles(shareable_settings(settings), language, tuple(labellers))

    def every_argument() -> Iterator[pl.DataFrame]:
        with progress("Labelling", "tokens") as bar:
            for parsed in corpus.parsed():
                table = with_lengths(model.label_parsed(parsed, reading.language), parsed.tokens)
                yield table.with_columns(verb=pl.col("predicate").str.to_lowercase(), weight=1.0)
                bar.update(parsed.tokens.height)

    return replace(model, summary=summarise(every_argument(), forms))


def sampled(corpus: Corpus) -> Iterator[Parsed]:
    step = math.ceil(corpus.scan("tokens").select(pl.len()).collect().item() / MAX_TOKENS)
    for parsed in corpus.parsed():
        kept = parsed.tokens.filter((pl.col("sentence") % step == 0) | pl.col("marks").is_not_null())
        if kept.height:
            yield parsed.only(kept["sentence"])


def main_language(chunks: Iterable[Parsed]) -> str | None:
    sizes: Counter[str | None] = Counter()
    codes = {language: code for code, language in LANGUAGES.items()}
    for parsed in chunks:
        sizes[codes.get(recognise_language(parsed.tokens, None))] += parsed.tokens.height
    return sizes.most_common(1)[0][0]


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
