"""Joining the names that one document gives a person or a firm, and keeping different people apart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from caseframe.annotation.coreference.agreement import PLACE
from caseframe.annotation.coreference.spelling import PARTS, Name, is_given, is_surname
from caseframe.io.lexicon import is_common

# A name is not of a gender that is less likely than this.
MIN_GENDER = 0.25
# Beside a short name that is a person's, a long one need only be possible as a person's: *Oliver Twist*.
MIN_PERSONHOOD = 0.05
# A name that nothing is known of is less likely than this to be a person, or a place.
MIN_USUAL = 0.55
MIN_PREFIX = 3
# How often a narrator must use a given name, and beside a bare or a titled surname, for those to be two people.
MIN_NARRATED, MIN_NARRATED_SHARES = 3, (0.75, 0.25)
# Beside one who is named far more often, a namesake does not get the bare name.
MIN_NAMESAKE_SHARE = 0.1
MAX_IN_PASSING = 2
# A family that is named this often is a known one.
MIN_FAMILY = 20
MIN_SPELLING_SHARE = 0.03
# A bare name that is used this often is what someone is usually called.
MIN_FAMILIAR = 3
MAX_COMPARED = 50
COURTEOUS = PARTS["married"] | PARTS["unmarried"] | {"lady"}
STATUSES = (PARTS["married"], PARTS["unmarried"], {"lady", "dame"}, {"sir", "lord"}, {"mr", "mister"})


@dataclass(eq=False, slots=True)
class Form:
    """A name as it is spelt in one document, with its probability of each class. An `alias` is the user's own name.

    `narrated` counts its mentions outside quotations. One that is `placed` often follows *in*.
    `first` is the row of its first mention, in `sentence`. By the row `settled`, it has had `MIN_FAMILIAR` mentions.
    One that `opens` its document may be in a headline.
    """

    place: int
    text: str
    name: Name
    classes: Sequence[float]
    count: int
    narrated: int
    alias: bool
    placed: bool
    first: int
    settled: int
    sentence: int
    opens: bool

    @property
    def personhood(self) -> float:
        return self.classes[0] + self.classes[1]

    @property
    def is_personal(self) -> bool:
        return bool(self.name.titles) or self.personhood > 0.5


@dataclass(eq=False, slots=True)
class Bearer:
    """The forms that are one entity's. The first has the most words."""

    number: int
    forms: list[Form]
    titles: frozenset[str]

    @property
    def count(self) -> int:
        return sum(form.count for form in self.forms)

    @property
    def first(self) -> int:
        return min(form.first for form in self.forms)

    @property
    def fullest(self) -> Form:
        def fullness(form: Form) -> tuple[int, ...]:
            name = form.name
            # A late, rare *Honest Jellyband* is no fuller than *Mr. Jellyband*, nor *Miss Ann* than *Ann*.
            rare = form.count < MIN_SPELLING_SHARE * self.count and form.first > self.first and not name.is_firm
            given = len(name.words) > 1 and is_given(name.words[0]) and not is_common(name.words[0])
            size = 0 if rare and not given else len(name.words)
            return form.alias, size, name.legal or bool(name.titles), not name.full.isupper(), form.count

        return max(self.forms, key=fullness) if len(self.forms) > 1 else self.forms[0]

    def is_relative(self, surname: Form) -> bool:
        words, later = self.forms[0].name.words, self.first > surname.first
        passing = self.count <= MAX_IN_PASSING or min(form.sentence for form in self.forms) == surname.sentence
        return later and passing and len(words) > 1 and words[-1:] == surname.name.words

    def is_stranger(self, given: Form, sharing: Mapping[str, list[Form]]) -> bool:
        """Where *Mary* is well known, a *Mary King* who comes later is not she, unless the Kings are known as well."""
        family = sum(form.count for form in sharing[self.forms[0].name.words[-1]])
        return self.first > given.settled and family < min(MIN_FAMILY, given.count / 2)

    def goes_by_given_name(self, surname: Form, sharing: Mapping[str, list[Form]]) -> bool:
        """A narrator who often says *Paul* means another by *Morel*. *Emma* may be *Miss Woodhouse*, though.

        It is a younger sister who is *Miss Jemima*, beside *Miss Pinkerton*.
        """
        name, given = surname.name, self.forms[0].name.words[:1]
        if len(name.words) > 1 or name.words == given or surname.narrated < MIN_NARRATED:
            return False
        own = (form for form in sharing[given[0]] if form.name.words == given)
        narrated = sum(form.narrated for form in own if name.titles & PARTS["unmarried"] <= form.name.titles)
        return narrated >= max(MIN_NARRATED, MIN_NARRATED_SHARES[bool(name.titles)] * surname.narrated)

    def admits(self, form: Form) -> bool:
        """Whether the titles, genders and aliases allow it. *Mrs. Bennet* is neither *Miss* nor *Mr. Bennet*."""
        name, own = form.name, self.forms[0]
        if form.alias and any(other.alias for other in self.forms):
            return False
        if (name.generation or len(name.words) > 1) and name.generation != own.name.generation:
            return False
        statuses = [{n for n, words in enumerate(STATUSES) if titles & words} for titles in (name.titles, self.titles)]
        if all(statuses) and statuses[0].isdisjoint(statuses[1]):
            return False
        women = [bool(titles & COURTEOUS) for titles in (name.titles, self.titles)]
        ranks = [bool(titles - PARTS["familiar"] - COURTEOUS) for titles in (name.titles, self.titles)]
        if len(own.name.words) == 1 and ((women[0] and ranks[1]) or (women[1] and ranks[0])):
            return False  # *Mrs. Shaw* is the wife of *General Shaw*.
        if not name.titles and len(name.words) == 1 and name.words[0] == own.name.words[-1]:
            return True  # A surname has no gender.
        men = [own.classes[0] / own.personhood for own in (form, *self.forms)]
        return all(man * men[0] + (1 - man) * (1 - men[0]) >= MIN_GENDER for man in men[1:])


