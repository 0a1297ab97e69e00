"""Build the bundled English lexicon.

    python scripts/lexicon/build.py WORDNET DATA/wikipedia/prose-*.conllu.xz

WORDNET is the folder of WordNet 3.0's database, such as /usr/share/wordnet from Debian's `wordnet-base`.
The parsed text says how common each word is, and how often a verb has an object.
"""

import argparse
import lzma
import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

import polars as pl

from caseframe.io.lexicon import FOLDER

CLASSES = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
# WordNet's files of nouns, by number, and how surely a sense in each names an event and not a thing.
EVENTIVE = {4: 1.0, 11: 1.0, 22: 1.0, 9: 0.7, 10: 0.7, 12: 0.7, 19: 0.5, 21: 0.5, 26: 0.5}
MIN_SHARE = 0.3
KINDS = {14: "group", 18: "person", 23: "quantity", 28: "time"}
MIN_USES = 3
REFERENTS = {5: "animal", 14: "group", 15: "place", 18: "person", 23: "measure", 28: "measure"}
GENDERS = {
    "feminine": {"woman", "female", "girl", "wife", "mother", "daughter", "sister", "lady", "noblewoman", "queen"},
    "masculine": {"man", "male", "boy", "husband", "father", "son", "brother", "gentleman", "nobleman", "lord", "duke"},
}
# A definition names the gender before any of these: "a woman who", but "the father of a woman".
GLOSS_LINKS = re.compile(r"\b(?:of|who|whose|whom|that|with|to|in|by|from)\b|\(")
PREPOSITIONS = ("for", "in", "into", "on", "to", "with")
PARTICLES = ("away", "back", "down", "off", "out", "over", "up")
MIN_PREPOSITION_SHARE = 0.07
# An ending that makes a noun of a verb is evidence too, whatever the commonest sense.
NOUN_ENDINGS = ("ion", "ment", "ing", "al", "ance", "ence", "ure", "age", "ery", "sis", "ism")
VERB_ENDINGS = ("ise", "ize", "ify", "ate")
MIN_SIMILARITY = 0.66
# A verb has about this many uses for each in its base form.
FORMS_OF_A_VERB = 3


