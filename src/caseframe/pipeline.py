"""From files to a model."""

import gc
import itertools
import logging
import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.errors import CaseframeError, listed
from caseframe.extraction import build_corpus
from caseframe.io import conllu
from caseframe.io.chunks import read_chunks
from caseframe.io.drafts import draft_folder
from caseframe.io.files import Inputs, PathLike, own_name, shareable
from caseframe.io.folders import CORPUS, REPORT, check_target, parquet
from caseframe.io.inputs import Files, find_files
from caseframe.io.jobs import map_chunks
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.learning.compiling import on_device
from caseframe.learning.counting import Tally
from caseframe.learning.vectors import check_pretrained
from caseframe.model import PARTS, Model, load
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.frames.training import train_frames
from caseframe.models.preferences.counts import (
    FORM_SCHEMA,
    count_forms,
    count_table,
    event_counts,
    sample_counts,
    tally_counts,
    tuple_header,
)
from caseframe.models.preferences.lexicon import count_words
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.slots import CLASSES
from caseframe.models.preferences.training import train_preferences
from caseframe.models.relations.seeds import read_seeds
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.relations.training import train_relations
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.roles.training import train_roles
from caseframe.models.settings import has_own_parts
from caseframe.models.srl.priors import NONE, read_priors

log = logging.getLogger(__name__)

# A corpus is taken for English if the bundled model knows this share of its verbs and adjectives.
MIN_ENGLISH_SHARE = 0.6


@dataclass(frozen=True)
class Evidence:
    """What the input says: the counts of its tables of tuples, and for text, its corpus."""

    tables: list[pl.DataFrame]
    corpus: Corpus | None
    description: dict[str, Any]

    @cached_property
    def tally(self) -> Tally:
        return tally_counts(itertools.chain(self.tables, event_counts(self.corpus) if self.corpus else ()))

    @cached_property
    def counts(self) -> pl.DataFrame:
        return self.tables[0] if len(self.tables) == 1 and not self.corpus else sample_counts(self.tally)

    @cached_property
    def forms(self) -> pl.DataFrame:
        """The corpus's word forms, the commonest first. A table of tuples has none."""
        forms = count_forms(self.corpus) if self.corpus else FORM_SCHEMA.to_frame()
        return forms.sort("count", "lemma", descending=[True, False])


# It gives a part of a model, or None if the evidence has nothing for that.
Trainer = Callable[[Evidence], Any]


def gather(files: Files, folder: Path, reading: Reading, columns: Mapping[str, str]) -> Evidence:
    """Read the input. The corpus of any text goes into `folder`."""
    headers = {source: tuple_header(source, columns, reading.text_column) for source in files}
    counts = [count_table(header, columns) for header in headers.values() if header]
    if tables := [str(source) for source, header in headers.items() if header]:
        log.info(f"Read {listed(tables, 3)} as tuples to train on.")
    # Of the files that were not read, a model keeps only the number.
    description: dict[str, Any] = {"files": sorted([source.name, source.size] for source in files)}
    description |= {"skipped_files": files.skipped} if files.skipped else {}
    corpus = None
    if texts := [source for source, header in headers.items() if header is None]:
        corpus, size = build_corpus(texts, folder, reading)
        description |= asdict(size) | {"language": reading.language, "parser": shareable(reading.parser)}
        # A model is made to be shared: it keeps where each fault was, but neither its text nor its folder.
        description["faults"] = [Path(re.split(r"(?<=\d): ", fault)[0]).name for fault in size.faults]
        description |= {"aliases": dict(reading.aliases)} if reading.aliases else {}
    return Evidence(counts, corpus, description)


def word_forms(evidence: Evidence) -> list[pl.DataFrame]:
    """The corpus's own forms, and for English those of the bundled model."""
    forms = [evidence.forms]
    english, words = load().preferences.lexicon, count_words(evidence.counts)
    words = words.filter(pl.col("slot").replace_strict(CLASSES).is_in(["verb", "adjective"]))
    known = sum(
        part["count"].filter(english.find(str(slot), part["word"].str.to_lowercase()).is_not_null()).sum()
        for (slot,), part in words.group_by("slot")
    )
    return [*forms, english.forms] if known >= MIN_ENGLISH_SHARE * int(words["count"].sum()) else forms


def load_start(settings: PreferenceSettings) -> Preferences | None:
    if settings.start is None:
        return None
    start = load(settings.start).preferences
    if start.settings.method != settings.method:
        raise CaseframeError(f"--start needs a model of --method {settings.method}, not {start.settings.method}.")
    for name in ("dimensions", "nouns"):
        if getattr(settings, name) not in (None, getattr(start.settings, name)):
            raise CaseframeError(f"--{name} comes from the model given to --start. Leave it out.")
    return start


def read_labelled(source: str | None, reading: Reading) -> list[Parsed]:
    labelled = []
    for chunk in read_chunks(find_files(source, reading, option=True), reading) if source else ():
        if "marks" not in chunk[0].columns:
            raise CaseframeError(f"{chunk[0].source} has no columns of roles, so it can't serve as --labelled.")
        labelled.append(conllu.parse(chunk))
    return labelled


def prepare_roles(settings: RoleSettings, reading: Reading) -> Trainer:
    start = load(settings.start).roles if settings.start else None
    if start is not None and start.settings.method != "prototypes":
        raise CaseframeError(f"--start needs a model of --method prototypes, not {start.settings.method}.")
    if start is not None and settings.priors:
        raise CaseframeError("The model given to --start brings its own priors. Leave --priors out.")
    read_priors(settings.priors or NONE)
    labelled = read_labelled(settings.labelled, reading)
    return lambda e: e.corpus and train_roles(e.corpus, e.forms, settings, reading, start, labelled)


