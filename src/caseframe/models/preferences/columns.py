"""Which column of a user's table fills which slot."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError, listed
from caseframe.io.headers import key
from caseframe.models.preferences.slots import ARGUMENTS, HEADS, TUPLE_SLOTS, check_slot

# What else people call each slot. None is taken for it without being asked: an *agent* need not be the subject.
OTHER_NAMES = {
    "verb": "v vb predicate pred action",
    "subject": "s subj sbj nsubj agent actor doer experiencer arg0 np1 n1",
    "object": "o obj dobj do direct patient theme undergoer arg1 np2 n2 n np noun target",
    "recipient": "io iobj indirect dative beneficiary addressee",
    "preposition": "prep",
    "oblique": "obl pobj pp instrument tool location place goal",
    "noun": "n head",
    "adjective": "a adj modifier property",
}
# A column such as `subject_gender` describes a slot, and does not fill it.
PROPERTIES = frozenset(
    "id no nr number type kind class category code group condition cond freq frequency length gender sex age animacy "
    "rating score name initials bias position order list".split()
)
WORDS_IN_NAME = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")
MIN_SIMILARITY = 0.8
SAMPLED_ROWS = 1_000
# 7, P07, S007, subj_7 or participant 7.
CODE = r"(?i)^(?:\d+(?:\.0+)?|(?:p|pp|pt|sub|sbj|subj|subject|part|participant|id|item)[-_# ]?\d+|\p{L}{1,3}[-_]?0\d+)$"
# Columns that may number participants or pictures, and what their cells then look like.
COUNTERS = {"subject": CODE, "object": r"^\d+$"}


def strings(table: Any, place: int) -> pl.Series:
    """A column of a Polars or pandas table, with null for a missing value."""
    if isinstance(table, pl.DataFrame):
        return table.to_series(place).cast(pl.String)
    return pl.Series(table.iloc[:, place].astype("string").to_numpy(object, na_value=None).tolist(), dtype=pl.String)


def sampled_cells(table: Any, place: int) -> pl.Series:
    """The filled cells of some rows. A column of lists or the like has none."""
    try:
        cells = strings(table[:: 1 + len(table) // SAMPLED_ROWS], place).str.strip_chars()
    except pl.exceptions.PolarsError:
        return pl.Series(dtype=pl.String)
    return cells.filter(cells != "")


def mostly(mask: pl.Series) -> bool:
    return 2 * mask.sum() > len(mask)


def has_words(table: Any, place: int) -> bool:
    cells = sampled_cells(table, place)
    return mostly(cells.str.contains(r"^\W*\p{L}") & ~cells.str.contains(CODE))


def resembles(name: str, slot: str) -> bool:
    """As `Objects`, `direct object`, `objet` and `patient` resemble `object`."""
    others, words = OTHER_NAMES[slot].split(), [word.lower() for word in WORDS_IN_NAME.findall(name)]
    if re.sub(r"[\W_]", "", key(name)) in others:
        return True
    spellings = [slot, *(other for other in others if len(other) > 2)]
    singulars = [word.removesuffix("s") for word in words]
    near = any(word in spellings or difflib.get_close_matches(word, [slot], 1, MIN_SIMILARITY) for word in singulars)
    return near and not PROPERTIES & {*words, *singulars}


def named_columns(names: Sequence[str], choices: Mapping[str, str], label: str) -> dict[str, str]:
    claimed, columns = set(map(key, choices.values())), {}
    for slot in TUPLE_SLOTS:
        wanted = choices.get(slot, "" if slot in claimed else slot)
        matches = [name for name in names if wanted and key(name) == key(wanted)]
        matches = [wanted] if slot in choices and wanted in matches else matches
        if len(matches) > 1:
            raise CaseframeError(f"{label} has {len(matches)} columns named {wanted}. Rename all but one of them.")
        if matches:
            columns[slot] = matches[0]
        elif choices.get(slot):
            raise CaseframeError(f"{label} has no column named '{wanted}'. Found: {listed(names)}.")
    if not columns:
        raise CaseframeError(
            f"{label} has no column that names a slot ({', '.join(TUPLE_SLOTS)}). Found: {listed(names)}.\n"
            "Name them like this: --column verb=V --column object=N."
        )
    return columns


def option(slot: str, name: str) -> str:
    return f"--column {slot}={name}" if re.fullmatch(r"\w*", name) else f'--column "{slot}={name}"'


def check_near_misses(
    table: Any, names: Sequence[str], columns: Mapping[str, str], free: list[str], label: str
) -> None:
    """Refuse to ignore a column that seems meant for one of the `free` slots."""
    unused, misses = [(n, name) for n, name in enumerate(names) if name not in columns.values()], dict[str, str]()
    # "Indirect object" is the recipient's before it is the object's.
    for slot in sorted(free, key=lambda slot: slot != "recipient"):
        for n, name in unused:
            if slot not in misses and name not in misses.values() and resembles(name, slot) and has_words(table, n):
                misses[slot] = name
    if misses:
        raise CaseframeError(
            f"{label}: {listed([repr(name) for name in misses.values()])} would be ignored, but may be meant as "
            f"{listed(misses)}. Say so with {' '.join(option(*miss) for miss in misses.items())}, "
            f"or leave out with {' '.join(option(slot, '') for slot in misses)}"
        )
    head = next(iter(columns))
    alone = head in HEADS and set(ARGUMENTS[head]) <= set(free)
    if alone and (others := [name for n, name in unused if has_words(table, n)]):
        example = "object" if head == "verb" else "adjective"
        raise CaseframeError(
            f"{label} has a {head} and none of its arguments. Found: {listed(names)}. "
            f"Name one, as in {option(example, others[-1])}, or use the {head} alone with {option(example, '')}"
        )


def slot_columns(table: Any, chosen: Mapping[str, str] | None, label: str) -> dict[str, str]:
    """The column that fills each slot: the `chosen` one, or else the one with its name. Choosing "" leaves it out.

    Where nothing was chosen, a doubt is an error. `label` names the table in that.
    """
    names = list(map(str, table.columns))
    choices = {check_slot(slot): name for slot, name in (chosen or {}).items()}
    columns = named_columns(names, choices, label)
    # Where the verbs are numbers too, the whole table is in code.
    coded = "verb" in columns and not has_words(table, names.index(columns["verb"]))
    for slot, name in ((s, name) for s, name in columns.items() if s in COUNTERS and s not in choices and not coded):
        if mostly((cells := sampled_cells(table, names.index(name))).str.contains(COUNTERS[slot])):
            raise CaseframeError(
                f"{label}: the column '{name}' has numbers or codes ({listed(cells.unique(maintain_order=True), 3)}), "
                f"so it may count participants or items. Leave it out with {option(slot, '')} "
                f"or, if those are the words, add {option(slot, name)}"
            )
    head = "verb" if set(columns) - {"noun", "adjective"} else "noun"
    free = [slot for slot in (head, *ARGUMENTS[head]) if slot not in columns and slot not in choices]
    check_near_misses(table, names, columns, free, label)
    return columns


def slot_words(table: Any, slots: Mapping[str, str]) -> pl.DataFrame:
    """The columns of a Polars or pandas table that fill slots, under the names of those."""
    names = list(map(str, table.columns))
    return pl.DataFrame({slot: strings(table, names.index(name)) for slot, name in slots.items()})