def entries(path):
    return (line.split() for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(path):
    """By offset: the number of its file, its words, links to verbs (own word, offset, place), and its gloss."""
    synsets = {}
    for offset, file, _, size, *rest in entries(path):
        words, rest = [word.lower() for word in rest[: 2 * int(size, 16) : 2]], rest[2 * int(size, 16) :]
        pointers = [rest[1 + 4 * n : 5 + 4 * n] for n in range(int(rest[0]))]
        derived = [(target, ends) for sign, target, kind, ends in pointers if (sign, kind) == ("+", "v")]
        derived = [(words[int(ends[:2], 16) - 1], target, int(ends[2:], 16) - 1) for target, ends in derived]
        synsets[offset] = int(file), words, derived, " ".join(rest[rest.index("|") :]).split(";")[0].split()
    return synsets


def frame_of(labels):
    if not labels & {"nsubj", "auxpass"}:
        return None
    return "transitive" if labels & {"dobj", "auxpass"} else "clausal" if labels & {"ccomp", "xcomp"} else "bare"


def count_forms(paths):
    """Of each form and class, of each verb's uses by voice, and of the prepositions of each noun and verb.

    A verb's form counts only as a base form, so that *saw* does not get the uses of *see*.
    """
    counts = Counter()
    for path in paths:
        for sentence in lzma.decompress(path.read_bytes()).decode().split("\n\n"):
            rows = [line.split("\t") for line in sentence.split("\n") if line[:1].isdigit()]
            counts.update((r[1].lower(), r[3]) for r in rows if r[3] != "VERB" or r[4] in ("VB", "VBP"))
            labels = defaultdict(set)
            for row in rows:
                labels[row[6]].add(row[7])
            counts.update((r[2].lower(), frame_of(labels[r[0]])) for r in rows if r[3] == "VERB")
            counts.update((r[2].lower(), r[3], "") for r in rows if r[3] in ("NOUN", "VERB"))
            phrases = ((rows[int(r[6]) - 1], r[2].lower()) for r in rows if r[7] == "prep" and r[2] in PREPOSITIONS)
            counts.update((head[2].lower(), head[3], preposition) for head, preposition in phrases)
    return counts


def senses(wordnet, name):
    """Each noun or verb with the weight of each of its synsets, by the counts and the order of its senses."""
    mark = {"noun": "%1", "verb": "%2"}[name]
    tagged = {(key.split("%")[0], int(n)): int(c) for key, n, c in entries(wordnet / "cntlist.rev") if mark in key}
    for word, _, size, *rest in entries(wordnet / f"index.{name}"):
        yield word, {offset: tagged.get((word, n), 0) + 2 / n for n, offset in enumerate(rest[-int(size) :], 1)}


def noun_senses(wordnet):
    return ((noun, weights) for noun, weights in senses(wordnet, "noun") if noun.isalpha())


def noun_kinds(wordnet, nouns):
    for noun, weights in noun_senses(wordnet):
        votes = Counter()
        for offset, weight in weights.items():
            votes[KINDS.get(nouns[offset][0])] += weight
        if kind := votes.most_common(1)[0][0]:
            yield noun, kind


def gender_of(noun, words, gloss):
    """That of one sense, if its definition, its spelling or a synonym has just one."""
    head = set(re.findall(r"\w+", GLOSS_LINKS.split(" ".join(gloss))[0]))
    endings = {"woman" if re.search(r"woman$|(?<!n)ess$", noun) else "man" if noun.endswith("man") else noun}
    for evidence in (endings, head, set(words)):
        if len(found := [gender for gender, cues in GENDERS.items() if cues & evidence]) == 1:
            return found[0]
    return "person"


def noun_referents(wordnet, nouns):
    """What a noun mostly refers to, unless that is a thing. A `guide` is a person in some senses: `either`."""
    for noun, weights in noun_senses(wordnet):
        votes, genders = Counter(), Counter()
        for offset, weight in weights.items():
            file, words, _, gloss = nouns[offset]
            if not re.search(r"\(.*\d", " ".join(gloss)):  # Dates mark a name: "Stone, United States jurist (1872-)".
                votes[REFERENTS.get(file)] += weight
                genders[gender_of(noun, words, gloss)] += weight * (file == 18)
        kind = max(votes, key=votes.get, default=None)
        if kind == "person" or any(noun in cues for cues in GENDERS.values()):
            yield noun, genders.most_common(1)[0][0]
        elif kind or votes["person"] > votes.total() / 4:
            yield noun, kind or "either"


def transitivity(wordnet, counts):
    """The share of each verb's clauses that have an object or are passive: of all, and of those without a clause."""
    for verb, *_ in entries(wordnet / "index.verb"):
        transitive, clausal, bare = (counts[verb, frame] for frame in ("transitive", "clausal", "bare"))
        if transitive + bare >= MIN_USES:
            yield verb, *(round((transitive + 1) / (transitive + others + 2), 2) for others in (clausal + bare, bare))


def similarity(noun, verb, linked):
    """Of their spellings, or 0 unless the noun may be made from the verb, as *theory* is not from *theorize*."""
    ratio = SequenceMatcher(None, noun[: len(verb) + 1], verb).ratio()
    consonants = {re.sub(r"[aeiou]|(.)(?=\1)", "", word) for word in (noun, verb)}
    related = linked or len(consonants) == 1 or (noun[:3] == verb[:3] and ratio >= MIN_SIMILARITY)
    made_from_noun = verb.endswith(VERB_ENDINGS) and verb != noun and not noun.endswith(NOUN_ENDINGS)
    return ratio * (verb.isalpha() and verb[0] == noun[0] and related and not made_from_noun)


def event_nouns(wordnet, nouns, counts):
    """Each noun with its verb, and the share of its uses that are events."""
    verbs, known = read_synsets(wordnet / "data.verb"), {word for word, *_ in entries(wordnet / "index.verb")}
    for noun, weights in noun_senses(wordnet):
        votes, eventive = defaultdict(float), 0.0
        for offset, weight in weights.items():
            file, _, derived, gloss = nouns[offset]
            eventive += (weight := weight * EVENTIVE.get(file, 0))
            # WordNet does not link *sale* to *sell*, but defines it as "selling".
            glossed = {word[:-3] + end for word in gloss if word.endswith("ing") for end in ("", "e")} & known
            linked = {verbs[target][1][place] for word, target, place in derived if word == noun}
            for verb in glossed.union(*(verbs[target][1] for _, target, _ in derived), {noun} & known):
                votes[verb] += weight * similarity(noun, verb, verb in linked) ** 2 * (1 + counts[verb, "VERB"]) ** 0.5
        phrasal = (f"{noun.removesuffix(own)}_{own}" for own in PARTICLES if noun.endswith(own))
        if (verb := next((own for own in phrasal if own in known), None)) and eventive > sum(weights.values()) / 2:
            yield noun, verb.replace("_", " "), round(eventive / sum(weights.values()), 2), ""
            continue
        if not any(votes.values()):
            continue
        verb, share = max(sorted(votes), key=votes.get), eventive / sum(weights.values())
        if noun != verb and noun.endswith(NOUN_ENDINGS):
            share **= 0.5
        else:  # *Page* and *job* are verbs too, but seldom.
            verbal = FORMS_OF_A_VERB * counts[verb, "VERB"] + 1
            share = (share * min(1, 2 * verbal / (verbal + counts[noun, "NOUN"] + 1))) ** 0.5 * share**0.25
        if share >= MIN_SHARE:
            yield noun, verb, round(share, 2), object_preposition(noun, verb, counts)


def object_preposition(noun, verb, counts):
    """One that the noun takes far more often than its verb does: *attack on*, *damage to*, but not *reliance on*."""

    def share(word, upos, preposition):
        return counts[word, upos, preposition] / (counts[word, upos, ""] + MIN_USES**2)

    best = max(PREPOSITIONS, key=lambda own: share(noun, "NOUN", own) - share(verb, "VERB", own))
    return best if share(noun, "NOUN", best) > max(MIN_PREPOSITION_SHARE, 2 * share(verb, "VERB", best)) else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("parsed", type=Path, nargs="+")
    arguments = parser.parse_args()
    wordnet, counts, words, irregular = arguments.wordnet, count_forms(arguments.parsed), [], []
    for name, upos in CLASSES.items():
        known = [word for word, *_ in entries(wordnet / f"index.{name}") if word.isalpha()]
        words += [(word, upos, counts[word, upos]) for word in known]
        inflected = ((form, lemma) for form, *lemmas in entries(wordnet / f"{name}.exc") for lemma in lemmas)
        irregular += [(form, upos, lemma) for form, lemma in inflected if (form + lemma).isalpha()]
    nouns = read_synsets(wordnet / "data.noun")
    tables = {
        "words": (words, "word class count"),
        "irregular": (irregular, "form class lemma"),
        "event_nouns": (event_nouns(wordnet, nouns, counts), "noun verb share preposition"),
        "noun_kinds": (noun_kinds(wordnet, nouns), "noun kind"),
        "noun_referents": (noun_referents(wordnet, nouns), "noun referent"),
        "transitivity": (transitivity(wordnet, counts), "verb share without_clause"),
    }
    for name, (rows, columns) in tables.items():
        table = pl.DataFrame(list(rows), columns.split(), orient="row")
        table.write_parquet(FOLDER / f"{name}.parquet", compression_level=19)


if __name__ == "__main__":
    main()