def abbreviates(short: str, long: str) -> bool:
    """*J* and *Phil* stand for longer given names, but *Louis* does not stand for *Louise*."""
    return short == long or (long.startswith(short) and (len(short) == 1 or MIN_PREFIX <= len(short) < len(long) - 1))


def is_shortened(form: Form, longer: Form) -> bool:
    name, words, whole = form.name, form.name.words, longer.name.words
    if words == whole:
        firm = name.legal or longer.name.legal
        return not (firm and (name.titles or longer.name.titles or form.classes[PLACE] > MIN_USUAL))
    if len(words) == 1 and words[0] in longer.name.acronyms and name.full.isupper():
        return True
    if longer.name.is_firm:
        leading = words == whole[: len(words)] and not name.titles
        return leading and (
            set(whole[len(words) :]) <= PARTS["businesses"]
            or (longer.name.legal and not (form.placed or is_usual(form)))
        )
    personal = longer.is_personal or (form.is_personal and longer.personhood > MIN_PERSONHOOD)
    if not personal or not PARTS["links"].isdisjoint(whole[1:]) or name.is_firm or (form.placed and not name.titles):
        return False
    if len(words) == 1:
        familiar = not name.titles or bool(name.titles & PARTS["familiar"])
        given = familiar and words[0] == whole[0] and (form.personhood > MIN_USUAL or bool(longer.name.titles))
        return words[0] == whole[-1] or given
    if (words == whole[: len(words)] and longer.is_personal and is_surname(whole[-1])) or (
        words == whole[-len(words) :]
        and form.is_personal
        and not (name.titles - longer.name.titles) & PARTS["familiar"]
    ):
        return True
    middle = iter(whole[1:-1])
    ends = words[-1] == whole[-1] and abbreviates(words[0], whole[0])
    return ends and all(any(abbreviates(word, other) for other in middle) for word in words[1:-1])


