"""The entry point of the `caseframe` command. It imports little, so that Ctrl-C is handled from the start."""

import gc
import os
import signal
import sys
import threading
from typing import Any

RETRY_SECONDS = 0.05


class Interruption:
    """Ctrl-C, or a request to end, unwinds the command as `KeyboardInterrupt`, so that it tidies up.

    A library may turn that into another error while it is being imported, and Python drops it inside a callback.
    """

    def __init__(self) -> None:
        self.signal = 0
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            # Under `nohup`, or in the background, a signal is ignored on purpose.
            if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self.interrupt)
        sys.unraisablehook = self.retry

    def interrupt(self, number: int, _: object) -> None:
        self.signal = number
        raise KeyboardInterrupt

    def retry(self, dropped: Any) -> None:
        if not self.signal:
            sys.__unraisablehook__(dropped)
        elif dropped.exc_type is KeyboardInterrupt:
            timer = threading.Timer(RETRY_SECONDS, os.kill, [os.getpid(), self.signal])
            timer.daemon = True
            timer.start()

    def end(self) -> None:
        """From here on there is nothing to unwind."""
        for number in signal.valid_signals():
            if signal.getsignal(number) == self.interrupt:
                signal.signal(number, signal.SIG_DFL)


def main() -> None:
    interruption = Interruption()
    try:
        try:
            # A second thread gains a training step little, but `learn` has parts that would queue for a single one.
            # The number is fixed, since sums depend on it.
            os.environ.setdefault("PJRT_NPROC", "2" if sys.argv[1:2] == ["learn"] else "1")
            # Polars gives memory back after half a second, and would spend a twentieth of a run in getting it again.
            os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
            gc.disable()  # Modules are never garbage, and searching them would take a tenth of a small query's time.
            from caseframe.cli.running import run

            gc.freeze()
            gc.enable()
            run()
        finally:
            interruption.end()
    except BaseException:
        if not interruption.signal:
            raise
    if interruption.signal:
        print("\nInterrupted.", file=sys.stderr)
        sys.exit(128 + interruption.signal)
