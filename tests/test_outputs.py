"""Writing over a user's files, full disks, and runs that are stopped."""

import os
import signal
import subprocess
import sys
import threading

import polars as pl
import pytest
from test_faults import CRAMPED

import caseframe
from caseframe import CaseframeError
from caseframe.io.output import write_table
from caseframe.report.html import Page

TABLE = pl.DataFrame({"word": ["new"]})
WRITERS = {
    "a.csv": lambda path: write_table(TABLE, path),
    "a.parquet": lambda path: write_table(TABLE, path),
    "a.html": Page("new").save,
    "a.vec": lambda path: caseframe.load().preferences.export("preposition", path),
}
# The command, which gets a signal as it imports a module. The import may turn that into another error, or drop it.
SIGNALLED = """
import os, signal, sys, time
module, manner, number = sys.argv.pop(1), sys.argv.pop(1), int(sys.argv.pop(1))
class Dropping:
    def __del__(self):
        os.kill(os.getpid(), number), time.sleep(60)
class Finder:
    def find_spec(self, name, *_):
        if name == module and manner == "dropped":
            Dropping()
            time.sleep(20), print("carried on")
        elif name == module:
            try:
                os.kill(os.getpid(), number), time.sleep(60)
            except KeyboardInterrupt as error:
                raise ImportError if manner == "turned" else error
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
import caseframe.__main__
"""
KILLED_WHILE_WRITING = """
import os, signal, sys, pathlib
from caseframe.io.replacing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_keeps_its_mode_and_its_links(name, tmp_path):
    (real := tmp_path / f"real-{name}").write_text("old")
    (link := tmp_path / name).symlink_to(real)
    real.chmod(0o440)
    with pytest.raises(CaseframeError, match="is read-only"):
        WRITERS[name](link)
    assert real.read_text() == "old"
    real.chmod(0o640)
    WRITERS[name](link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert (new := real.read_bytes()) != b"old"
    (twin := tmp_path / "twin").hardlink_to(real)
    twin.write_text("old")
    WRITERS[name](real)
    assert twin.read_bytes() == new
    assert len(list(tmp_path.iterdir())) == 3


def test_a_read_only_output_is_refused_before_the_work(tmp_path):
    (tmp_path / "a.conllu").write_text("not CoNLL-U")
    (tmp_path / "a.csv").touch(0o444)
    with pytest.raises(CaseframeError, match="is read-only"):
        caseframe.extract(tmp_path / "a.conllu", tmp_path / "a.csv")


def test_an_output_may_be_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.csv")
    (writer := threading.Thread(target=write_table, args=[TABLE, pipe], daemon=True)).start()
    assert pipe.read_text() == "word\nnew\n"
    writer.join()
    assert pipe.is_fifo()


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("top", ["5", "5000"])
@pytest.mark.slow
def test_a_full_disk_under_standard_output_is_an_error(unbuffered, top, tmp_path):
    with (tmp_path / "a.tsv").open("w") as file:
        run = subprocess.run(
            [sys.executable, "-B", "-c", CRAMPED.format(100), "prefs", "rank", "object", "--verb", "eat", "-n", top],
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            check=False,
        )
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "free space" in run.stderr


def test_a_killed_run_leaves_no_draft(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    assert (
        subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "a.csv"], check=False).returncode == -9
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    # One that was killed in the moment of copying, or that was an earlier version.
    (tmp_path / ".a.csv.123.draft").write_text("half")
    write_table(TABLE, tmp_path / "a.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize(
    ("module", "manner", "number"),
    [
        ("click", "raised", signal.SIGINT),
        ("polars", "turned", signal.SIGINT),
        ("numpy", "dropped", signal.SIGINT),
        ("caseframe.pipeline", "raised", signal.SIGINT),
        ("jax", "turned", signal.SIGTERM),
    ],
)
@pytest.mark.slow
def test_an_interruption_gives_no_traceback(module, manner, number, sample, tmp_path):
    words = [
        sys.executable,
        "-c",
        SIGNALLED,
        module,
        manner,
        str(int(number)),
        "learn",
        sample,
        "-o",
        tmp_path / "model",
    ]
    run = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout, run.stderr.split()[-1]) == (128 + number, "", "Interrupted.")
    assert "Traceback" not in run.stderr
    assert not (tmp_path / "model").exists()


def test_workers_leave_an_interruption_to_their_parent():
    """In a new process, which has started no other yet."""
    code = """
import loky, signal
from caseframe.io.jobs import deaf_to_interrupts
pool = loky.ProcessPoolExecutor(1)
with deaf_to_interrupts():
    blocked = pool.submit(signal.pthread_sigmask, signal.SIG_BLOCK, [])
print(signal.SIGINT in blocked.result(), signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"True False\n"
