"""The slots of a tuple."""

from collections.abc import Collection

from caseframe.errors import CaseframeError
from caseframe.io.headers import key

# A head comes before its arguments.
ARGUMENTS = {"verb": ("subject", "object", "recipient", "preposition", "oblique"), "noun": ("adjective",)}
HEADS = tuple(ARGUMENTS)
TUPLE_SLOTS = tuple(slot for head in HEADS for slot in (head, *ARGUMENTS[head]))
# Each slot's word class.
CLASSES = {slot: slot if slot in ("verb", "preposition", "adjective") else "noun" for slot in TUPLE_SLOTS}
# A preposition comes and goes with its oblique, so they share a bit.
BITS = {"subject": 1, "object": 2, "recipient": 4, "preposition": 8, "oblique": 8, "adjective": 16}


def check_slot(name: str) -> str:
    if key(name) not in TUPLE_SLOTS:
        raise CaseframeError(f"'{name}' is not a slot. Choose from {', '.join(TUPLE_SLOTS)}.")
    return key(name)


def check_combination(slots: Collection[str]) -> None:
    phrase = [slot for slot in slots if slot in ("noun", "adjective")]
    if phrase and len(phrase) < len(slots):
        clause = [slot for slot in slots if slot not in phrase]
        raise CaseframeError(
            f"{' and '.join(phrase)} can't share a tuple with {', '.join(clause)}: a tuple is a verb with its "
            f"arguments, or a noun with its adjective. Give the column another slot (--column object={phrase[0]}), "
            f"or leave the slot out (--column {phrase[0]}=)."
        )
