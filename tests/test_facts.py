"""Facts from raw text. The sentences and their readings are model-written."""

import itertools

import networkx
import numpy as np
import polars as pl
import pytest
from planted import write_texts

import caseframe
from caseframe import Reading, RelationSettings
from caseframe.annotation.pairs import IS_NAMED
from caseframe.annotation.reading import annotate_text

BOUGHT = ("Acme Corp", "buy", "Bolt Inc")
LINKS = {
    "Acme Corp said that it acquired Bolt Inc today.": [("Acme Corp", "acquire", "Bolt Inc")],
    "Acme Corp grew. The company bought Bolt Inc today.": [BOUGHT],
    "Acme Corp's acquisition of Bolt Inc was completed.": [("Acme Corp", "acquire", "Bolt Inc")],
    "Acme Corp bought a stake in Bolt Inc today.": [("Acme Corp", "buy stake in", "Bolt Inc")],
    "Acme Corp bought Bolt Inc's chemicals division.": [("Acme Corp", "buy division of", "Bolt Inc")],
    "Acme Corp's division bought Bolt Inc today.": [BOUGHT],
    "Ann Lee, a former vice president of Acme Corp, left.": [("Ann Lee", "former vice president of", "Acme Corp")],
    "Microsoft CEO Satya Nadella spoke.": [("Satya Nadella", "ceo of", "Microsoft")],
    "Ann Lee is a French painter. She was born in Paris, Texas.": [
        ("Ann Lee", "be", "French"),
        ("Ann Lee", "born in", "Paris"),
        ("Ann Lee", "born in", "Texas"),
        ("Paris", "in", "Texas"),
    ],
    "John Keats (31 October 1795 – 23 February 1821) wrote odes.": [
        ("John Keats", "born in", "31 October 1795"),
        ("John Keats", "die in", "23 February 1821"),
    ],
    "They toured Paris, Rome and Oslo.": [],
    "In Yemen, Somalia, Iraq, Mali, we have to keep working.": [],
    '"We are free here in England, Monsieur."': [],
    '"My dear Mrs Smith, Mr Elliot\'s wife has not been dead a year."': [],
    "Mr. Weston, his son, Emma, and Harriet remained.": [],
    "We seek peace in the Middle East, Central America, and southern Africa.": [],
    "Mr. Speaker, Mr. President, my colleagues in the Congress, my fellow Americans:": [],
    "He left the Canadian province of Alberta.": [("Alberta", "be", "Canadian")],
    "Ann Lee had two sons, Tom Ray and Bob Ray.": [],
    "They toured the cities of Mecca and Medina.": [],
    "The Bay of Biscay is rough.": [],
    "Acme Corp praised itself. Its profits rose.": [],
    "Ann Lee met Tom Ray's brother.": [("Ann Lee", "meet brother of", "Tom Ray")],
    "Ann Lee's brother bought Bolt Inc today.": [],
}
STANCES = {
    "agreed to buy": "intended",
    "signed a letter of intent to buy": "intended",
    "is rumoured to be buying": "possible",
    "denied that it bought": "denied",
    "denied reports that it is buying": "denied",
    "said that it bought": "stated",
}


@pytest.fixture
def pairs(needs_parser):
    needs_parser("en")
    return lambda text: annotate_text(text, Reading(entities=True)).pairs.filter(IS_NAMED)


@pytest.mark.parametrize("text", LINKS)
def test_pairs_come_from_pronouns_nouns_and_appositions(pairs, text):
    assert pairs(text).select("head", "link", "tail").rows() == LINKS[text]


@pytest.mark.parametrize("words", STANCES)
def test_a_pair_keeps_its_stance(pairs, words):
    table = pairs(f"Acme Corp {words} Bolt Inc for cash.")
    assert table.select("head", "link", "tail", "stance").rows() == [(*BOUGHT, STANCES[words])]


@pytest.mark.parametrize(
    "text",
    [
        '"But, Charles, tell Captain Wentworth."',
        '"I am sure Lady Russell would like Tom Ray."',
        "Tom Ray had talked of going to Plymouth.",
        "Ann Lee felt certain of meeting Tom Ray.",
    ],
)
def test_commands_guesses_and_plans_are_not_stated(pairs, text):
    assert "stated" not in pairs(text)["stance"]


def test_a_doubtful_pronoun_makes_no_fact(pairs):
    relations = caseframe.load().relations
    found = pairs("Ann Lee came home. She married Tom Ray.")
    sure, doubtful = (relations.by_patterns(found.with_columns(certainty=pl.lit(p))) for p in (0.9, 0.6))
    assert (sure["relation"].count(), doubtful["relation"].count()) == (1, 0)


def test_a_pair_has_its_circumstances(pairs):
    table = pairs("On Tuesday, Acme Corp bought Bolt Inc and Cog Ltd from Dyn Corp for $40 million.")
    assert table.select("tail", "time", "amount", "others").rows() == [
        (tail, "Tuesday", "$40 million", "from Dyn Corp") for tail in ("Bolt Inc", "Cog Ltd")
    ]


WAYS = {
    "deal": [
        "{0} Corp acquired {1} Inc for cash.",
        "{0} Corp said it bought {1} Inc for cash.",
        "{1} Inc was purchased by {0} Corp for cash.",
        "{0} Corp took over {1} Inc for cash.",
        "{0} Corp announced the acquisition of {1} Inc for cash.",
    ],
    "sale": ["{0} Corp sold {1} Inc for cash."],
    "birth": ["{2} was born in {3}."],
    "death": ["{2} died in {3}."],
    "president": ["{2} is the president of {0} Corp today."],
    "vice": ["{2} is the vice president of {0} Corp today."],
}
FIRMS = "Acme Bolt Corliss Dalton Fenwick Halden Kestrel Lomax Merrow Renner".split()
PEOPLE = ["Ann Lee", "Tom Ray", "Mary Smith", "John Brown", "Peter White", "Alice Green"]
TOWNS = "Paris London Boston Chicago Berlin".split()


