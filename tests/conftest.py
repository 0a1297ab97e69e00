import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from planted import planted_tuples

import caseframe
from caseframe.io.pipelines import find_pipeline
from caseframe.model import DATA

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")
# These train a model, start a process, or parse many texts.
SLOW_FIXTURES = {"sample_model", "default", "command", "claimed"}


def pytest_itemcollected(item):
    if SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def sample():
    return DATA / "sample.conllu"


@pytest.fixture(scope="session")
def sample_model(sample, tmp_path_factory):
    """The folder of a model learnt from the demonstration's sample. Tests must not change it."""
    folder = tmp_path_factory.mktemp("sample") / "model"
    caseframe.learn(sample, folder)
    return folder


@pytest.fixture(scope="session")
def planted_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / "tuples.tsv"
    planted_tuples().write_csv(path, separator="\t")
    return path


@pytest.fixture
def command(tmp_path):
    """Run the command in its own process, in the test's folder."""

    def run(*arguments, fails=False, **options):
        done = subprocess.run(
            [sys.executable, "-m", "caseframe", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            check=False,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def needs_parser():
    def require(language):
        try:
            find_pipeline(language)
        except caseframe.CaseframeError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))

    return require