def prepare_frames(settings: FrameSettings, reading: Reading) -> Trainer:
    start = load(settings.start).frames if settings.start else None
    read_priors(settings.priors or NONE)
    labelled = read_labelled(settings.labelled, reading)
    return lambda e: e.corpus and train_frames(e.corpus, e.forms, settings, reading, start, labelled)


def prepare_relations(settings: RelationSettings, reading: Reading) -> Trainer:
    start, seeds = load(settings.start).relations if settings.start else None, read_seeds(settings.priors)
    chunks = read_chunks(find_files(settings.labelled, reading, option=True) if settings.labelled else (), reading)
    labelled = list(map_chunks(chunks, reading, lambda _, parsed: parsed))
    return lambda e: e.corpus and train_relations(e.corpus, settings, reading, start, seeds, labelled)


def prepare_preferences(settings: PreferenceSettings, reading: Reading) -> Trainer:
    start = load_start(settings)

    def train(evidence: Evidence) -> Preferences:
        # The counts of a copy are let go once this has returned.
        own = replace(evidence)
        vars(own)["forms"] = evidence.forms
        model = train_preferences(own.counts, settings, forms=word_forms(own), start=start)
        if "tally" not in vars(own) or own.tally.whole is not None:
            return replace(model, tuples=pl.scan_parquet(parquet(model.tuples, smallest=False)))
        parts = [pl.scan_parquet(parquet(model.lexicon.encode(part), smallest=False)) for part in own.tally]
        return replace(model, tuples=pl.concat(parts))

    return train


# Each reads all that its settings name, so that a fault in those shows before the long work.
PREPARERS: dict[str, tuple[type, Callable[[Any, Reading], Trainer]]] = {
    "preferences": (PreferenceSettings, prepare_preferences),
    "roles": (RoleSettings, prepare_roles),
    "frames": (FrameSettings, prepare_frames),
    "relations": (RelationSettings, prepare_relations),
}


def prepare(name: str, settings: Any, preferences: PreferenceSettings, reading: Reading) -> Trainer:
    kind, preparer = PREPARERS[name]
    if settings is None:
        start = preferences.start if preferences.start and name in load(preferences.start).parts else None
        settings = kind(seed=preferences.seed, pretrained=preferences.pretrained, start=start)
    if settings.pretrained:
        check_pretrained(settings.pretrained)
    return preparer(settings, reading)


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
    """Learn from files and folders of text, CoNLL-U or tuples.

    With `output`, the model is saved there with its `report`, and a run that was interrupted carries on. `only` names
    the parts to learn: `preferences`, `roles`, `frames`, `relations`. Tables of tuples teach preferences alone.
    A part whose settings are not given shares `seed`, `start` and `pretrained` with `preferences`. `columns` maps
    slots to the columns of tuple tables that have other names. `device` is `cpu` or `gpu`; by default JAX chooses.
    """
    reading, wanted = reading or Reading(), chosen_parts(only)
    files = find_files(inputs, reading)
    preferences, target = preferences or PreferenceSettings(), None if output is None else Path(output)
    if target is not None:
        check_target(target, overwrite=overwrite)
    placed = on_device(device)
    given = {"preferences": preferences, "roles": roles, "frames": frames, "relations": relations}
    if unused := [name for name in PARTS[1:] if name not in wanted and has_own_parts(given[name])]:
        raise CaseframeError(f"The settings for {unused[0]} have parts of your own, but `only` leaves {unused[0]} out.")
    reading = replace(reading, entities=reading.entities or "relations" in wanted)
    trainers = {name: prepare(name, given[name], preferences, reading) for name in PARTS if name in wanted}

    def train(folder: Path) -> Model:
        evidence = gather(files, folder / CORPUS, reading, columns or {})
        parts: dict[str, Any] = {}
        for name, trainer in trainers.items():
            parts |= {name: part} if (part := trainer(evidence)) else {}
            gc.collect()  # A trainer's arrays sit in cycles, and would crowd the next one.
        if not parts:
            needs = "linked entities" if wanted == {"relations"} else "verbs"
            names = " and ".join(trainers).capitalize()
            raise CaseframeError(
                f"{names} are learnt from sentences with {needs}, and the input has too few. Give text."
            )
        return Model.of(evidence.description, evidence.corpus if keep_corpus else None, **parts)

    if target is None:
        scratch = tempfile.TemporaryDirectory(prefix="caseframe-")
        with ExitStack() as stack, placed:
            stack.callback(scratch.cleanup)
            model = train(Path(scratch.name))
            stack.pop_all()
        weakref.finalize(model.corpus or model, scratch.cleanup)
        return model
    with draft_folder(target, partial(check_target, overwrite=overwrite)) as draft, placed:
        model = train(draft)
        page = model.report(own_name(target)).html if report and model.corpus else None
        corpus = model.write(target, draft, overwrite=overwrite, page=page)
    log.info(f"Saved the model in {target}." + f" Open {target / REPORT}." * (target / REPORT).exists())
    return replace(model, corpus=corpus)


def chosen_parts(only: Iterable[str] | None) -> set[str]:
    names = {
        "preferences" if name == "prefs" else name for name in ([only] if isinstance(only, str) else only or PARTS)
    }
    if strange := names - set(PARTS):
        raise CaseframeError(f"'{min(strange)}' is not a part of a model. Choose from {', '.join(PARTS)}.")
    return names
