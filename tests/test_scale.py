"""Counts that outgrow memory, and parsing on a cluster."""

import socket
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import caseframe
from caseframe import CaseframeError, PreferenceSettings, Reading
from caseframe.annotation import storing
from caseframe.io import chunks, cluster, conllu, documents
from caseframe.learning import counting
from caseframe.models.preferences import counts
from caseframe.report.sketches import sketch


def test_counts_on_disk_give_the_same_figures(sample, sample_model, monkeypatch):
    whole = caseframe.load(sample_model)
    links = sketch(whole.corpus).links
    monkeypatch.setattr(conllu, "PIECE_CHARACTERS", 4_000)
    monkeypatch.setattr(chunks, "CONLLU_CHARACTERS", 1)
    monkeypatch.setattr(counting, "MAX_IN_MEMORY", 40)
    monkeypatch.setattr(counting, "SPILLED_PARTS", 3)
    monkeypatch.setattr(counts, "MAX_SAMPLED", 100)
    settings = {"preferences": PreferenceSettings(method="erk"), "roles": caseframe.RoleSettings(passes=0)}
    spilled = caseframe.learn(sample, only=settings, **settings)
    found = spilled.preferences.rank("object", verb="drink", by="frequency", top=None).select("object", "frequency")
    expected = whole.preferences.rank("object", verb="drink", by="frequency", top=None).select(found.columns)
    assert found["frequency"].sum() > 5
    assert_frame_equal(found, expected.join(found, on="object", how="semi"), check_row_order=False)
    assert spilled.roles.show(top=None)["count"].sum() == whole.roles.show(top=None)["count"].sum()
    assert_frame_equal(sketch(spilled.corpus).links, links)


def test_a_sample_of_counts_stands_for_them_all(monkeypatch):
    monkeypatch.setattr(counting, "MAX_IN_MEMORY", 500)
    monkeypatch.setattr(counts, "MAX_SAMPLED", 1_000)
    number = pl.int_range(5_000)
    table = pl.select(verb=(number % 50).cast(str), object=number.cast(str), count=1 + 99 * (number < 20))
    sampled = counts.sample_counts(counts.tally_counts(table.iter_slices(400)))
    assert 700 < sampled.height < 1_100
    assert sampled["count"].sum() == pytest.approx(table["count"].sum(), rel=0.08)
    assert sampled.filter(count=100).height == 20


@pytest.fixture
def dask(tmp_path):
    """A scheduler and two workers, each a process of its own on the loopback address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, command = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*command, "worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path, *quiet]
    runs = [
        subprocess.Popen(own, stderr=subprocess.DEVNULL)
        for own in ([*command, "scheduler", "--port", str(port), *quiet], worker, worker)
    ]
    try:
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, runs[1]
    finally:
        for run in runs:
            run.kill()
            run.wait()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_result(dask, sample, tmp_path, monkeypatch, needs_parser):
    needs_parser("en")
    (address, worker), write, written = dask, storing.write_chunk, []
    (tmp_path / "a.jsonl").write_text("".join(f'{{"text": "Farmer {n} sold {n} cows to Ann."}}\n' for n in range(200)))
    monkeypatch.setattr(chunks, "TEXT_CHARACTERS", 400)
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 400)
    (tmp_path / "b.txt").write_text("Mr. Darcy came.\n\n" + "He drank some tea.\n\n" * 60 + "Fitzwilliam Darcy left.")
    inputs = [tmp_path / "a.jsonl", tmp_path / "b.txt", sample]
    local = caseframe.extract(inputs)
    assert local.filter(predicate="drink", name="Fitzwilliam Darcy").height == 60

    def write_and_kill(*arguments):
        written.append(True)
        if len(written) == 3:
            worker.kill()
        return write(*arguments)

    monkeypatch.setattr(storing, "write_chunk", write_and_kill)
    assert_frame_equal(caseframe.extract(inputs, reading=Reading(scheduler=address)), local)
    assert len(written) > 10
    assert worker.poll() is not None
    (tmp_path / "bad.conllu").write_text("1\ta\n")
    with pytest.raises(CaseframeError, match=r"bad.conllu, line 1"):
        caseframe.extract(tmp_path / "bad.conllu", reading=Reading(scheduler=address))


def test_a_missing_scheduler_is_named(sample, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(CaseframeError, match="No Dask scheduler answers"):
            caseframe.extract(sample, reading=Reading(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}"))


def test_the_device_is_checked_before_the_work(tmp_path):
    (tmp_path / "bad.conllu").write_text("not CoNLL-U")
    with pytest.raises(CaseframeError, match="JAX finds no device"):
        caseframe.learn(tmp_path / "bad.conllu", device="abacus")
