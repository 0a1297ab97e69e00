"""OpenNRE's JSON Lines: a sentence with two given entities, `h` and `t`, in each record."""

import itertools
import json
import re
from collections.abc import Mapping
from typing import Any

from caseframe.errors import CaseframeError, RecordError
from caseframe.io.sentences import MAX_TOKENS_IN_SENTENCE

SIDES = ("head", "tail")
KEYS = ("h", "t")
TOKEN_FIELDS = ("token", "tokens")
# The field of a sentence's metadata that holds its pair: each entity's first token, end, name and type.
PAIR = "#pair"
WORD = re.compile(r"\w+(?:[.,]\d+)*|['’]s\b|\S")
WHOLE = re.compile(r"-?[0-9]{1,12}(\.0)?")
EXAMPLE = '"h": {"name": "Curie", "pos": [0, 1]}'


def lowered(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in record.items()}


def is_pair(record: Mapping[str, Any]) -> bool:
    fields = lowered(record)
    spans = [isinstance(fields.get(side), dict) and "pos" in lowered(fields[side]) for side in KEYS]
    return all(spans) or (any(side in fields for side in KEYS) and any(name in fields for name in TOKEN_FIELDS))


def read_pair(record: Mapping[str, Any], where: str) -> tuple[list[str], str]:
    """The record's words, and its `PAIR`. Beside `token`, a `pos` counts tokens; beside `text`, characters."""
    fields = lowered(record)
    words = next((fields[name] for name in TOKEN_FIELDS if name in fields), None)
    sentence = fields.get("text") if words is None else words
    if not isinstance(sentence, str if words is None else list) or not all(isinstance(w, str) for w in sentence):
        raise RecordError(f'{where}: give the sentence as "token", a list of strings, or as "text", one string.')
    entities = [lowered(fields[side]) if isinstance(fields.get(side), dict) else {} for side in KEYS]
    for side, entity in zip(KEYS, entities, strict=True):
        given = entity.get("pos")
        if not isinstance(given, list) or len(given) != 2 or not all(WHOLE.fullmatch(str(n)) for n in given):
            raise RecordError(f"{where}: '{side}' needs a pos of two whole numbers, as in {EXAMPLE}.")
        span = entity["pos"] = [int(float(n)) for n in given]
        if not 0 <= span[0] < span[1] <= len(sentence) or not "".join(sentence[span[0] : span[1]]).strip():
            raise RecordError(
                f"{where}: the pos of '{side}', {span}, holds no word of a sentence of length {len(sentence)}. "
                f"Count from 0, and end after the entity, as in {EXAMPLE}."
            )
    spans = [entity["pos"] for entity in entities]
    if words is None:
        cuts = sorted({0, len(sentence), *itertools.chain(*spans)})
        parts = [WORD.findall(str(sentence[start:end])) for start, end in itertools.pairwise(cuts)]
        starts = dict(zip(cuts, itertools.accumulate(map(len, parts), initial=0), strict=True))
        words, spans = list(itertools.chain(*parts)), [[starts[n] for n in span] for span in spans]
    if len(words) > MAX_TOKENS_IN_SENTENCE:
        raise RecordError(
            f"{where}: the sentence has over {MAX_TOKENS_IN_SENTENCE:,} tokens. Give one sentence a record."
        )
    described: dict[str, Any] = {}
    for side, entity, (start, end) in zip(SIDES, entities, spans, strict=True):
        name, kind = entity.get("name") or " ".join(words[start:end]), entity.get("type")
        described |= {f"{side}_start": start, f"{side}_end": end, side: str(name), f"{side}_type": kind and str(kind)}
    label = fields.get("relation")
    return words, json.dumps(described | {"label": None if label in (None, "") else str(label)}, ensure_ascii=False)


def no_labelled_pairs(source: object) -> CaseframeError:
    return CaseframeError(f'{source} has no labelled pairs. Give JSON Lines with "token", "h", "t" and "relation".')
