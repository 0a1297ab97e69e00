"""Build the bundled English lexicon.

    python scripts/lexicon/build.py WORDNET DATA/wikipedia/prose-*.conllu.xz

WORDNET is the folder of WordNet 3.0's database, such as /usr/share/wordnet from Debian's `wordnet-base`.
The parsed text only says how common each word is.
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


def count_forms(paths):
    """A verb counts only in its base form, so that *saw* does not get the uses of *see*."""
    counts = Counter()
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as file:
            rows = (line.split("\t", 5) for line in file if line[0].isdigit())
            counts.update((r[1].lower(), r[3]) for r in rows if r[3] != "VERB" or r[4] in ("VB", "VBP"))
    return counts


def similarity(noun, verb, linked):
    """Of their spellings, or 0 unless the noun may be made from the verb, as *theory* is not from *theorize*."""
    ratio = SequenceMatcher(None, noun[: len(verb) + 1], verb).ratio()
    consonants = {re.sub(r"[aeiou]|(.)(?=\1)", "", word) for word in (noun, verb)}
    related = linked or len(consonants) == 1 or (noun[:3] == verb[:3] and ratio >= MIN_SIMILARITY)
    made_from_noun = verb.endswith(VERB_ENDINGS) and verb != noun and not noun.endswith(NOUN_ENDINGS)
    return ratio * (verb.isalpha() and verb[0] == noun[0] and related and not made_from_noun)


def event_nouns(wordnet, counts):
    """Each noun with its verb, and the share of its uses that are events, by the counts and order of its senses."""
    nouns, verbs = read_synsets(wordnet / "data.noun"), read_synsets(wordnet / "data.verb")
    known = {word for word, *_ in entries(wordnet / "index.verb")}
    tagged = {(key.split("%")[0], int(n)): int(c) for key, n, c in entries(wordnet / "cntlist.rev") if "%1" in key}
    for noun, _, size, *rest in entries(wordnet / "index.noun"):
        weights = {offset: tagged.get((noun, n), 0) + 2 / n for n, offset in enumerate(rest[-int(size) :], 1)}
        votes, eventive = defaultdict(float), 0.0
        for offset, weight in weights.items():
            file, _, derived, gloss = nouns[offset]
            eventive += (weight := weight * EVENTIVE.get(file, 0))
            # WordNet does not link *sale* to *sell*, but defines it as "selling".
            glossed = {word[:-3] + end for word in gloss if word.endswith("ing") for end in ("", "e")} & known
            linked = {verbs[target][1][place] for word, target, place in derived if word == noun}
            for verb in glossed.union(*(verbs[target][1] for _, target, _ in derived), {noun} & known):
                votes[verb] += weight * similarity(noun, verb, verb in linked) ** 2 * (1 + counts[verb, "VERB"]) ** 0.5
        if not (noun.isalpha() and any(votes.values())):
            continue
        verb, share = max(sorted(votes), key=votes.get), eventive / sum(weights.values())
        if noun != verb and noun.endswith(NOUN_ENDINGS):
            share **= 0.5
        else:  # *Page* and *job* are verbs too, but seldom.
            verbal = FORMS_OF_A_VERB * counts[verb, "VERB"] + 1
            share = (share * min(1, 2 * verbal / (verbal + counts[noun, "NOUN"] + 1))) ** 0.5 * share**0.25
        if share >= MIN_SHARE:
            yield noun, verb, round(share, 2)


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
    tables = {
        "words": pl.DataFrame(words, ["word", "class", "count"], orient="row"),
        "irregular": pl.DataFrame(irregular, ["form", "class", "lemma"], orient="row"),
        "event_nouns": pl.DataFrame(list(event_nouns(wordnet, counts)), ["noun", "verb", "share"], orient="row"),
    }
    for name, table in tables.items():
        table.write_parquet(FOLDER / f"{name}.parquet", compression_level=19)


if __name__ == "__main__":
    main()
