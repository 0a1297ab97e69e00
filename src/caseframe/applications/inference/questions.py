"""Reading a question as an event with an empty role."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import polars as pl

from caseframe.annotation.reading import annotate_text
from caseframe.applications.inference.framing import framed_arguments, with_phrases
from caseframe.errors import CaseframeError
from caseframe.io.reading import Reading
from caseframe.models.frames.model import Frames

Asked = Literal["who", "what", "where", "when"]


@dataclass(frozen=True)
class Wording:
    """The closed classes of words that questions need. Each list has spaces between its words.

    asking: the words that ask, by what they ask for. which: those that ask with a noun.
    placeholders: what stands in the empty role of a statement. inverted: auxiliaries that come before the subject.
    recipient: the preposition that marks one. places: prepositions of place, the plainest before the semicolon.
    support: an auxiliary that is taken for a full verb unless the `modal` replaces it.
    times: nouns that ask for a time.
    """

    asking: Mapping[Asked, str]
    which: str
    recipient: str
    places: str
    times: str
    inverted: str = ""
    support: str = ""
    modal: str = ""
    placeholders: tuple[str, str] = ("", "")


WORDINGS = {
    "en": Wording(
        asking={"who": "who whom", "what": "what", "where": "where", "when": "when"},
        which="which what",
        recipient="to",
        places="in at on near under inside behind beneath beside outside within into onto across off along over "
        "through around aboard above below; to from by towards toward",
        times="year month day date time century decade season hour",
        inverted="do does did has have had was were is are will would can could may might shall should must",
        support="do",
        modal="will",
        placeholders=("someone", "something"),
    ),
    "de": Wording(
        asking={"who": "wer wen wem", "what": "was", "where": "wo wohin woher", "when": "wann"},
        which="welche welcher welches welchem welchen",
        recipient="an",
        places="in im an am auf bei beim unter hinter neben vor über; nach zu zum zur aus von vom",
        times="jahr monat tag zeit jahrhundert stunde",
    ),
}


@dataclass(frozen=True)
class Question:
    """`slot` is the empty one, or None for any place or time. `given` has the other arguments."""

    asked: Asked
    slot: str | None
    verb: str
    sense: int
    frame: str
    role: str | None
    negated: bool
    stance: str
    given: pl.DataFrame


def wording_of(language: str | None) -> Wording:
    if (language or "en") not in WORDINGS:
        raise CaseframeError(f"Questions can be asked in {' and '.join(WORDINGS)}, not in '{language}'.")
    return WORDINGS[language or "en"]


def opening(tokens: pl.DataFrame, wording: Wording) -> tuple[Asked, int, int]:
    """What the question asks for, and where the words that ask start and end."""
    words, tags = tokens["form"].str.to_lowercase().to_list(), tokens["upos"].to_list()
    kinds = {word: asked for asked, listed in wording.asking.items() for word in listed.split()}
    start = next((n for n, word in enumerate(words[:3]) if word in kinds or word in wording.which.split()), None)
    if start is None:
        asking = ", ".join(words.split()[0] for words in wording.asking.values())
        raise CaseframeError(f"'{' '.join(tokens['form'])}' is not a question that can be read. Start with {asking}.")
    end = start + 1
    if words[start] in wording.which.split():
        while end < len(words) - 2 and tags[end] in ("ADJ", "NOUN", "PROPN") and tags[end - 1] not in ("NOUN",):
            end += 1
    timely = end > start + 1 and words[end - 1] in wording.times.split()
    return "when" if timely else kinds.get(words[start], "what"), start, end


def statement(tokens: pl.DataFrame, wording: Wording, verbs: Container[str]) -> tuple[str, int | None]:
    """The question in the order of a statement, which a parser knows better, and the token in its empty role."""
    (asked, start, end), forms = opening(tokens, wording), tokens["form"].to_list()
    if not wording.inverted:
        return " ".join(forms), end
    placeholder, tags = wording.placeholders[asked != "who"], tokens["upos"].to_list()
    last = next(n for n in reversed(range(len(forms))) if tags[n] != "PUNCT" or n < end) + 1
    after = end + 1 + (forms[end + 1 : end + 2] in (["n't"], ["n’t"], ["not"]))
    circumstantial = asked in ("where", "when")
    if (
        last <= after
        or forms[end].lower() not in wording.inverted.split()
        or (tags[after] in ("VERB", "AUX", "ADV") and not circumstantial and forms[after].islower())
    ):
        return " ".join([*forms[:last], "?"]), end
    possible = [n for n in range(after + 1, last) if forms[n].islower() and tags[n] != "ADP"]
    possible = [n for n in possible if tags[n - 1] not in ("DET", "ADP")]
    supports = tokens["lemma"][end] not in ("be", "have")
    tagged = [n for n in possible if tags[n] in ("VERB", "AUX")]
    verb = next(iter(tagged or [n for n in possible if supports and forms[n] in verbs]), last)
    verb -= verb < last and tags[verb - 1] in ("ADV", "PART") and verb > after + 1
    auxiliary = wording.modal if tokens["lemma"][end] == wording.support else forms[end]
    words = [*forms[after:verb], auxiliary, *["not"] * (after - end - 1), *forms[verb:last]]
    if circumstantial:
        return " ".join([*words, "."]), None
    stranded = tokens["xpos"][last - 1] in ("IN", "TO")
    if start or stranded or verb == last:
        place = len(words := [*words, *map(str.lower, forms[:start])])
    else:
        main = next((n for n in range(verb, last) if tags[n] == "VERB"), verb)
        place = main - end + 1
        if tags[main + 1 : main + 3] == ["PART", "VERB"]:  # "want to buy"
            place += 2
    return " ".join([*words[:place], placeholder, *words[place:], "."]), place + 1


def read_question(text: str, frames: Frames, reading: Reading) -> Question:
    wording, tokens = wording_of(reading.expected_language), annotate_text(text.strip(), reading).tokens
    if tokens.is_empty():
        raise CaseframeError('The question is empty. Ask one such as "Who bought the mill?"')
    asked = opening(tokens, wording)[0]
    spelt, token = statement(tokens, wording, frames.senses.table["verb"])
    annotation = annotate_text(spelt, replace(reading, language=reading.expected_language))
    # Its stance is to be that of the event which it asks about.
    unasked = annotation.tokens.with_columns(pl.col("form").replace("?", "."))
    annotation = annotation.revised(partial(replace, tokens=unasked))
    arguments = with_phrases(framed_arguments(frames, annotation), annotation)
    if arguments.is_empty():
        raise CaseframeError(f"No verb with an argument was found in '{text}'. Put the question in another way.")
    empty = arguments.filter(pl.col("argument_token") == (token or 0)).tail(1)
    main = arguments.sort(pl.col("governor").str.to_lowercase() != "root", maintain_order=True)
    event = (empty if empty.height else main).row(0, named=True)
    others = arguments.filter(pl.col("use") == event["use"], pl.col("argument_token") != (token or 0))
    nominal = pl.col("class").is_in(["NOUN", "PROPN", "NUM", "ADJ"]) & pl.col("kind").is_in(["adverb", "other"]).not_()
    slot = None if asked in ("where", "when") else event["slot"] if empty.height else "object"
    role = event["role"] if slot and empty.height else None
    # The statement's modal may be one that the question lacks.
    supported = wording.support in tokens["lemma"] and event["governor"].lower() == "root"
    stance, given = "stated" if supported else event["stance"], others.filter(nominal)
    return Question(asked, slot, event["phrase"], event["sense"], event["frame"], role, event["negated"], stance, given)
