"""From files to a model."""

import gc
import logging
import weakref
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from threadpoolctl import threadpool_limits

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.reading import read_labelled
from caseframe.annotation.tables import TABLES
from caseframe.errors import CaseframeError
from caseframe.io.drafts import draft_folder
from caseframe.io.files import Inputs, PathLike, own_name
from caseframe.io.folders import CORPUS, REPORT, check_target
from caseframe.io.inputs import find_files
from caseframe.io.reading import Reading
from caseframe.io.threads import cores, result_of, run_together
from caseframe.learning.compiling import on_device
from caseframe.learning.vectors import check_pretrained
from caseframe.model import PARTS, Model, load, load_start, report_words
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.frames.training import train_frames
from caseframe.models.preferences.evidence import Evidence, gather
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.relations.seeds import read_seeds
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.relations.training import PAIR_TABLES, train_relations
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.roles.training import train_roles
from caseframe.models.srl.priors import read_priors
from caseframe.progress import PART

log = logging.getLogger(__name__)

# For each part but the preferences: its settings, its training, and the tables that it reads of a labelled file.
TRAINING: dict[str, tuple[type, Callable[..., Any], tuple[str, ...]]] = {
    "frames": (FrameSettings, train_frames, ("sentences", "tokens", "instances")),
    "roles": (RoleSettings, train_roles, ("sentences", "tokens", "instances")),
    "relations": (RelationSettings, train_relations, PAIR_TABLES),
}
# Each part needs memory of its own, and a third would take a large corpus past 4 GB.
MAX_AT_ONCE = 2


def prepare(name: str, settings: Any, shared: PreferenceSettings, reading: Reading) -> Callable[[Evidence], Any]:
    """Read all that a part's settings name, so that a fault in those shows before the long work.

    The trainer gives None if the evidence has nothing for its part.
    """
    if settings is None:
        start = shared.start if shared.start and name in load(shared.start).parts else None
        settings = TRAINING[name][0](seed=shared.seed, pretrained=shared.pretrained, start=start)
    if settings.pretrained:
        check_pretrained(settings.pretrained)
    start = load_start(name, settings)
    if name == "preferences":
        return lambda evidence: evidence.train(settings, start, load().preferences.lexicon)
    if settings.priors:
        (read_seeds if name == "relations" else read_priors)(settings.priors)
    _, train, tables = TRAINING[name]
    labelled = read_labelled(settings.labelled, reading, tables) if settings.labelled else None
    return lambda evidence: evidence.corpus and train(evidence.corpus, settings, start, labelled)


def learn(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    only: Iterable[str] | None = None,
    preferences: PreferenceSettings | None = None,
    roles: RoleSettings | None = None,
    frames: FrameSettings | None = None,
    relations: RelationSettings | None = None,
    reading: Reading | None = None,
    columns: Mapping[str, str] | None = None,
    keep_corpus: bool = True,
    report: bool = True,
    device: str | None = None,
    overwrite: bool = False,
) -> Model:
    """Learn from files and folders of text, CoNLL-U or tuples, or from the corpus in another model's folder.

    With `output`, the model is saved there with its `report`, and a run that was interrupted carries on. `only` names
    the parts to learn: `preferences`, `roles`, `frames`, `relations`. Tables of tuples teach preferences alone.
    A part whose settings are not given shares `seed`, `start` and `pretrained` with `preferences`. `columns` maps
    slots to the columns of tuple tables that have other names. `device` is `cpu` or `gpu`; by default JAX chooses.
    """
    reading, wanted = reading or Reading(), chosen_parts(only)
    files, preferences = find_files(inputs, reading), preferences or PreferenceSettings()
    if (target := None if output is None else Path(output)) is not None:
        check_target(target, overwrite=overwrite)
    placed = on_device(device)
    given = {"preferences": preferences, "frames": frames, "roles": roles, "relations": relations}
    if unused := [name for name in TRAINING if name not in wanted and (own := given[name]) and own.own_parts]:
        raise CaseframeError(f"The settings for {unused[0]} have parts of your own, but `only` leaves {unused[0]} out.")
    reading = replace(reading, entities=reading.entities or "relations" in wanted)
    trainers = {name: prepare(name, own, preferences, reading) for name, own in given.items() if name in wanted}

    # The report's words wait for the preferences, which start first.
    learnt = {name: Future[Any]() for name in trainers}

    def placed_words(corpus: Corpus) -> Any:
        with placed():
            return report_words(corpus, lambda: result_of(learnt["preferences"]) if "preferences" in learnt else None)

    def run(name: str, evidence: Evidence) -> Any:
        (context := copy_context()).run(PART.set, name)
        part = None
        try:
            with placed():
                part = context.run(trainers[name], evidence)
        finally:
            learnt[name].set_result(part)
        gc.collect()  # A trainer's arrays sit in cycles, and would crowd the next one.
        return part

    def train(folder: Path, title: str | None = None) -> tuple[Model, str | None]:
        """With a `title`, also its report."""
        tables = TABLES if keep_corpus or wanted != {"preferences"} else ("tokens", "events")
        evidence = gather(files, folder / CORPUS, reading, columns or {}, tables)
        corpus = evidence.corpus if keep_corpus else None
        tasks: dict[str, Callable[[], Any]] = {name: partial(run, name, evidence) for name in trainers}
        if title and corpus:
            tasks["words"] = lambda: placed_words(corpus)
        with threadpool_limits(1):  # The order of a sum must not depend on the number of cores.
            found = run_together(tasks, MAX_AT_ONCE if cores(reading.workers) > 1 else 1)
        if not (parts := {name: found[name] for name in PARTS if found.get(name)}):
            needs = "linked entities" if wanted == {"relations"} else "verbs"
            names = " and ".join(name for name in PARTS if name in wanted).capitalize()
            raise CaseframeError(
                f"{names} are learnt from sentences with {needs}, and the input has too few. Give text."
            )
        model = Model.of(evidence.description, corpus, **parts)
        return model, model.contents(found["words"]).page(title).html if title and corpus else None

    if target is None:
        scratch = TemporaryDirectory(prefix="caseframe-")
        with ExitStack() as stack:
            stack.callback(scratch.cleanup)
            model, _ = train(Path(scratch.name))
            stack.pop_all()
        weakref.finalize(model.corpus or model, scratch.cleanup)
        return model
    with draft_folder(target, partial(check_target, overwrite=overwrite)) as draft, placed():
        model, page = train(draft, own_name(target) if report else None)
        corpus = model.write(target, draft, overwrite=overwrite, page=page)
    log.info(f"Saved the model in {target}." + f" Open {target / REPORT}." * (target / REPORT).exists())
    return replace(model, corpus=corpus)


def chosen_parts(only: Iterable[str] | None) -> set[str]:
    names = {name.replace("prefs", "preferences") for name in ([only] if isinstance(only, str) else only or PARTS)}
    if strange := names - set(PARTS):
        raise CaseframeError(f"'{min(strange)}' is not a part of a model. Choose from {', '.join(PARTS)}.")
    return names