@pytest.fixture(scope="module")
def news(tmp_path_factory, needs_parser):
    """A folder with the text and its model, and the planted relation of each document."""
    needs_parser("en")
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("news")
    ways = [(name, way) for name, own in WAYS.items() for way in own] * 8
    texts = [way.format(*random.permutation(FIRMS)[:2], random.choice(PEOPLE), random.choice(TOWNS)) for _, way in ways]
    texts += ["Acme Corp agreed to buy Zeta Inc for cash.", "Acme Corp did not buy Yew Inc for cash."]
    caseframe.learn(write_texts(folder / "a.jsonl", texts), folder / "model", only="relations", report=False)
    return folder, [name for name, _ in ways]


def planted_and_found(relations, news):
    table = relations.label_files(news[0] / "model")
    return {(news[1][int(document)], cluster) for document, cluster in table.select("document", "cluster").rows()}


@pytest.mark.slow
def test_paraphrases_are_one_relation_and_their_neighbours_are_not(news):
    found = planted_and_found(caseframe.load(news[0] / "model").relations, news)
    assert len(found) == len({cluster for _, cluster in found}) == len(WAYS)
    unlearnt = caseframe.learn(news[0] / "model", only="relations", relations=RelationSettings(passes=0)).relations
    assert len(planted_and_found(unlearnt, news)) == sum(map(len, WAYS.values()))


@pytest.mark.parametrize("verbs", list(itertools.permutations(["acquired", "bought", "took over"])))
@pytest.mark.slow
def test_synonyms_join_whichever_is_the_commonest(verbs, tmp_path, needs_parser):
    needs_parser("en")
    texts = [
        f"{firm} Corp {verb} {FIRMS[n]} Tools Inc for cash." for n, verb in enumerate(verbs) for firm in FIRMS[2 * n :]
    ]
    assert caseframe.learn(write_texts(tmp_path / "a.jsonl", texts), only="relations").relations.show().height == 1


@pytest.mark.slow
def test_a_synonym_with_other_entities_stays_apart(tmp_path, needs_parser):
    needs_parser("en")
    texts = [f"{a} Corp acquired {b} Inc for cash." for a, b in zip(FIRMS, FIRMS[1:] * 2, strict=False)] * 2
    texts += [f"{person} captured {town}." for person in PEOPLE[:3] for town in TOWNS]
    assert caseframe.learn(write_texts(tmp_path / "a.jsonl", texts), only="relations").relations.show()[
        "relation"
    ].to_list() == [
        "acquire",
        "capture",
    ]


@pytest.mark.slow
def test_a_phrase_that_training_never_saw_takes_the_relation_of_its_synonym(news):
    relations = caseframe.load(news[0] / "model").relations
    table = relations.label("Acme Corp bought out Bolt Inc today. Acme Corp sued Cog Inc today.")
    assert table["cluster"].to_list() == [relations.show("acquire")["relation"][0], None]


@pytest.mark.slow
def test_show_and_facts_count_what_is_stated(news):
    relations = caseframe.load(news[0] / "model").relations
    facts, every = relations.facts(), relations.facts(all_stances=True)
    assert dict(facts.group_by("relation").agg(pl.col("count").sum()).rows()) == dict(relations.show()[:, :2].rows())
    others = every.join(facts, on=["head", "relation", "tail"], how="anti").select("tail", "stance", "negated")
    assert set(others.rows()) == {("Zeta Inc", "intended", False), ("Yew Inc", "stated", True)}
    assert facts["sources"].str.split("; ").list.len().to_list() == facts["count"].to_list()


@pytest.mark.slow
def test_confidence_falls_with_doubt_and_rises_with_sources(news, tmp_path):
    texts = ["Acme Corp bought Bolt Inc today."] * 2 + ["Cog Corp bought Dyn Inc today."]
    texts += ["Eon Corp, which for years had been short of cash and of orders, bought Fax Inc today."]
    facts = caseframe.load(news[0] / "model").relations.facts(write_texts(tmp_path / "a.jsonl", texts))
    assert facts["head"].to_list() == ["Acme Corp", "Cog Corp", "Eon Corp"]
    assert facts["confidence"].n_unique() == 3


def test_facts_load_as_a_graph(news, command, tmp_path):
    texts = ['Ann Lee was born in Paris, "<b>&\x0b".', "Mr. Johnson died in Paris.", "Mr. Johnson died in Paris."]
    path = write_texts(tmp_path / "a.jsonl", texts)
    command("relations", "facts", path, "--model", news[0] / "model", "-o", "facts.graphml")
    graph, facts = (
        networkx.read_graphml(tmp_path / "facts.graphml"),
        caseframe.load(news[0] / "model").relations.facts(path),
    )
    assert graph.is_directed()
    assert sorted(own["label"] for _, own in graph.nodes(data=True)) == [
        "Ann Lee",
        "Mr. Johnson",
        "Mr. Johnson",
        "Paris",
    ]
    assert graph.nodes["Paris"]["type"] == "GPE"
    columns = "relation", "confidence", "count", "sources"
    edges = {(head, tail, *map(own.get, columns)) for head, tail, own in graph.edges(data=True)}
    assert edges == set(facts.select("head_entity", "tail_entity", *columns).rows())
    assert "<b>" not in (tmp_path / "facts.graphml").read_text(encoding="utf-8")
