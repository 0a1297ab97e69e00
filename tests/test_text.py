"""Raw text, through the real parser."""

import json

import pytest
from polars.testing import assert_frame_equal
from trees import events_of, summary

import caseframe
from caseframe import CaseframeError, Reading
from caseframe.io import chunks, cleaning, documents, pipelines
from caseframe.io.files import Source


def test_every_kind_of_file(needs_parser, tmp_path):
    needs_parser("en")
    sentence = "The farmer drank tea."
    files = {
        "a.txt": "\ufeff\r\nThe  farmer\r\ndrank tea.\r\n",
        "b.jsonl": "\n" + json.dumps({"ID": 7, "Text": sentence, "year": 1990}) + '\n{"text": null}\n',
        "c.csv": f'Letters\n\nYear;TEXT;slot\n;;\n1991;"{sentence}";=1+1\n',
        "inner/d.tsv": f"subject\ttext\nfood\t{sentence}\n",
        ".hidden/e.txt": sentence,
        "picture.png": sentence,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    events = caseframe.extract(tmp_path)
    assert summary(events) == " ".join(["drink(subject=farmer, object=tea)"] * 4)
    objects = events.filter(slot="object")
    assert objects["line"].to_list() == [3, 2, 5, 2]
    assert objects.select("document", "year").row(1) == ("7", "1990")
    assert objects.select("Year_2", "slot_2").row(2) == ("1991", "=1+1")


@pytest.mark.slow
def test_german(needs_parser, tmp_path):
    needs_parser("de")
    (tmp_path / "a.txt").write_text("Der Hund wurde von dem Mann gefüttert. Der Mann ruft die Frau an.", "utf-8")
    events = caseframe.extract(tmp_path, reading=Reading(language="DE"))
    assert summary(events) == "füttern(subject=Mann, object=Hund) anrufen(subject=Mann, object=Frau)"


@pytest.mark.slow
def test_the_number_of_workers_does_not_matter(needs_parser, tmp_path, monkeypatch):
    needs_parser("en")
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 200)
    monkeypatch.setattr(chunks, "TEXT_CHARACTERS", 200)
    (tmp_path / "a.txt").write_text("".join(f"The farmer sold {n} horses in the market. " for n in range(2, 42)))
    one, two = (caseframe.extract(tmp_path, reading=Reading(workers=n)) for n in (1, 2))
    assert_frame_equal(one, two)
    assert one.filter(argument="horse")["sentence"].to_list() == list(range(40))


def test_a_book_in_one_line_is_cut_between_sentences(tmp_path):
    sentence = "A smith sold the old mill."
    (tmp_path / "book.txt").write_text(" ".join([sentence] * 80_000))
    pieces = [piece for chunk in chunks.read_chunks([Source.of(tmp_path / "book.txt")], Reading()) for piece in chunk]
    texts = [text for piece in pieces for _, text in cleaning.paragraphs(piece.text)]
    assert " ".join(texts) == (tmp_path / "book.txt").read_text()
    assert all(text.endswith("mill.") and len(text) <= cleaning.PARAGRAPH_CHARACTERS for text in texts)


def test_text_without_spaces_is_cut_too():
    texts = [text for _, text in cleaning.paragraphs("x" * 25_000)]
    assert list(map(len, texts)) == [10_000, 10_000, 5_000]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": ""}\n{"text": ', r"a\.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"body": "x"}', "line 1: no field named 'text'. Found: body"),
        ("a.jsonl", '{"text": ["x"]}', "line 1: 'text' is not a string"),
        ("a.jsonl", "[1]", "line 1: not a JSON object"),
        ("a.csv", "id,body\n1,x\n", "Found: id, body.*--text-column"),
        ("a.csv", "id,text\n1,one, two\n", "line 2: 3 cells"),
        ("a.csv", 'id,text\n1,"open\n2,x\n', "line 2: a quoted cell is not closed"),
        ("a.txt", "café".encode("cp1252"), "--encoding"),
        ("a.txt", "tea".encode("utf-16-le"), "--encoding utf-16"),
        ("a.txt", " \n\n", "no text"),
        ("a.odt", "x", "can't read '.odt'"),
        ("a.pdf", "x", r"a\.pdf: not readable as \.pdf"),
        ("a.docx", "x", "not readable as .docx"),
        ("a.epub", "x", "not readable as .epub"),
        ("a.parquet", "x", "can't be read as Parquet"),
        ("a.json", '[{"text": "a"},\n{"text": }]', r"a\.json, line 2: not valid JSON"),
        ("a.json", '{"data": [{"text": "a"}]}', "no field named 'text'. Found: data"),
    ],
)
def test_faults_are_named(name, content, message, tmp_path):
    with pytest.raises(CaseframeError, match=message):
        events_of(content, tmp_path, name)


def test_a_pipeline_that_cannot_be_fetched_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEFRAME_CACHE", str(tmp_path))
    monkeypatch.setattr(pipelines, "fetch_commands", lambda name, scratch: iter([]))
    with pytest.raises(CaseframeError, match="spacy download lt_core_news_sm"):
        pipelines.find_pipeline("lt")
    with pytest.raises(CaseframeError, match="Check --parser"):
        pipelines.find_pipeline(parser="no_such_pipeline")
    with pytest.raises(CaseframeError, match="No parser is known for the language 'xx'"):
        pipelines.find_pipeline("xx")
