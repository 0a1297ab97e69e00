"""Runs that are killed, full disks, strangers' models, and malformed records."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from test_conllu import CLEAN, EXPECTED, treebanks
from test_relations import records, write
from test_storage import contents
from trees import events_of, summary, to_conllu

import caseframe
from caseframe import CaseframeError, PreferenceSettings, Reading, RelationSettings
from caseframe.annotation import reading
from caseframe.annotation.tables import TABLES
from caseframe.io import files, folders
from caseframe.models.preferences.stimuli import read_stimuli

QUICK = {"only": "preferences", "preferences": PreferenceSettings(method="erk"), "overwrite": True}
# The command, where no file can grow past some size.
CRAMPED = """
import resource, caseframe.cli.main
resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))
caseframe.cli.main.main()
"""
# Learns in small chunks, and is killed just before its nth renaming of a file or folder.
KILLED = """
import os, pathlib, signal, sys
import caseframe
from caseframe.io import chunks, conllu
conllu.PIECE_CHARACTERS, chunks.CONLLU_CHARACTERS, left = 20_000, 1, int(sys.argv[3])
def fatal(move):
    def counted(*paths):
        global left
        if not (left := left - 1):
            os.kill(os.getpid(), signal.SIGKILL)
        return move(*paths)
    return counted
