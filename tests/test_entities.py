"""Who is who: names, pronouns and descriptions. The sentences and their readings are model-written."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import write_texts
from polars.testing import assert_frame_equal

import caseframe
from caseframe import Reading
from caseframe.annotation import resolving, storing
from caseframe.annotation.coreference import chains, ranking
from caseframe.annotation.coreference.cues import CUE_TYPES, FUNCTIONS, KINDS, POINTERS
from caseframe.annotation.coreference.discourse import Discourse
from caseframe.annotation.coreference.entities import READ, find_entities
from caseframe.annotation.mentions import MENTION_SCHEMA
from caseframe.annotation.reading import annotate_text
from caseframe.io import chunks, documents
from caseframe.report.sketches import sketch

# Mentions with the same number are one entity, and those with different numbers are not. 0 has none.
CASES = [
    "[1 Fitzwilliam Darcy] rode in. [1 Mr. Darcy] bowed. Then [1 Darcy] left with [2 Miss Darcy].",
    "[1 Mr. Bennet] read. [2 Mrs. Bennet] talked. [3 Jane Bennet] sewed. [4 Miss Bennet] met [5 Lydia Bennet].",
    "[1 John F. Kennedy] spoke. [2 Robert Kennedy] listened. [3 Mr. Kennedy] and [1 J. Kennedy] signed.",
    "[1 Henry Ford] built cars. [2 Henry Ford II] sold them.",
    "[1 Sir William Lucas] called on [2 Mr. William Collins]. [1 Sir William] stayed late.",
    "In May, [1 Kemp] was born to [2 Paul Kemp]. [2 Paul Kemp] was a smith. All knew [2 Paul Kemp].",
    "[1 Kemp] wins\n\n[1 Paul Kemp] won the race.",
    "[1 Captain Harville] came in with [1 Captains Harville] and [2 Wentworth].",
    "[1 Sir Walter Elliot] sat down. [2 William Walter Elliot] rode off.",
    "[1 Mary] sang. [1 Mary] sewed. [1 Mary] wept. Then [2 Mary Grierson] called. [1 Mary] slept.",
    "[1 Charles Musgrove] shot. [1 Charles] ate. [1 Charles] sang. [1 Charles] rode. [2 Charles Hayter] read. "
    "[2 Charles Hayter] prayed. [1 Charles] slept. [1 Charles] woke.",
    "[1 Paul Morel] drew. [1 Paul] ate. [1 Paul] sang. [1 Paul] ran. [2 Morel] drank. "
    "[2 Morel] swore. [2 Morel] slept.",
    "[1 General Shaw] died. [2 Mrs. Shaw] wept. Ann wrote to her aunt [3 Shaw].",
    "[1 Emma Woodhouse] drew. [1 Emma] ate. [1 Emma] sang. [1 Emma] ran. [1 Miss Woodhouse] drank. "
    "[1 Miss Woodhouse] smiled. [1 Miss Woodhouse] slept.",
    "The [1 King of England] left [2 England].",
    "[1 General Shaw] died, and [2 Mrs. Shaw] moved away.",
    "[1 Tarn Industries Inc] (NYSE: [1 TRN]) grew. [1 Tarn] hired staff, and analysts liked [1 TRN].",
    "[1 Halden Foods Corp] <[1 HFC]> said [1 it] grew. [1 The company] hired staff. [1 Halden] paid them.",
    "[1 International Grain Holdings Inc] grew. Then [1 IGH] fell.",
    "[1 Acme Corp.] bought [2 Bolt Corp.] [1 Acme] paid cash.",
    "[1 Texas Instruments Inc] makes chips in [2 Texas].",
    "The [1 University of Alberta] lies in [2 Alberta].",
    "[1 George Washington] never lived in [2 Washington].",
    "[1 Ann Lee], [1 a young doctor], came in. A dog barked. [1 The doctor] sat down.",
    "[1 Captain Ahab] paced the deck. [1 The captain] swore.",
    "[1 Mary] met [2 Tom] at noon. [1 She] gave [2 him] [1 her] book.",
    "[1 Mary] came in with [2 Susan]. [1 Mary] saw [2 her] eat the cake.",
    "[1 Tom] hurt [1 himself].",
    "[1 The soldiers] marched. [1 They] sang [1 their] songs.",
    "Tom put [1 the beer] on [2 the shelf]. Later he drank [1 it].",
    '"[1 I] trust [2 you]," said [1 Mary] to [2 Tom].',
    '"[2 Tom], do [2 you] like [1 my] hat?" asked [1 Mary].',
    '[2 Susan] slept. "[1 I] saw [2 her]," said [1 Mary].',
    '"[0 I] am tired of [0 you]."',
    "The mill stood idle. [0 It] is clear that nobody came.",
    "[0 He] bought a mill from [1 Mary].",
    "[1 Mary] and [2 Tom] came. [0 They] sang.",
]


def unmarked(case):
    """The text, and the number of each marked span."""
    text, spans = "", {}
    for n, part in enumerate(case.replace("]", "[").split("[")):
        if n % 2:
            number, part = part.split(" ", 1)
            spans[len(text), len(text) + len(part)] = int(number)
        text += part
    return text, spans


@pytest.fixture(scope="module")
def found(tmp_path_factory, needs_parser):
    needs_parser("en")
    return caseframe.entities(
        write_texts(tmp_path_factory.mktemp("cases") / "a.jsonl", [unmarked(c)[0] for c in CASES])
    )


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[:40] for case in CASES])
def test_mentions_fall_into_their_entities(found, number):
    rows = found.filter(document=str(number))
    entities = {}
    for (start, end), wanted in unmarked(CASES[number])[1].items():
        entity = next(iter(rows.filter(pl.col("start") >= start - 1, end=end)["entity"]), None)
        entities.setdefault(wanted, set()).add(entity)
    assert entities.pop(0, {None}) == {None}
    assert all(len(own) == 1 for own in entities.values()), entities
    known = [own.pop() for own in entities.values()]
    assert None not in known[:1]
    assert len(set(known)) == len(known), known


def test_an_entity_has_its_fullest_name_and_a_type(found):
    assert set(found.filter(document="0", text="Darcy").select("name", "type").rows()) == {
        ("Fitzwilliam Darcy", "PERSON")
    }
    assert found.filter(text="The company").select("name", "type").rows() == [("Halden Foods Corp", "ORG")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Mrs Smith sewed. Dear Mrs Smith wept.", "Mrs Smith"),
        ("Captains Harville and Wentworth came. Captain Harville sat.", "Captain Harville"),
        ("Mr. Collins wrote it. It was signed by WILLIAM COLLINS.", "William Collins"),
        ("Mr. Wemmick sat down. " * 40 + "Mithter Wemmick sat down.", "Mr. Wemmick"),
        ("Vladimir Wemmick sat down. " + "Mr. Wemmick sat down. " * 40, "Vladimir Wemmick"),
        ("Entreating Herbert to stay, I left.", "Herbert"),
        ("Margaret sat down. " * 40 + "Miss Margaret sat down.", "Margaret"),
    ],
    ids=lambda value: value[:20],
)
def test_a_stray_spelling_names_nobody(text, name, needs_parser):
    needs_parser("en")
    assert annotate_text(text, Reading()).mentions.filter(kind="name")["name"][0] == name


def test_offsets_count_the_text_as_it_was_given(tmp_path, needs_parser):
    needs_parser("en")
    text = "# Title\n\n<p>Café &amp; more.</p>\n\n**Ann   Lee** came home. [1] Then she slept.\n"
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    rows = caseframe.entities(tmp_path / "a.md").filter(name="Ann Lee")
    assert [text[start:end] for start, end in rows.select("start", "end").rows()] == ["Ann   Lee", "she"]


def test_only_full_names_and_firms_join_documents(tmp_path, needs_parser):
    needs_parser("en")
    texts = [
        "Lyndon Johnson praised Acme Corp. Later Johnson left.",
        "Boris Johnson spoke. Then Johnson left.",
        "Then Johnson visited Acme Inc.",
        "Mr. Johnson slept, and then Johnson woke.",
        "President Lyndon Johnson signed it.",
    ]
    table = caseframe.entities(path := write_texts(tmp_path / "a.jsonl", texts))
    johnsons = table.filter(pl.col("text").str.contains("Johnson")).unique(["document", "entity"], maintain_order=True)
    assert (johnsons.height, johnsons["entity"].n_unique()) == (5, 4)
    assert johnsons["entity"][0] == johnsons["entity"][4] == "Lyndon Johnson"
    assert table.filter(pl.col("text").str.contains("Acme"))["entity"].to_list() == ["Acme", "Acme"]
    table = caseframe.entities(path, reading=Reading(aliases={"Johnson": "Lyndon Johnson"}))
    assert set(table.filter(text="Johnson")["entity"]) == {"Lyndon Johnson"}


def test_aliases_join_and_part(tmp_path, needs_parser):
    needs_parser("en")
    (tmp_path / "a.txt").write_text("Lizzy laughed. She met Frank Churchill and then Mr. Churchill. Elizabeth left.")
    aliases = {"Lizzy": "Elizabeth", "Mr. Churchill": "Uncle Churchill", "Frank Churchill": "Frank Churchill"}
    names = caseframe.entities(tmp_path / "a.txt", reading=Reading(aliases=aliases))["name"].to_list()
    assert names == ["Elizabeth", "Elizabeth", "Frank Churchill", "Uncle Churchill", "Elizabeth"]


STORY = "Mr. Darcy walked home.\n\nHe drank tea.\n\nJane wrote a letter.\n\nShe visited Paris.\n\n" * 3
STORY += "Fitzwilliam Darcy slept.\n"


@pytest.fixture
def stories(tmp_path, needs_parser):
    needs_parser("en")
    (folder := tmp_path / "stories").mkdir()
    for name, text in (("a", STORY), ("b", "It rained.\n"), ("c", "He left.\n"), ("d", STORY.replace("Jane", "Mary"))):
        (folder / f"{name}.txt").write_text(text)
    return folder


@pytest.mark.slow
def test_chunk_borders_change_nothing(stories, monkeypatch):
    relations = caseframe.learn(stories, only="relations").relations
    jobs = caseframe.entities, caseframe.extract, relations.label_files
    whole = [job(stories) for job in jobs]
    assert (
        whole[0].filter(text="He")["name"].to_list() == ["Fitzwilliam Darcy"] * 3 + [None] + ["Fitzwilliam Darcy"] * 3
    )
    assert whole[2]["head"].to_list() == ["Jane"] * 3 + ["Mary"] * 3
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 30)
    monkeypatch.setattr(chunks, "TEXT_CHARACTERS", 20)
    monkeypatch.setattr(storing, "MIN_TOKENS_FOR_PROCESSES", 1)
    for job, expected in zip(jobs, whole, strict=True):
        assert_frame_equal(job(stories), expected)


@pytest.mark.slow
def test_a_document_past_the_limit_is_resolved_in_stretches(stories, monkeypatch):
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 90)
    monkeypatch.setattr(chunks, "TEXT_CHARACTERS", 1)
    monkeypatch.setattr(resolving, "MAX_MENTIONS", 1)
    table = caseframe.entities(stories / "a.txt")
    assert table.filter(text="Mr. Darcy")["entity"].n_unique() == 3


@pytest.mark.slow
def test_every_command_has_the_same_entities(stories, tmp_path, command):
    """Only some of them run the tagger of entities."""
    model = caseframe.learn(stories, tmp_path / "model", only="relations")
    assert_frame_equal(events := caseframe.extract(stories), caseframe.extract(tmp_path / "model"))
    assert set(events.filter(predicate="drink", slot="subject").select("argument", "name").rows()) == {
        ("he", "Fitzwilliam Darcy")
    }
    rows = sketch(model.corpus).links.filter(slot="subject")
    assert rows.filter(head="drink").select("filler", "count").rows() == [("fitzwilliam darcy", 6)]
    assert sketch(model.corpus).attested.filter(head="drink", slot="subject")["filler"].to_list() == ["he"]
    table = caseframe.compare(stories / "a.txt", stories / "d.txt", min_count=1, unit="sentence").table
    assert set(table.filter(verb="visit")["subject"].drop_nulls()) == {"Jane", "Mary"}
    command("entities", "model", "-o", "stories/entities.csv")
    assert pl.read_csv(stories / "entities.csv")["name"].to_list() == caseframe.entities(stories)["name"].to_list()


def test_german_pronouns_follow_grammatical_gender(needs_parser):
    needs_parser("de")
    text = "Der Bauer kaufte eine Mühle. Sie war alt. Er verkaufte die Mühle."
    mentions = annotate_text(text, Reading(language="de")).mentions
    assert mentions["entity"].str.replace("#.*", "").to_list() == ["Bauer", "Mühle", "Mühle", "Bauer", "Mühle"]
    mentions = annotate_text("Herr Müller kaufte das Haus. Er schlief.", Reading(language="de")).mentions
    assert mentions.filter(text="Er")["name"].to_list() == ["Müller"]


WORDS = ["Ann", "Ann Lee", "Mr. Lee", "Mrs. Lee", "Lee", "Acme Corp", "AC", "man", "mill", "of", "Jr.", ".", "Sir"]
REFERENTS = ["masculine", "feminine", "person", "neuter", "plural", "group", "thing"]
ROWS = st.fixed_dictionaries(
    {
        "document": st.sampled_from("aaaaab"),
        "kind": st.sampled_from(KINDS),
        "function": st.sampled_from(FUNCTIONS),
        "word": st.sampled_from(WORDS),
        "referent": st.sampled_from(REFERENTS),
        "quotation": st.integers(0, 1),
        **dict.fromkeys([name for name, kind in CUE_TYPES.items() if kind == pl.Boolean], st.booleans()),
        **dict.fromkeys(POINTERS, st.integers(-3, 3)),
    }
)


def table_of(rows):
    table = pl.DataFrame(rows).sort("document", maintain_order=True)
    table = table.with_columns(
        sentence=pl.int_range(pl.len()) // 3, token=pl.int_range(pl.len()), text="word", nested=False, alias=False
    )
    return pl.concat(
        [MENTION_SCHEMA.to_frame(), table.cast({n: MENTION_SCHEMA[n] for n in table.columns})], how="diagonal"
    )


@given(st.lists(ROWS, min_size=1, max_size=25))
def test_any_cues_give_entities_that_stay_in_their_documents(rows):
    table = table_of(rows).select(READ)
    whole = find_entities(table)
    assert_frame_equal(whole, pl.concat(map(find_entities, table.partition_by("document"))))
    assert whole["entity"].filter(table["kind"] == "name").null_count() == 0


def plain(kind, word, referent):
    return dict.fromkeys(["quotation", *POINTERS], 0) | {
        "document": "a",
        "kind": kind,
        "word": word,
        "referent": referent,
        "function": "subject",
        **dict.fromkeys(["listed", "embedded", "article"], False),
    }


def test_an_entitys_probability_sums_over_every_chain_of_antecedents(monkeypatch):
    monkeypatch.setattr(chains, "MIN_KEPT", 1e-9)
    monkeypatch.setattr(chains, "PROMINENCE", 0)
    names = [plain("name", name, "thing") for name in ("Mr. Ash", "Mr. Birch")]
    own = ranking.Ranking(Discourse(table_of([*names, *[plain("pronoun", "he", "masculine")] * 3])))
    probabilities = own.probabilities(ranking.fitted_weights())
    assert probabilities.sum(1) == pytest.approx(1)

    def reaches(row, entity):
        if row < 2:
            return float(row == entity)
        choices = zip(own.candidates[row - 2], probabilities[row - 2], strict=False)
        return (row == entity) * probabilities[row - 2, -1] + sum(p * reaches(j, entity) for j, p in choices if p)

    _, certainty = chains.resolve_anaphors(own, probabilities)
    assert certainty[2:] == pytest.approx([max(reaches(row, n) for n in range(5)) for row in range(2, 5)], abs=1e-5)
    assert np.all(certainty[2:] < 0.99)


def test_the_bundled_weights_are_those_of_the_features():
    own = ranking.Ranking(Discourse(table_of([plain("pronoun", "he", "masculine")])))
    assert [name for name, _ in (*own.features(), *own.features_of_none())] == list(ranking.fitted_weights())
