"""Model folders, and carrying on after an interruption."""

import json
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import caseframe
from caseframe import CaseframeError, PreferenceSettings, Reading
from caseframe.annotation import reading, storing
from caseframe.io import chunks, conllu, folders
from caseframe.io.drafts import draft_folder

QUICK = PreferenceSettings(method="erk")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copy(sample_model, tmp_path):
    return shutil.copytree(sample_model, tmp_path / "model")


def test_the_manifest_describes_the_model(sample_model):
    manifest = json.loads((sample_model / "model.json").read_text())
    assert manifest["format"] == 2
    assert manifest["preferences"]["settings"]["method"] == "product"
    assert manifest["trained_on"]["files"][0][0] == "sample.conllu"
    assert manifest["trained_on"]["tokens"] == caseframe.load(sample_model).corpus.scan("tokens").collect().height


def test_a_model_works_without_its_corpus(sample_model, copy):
    shutil.rmtree(copy / "corpus")
    model = caseframe.load(copy)
    assert model.corpus is None
    assert_frame_equal(*(m.preferences.rank("object", verb="drank") for m in (model, caseframe.load(sample_model))))


@pytest.mark.parametrize("harm", ["cut", "flip", "delete"])
def test_damage_to_any_file_is_noticed(copy, harm):
    for path in [copy / "model.json", *(copy / "preferences").iterdir()]:
        content = path.read_bytes()
        if harm == "delete":
            path.unlink()
        elif harm == "cut":
            path.write_bytes(content[: len(content) // 2])
        else:
            path.write_bytes(content.replace(b"product", b"produce") if path.suffix == ".json" else content[::-1])
        with pytest.raises(CaseframeError, match=f"(is damaged: .*|has no ){path.name}"):
            caseframe.load(copy)
        path.write_bytes(content)


def test_a_newer_model_is_refused(copy):
    (copy / "model.json").write_text('{"format": 3}')
    with pytest.raises(CaseframeError, match=r"has format 3.*Upgrade"):
        caseframe.load(copy)


@pytest.mark.slow
def test_a_model_is_replaced_only_on_request_and_that_is_checked_first(copy, sample, tmp_path):
    (tmp_path / "bad.conllu").write_text("not CoNLL-U")
    before = contents(copy)
    with pytest.raises(CaseframeError, match="--overwrite"):
        caseframe.learn(tmp_path / "bad.conllu", copy)
    with pytest.raises(CaseframeError, match="line 1"):
        caseframe.learn(tmp_path / "bad.conllu", copy, overwrite=True)
    assert contents(copy) == before
    caseframe.learn(sample, copy, preferences=QUICK, overwrite=True)
    assert caseframe.load(copy).preferences.settings.method == "erk"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.conllu", "model"]


def test_overwrite_never_deletes_a_users_files(copy, sample, tmp_path):
    (copy / "corpus" / "notes.txt").write_text("mine")
    for folder, message in ((copy, "notes.txt is not part of the model"), (tmp_path, "is not a model")):
        with pytest.raises(CaseframeError, match=message):
            caseframe.learn(sample, folder, overwrite=True)


def test_a_failed_save_leaves_the_old_model(copy, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = contents(copy)
    monkeypatch.setattr(folders.os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        caseframe.load().save(copy, overwrite=True)
    assert contents(copy) == before


def test_a_model_can_be_saved_over_itself(copy):
    before = contents(copy)
    caseframe.load(copy).save(copy, overwrite=True)
    assert contents(copy) == before


def test_two_runs_do_not_share_a_folder(sample, tmp_path):
    with draft_folder(tmp_path / "model"), pytest.raises(CaseframeError, match="Another run"):
        caseframe.learn(sample, tmp_path / "model")


@pytest.fixture
def analysed(monkeypatch):
    """Small chunks, and a list of the first line of each chunk that is worked on."""
    monkeypatch.setattr(conllu, "PIECE_CHARACTERS", 4_000)
    monkeypatch.setattr(chunks, "CONLLU_CHARACTERS", 1)
    lines, analyse = [], reading.annotate

    def noted(chunk, parsed, *others, **options):
        lines.append(parsed.tokens["line"][0])
        return analyse(chunk, parsed, *others, **options)

    monkeypatch.setattr(reading, "annotate", noted)
    return lines


def interrupt(monkeypatch, run):
    """Stop `run` with Ctrl-C once it has written three chunks."""
    write, allowed = storing.write_chunk, iter(range(3))

    def write_or_stop(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(storing, "write_chunk", write_or_stop)
        with pytest.raises(KeyboardInterrupt):
            run()


@pytest.mark.slow
def test_an_interrupted_run_carries_on_to_the_same_model(sample, tmp_path, monkeypatch, analysed):
    caseframe.learn(sample, tmp_path / "whole" / "model", preferences=QUICK, reading=Reading(workers=1))
    every = sorted(analysed)
    interrupt(monkeypatch, lambda: caseframe.learn(sample, tmp_path / "model", preferences=QUICK))
    assert not (tmp_path / "model").exists()
    analysed.clear()
    caseframe.learn(sample, tmp_path / "model", preferences=QUICK, reading=Reading(workers=3))
    assert sorted(analysed) == every[3:] != []
    assert contents(tmp_path / "model") == contents(tmp_path / "whole" / "model")


def test_a_changed_input_is_read_again(sample, tmp_path, monkeypatch, analysed):
    text, output = shutil.copy(sample, tmp_path / "a.conllu"), tmp_path / "events.parquet"
    interrupt(monkeypatch, lambda: caseframe.extract(text, output))
    text.write_text(sample.read_text().replace("farmer", "framer"))
    caseframe.extract(text, output)
    assert_frame_equal(pl.read_parquet(output), caseframe.extract(text))


def test_the_manifest_holds_names_and_no_paths(sample, sample_model, tmp_path):
    (tmp_path / "vectors.txt").write_text("tea 1 0\nmilk 0 1\nbook 1 1\n")
    settings = PreferenceSettings(passes=1, start=str(sample_model), pretrained=str(tmp_path / "vectors.txt"))
    caseframe.learn(sample, tmp_path / "model", preferences=settings)
    manifest = json.loads((tmp_path / "model" / "model.json").read_text())
    for part in ("preferences", "roles"):
        assert [manifest[part]["settings"][name] for name in ("start", "pretrained")] == ["model", "vectors.txt"]


@pytest.mark.parametrize("fingerprinted", [True, False])
@pytest.mark.parametrize("harm", ["cut", "overwrite", "delete", "delete a chunk", "delete all"])
@pytest.mark.slow
def test_damage_to_the_corpus_is_named_and_never_taken_for_silence(fingerprinted, harm, sample, tmp_path, analysed):
    folder = tmp_path / "model"
    caseframe.learn(sample, folder, only="preferences", preferences=QUICK, report=False)
    if not fingerprinted:
        manifest = json.loads((folder / "model.json").read_text())
        del manifest["corpus"], manifest["checksum"]
        (folder / "model.json").write_text(json.dumps(manifest | {"checksum": folders.checksum(manifest)}))
    last = max((folder / "corpus" / "tokens").iterdir())
    if harm in ("cut", "overwrite"):
        last.write_bytes(last.read_bytes()[:-100] + b"\0" * 100 * (harm == "overwrite"))
    patterns = {"delete": f"tokens/{last.name}", "delete a chunk": f"*/{last.name}", "delete all": "*/*"}
    for path in (folder / "corpus").glob(patterns.get(harm, "nothing")):
        path.unlink()
    model = caseframe.load(folder)
    assert model.preferences.score(verb="drink", object="tea") is not None
    for use in (lambda: caseframe.load().infer(model), model.report, lambda: model.save(tmp_path / "other")):
        with pytest.raises(CaseframeError, match=r"The corpus in .* is damaged"):
            use()


def test_a_changed_word_in_the_corpus_is_noticed(copy):
    [path] = (copy / "corpus" / "tokens").iterdir()
    pl.read_parquet(path).with_columns(pl.col("form").replace("tea", "gin")).write_parquet(path)
    with pytest.raises(CaseframeError, match="not the file that was saved"):
        caseframe.load(copy).roles.show("drink")


def test_a_model_does_not_name_files_that_were_not_read(sample, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(sample, tmp_path / "in")
    (tmp_path / "in" / "diagnosis.odt").write_text("x")
    model = caseframe.learn(tmp_path / "in", tmp_path / "model", only="preferences", preferences=QUICK)
    assert model.trained_on["skipped_files"] == 1
    path = tmp_path / "model" / "model.json"
    assert "diagnosis" not in path.read_text()
    # As 0.2.0 wrote it.
    manifest = {name: value for name, value in json.loads(path.read_text()).items() if name != "checksum"}
    manifest["trained_on"]["skipped_files"] = [1, ["diagnosis.odt"]]
    path.write_text(json.dumps(manifest | {"checksum": folders.checksum(manifest)}))
    caseframe.load(path.parent).save(path.parent, overwrite=True)
    assert json.loads(path.read_text())["trained_on"] == model.trained_on


@pytest.mark.parametrize("run", [caseframe.learn, caseframe.extract])
def test_a_run_that_fails_for_good_leaves_no_text_behind(run, sample, tmp_path, analysed):
    (tmp_path / "a.conllu").write_text(sample.read_text() + "not CoNLL-U\n")
    with pytest.raises(CaseframeError, match="not a token"):
        run(tmp_path / "a.conllu", tmp_path / "out.csv")
    assert len(analysed) > 3
    assert [path.name for path in tmp_path.iterdir()] == ["a.conllu"]


def test_an_interrupted_run_keeps_its_text_private_and_says_where(sample, tmp_path, monkeypatch, analysed, caplog):
    interrupt(monkeypatch, lambda: caseframe.learn(sample, tmp_path / "model"))
    [kept] = tmp_path.iterdir()
    assert (kept.stat().st_mode & 0o777, str(kept) in caplog.text) == (0o700, True)


def test_a_replaced_model_keeps_its_modes(copy):
    modes = {copy: 0o700, copy / "report.html": 0o600, copy / "corpus": 0o750}
    for path, mode in modes.items():
        path.chmod(mode)
    caseframe.load(copy).save(copy, overwrite=True)
    assert {path: path.stat().st_mode & 0o777 for path in modes} == modes
    (copy / "model.json").chmod(0o444)
    with pytest.raises(CaseframeError, match=r"model\.json is read-only"):
        caseframe.load(copy).save(copy, overwrite=True)
