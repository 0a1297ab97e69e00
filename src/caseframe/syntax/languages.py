"""The classes of words that the rules need, as the tables in `data/languages` give them.

Each list has spaces between its words, which are in lower case.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent.parent / "data" / "languages"


@dataclass(frozen=True)
class StanceWords:
    """Most are verbs, nouns or adjectives, by what they make of the clause under them.

    support: the auxiliary whose infinitive happens. future: the verb of *going to*.
    ability, perceiving: as in *could see*, which happened. politeness, liking: as in *would like*, which is so now.
    obliging: as in *has to*. using: as in *used for*. failing: negated, they say that it did happen.
    pondering: they leave a gerund open, as in *talked of going*, though they may vouch for a finite clause.
    concluding: wishing verbs that only report a finite clause.
    implicatives: it happens just if they do (Karttunen 1971). factives: it happens even if they don't.
    gerund_factives: the same, for a gerund. confirming: as implicatives, for a finite clause.
    reporting: someone says so. preventing: as denying, but only with a preposition.
    conditions, as_if, even_if, times, awaited, without: subordinators. inverting: the auxiliaries of *had she come*.
    purposes, circumstantial: prepositions of a gerund. according: that of a source. definite: determiners.
    hedges, nearly, falsely: adverbs. unreal, failed: adjectives of a noun that names an event.
    """

    support: str = ""
    future: str = ""
    ability: str = ""
    politeness: str = ""
    obliging: str = ""
    using: str = ""
    failing: str = ""
    concluding: str = ""
    perceiving: str = ""
    liking: str = ""
    implicatives: str = ""
    factives: str = ""
    gerund_factives: str = ""
    confirming: str = ""
    reporting: str = ""
    doubting: str = ""
    pondering: str = ""
    denying: str = ""
    preventing: str = ""
    wishing: str = ""
    requesting: str = ""
    asking: str = ""
    conditions: str = ""
    as_if: str = ""
    even_if: str = ""
    inverting: str = ""
    purposes: str = ""
    circumstantial: str = ""
    definite: str = ""
    times: str = ""
    awaited: str = ""
    without: str = ""
    according: str = ""
    hedges: str = ""
    nearly: str = ""
    falsely: str = ""
    unreal: str = ""
    failed: str = ""


@dataclass(frozen=True)
class ReferenceWords:
    """What refers back. A language that lists no pronouns relies on their UD features.

    masculine, feminine, neuter, plural, speaker, addressee: the forms of pronouns.
    reflexives, objective: some of those.
    definite: determiners of what is known. another: adjectives of what is not, as in *the other man*.
    people, organisations, places: nouns so general that any such name may be meant: *the girl*, *the company*.
    impersonal: verbs whose *it* is nothing. inside: prepositions that take a place, and seldom a person.
    months: they are names only in some places. interjections: a tagger takes them for names.
    """

    masculine: str = ""
    feminine: str = ""
    neuter: str = ""
    plural: str = ""
    speaker: str = ""
    addressee: str = ""
    reflexives: str = ""
    objective: str = ""
    definite: str = ""
    another: str = ""
    people: str = ""
    organisations: str = ""
    places: str = ""
    impersonal: str = ""
    inside: str = ""
    months: str = ""
    interjections: str = ""


@dataclass(frozen=True)
class Language:
    """
    common: frequent words by which the language is recognised. lexicon: whether `io.lexicon` is its own.
    particles: whether they are written `before` or `after` their verb.
    bare_relatives: whether a relative clause may lack its pronoun, as in *the book I read*.
    present_participle_ending: of a form without tags. present_participle_suffixes: what one adds to its lemma.
    not_only: words before which a negator does not negate.
    weak_negators, restrictives: together they mean *only*, as French *ne … que* does.
    negated_adverbs, negated_obliques: a negator on these negates the clause: *no longer*, *at no time*.
    negated_anywhere: such obliques that need not come first. elapsed: as in *not long after*, which negates nothing.
    verbal_negators: those that never reject a phrase. rejecting: as in *rather than*.
    semi_modals: as in *has to*.
    passive_auxiliaries: those that make a participle passive. voice_auxiliaries: those that make any verb so.
    causatives: auxiliaries such as French *faire*, where a parser does not label them.
    contrasts, alternatives: coordinators that stop a negation, and that carry it on.
    name_links: prepositions inside a name, and before the object of a noun.
    locatives: prepositions of place and time that say much the same. containing: as in *a rise in prices*.
    clefts: the pronoun of *it was Ann who*. copulas: verbs whose subject is their complement.
    subject_control: words whose infinitive shares their subject, even beside an object.
    tough: adjectives whose infinitive does not.
    object_control: verbs whose infinitive a parser tends to hang from their object.
    small_clauses: verbs such as that of *let me know*. control_nouns: nouns such as that of *her plan to leave*.
    aims: other words that a clause can be equated with, as in *her goal is to win*.
    committing: verbs whose subject owns such a noun, as in *signed an agreement to buy*.
    judging, reasons: the object does the gerund, as in *jailed him for forging*. directing: so it does with any verb.
    endearments: adjectives before the name of someone who is spoken to.
    addressing: verbs whose object, beside a clause, is who is told. telling: those whose person is, even alone.
    intransitives: verbs that do not share the next verb's object, as in *came and saw the city*.
    circumstances: nouns of time, place and manner, which are no agent and no missing object.
    extents, means: nouns that are no agent either: *by ten percent*, and without an article, *by train*.
    quantifiers: as in *a number of students*. With *the*, the `measures` among them are what is spoken of.
    sorts: as in *a sort of*, which is no event.
    speaking: verbs that may stand between a quotation and its speaker.
    light_verbs, undergoing: their subject does, or suffers, what their object names.
    suffered: verbs whose noun is owned by its object, as in *his arrest*.
    qualifiers: as in *vice president*. offices: titles that the lexicon lacks. divisions: parts of a firm.
    shares: as in *a stake in*. prices: the preposition of one. belonging: prepositions that link two names.
    situating: verbs that add nothing to their preposition, as in *lies in*.
    completing: verbs whose subject is the firm in *announced the acquisition of*.
    life: the phrases for the two dates in brackets after a name, with a comma between. eras: as in *44 BC*.
    labels: nouns that mention a name, and say nothing of its bearer.
    """

    code: str | None = None
    common: str = ""
    lexicon: bool = False
    inflects_names: bool = True
    particles: str = "after"
    bare_relatives: bool = False
    joins_light_verbs: bool = False
    present_participle_ending: str = ""
    present_participle_suffixes: str = ""
    negators: str = ""
    not_only: str = ""
    weak_negators: str = ""
    restrictives: str = ""
    negated_adverbs: str = ""
    negated_obliques: str = ""
    negated_anywhere: str = ""
    elapsed: str = ""
    verbal_negators: str = ""
    rejecting: str = ""
    modals: str = ""
    semi_modals: str = ""
    relatives: str = ""
    pronouns: str = ""
    passive_auxiliaries: str = ""
    voice_auxiliaries: str = ""
    agent_prepositions: str = ""
    causatives: str = ""
    contrasts: str = ""
    alternatives: str = ""
    name_links: str = ""
    locatives: str = ""
    containing: str = ""
    articles: str = ""
    indefinite: str = ""
    respectively: str = ""
    clefts: str = ""
    copulas: str = ""
    subject_control: str = ""
    tough: str = ""
    object_control: str = ""
    small_clauses: str = ""
    control_nouns: str = ""
    aims: str = ""
    committing: str = ""
    judging: str = ""
    endearments: str = ""
    reasons: str = ""
    directing: str = ""
    addressing: str = ""
    telling: str = ""
    intransitives: str = ""
    circumstances: str = ""
    extents: str = ""
    means: str = ""
    quantifiers: str = ""
    measures: str = ""
    sorts: str = ""
    speaking: str = ""
    light_verbs: str = ""
    undergoing: str = ""
    suffered: str = ""
    qualifiers: str = ""
    offices: str = ""
    divisions: str = ""
    shares: str = ""
    prices: str = ""
    belonging: str = ""
    situating: str = ""
    completing: str = ""
    labels: str = ""
    eras: str = ""
    life: str = ""
    stance: StanceWords = StanceWords()
    reference: ReferenceWords = ReferenceWords()


def read(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def language_of(code: str | None, own: dict[str, Any], shared: dict[str, Any]) -> Language:
    entries: dict[str, Any] = shared | own | {name: f"{shared[name]} {own[name]}" for name in own if name in shared}
    entries["stance"] = StanceWords(**own.get("stance", {}))
    entries["reference"] = ReferenceWords(**own.get("reference", {}))
    return Language(code, **entries)


OTHERS = read("others")
SHARED = OTHERS.pop("any")
LANGUAGES = {code: language_of(code, read(code), {}) for code in ("en", "de")}
LANGUAGES |= {code: language_of(code, own, SHARED) for code, own in OTHERS.items()}
ANY_LANGUAGE = language_of(None, {}, SHARED)
# For models that may use no list of words.
NO_WORDS = Language(bare_relatives=True)
