"""A folder from `learn` is input to every command, and its text is not parsed again."""

import shutil

import pytest
from polars.testing import assert_frame_equal
from test_formats import WHOLE

import caseframe
from caseframe import CaseframeError, FrameSettings, PreferenceSettings, Reading, RoleSettings
from caseframe.annotation import tables
from caseframe.io import jobs

QUICK = {"preferences": PreferenceSettings(method="erk"), "roles": RoleSettings(passes=0)}
QUICK |= {"frames": FrameSettings(passes=0)}
ENGLISH = caseframe.load()


def learnt(inputs):
    model = caseframe.learn(inputs, **QUICK)
    return (
        model.relations.facts().join(model.frames.show(), how="cross").join(model.roles.show(), how="cross", suffix="_")
    )


COMMANDS = {
    "extract": caseframe.extract,
    "roles label": ENGLISH.roles.label_files,
    "frames label": ENGLISH.frames.label_files,
    "relations label": ENGLISH.relations.label_files,
    "relations facts": ENGLISH.relations.facts,
    "infer": ENGLISH.infer,
    "infer --evaluate": lambda inputs: caseframe.evaluate_cloze(ENGLISH, inputs),
    "compare": lambda inputs: caseframe.compare(inputs, by="town", min_count=1).table,
    "learn": learnt,
}


@pytest.fixture(scope="module")
def text(needs_parser):
    needs_parser("en")
    return WHOLE / "stories.csv"


@pytest.fixture(scope="module")
def folder(text, tmp_path_factory):
    caseframe.learn(text, folder := tmp_path_factory.mktemp("stories") / "model", report=False, **QUICK)
    return folder


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_a_folder_gives_what_its_text_gives(name, text, folder, monkeypatch):
    expected = COMMANDS[name](text)
    monkeypatch.delattr(jobs, "read_chunk")
    if name != "infer --evaluate":  # That hides words, and so changes the trees.
        monkeypatch.delattr(tables, "find_trees")
    assert expected.height
    assert_frame_equal(COMMANDS[name](folder), expected)


def test_folders_and_files_can_be_mixed(text, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "a")
    shutil.copy(text, tmp_path / "b.csv")
    both, alone = caseframe.extract([tmp_path / "a", tmp_path / "b.csv"]), caseframe.extract(text)
    assert both["argument"].to_list() == alone["argument"].to_list() * 2
    for name in ("sentence", "event"):
        assert both[name].n_unique() == 2 * alone[name].n_unique()


def test_aliases_apply_to_a_folder(text, folder):
    reading = Reading(aliases={"Mary Smith": "Mrs Smith"})
    found = caseframe.extract(folder, reading=reading)
    assert "Mrs Smith" in found["argument"]
    assert_frame_equal(found, caseframe.extract(text, reading=reading))


def test_roles_are_written_as_conllu_from_a_folder(folder, tmp_path):
    ENGLISH.roles.label_files(folder, tmp_path / "a.conllu")
    again, first = (
        ENGLISH.roles.label_files(own).select("argument", "role") for own in (tmp_path / "a.conllu", folder)
    )
    assert_frame_equal(again, first)


def test_a_folder_can_be_learnt_again_in_its_own_place(folder, tmp_path):
    shutil.copytree(folder, own := tmp_path / "model")
    caseframe.learn(own, own, only="roles", roles=RoleSettings(method="rule"), overwrite=True, report=False)
    assert caseframe.load(own).roles.settings.method == "rule"
    assert_frame_equal(caseframe.extract(own), caseframe.extract(folder))


def test_a_folder_that_lacks_what_is_needed_says_so(sample_model, tmp_path):
    with pytest.raises(CaseframeError, match="has no entities"):
        ENGLISH.relations.facts(sample_model)
    shutil.copytree(sample_model, tmp_path / "model", ignore=shutil.ignore_patterns("corpus"))
    with pytest.raises(CaseframeError, match="without its corpus"):
        caseframe.extract(tmp_path / "model")


def test_an_output_never_replaces_a_file_of_an_input_folder(folder):
    with pytest.raises(CaseframeError, match="also an input"):
        caseframe.extract(folder, next(folder.glob("corpus/events/*")))
