"""From files to a model."""

import logging
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.corpus import conllu
from caseframe.corpus.chunks import read_chunks
from caseframe.corpus.files import Inputs, PathLike, find_files, shareable
from caseframe.corpus.reading import Reading
from caseframe.errors import CaseframeError
from caseframe.extraction import build_corpus
from caseframe.learning.vectors import check_pretrained
from caseframe.model import PARTS, Model, load
from caseframe.preferences.counts import FORM_SCHEMA, add_up, count_events, count_forms, count_table, tuple_header
from caseframe.preferences.lexicon import count_words
from caseframe.preferences.model import Preferences
from caseframe.preferences.settings import PreferenceSettings
from caseframe.preferences.slots import CLASSES
from caseframe.preferences.training import train_preferences
from caseframe.roles.model import Roles
from caseframe.roles.priors import NONE, read_priors
from caseframe.roles.settings import RoleSettings
from caseframe.roles.training import train_roles
from caseframe.storage.corpus import Corpus
from caseframe.storage.drafts import draft_folder
from caseframe.storage.folders import CORPUS, check_target

log = logging.getLogger(__name__)

# A corpus is taken for English if the bundled model knows this share of its verbs and adjectives.
LEAST_ENGLISH_SHARE = 0.6


@dataclass(frozen=True)
class Evidence:
    """What the input says: the counts of its tables of tuples, and for text, its corpus."""

    tables: list[pl.DataFrame]
    corpus: Corpus | None
    description: dict[str, Any]

    @cached_property
    def counts(self) -> pl.DataFrame:
        counts = [*self.tables, count_events(self.corpus)] if self.corpus else self.tables
        return counts[0] if len(counts) == 1 else add_up(counts)

    @cached_property
    def forms(self) -> pl.DataFrame:
        """The corpus's word forms, the commonest first. A table of tuples has none."""
        forms = count_forms(self.corpus) if self.corpus else FORM_SCHEMA.to_frame()
        return forms.sort("count", "lemma", descending=[True, False])


def gather(paths: Sequence[Path], folder: Path, reading: Reading, columns: Mapping[str, str]) -> Evidence:
    """Read the input. The corpus of any text goes into `folder`."""
    headers = {path: tuple_header(path, columns, reading.text_column, reading.encoding) for path in paths}
    counts = [count_table(header, columns) for header in headers.values() if header]
    description: dict[str, Any] = {"files": sorted([path.name, path.stat().st_size] for path in paths)}
    corpus = None
    if texts := [path for path, header in headers.items() if header is None]:
        corpus, size = build_corpus(texts, folder, reading)
        description |= asdict(size) | {"language": reading.language, "parser": shareable(reading.parser)}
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
    return [*forms, english.forms] if known >= LEAST_ENGLISH_SHARE * int(words["count"].sum()) else forms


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


def prepare_roles(settings: RoleSettings, reading: Reading) -> Callable[[Corpus, pl.DataFrame], Roles | None]:
    """Read all that the settings name, so that a fault in it shows before the long work."""
    start = load(settings.start).roles if settings.start else None
    if start is not None and start.settings.method != "prototypes":
        raise CaseframeError(f"--start needs a model of --method prototypes, not {start.settings.method}.")
    if start is not None and settings.priors:
        raise CaseframeError("The model given to --start brings its own priors. Leave --priors out.")
    read_priors(settings.priors or NONE)
    labelled = []
    for chunk in read_chunks(find_files(settings.labelled), reading) if settings.labelled else ():
        if "marks" not in chunk[0].columns:
            raise CaseframeError(f"{chunk[0].source} has no columns of roles, so it can't serve as --labelled.")
        labelled.append(conllu.parse(chunk))
    return partial(train_roles, settings=settings, reading=reading, start=start, labelled=labelled)


def matching_roles(preferences: PreferenceSettings) -> RoleSettings:
    start = preferences.start if preferences.start and "roles" in load(preferences.start).parts else None
    return RoleSettings(seed=preferences.seed, pretrained=preferences.pretrained, start=start)


def learn(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    only: Iterable[str] | None = None,
    preferences: PreferenceSettings | None = None,
    roles: RoleSettings | None = None,
    reading: Reading | None = None,
    columns: Mapping[str, str] | None = None,
    keep_corpus: bool = True,
    overwrite: bool = False,
) -> Model:
    """Learn from files and folders of text, CoNLL-U or tuples.

    With `output`, the model is saved there, and a run that was interrupted carries on. `only` names
    the parts to learn: `preferences`, `roles`. Tables of tuples teach preferences alone. Unless
    `roles` is given, it shares `seed`, `start` and `pretrained` with `preferences`. `columns` maps
    slots to the columns of tuple tables that have other names.
    """
    paths, reading, wanted = find_files(inputs), reading or Reading(), chosen_parts(only)
    preferences, target = preferences or PreferenceSettings(), None if output is None else Path(output)
    if target is not None:
        check_target(target, overwrite=overwrite)
    roles = roles or matching_roles(preferences)
    for source in filter(None, (preferences.pretrained, roles.pretrained)):
        check_pretrained(source)
    start = load_start(preferences) if "preferences" in wanted else None
    learn_roles = prepare_roles(roles, reading) if "roles" in wanted else None

    def train(folder: Path) -> Model:
        evidence, parts = gather(paths, folder / CORPUS, reading, columns or {}), dict[str, Any]()
        if "preferences" in wanted:
            parts["preferences"] = train_preferences(
                evidence.counts, preferences, forms=word_forms(evidence), start=start
            )
        if learn_roles and evidence.corpus and (learnt := learn_roles(evidence.corpus, evidence.forms)):
            parts["roles"] = learnt
        if not parts:
            raise CaseframeError("Roles are learnt from sentences with verbs, and the input has none. Give text.")
        return Model.of(evidence.description, evidence.corpus if keep_corpus else None, **parts)

    if target is None:
        scratch = tempfile.TemporaryDirectory(prefix="caseframe-")
        model = train(Path(scratch.name))
        weakref.finalize(model.corpus or model, scratch.cleanup)
        return model
    with draft_folder(target) as draft:
        model = train(draft)
        model.write(target, draft, overwrite=overwrite)
    log.info(f"Saved the model in {target}.")
    return replace(model, corpus=model.corpus and Corpus((target / CORPUS).resolve()))


def chosen_parts(only: Iterable[str] | None) -> set[str]:
    names = {
        "preferences" if name == "prefs" else name for name in ([only] if isinstance(only, str) else only or PARTS)
    }
    if strange := names - set(PARTS):
        raise CaseframeError(f"'{min(strange)}' is not a part of a model. Choose from {', '.join(PARTS)}.")
    return names