pathlib.Path.rename, pathlib.Path.replace = fatal(pathlib.Path.rename), fatal(pathlib.Path.replace)
settings = caseframe.PreferenceSettings(method="erk")
caseframe.learn(*sys.argv[1:3], only="preferences", preferences=settings, overwrite=True)
"""


@pytest.mark.parametrize("before_the_end", [1, 2, 3, 5])
def test_a_killed_run_ends_with_the_same_model(before_the_end, sample, sample_model, tmp_path, monkeypatch):
    """The last three renamings move the corpus, the old model and the new one. Each earlier one finishes a table."""
    monkeypatch.setattr("caseframe.io.conllu.PIECE_CHARACTERS", 20_000)
    monkeypatch.setattr("caseframe.io.chunks.CONLLU_CHARACTERS", 1)
    for name in ("whole", "killed"):
        shutil.copytree(sample_model, tmp_path / name / "model")
    whole = caseframe.learn(sample, tmp_path / "whole" / "model", **QUICK)
    target, last = tmp_path / "killed" / "model", len(TABLES) * len(whole.corpus.files("events")) + 3
    run = subprocess.run([sys.executable, "-c", KILLED, sample, target, str(last + 1 - before_the_end)], check=False)
    assert run.returncode == -9
    with pytest.raises(CaseframeError, match="already holds a model"):
        caseframe.learn(sample, target)
    assert contents(target) == contents(sample_model)
    analysed, analyse = [], reading.annotate
    monkeypatch.setattr(reading, "annotate", lambda *own, **options: analysed.append(1) or analyse(*own, **options))
    caseframe.learn(sample, target, **QUICK)
    assert len(analysed) == (before_the_end > 3)
    assert contents(target.parent) == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    ("room", "words"),
    [
        (3_000, "learn {} -o model --overwrite"),
        (40_000, "learn {} -o model --overwrite --method erk --only prefs"),
        (3_000, "roles label {} -o old.tsv"),
    ],
)
def test_a_full_disk_gives_a_message_and_harms_nothing(room, words, sample, sample_model, tmp_path):
    shutil.copytree(sample_model, tmp_path / "model")
    (tmp_path / "old.tsv").write_text("mine")
    run = subprocess.run(
        [sys.executable, "-B", "-c", CRAMPED.format(room), *(word.format(sample) for word in words.split())],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 1
    assert "free space" in run.stderr
    assert "Traceback" not in run.stderr
    assert contents(tmp_path / "model") == contents(sample_model)
    assert (tmp_path / "old.tsv").read_text() == "mine"


@pytest.mark.parametrize(
    "words", ["ask Who? . -o a.tsv", "compare . --by x -o a.tsv", "extract b.txt --aliases a.tsv -o a.tsv"]
)
def test_an_output_is_never_an_input(words, command, tmp_path):
    (tmp_path / "a.tsv").write_text("alias\tname\nA\tB\n")
    assert "is also an input" in command(*words.split(), fails=True).stderr


@pytest.mark.parametrize("name", ["corpus", "preferences/words.parquet", "model.json"])
def test_a_model_may_not_link_out_of_its_folder(name, sample_model, tmp_path):
    inside = shutil.copytree(sample_model, tmp_path / "model") / name
    inside.symlink_to(inside.rename(tmp_path / "outside"))
    with pytest.raises(CaseframeError, match="out of its model"):
        caseframe.load(tmp_path / "model")


def test_a_manifest_that_vouches_for_nonsense_is_damage(sample_model, tmp_path):
    path = shutil.copytree(sample_model, tmp_path / "model") / "model.json"
    manifest = {name: value for name, value in json.loads(path.read_text()).items() if name != "checksum"}
    manifest["roles"]["labellers"][0]["stages"][0]["parts"][0]["name"] = "os.system"
    path.write_text(json.dumps(manifest | {"checksum": folders.checksum(manifest)}))
    with pytest.raises(CaseframeError, match="damaged: its roles"):
        caseframe.load(path.parent).roles.show()


@pytest.mark.slow
def test_a_strangers_model_reads_pretrained_vectors_only_when_allowed(needs_parser, tmp_path, monkeypatch):
    needs_parser("en")
    reading = Reading(parser=caseframe.io.pipelines.find_pipeline("en"))
    pairs, vectors = write(tmp_path / "a.jsonl", records(30, 0)), tmp_path / "vectors.txt"
    vectors.write_text("leeds 1 0\nsony 0 1\nthames 1 1\n")
    monkeypatch.setenv("CASEFRAME_CACHE", str(tmp_path / "author"))
    model = caseframe.learn(
        pairs, tmp_path / "model", only="relations", relations=RelationSettings(pretrained=vectors), reading=reading
    )
    expected = model.relations.label_files(pairs, reading=reading)
    assert str(tmp_path) not in (tmp_path / "model" / "model.json").read_text()
    monkeypatch.setenv("CASEFRAME_CACHE", str(tmp_path / "stranger"))
    with pytest.raises(CaseframeError, match=r"vectors.txt.*caseframe allow"):
        caseframe.load(tmp_path / "model").relations.label_files(pairs, reading=reading)
    caseframe.allow(vectors)
    assert caseframe.load(tmp_path / "model").relations.label_files(pairs, reading=reading).equals(expected)


MALFORMED = {
    "a.conllu": (f"# newdoc id = d\n{CLEAN.replace('NOUN', '', 1)}{CLEAN}1\tx\n\n{CLEAN}", "line 2", [6, 8, 12, 14]),
    "a.jsonl": ('{"text": \n{"text": "Cats eat fish."}\n[1]\n{"text": "Dogs eat meat."}\n', "line 1", [2, 2, 4, 4]),
    "a.csv": ("id,text\n1,Cats, too\n2,Cats eat fish.\n3,a,b\n4,Dogs eat meat.\n", "line 2", [3, 3, 5, 5]),
}


@pytest.mark.parametrize("name", MALFORMED)
@pytest.mark.slow
def test_malformed_records_are_skipped_only_on_request(name, needs_parser, tmp_path, caplog):
    needs_parser("en")
    (text, place, lines), path = MALFORMED[name], tmp_path / name
    path.write_text(text, encoding="utf-8")
    with pytest.raises(CaseframeError, match=f"{name}, {place}: .*--skip-bad"):
        caseframe.extract(path)
    model = caseframe.learn(path, reading=Reading(skip_bad=True), **QUICK)
    assert model.corpus.scan("events").collect()["line"].to_list() == lines
    assert (model.trained_on["skipped"], model.trained_on["faults"][0]) == (2, f"{name}, {place}")
    assert "Skipped 2 malformed" in caplog.text


@given(treebanks(), st.randoms(use_true_random=False))
@pytest.mark.slow
def test_any_harm_to_a_treebank_is_named_or_skipped(tmp_path, text, random):
    lines = text.split("\n")
    for n in random.sample(range(len(lines)), min(3, len(lines))):
        cells = lines[n].split("\t")
        cells[random.choice([0, 6, 6, 6, 9]) % len(cells)] = random.choice(
            ["", "0", "1", "2", "-1", "99", "9" * 12, "1.5", "x", "\t", "\n"]
        )
        lines[n] = "\t".join(cells)
    (path := tmp_path / "a.conllu").write_text("\n".join(lines) + "\n\n", encoding="utf-8")
    (tmp_path / "b.conllu").write_text(CLEAN, encoding="utf-8")
    skipping = caseframe.extract(tmp_path, reading=Reading(skip_bad=True))
    assert summary(skipping).endswith(EXPECTED)
    try:
        assert caseframe.extract(tmp_path).equals(skipping)
    except CaseframeError as error:
        assert f"{path}, line " in str(error)


def test_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(CaseframeError, match="line 10001: this sentence has over 10,000 tokens"):
        events_of("".join(f"{n + 1}\ta\ta\tX\t_\t_\t{n}\tdep\t_\t_\n" for n in range(10_001)), tmp_path)
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 30)
    for name, text in (("a.jsonl", '\n{"text": "' + "a " * 30 + '"}'), ("a.csv", "text\n" + "a " * 30)):
        with pytest.raises(CaseframeError, match="line 2 has over 30 characters"):
            events_of(text, tmp_path, name)


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book[title]["A4"].number_format = "000"
    book.save(path)
    return path


def test_stimuli_in_a_workbook(tmp_path):
    rows = [
        ["Norms, 2027"],
        [],
        ["Item", "VERB", "object", "note"],
        [7, "eat", "NA", "1,5"],
        [],
        ["007", "eat", None, 2.5],
    ]
    stimuli = read_stimuli(files.Source.of(workbook(tmp_path / "a.XLSX", notes=[["Read me"]], items=rows)), {})
    assert stimuli.table.rows() == [("007", "eat", "NA", "1,5"), ("007", "eat", "", "2.5")]
    assert stimuli.lines.to_list() == [4, 6]
    with pytest.raises(CaseframeError, match=r"several sheets.*first, second"):
        read_stimuli(files.Source.of(workbook(tmp_path / "b.xlsx", first=rows, second=rows)), {})
    Path(tmp_path, "c.xlsx").write_text("verb,object\n")
    with pytest.raises(CaseframeError, match="can't be read as a workbook"):
        read_stimuli(files.Source.of(tmp_path / "c.xlsx"), {})


def test_merged_cells_and_escapes_in_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Norms"], ["subject", "verb", "object"], ["chef", "slice", "a_x000D_\nb"], [None, None, "pillow"]):
        book.active.append(row)
    for cells in ("A1:C1", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    rows = read_stimuli(files.Source.of(tmp_path / "a.xlsx"), {}).table.rows()
    assert rows == [("chef", "slice", "a\nb"), ("chef", "slice", "pillow")]


@pytest.mark.parametrize(
    ("stored", "expected"), [("<v></v>", None), ("", None), ("<v>tea</v>", "tea"), ("<v/>", "")], ids=range(4)
)
def test_a_formula_needs_its_value(stored, expected, tmp_path):
    path = workbook(tmp_path / "a.xlsx", items=[["verb", "object"], ["drink", "=A1"]])
    cell = f'<c r="B2" t="{"n" if expected is None else "str"}"><f>A1</f>{stored}</c>'.encode()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<c r="B2".*?</c>', cell, old.read(name)))
    if expected is None:
        with pytest.raises(CaseframeError, match="cell B2 of the sheet 'items': this formula has no stored value"):
            read_stimuli(files.Source.of(tmp_path / "b.xlsx"), {})
    else:
        assert read_stimuli(files.Source.of(tmp_path / "b.xlsx"), {}).table.rows() == [("drink", expected)]


def lists(subjects, verbs):
    words = [f"Ann{n}:NNP:{1 if n else subjects + 1}:{'conj' if n else 'nsubj'}" for n in range(subjects)]
    words += [f"sleep:VBD:{subjects + 1 if n else 0}:{'conj' if n else 'root'}" for n in range(verbs)]
    return to_conllu(" ".join(words))


@pytest.mark.parametrize(("subjects", "verbs"), [(2_000, 2_000), (101, 200), (1, 1_001)])
def test_lists_that_would_multiply_are_refused_or_skipped(subjects, verbs, tmp_path):
    with pytest.raises(CaseframeError, match=rf"line 5: .* {verbs:,} verbs with {subjects * verbs:,} arg.*--skip-bad"):
        events_of(lists(2, 1) + lists(subjects, verbs) + lists(1, 1), tmp_path)
    skipping, roles = Reading(skip_bad=True), caseframe.load().roles
    assert roles.label_files(tmp_path / "input.conllu", reading=skipping)["sentence"].to_list() == [0, 0, 1]
    roles.label_files(tmp_path / "input.conllu", tmp_path / "out.conllu", reading=skipping)
    assert caseframe.extract(tmp_path / "out.conllu").height == 3


def test_lists_within_the_limit_are_whole(tmp_path):
    assert events_of(lists(100, 200), tmp_path).height == 20_000


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (lambda: PreferenceSettings(dimensions=100_000), "--dimensions can be at most 2,048"),
        (lambda: caseframe.FrameSettings(dimensions=100_000), "--dimensions can be at most 2,048"),
        (lambda: PreferenceSettings(min_count=10**30), "--min-count can be at most"),
        (lambda: Reading(workers=100_000), "--workers must be from 1 to"),
        (lambda: caseframe.RoleSettings(method="rule", encoder=object()), "^`encoder` works with method prototypes"),
        (lambda: caseframe.RoleSettings(method="syntax", decoders=()), "^`decoders` works with"),
        (lambda: caseframe.FrameSettings(method="verbs", encoder=object()), "^`encoder` works with method joint"),
        (lambda: caseframe.FrameSettings(method="lemma", decoders=[object()]), "^`decoders` works with"),
        (lambda: RelationSettings(decoders=()), "^`decoders` works with method rescal"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(CaseframeError, match=message):
        settings()


def test_own_parts_are_not_dropped_by_only(sample):
    with pytest.raises(CaseframeError, match="`only` leaves roles out"):
        caseframe.learn(sample, only="frames", roles=caseframe.RoleSettings(features=[("kind", "side")]))
