"""What a user gets from raw text with the default settings, against other people's labels.

python benchmarks/raw_text.py DATA
"""

import json
import logging
import lzma
import re
import sys
import zlib
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import caseframe
from caseframe.annotation.events import HAPPENED

ROLES = {"ARG0": "agent", "ARG1": "patient"}
NOMINALS = ("NOUN", "PROPN", "PRON")
MIN_NAME_OVERLAP = 0.6


def read_records(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_texts(texts, folder):
    path = folder / "texts.jsonl"
    pl.DataFrame({"id": list(map(str, range(len(texts)))), "text": texts}).write_ndjson(path)
    return path


def word_f1(found, golds):
    """As for SQuAD: shared words, without articles, against the closest gold string."""
    bags = [Counter(re.findall(r"\b(?!(?:an?|the)\b)\w+", text.lower())) for text in (found, *golds)]
    return max(2 * (bags[0] & gold).total() / max(1, bags[0].total() + gold.total()) for gold in bags[1:])


def agreement(found, gold):
    right = len(found & gold)
    figures = {"precision": right / len(found), "recall": right / len(gold), "f1": 2 * right / (len(found) + len(gold))}
    return {name: round(value, 3) for name, value in figures.items()} | {"gold": len(gold)}


def roles(path, scratch, word_class="VERB"):
    """Triples of verb, role and the last word of a noun, name or pronoun, for half of the verbs.

    A noun stands for the verb of its PropBank sense.
    """
    with lzma.open(path, "rt", encoding="utf-8") as file:
        blocks = [block for block in file.read().split("\n\n") if "# text = " in block]
    texts, gold, verbs, nominals = [], set(), set(), set()
    for number, block in enumerate(blocks):
        texts.append(re.search("# text = (.*)", block)[1])
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        predicates = [row for row in rows if row[10:11] not in ([], ["_"], [""])]
        nominals |= {(number, word.lower()) for row in rows if row[3] in NOMINALS for word in row[1:3]}
        for column, (_, _, lemma, upos, *rest) in enumerate(predicates, 11):
            verb = lemma if upos == "VERB" else re.split("[._]", rest[6])[0]
            if upos == word_class and verb != "be" and zlib.crc32(verb.lower().encode()) % 2:
                verbs.add((number, verb.lower()))
                marked = [row for row in rows if row[3] in NOMINALS and "".join(row[column : column + 1]) in ROLES]
                gold |= {(number, verb.lower(), ROLES[row[column]], row[2].lower()) for row in marked}
    table = caseframe.load().roles.label_files(write_texts(texts, scratch)).filter(pl.col("role").is_in(ROLES.values()))
    found = set()
    for document, predicate, role, argument in table.select("document", "predicate", "role", "argument").rows():
        number, verb, words = int(document), predicate.lower().split()[0], argument.lower().split()
        # The treebank's head of a name may be any of its words.
        word = next((word for word in words if (number, verb, role, word) in gold), words[-1])
        if (number, verb) in verbs and (number, word) in nominals:
            found.add((number, verb, role, word))
    return agreement(found, gold)


def stance(path, scratch):
    """Of the verbs that raters agreed on and that have an event: those that are stated and not negated."""
    documents = read_records(path)
    events = caseframe.extract(write_texts([document["text"] for document in documents], scratch))
    events = events.select(pl.col("document").cast(int), pl.col("predicate").str.extract(r"\S+", 0), happened=HAPPENED)
    rated = {(n, verb): happened for n, own in enumerate(documents) for verb, happened in own["happened"].items()}
    rows = [((number, verb.lower()), said) for number, verb, said in events.rows() if (number, verb.lower()) in rated]
    return agreement({key for key, said in rows if said}, {key for key, _ in rows if rated[key]})


def facts(path, scratch):
    """Pairs of entities that get a relation, in either order, from a model that learns on the same articles."""
    articles = read_records(path)
    texts = write_texts([article["text"] for article in articles], scratch)
    table = caseframe.learn(texts, only="relations").relations.label_files(texts).drop_nulls("cluster")

    def entity(name, article):
        overlap, number = max((word_f1(name, names), -n) for n, names in enumerate(article["entities"]))
        return -number if overlap >= MIN_NAME_OVERLAP else name

    found = {
        (int(document), frozenset(entity(name, articles[int(document)]) for name in names))
        for document, *names in table.select("document", "head", "tail").rows()
    }
    gold = {(n, frozenset(fact[:2])) for n, article in enumerate(articles) for fact in article["facts"]}
    return agreement(found, gold)


def questions(path, _):
    """The first answer from the whole article or tale. Silence and a question that is refused score 0."""
    english, scores, asked = caseframe.load(), [], 0
    for document in read_records(path):
        for item in document["questions"]:
            asked += 1
            try:
                answers = english.ask(item["question"], document["text"], top=1)["answer"]
            except caseframe.CaseframeError:
                continue
            scores += [word_f1(answer, item["answers"]) for answer in answers]
    return {"f1": round(sum(scores) / asked, 3), "answered": round(len(scores) / asked, 3), "questions": asked}


def main():
    logging.getLogger("caseframe").setLevel(logging.ERROR)
    tests = [
        ("roles/english.conllu.xz", roles),
        ("roles/english.conllu.xz", partial(roles, word_class="NOUN")),
        ("field/stance-web.jsonl.xz", stance),
        ("field/facts-wikipedia.jsonl.xz", facts),
        ("field/questions-wikipedia.jsonl.xz", questions),
        ("field/questions-tales.jsonl.xz", questions),
    ]
    with TemporaryDirectory() as scratch:
        for name, test in tests:
            print(name, test(Path(sys.argv[1], name), Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
