"""The parser against spaCy as it comes, and what a pipeline needs."""

import json
import sys
import zipfile

import numpy as np
import pytest
import spacy

from caseframe import CaseframeError
from caseframe.io import parser, pipelines

TEXTS = {
    "en": [
        "There is no way I'm gonna sell the mill to Anna Berg, and I ain't sorry. Let's go to Oslo in 1990!",
        "The taxes that she's raised were never paid, y'all. That was that.",
        "Yes",
        "The farmers had been selling their horses to Siemens for years. " * 30,
    ],
    "de": ["Der Hund wurde in Berlin von dem Mann gefüttert.", "Der Mann ruft die Frau nicht an."],
}


@pytest.mark.slow
@pytest.mark.parametrize("language", TEXTS)
def test_every_attribute_is_spacys_own(language, needs_parser):
    needs_parser(language)
    name = pipelines.find_pipeline(language)
    expected = [doc.to_array(parser.ATTRIBUTES) for doc in spacy.load(name).pipe(TEXTS[language])]
    pipeline, _ = parser.load_pipeline(name, True)
    assert sum(node.name == "predicting" for node in pipeline.get_pipe("tok2vec").model.walk()) == 5
    assert ("lemmatizer" in pipeline.pipe_names) == (language == "de")
    for _ in range(2):  # The second time, the words are known.
        found, _ = parser.run_pipeline([(text, False) for text in TEXTS[language]], name, True)
        np.testing.assert_array_equal(np.concatenate(found), np.concatenate(expected))


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    """A pipeline in the cache that needs a package, and a folder from which pip can take that."""
    monkeypatch.setenv("CASEFRAME_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder := tmp_path / "pipelines" / "ru_core_news_sm").mkdir(parents=True)
    (folder / "meta.json").write_text(json.dumps({"requirements": ["numpy", "planted_morphology>=1.0"]}))
    return folder


@pytest.mark.slow
def test_a_fetched_pipeline_brings_its_packages(fetched, tmp_path):
    with pytest.raises(CaseframeError, match=r"pip install 'planted_morphology>=1\.0'$"):
        pipelines.find_pipeline("ru")
    with zipfile.ZipFile(tmp_path / "planted_morphology-1.0-py3-none-any.whl", "w") as wheel:
        about = "planted_morphology-1.0.dist-info"
        wheel.writestr("planted_morphology.py", "CASES = 6")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: planted_morphology\nVersion: 1.0\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")
    pipelines.add_packages(pipelines.find_pipeline("ru"))
    assert __import__("planted_morphology").CASES == 6


def test_a_folder_from_elsewhere_brings_no_packages(fetched, tmp_path):
    (tmp_path / "other" / pipelines.PACKAGES).mkdir(parents=True)
    before = list(sys.path)
    pipelines.add_packages(str(tmp_path / "other"))
    assert sys.path == before


@pytest.mark.parametrize(("parts", "gpu", "expected"), [(["transformer"], 1, 1), (["transformer"], 0, 0), ([], 1, 0)])
def test_only_a_transformer_goes_to_the_gpu(parts, gpu, expected, fetched, monkeypatch):
    (fetched / "meta.json").write_text(json.dumps({"pipeline": parts}))
    monkeypatch.setattr(pipelines.importlib.util, "find_spec", lambda name: True)
    monkeypatch.setattr("thinc.compat.has_cupy_gpu", gpu)
    monkeypatch.setattr("thinc.compat.has_torch_cuda_gpu", gpu)
    assert pipelines.uses_gpu(str(fetched)) == expected
