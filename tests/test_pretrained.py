"""Knowledge from outside the corpus: word vectors, and the bundled model."""

import gzip
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from planted import CLASSES, planted_tuples

import caseframe
from caseframe import CaseframeError, PreferenceSettings
from caseframe.learning.contexts import configuration
from caseframe.learning.vectors import pretrained_vectors
from caseframe.model import DATA

VECTORS = {"Tea": [1, 2], "tea": [9, 9], "give": [3, 4], "up": [5, 8], "New_York": [7, 0]}
GLOVE = "".join(f"{word} {a} {b}\n" for word, (a, b) in VECTORS.items()).encode()
BINARY = b"5 2\n" + b"".join(f"{w} ".encode() + np.array(v, "<f4").tobytes() + b"\n" for w, v in VECTORS.items())
FILES = {"glove.txt": GLOVE, "a.vec": b"5 2\r\n" + GLOVE, "a.bin": BINARY, "a.bin.gz": gzip.compress(BINARY)}


@pytest.mark.parametrize("name", FILES)
def test_vector_files(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    vectors = pretrained_vectors(str(tmp_path / name), ["tea", "give up", "zorb", "New York"])
    assert vectors.tolist() == [[1, 2], [4, 6], [0, 0], [7, 0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"up 1 2\ntea 1\n", "line 2: expected a word and 2 numbers"),
        ("a.txt", b"tea nan 1\n", "not finite"),
        ("a.txt", b"Tee 1 2\n", "none of the corpus's words"),
        ("a.bin", BINARY[:-6], "not a whole binary"),
    ],
)
def test_faults_in_vector_files_are_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CaseframeError, match=message):
        pretrained_vectors(str(tmp_path / name), ["tea"])


@pytest.mark.parametrize("method", ["product", "paper"])
@pytest.mark.slow
def test_vectors_teach_what_the_corpus_does_not(method, tmp_path):
    """Each rare noun occurs only with a neutral verb, so only its vector can tell its class."""
    rare = pl.DataFrame({"verb": "see", "object": [f"r{k}_{n}" for k in range(CLASSES) for n in range(10)], "count": 1})
    tuples = pl.concat([planted_tuples().drop_nulls("object").select(rare.columns), rare], how="vertical_relaxed")
    tuples.write_csv(tmp_path / "a.csv")
    random = np.random.default_rng(0)
    with (tmp_path / "vectors.txt").open("w") as file:
        for word in tuples["object"].unique().sort():
            print(word, *(np.eye(8)[int(word[1])] + random.normal(0, 0.1, 8)), file=file)

    def accuracy(**options):
        model = caseframe.learn(tmp_path / "a.csv", preferences=PreferenceSettings(method=method, **options))
        scores = [model.preferences.score(rare.with_columns(verb=pl.lit(f"v{k}_0")))["score"] for k in range(CLASSES)]
        centred = np.array(scores) - np.mean(scores, axis=1, keepdims=True)
        return np.mean(centred.argmax(axis=0) == np.repeat(range(CLASSES), 10))

    assert accuracy(pretrained=str(tmp_path / "vectors.txt")) > 0.85
    assert accuracy() < 0.5


def test_english_is_small_and_has_no_corpus():
    def size(pattern):
        return sum(path.stat().st_size for path in (DATA / "english").glob(pattern))

    assert 1_000_000 < size("preferences/*") < 12_000_000
    assert size("*/*") < 30_000_000
    assert caseframe.load().corpus is None


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"subject": "vocalist", "verb": "sings", "object": "ballads"}, {"subject": "exception", "object": "tomato"}),
        ({"verb": "Drank", "object": "lemonade"}, {"object": "gravel"}),
        ({"verb": "slice", "object": "bread", "preposition": "with", "oblique": "knife"}, {"oblique": "pillow"}),
        ({"noun": "soup", "adjective": "hot"}, {"adjective": "loud"}),
    ],
)
def test_english_knows_what_is_plausible(good, bad):
    english = caseframe.load("english").preferences
    assert english.score(**good) > english.score(**good | bad) + 1


@pytest.mark.slow
def test_starting_from_english_adapts_and_keeps_what_it_knew(tmp_path):
    (tmp_path / "a.csv").write_text(
        "verb,object,count\ndrink,moonlight,30\ndrink,zorb,30\neat,bread,30\nread,book,30\n"
    )
    english = caseframe.load().preferences
    adapted = caseframe.learn(tmp_path / "a.csv", preferences=PreferenceSettings(start="english")).preferences
    assert adapted.score(verb="drink", object="moonlight") > english.score(verb="drink", object="moonlight") + 2
    assert adapted.score(verb="drink", object="zorb") > adapted.score(verb="read", object="zorb")
    assert adapted.score(verb="drove", object="cars") == pytest.approx(
        english.score(verb="drive", object="car"), abs=0.3
    )
    assert adapted.rank("object", verb="drink", by="frequency", top=3)["frequency"].to_list() == [30, 30, 0]


# As `transformers` does, it puts another module in its own place, and only that one has the classes.
SWAPPING = """
import sys, time, types
time.sleep(0.3)
sys.modules[__name__] = module = types.ModuleType(__name__)
module.AutoConfig = types.SimpleNamespace(from_pretrained=str.upper)
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """The file of a module that is imported as `transformers`."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "transformers", None)
    del sys.modules["transformers"]
    yield tmp_path / "transformers.py"
    configuration.cache_clear()


def test_threads_can_load_a_hub_model_at_once(stand_in):
    stand_in.write_text(SWAPPING)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(configuration, "abcd")) == list("ABCD")


def test_a_broken_import_is_not_called_a_missing_package(stand_in):
    stand_in.write_text("import no_such_dependency")
    with pytest.raises(CaseframeError, match="an import fails: No module named 'no_such_dependency'"):
        configuration("a")