def is_usual(form: Form) -> bool:
    """Whether it is well known as a person or a place: *Texas* is not *Texas Instruments Inc*."""
    return max(form.personhood, form.classes[PLACE]) > MIN_USUAL


def likeliest(form: Form, bearers: list[Bearer], sharing: Mapping[str, list[Form]]) -> list[Bearer]:
    """Of the bearers that a form fits, those that it may mean. Only a bare name may mean one now, and another later.

    `sharing` has the document's forms that start or end with each word.
    """
    name = form.name
    bearers = [bearer for bearer in bearers if not bearer.goes_by_given_name(form, sharing)]
    if titled := [bearer for bearer in bearers if bearer.titles & name.titles]:
        bearers = titled
    elif name.titles & COURTEOUS and len(name.words) == 1:
        # Beside *Miss Lucas*, nothing says whether Charlotte Lucas is *Lady Lucas*.
        others = COURTEOUS - name.titles
        if any(other.name.titles & others and other.name.words == name.words for other in sharing[name.words[0]]):
            bearers = [bearer for bearer in bearers if bearer.forms[0].name.words[-1] != name.words[0]]
    if name.titles or len(name.words) > 1:
        return bearers if len(bearers) == 1 else []
    # Where *Kemp* comes first, a *Paul Kemp* who is named in passing or in that sentence is a relative.
    bearers = [bearer for bearer in bearers if form.opens or not bearer.is_relative(form)]
    bearers = [bearer for bearer in bearers if not bearer.is_stranger(form, sharing)]
    # A woman who is *Mrs.* or *Miss* is not called by her bare surname.
    courteous = [b for b in bearers if b.titles & COURTEOUS and b.forms[0].name.words[-1:] == name.words]
    unnamed = [bearer for bearer in courteous if len(bearer.forms[0].name.words) == 1 and form.classes[1] > 0.5]
    bearers = [bearer for bearer in bearers if bearer not in courteous] or unnamed
    most = max((bearer.count for bearer in bearers), default=0)
    bearers = [bearer for bearer in bearers if bearer.count >= MIN_NAMESAKE_SHARE * most]
    # Whoever was *Charles* before another Charles came keeps the name, and the other is then named in full.
    known = [bearer for bearer in bearers if bearer.first < form.settled]
    return known if len(known) == 1 and form.count > sum(bearer.count for bearer in bearers) else bearers


def join_names(forms: Sequence[Form], everyone: list[Bearer]) -> dict[int, list[int]]:
    """For the place of each form of one document: whom it may mean, the most often named first.

    Those are numbers among `everyone`, to which the document's bearers are added.
    """
    index: dict[str, list[Bearer]] = defaultdict(list)
    sharing: dict[str, list[Form]] = defaultdict(list)
    for form in forms:
        for word in form.name.ends:
            sharing[word].append(form)
    found, several = dict[int, list[int]](), list[tuple[Form, list[Bearer]]]()
    for form in sorted(forms, key=lambda form: (form.name.fullness, form.count), reverse=True):
        name, words = form.name, form.name.words
        bearers = [bearer for word in name.ends if word in index for bearer in index[word][:MAX_COMPARED]]
        if bearers := bearers and [
            b for b in dict.fromkeys(bearers) if is_shortened(form, b.forms[0]) and b.admits(form)
        ]:
            same = [bearer for bearer in bearers if len(words) > 1 and bearer.forms[0].name.words == words]
            bearers = likeliest(form, same or bearers, sharing)
        if len(bearers) == 1:
            bearers[0].forms.append(form)
            bearers[0].titles |= name.titles
            found[form.place] = [bearers[0].number]
        elif bearers and not form.alias:
            several.append((form, bearers))
        else:
            everyone.append(bearer := Bearer(len(everyone), [form], name.titles))
            found[form.place] = [bearer.number]
            for key in (*name.ends, *name.acronyms):
                index[key].append(bearer)
    return found | {form.place: [b.number for b in sorted(own, key=lambda b: -b.count)] for form, own in several}
