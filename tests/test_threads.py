"""The parts of a model train side by side."""

import threading

import pytest

from caseframe.io.threads import run_together


def test_tasks_run_at_once_and_keep_their_names():
    meeting = threading.Barrier(2, timeout=30)
    found = run_together({name: lambda name=name: (meeting.wait(), name)[1] for name in "abcd"}, 2)
    assert found == {name: name for name in "abcd"}


@pytest.mark.parametrize("fault", [ValueError, KeyboardInterrupt])
def test_a_fault_stops_the_other_tasks(fault):
    started, never, finished = threading.Event(), threading.Event(), []

    def long():
        started.set()
        for _ in range(3_000):
            never.wait(0.01)
        finished.append(True)

    def failing():
        started.wait()
        raise fault

    with pytest.raises(fault):
        run_together({"first": long, "failing": failing, "waiting": long, "last": long}, 2)
    assert not finished
