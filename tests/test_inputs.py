"""What is read as input, and as what: pipes, folders, names, encodings and languages."""

import json
import logging
import os
import shutil
import threading

import polars as pl
import pytest
from test_conllu import CLEAN, EXPECTED
from test_marks import MARKS, marked
from trees import events_of, summary

import caseframe
from caseframe import CaseframeError, Reading, RoleSettings
from caseframe.io.files import Format
from caseframe.io.identification import other_language
from caseframe.io.inputs import find_files
from caseframe.io.output import write_table

PAIR = {"token": ["Curie", "was", "born", "in", "Warsaw"], "h": {"pos": [0, 1]}, "t": {"pos": [4, 5]}, "relation": "b"}
GERMAN = "Der Bauer verkaufte gestern seine Mühle. Die Kinder trinken am liebsten Milch."
FRENCH = "Le fermier a vendu son moulin hier. Les enfants boivent du lait tous les jours."
ENGLISH = "The farmer sold his mill. The children drink milk."


def names_read(inputs):
    return [source.name for source in find_files(inputs, Reading())]


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_table_through_standard_input_is_whole(name, command):
    rows = [f"{n}\tdrink\ttea" for n in range(20_000)]
    scored = command("prefs", "score", name, input="item\tverb\tobject\n" + "\n".join(rows)).stdout
    assert ["\t".join(line.split("\t")[:3]) for line in scored.splitlines()[1:]] == rows


def test_ratings_through_standard_input(command):
    table = "verb,object,rating\n" + "drink,tea,7\ndrink,gravel,1\n" * 2_000
    assert (
        pl.read_csv(command("prefs", "evaluate", "-", input=table).stdout.encode(), separator="\t")["rows"][0] == 4_000
    )


