"""The closed classes of words that the rules need. Other languages rely on their UD features."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Each list has spaces between its words, which are in lower case.

    common: frequent words by which the language is recognised.
    not_only: words after which a negator does not negate.
    contrasts, alternatives: coordinators that stop a negation, and that carry it on.
    subject_control: words whose infinitive shares their subject, even beside an object.
    object_control: verbs whose infinitive a parser tends to hang from their object.
    addressing: verbs whose object, beside a clause, is who is told.
    implicatives: verbs whose infinitive does happen, unlike that of *want* or *fail*. future: but not after *going*.
    support: the auxiliary whose infinitive happens.
    intransitives: verbs that do not share the next verb's object, as in *came and saw the city*.
    circumstances: nouns of time, place and manner, which are no agent and no missing object.
    name_links: prepositions inside a name.
    locatives: prepositions of place and time that say much the same.
    """

    common: str = ""
    negators: str = ""
    not_only: str = ""
    modals: str = ""
    relatives: str = ""
    pronouns: str = ""
    passive_auxiliaries: str = ""
    agent_prepositions: str = ""
    contrasts: str = ""
    alternatives: str = ""
    subject_control: str = ""
    object_control: str = ""
    addressing: str = ""
    implicatives: str = ""
    future: str = ""
    support: str = ""
    intransitives: str = ""
    circumstances: str = ""
    name_links: str = ""
    locatives: str = ""
    present_participle_ending: str | None = None
    prefixes_particles: bool = False
    inflects_names: bool = True


ENGLISH = Language(
    common="the and that with which who she they it his this from were not never cannot would should could must "
    "up out away you be of by to whom whose can may might shall",
    negators="not n't n’t never no neither nor cannot",
    not_only="only just merely",
    modals="can cannot could may might must shall should will would ought ca wo 'll",
    relatives="who whom whose which that where when why",
    pronouns="i you he she it we they me him her us them this that these those who whom which what one some many all "
    "both other others someone something anyone anything everyone everything nothing itself himself herself themselves",
    agent_prepositions="by",
    contrasts="but yet",
    alternatives="or nor",
    subject_control="promise vow swear threaten offer use spend able unable eager willing unwilling likely "
    "unlikely reluctant keen",
    object_control="persuade convince force urge ask tell order allow encourage advise invite compel",
    addressing="tell ask inform assure reassure remind warn convince persuade teach promise advise notify",
    implicatives="manage begin start continue keep go come proceed happen help finish stop use",
    future="go",
    support="do",
    intransitives="come go arrive sit stand rise fall die live laugh smile sigh nod pause stop turn return wait "
    "wake sleep kneel",
    circumstances="time moment minute hour day night morning evening week month year century way reason place "
    "monday tuesday wednesday thursday friday saturday sunday noon midnight end",
    name_links="of",
    locatives="in at on",
    present_participle_ending="ing",
    inflects_names=False,
)

GERMAN = Language(
    common="der das dem und ist nicht nie ein eine einen kein keine ich sie wir mit von zu auf aus sich wurde "
    "werden haben sein können müssen wollen",
    negators="nicht nie niemals kein keine keinen keinem keiner keines keineswegs weder",
    not_only="nur",
    modals="können müssen dürfen sollen wollen mögen möchten kann muss muß darf soll will",
    relatives="der die das dem den denen dessen deren welch welcher welche welches was wo",
    pronouns="ich du er sie es wir ihr sich man der dieser jener wer was alle etwas nichts jemand",
    passive_auxiliaries="werden wird wurde wurden worden",
    agent_prepositions="von vom",
    contrasts="aber sondern doch",
    alternatives="oder noch",
    subject_control="versprechen drohen schwören anbieten zusagen",
    object_control="bitten zwingen überreden überzeugen auffordern erlauben befehlen empfehlen raten helfen",
    addressing="fragen informieren erinnern warnen überzeugen benachrichtigen lehren bitten",
    implicatives="beginnen anfangen gelingen helfen aufhören",
    intransitives="kommen gehen sitzen stehen sterben leben lachen lächeln warten schlafen",
    circumstances="zeit tag nacht woche monat jahr anfang beginn",
    locatives="in im an am auf",
    prefixes_particles=True,
)

LANGUAGES = {"en": ENGLISH, "de": GERMAN}
ANY_LANGUAGE = Language()