def test_a_named_pipe_is_read_whole_and_afresh(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for times in (500, 2):
        threading.Thread(target=pipe.write_text, args=[CLEAN * times], daemon=True).start()
        assert summary(caseframe.extract([pipe, pipe])) == " ".join([EXPECTED] * times)


@pytest.mark.parametrize("name", ["a.txt", "a"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (marked("2009", MARKS), Format.CONLLU),
        ("\ufeff\n# newdoc\n" + CLEAN, Format.CONLLU),
        (json.dumps(PAIR), Format.JSON_LINES),
        ("Id\tText\n1\tIt rains.\n", Format.TABLE),
        ("Letters\n\nid\ttext\n1\tIt rains.\n", Format.TABLE),
        ("A treebank\n\n" + CLEAN, Format.CONLLU),
        ("id\ttext" + "\tx" * 8 + "\n1\tIt rains." + "\t2" * 8, Format.TABLE),
        ("verb,object\neat,rice\n", Format.TABLE),
        ("# A heading\n\n1\tA list\n", Format.TEXT),
        ("Sound, text, image\nare three, kinds, of media.\n", Format.TEXT),
        ("{Illustration} It rains.\n", Format.TEXT),
        ("Text\nIt rains.\n", Format.TEXT),
    ],
)
def test_a_format_is_known_by_its_content_where_the_name_does_not_say(name, content, expected, tmp_path):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert find_files(tmp_path / name, Reading())[0].format is expected


def test_given_pairs_in_a_txt_file(needs_parser, tmp_path):
    needs_parser("en")
    assert summary(events_of(json.dumps(PAIR), tmp_path, "train.txt")) == "bear(object=Curie, in=Warsaw)"


def test_our_own_output_is_not_read_again(sample, sample_model, needs_parser, tmp_path, caplog):
    needs_parser("en")
    model, english, folder = caseframe.load(sample_model), caseframe.load(), tmp_path / "in"
    shutil.copytree(sample_model, folder / "model")
    (text := folder / "a.txt").write_text("Marie Curie was born in Warsaw. The farmer was arrested.")
    stimuli = pl.DataFrame({"verb": "drink", "object": ["tea", "book"], "rating": [7, 1], "text": "Drink it."})
    (tmp_path / "pairs.jsonl").write_text(json.dumps(PAIR))
    model.roles.label_files(sample, folder / "roles.conllu")
    model.frames.label_files(sample, folder / "frames.conllu")
    english.relations.label_files(text, folder / "found.jsonl")
    english.relations.label_files(tmp_path / "pairs.jsonl", folder / "given.jsonl")
    model.preferences.export("verb", folder / "verbs.txt")
    tables = [
        caseframe.extract(text),
        *(getattr(english, part).label_files(text) for part in ("roles", "frames", "relations")),
        *(getattr(english, part).show() for part in ("roles", "frames", "relations")),
        *(
            model.frames.show("drink"),
            english.relations.facts(text),
            english.infer(text),
            english.ask("Who won?", text),
        ),
        *(model.preferences.score(stimuli), model.preferences.similar(verb="eat"), model.preferences.rank("verb")),
        caseframe.compare(model, model).table,
        caseframe.evaluate_ratings(model.preferences, stimuli),
        caseframe.evaluate_roles(model.roles, folder / "roles.conllu"),
        caseframe.evaluate_frames(model.frames, folder / "frames.conllu"),
    ]
    for n, table in enumerate(tables):
        write_table(table, folder / f"{n}.{('csv', 'tsv', 'txt')[n % 3]}")
    (folder / "being-written.tsv").touch()
    caplog.clear()
    assert names_read(folder) == ["a.txt"]
    assert f"Skipped {len(tables) + 5} file(s) that caseframe wrote" in caplog.text
    assert names_read([folder, folder / "roles.conllu"]) == ["a.txt", "roles.conllu"]
    caseframe.extract(folder, folder / "0.csv")


def test_a_treebank_with_its_own_roles_is_not_taken_for_our_output(tmp_path):
    (tmp_path / "a.conllu").write_text(marked("sense after ten", MARKS).replace("?", "ARG0"))
    (tmp_path / "b.conllu").write_text(CLEAN, encoding="utf-8")
    assert names_read(tmp_path) == ["a.conllu", "b.conllu"]


@pytest.mark.slow
def test_stimuli_beside_texts_are_trained_on_only_by_name(sample, tmp_path, caplog):
    caplog.set_level(logging.INFO, "caseframe")
    (stimuli := tmp_path / "stimuli.csv").write_text("Items\n\nverb,object\ndrink,zorb\n")
    assert names_read(tmp_path) == ["stimuli.csv"]
    shutil.copy(sample, tmp_path)
    quick = {"only": "preferences", "preferences": caseframe.PreferenceSettings(method="erk")}
    assert caseframe.learn(tmp_path, **quick).preferences.score(verb="drink", object="zorb") is None
    assert "Skipped 1 file(s) of stimuli" in caplog.text
    assert caseframe.learn([tmp_path, stimuli], **quick).preferences.score(verb="drink", object="zorb") is not None
    assert "stimuli.csv as tuples to train on" in caplog.text
    (tmp_path / "counts.csv").write_text("verb,object,count\ndrink,tea,9\n")
    assert names_read(tmp_path) == ["counts.csv", "sample.conllu"]


def test_linked_folders_are_read_once_and_never_in_a_circle(tmp_path, caplog):
    for name in ("in/a.txt", "in/inner/b.txt", "outside/c.txt", "private.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(ENGLISH)
    links = {"in/more": "outside", "in/again": "outside", "in/also": "in/inner", "outside/back": "in", "in/up": "."}
    for link, target in (links | {"in/gone.txt": "nothing", "in/loop.txt": "in/loop.txt"}).items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert names_read(tmp_path / "in") == ["a.txt", "b.txt", "c.txt"]
    assert "Skipped 4 file(s) whose links lead nowhere" in caplog.text


@pytest.mark.slow
def test_the_encoding_covers_the_input_alone(tmp_path):
    text = "1\tZoë\tZoë\tPROPN\t_\t_\t2\tnsubj\t_\t_{}\n2\tran\trun\tVERB\t_\t_\t0\troot\t_\t_{}\n\n"
    (tmp_path / "a.conllu").write_text(text.format("", "") * 9, encoding="cp1252")
    (tmp_path / "gold.conllu").write_text(text.format("\t_\tläufer", "\trun.01\tV"), encoding="utf-8")
    (tmp_path / "aliases.csv").write_text("alias,name\nZoë,Zoë Müller\n", encoding="utf-8")
    with pytest.raises(CaseframeError, match="it covers every file of INPUT"):
        caseframe.extract(tmp_path / "a.conllu")
    reading = Reading(encoding="cp1252", aliases=tmp_path / "aliases.csv")
    settings = RoleSettings(labelled=tmp_path / "gold.conllu", passes=0)
    shown = caseframe.learn(tmp_path / "a.conllu", only="roles", roles=settings, reading=reading).roles.show()
    assert (shown["role"][0], shown["fillers"][0][:10]) == ("läufer", "zoë müller")


@pytest.mark.parametrize("option", ["aliases", "pretrained", "priors", "labelled"])
def test_the_encoding_is_not_offered_for_files_that_never_get_it(option, sample, tmp_path):
    (path := tmp_path / "a.txt").write_text("café 1 2\n", encoding="cp1252")
    with pytest.raises(CaseframeError, match=r"a\.txt is not utf-8 text\. Save it as UTF-8\.$"):
        if option == "aliases":
            Reading(aliases=path, encoding="cp1252")
        else:
            caseframe.learn(sample, only="roles", roles=RoleSettings(**{option: path}))


def test_names_that_are_not_utf8(command, tmp_path):
    try:
        (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    except OSError:
        pytest.skip("This file system takes only UTF-8.")
    (folder / os.fsdecode(b"\xe9t\xe9.conllu")).write_text(CLEAN * 5, encoding="utf-8")
    assert caseframe.extract(folder)["source"][0].endswith(r"caf\xe9/\xe9t\xe9.conllu")
    caseframe.learn(folder, tmp_path / "model", only="roles", roles=RoleSettings(passes=0))
    assert caseframe.load(tmp_path / "model").trained_on["files"][0][0] == r"\xe9t\xe9.conllu"
    assert caseframe.compare(folder, tmp_path / "model").title == r"caf\xe9 and model"
    with pytest.raises(CaseframeError, match=r"caf\\xe9/model is not a UTF-8 name"):
        caseframe.learn(folder, folder / "model")
    assert "is not UTF-8" in command("prefs", "similar", "--verb", os.fsdecode(b"\xe9at"), fails=True).stderr


@pytest.mark.parametrize("words", ["prefs score a.csv", "extract . -o b.parquet", "prefs score a.csv \x1bc"])
def test_escape_codes_do_not_reach_the_terminal(words, command, tmp_path):
    (tmp_path / "a.csv").write_text("\x1b]0;owned\x07,\x9b2J\n1,2\n", encoding="utf-8")
    (tmp_path / "\x1b[31m.pdf").touch()
    said = command(*words.split(" "), fails=True).stderr
    assert r"\x1b" in said
    assert said.replace("\n", "").isprintable()


@pytest.mark.parametrize(("text", "code"), [(GERMAN, "de"), (FRENCH, "fr"), ("政府は増税を決めた。", "ja")])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
def test_another_language_is_an_error_that_names_the_option(text, code, name, tmp_path):
    content = {"a.txt": text, "a.jsonl": json.dumps({"text": text}), "a.csv": f"text\n{text}\n"}[name]
    (tmp_path / "0.txt").write_text(ENGLISH * 50)
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(CaseframeError, match=f"{name}, from line .* Add --language {code}"):
        caseframe.learn(tmp_path)


def test_a_models_language_is_checked_and_the_users_is_trusted(needs_parser, tmp_path):
    needs_parser("en")
    with pytest.raises(CaseframeError, match="Add --language de"):
        caseframe.load().roles.label(GERMAN)
    assert other_language(ENGLISH * 3, "de") == "en"
    (tmp_path / "a.txt").write_text(f"{GERMAN} He said no.", encoding="utf-8")
    with pytest.raises(CaseframeError, match="Add --language de in place of --parser"):
        caseframe.load().roles.label(GERMAN, reading=Reading(parser="en_core_web_sm"))
    assert "say" in caseframe.extract(tmp_path, reading=Reading(language="en"))["predicate"]


@pytest.mark.parametrize(
    "text",
    ["Cats chase mice. " * 99, "Farrow tutored Mbeki. Osei hired Lansky.", "Men die.", "12 34", ENGLISH * 9 + FRENCH],
    ids=range(5),
)
def test_terse_or_quoting_english_is_english(text):
    assert other_language(text, "en") is None
