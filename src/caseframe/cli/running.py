"""Running a command so that its output is whole, and any fault is one message of plain text."""

import io
import logging
import os
import shutil
import sys

import click

from caseframe.cli.commands import app
from caseframe.errors import CaseframeError, printable


class Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        over_bar = f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r" if sys.stderr.isatty() else ""
        return over_bar + printable(super().format(record))


def describe(error: Exception) -> str | None:
    """The message for a fault of the user's or the machine's. Any other is caseframe's own, and keeps its traceback."""
    if isinstance(error, CaseframeError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its permissions and the free space."
    if isinstance(error, MemoryError) or "RESOURCE_EXHAUSTED" in str(error):  # JAX's
        return "There is not enough memory. Close other programs, or lower --workers or --dimensions."
    if isinstance(error, UnicodeEncodeError) and any(error.object in word for word in sys.argv):
        return f"'{error.object}' is not UTF-8 text. Set the terminal to UTF-8."
    return None


def run() -> None:
    # Unbuffered, as under `python -u`, a stream drops whatever the system did not take at once.
    descriptor = sys.stdout.fileno() if sys.stdout else os.open(os.devnull, os.O_WRONLY)
    sys.stdout = open(descriptor, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    log, handler = logging.getLogger("caseframe"), logging.StreamHandler()
    handler.setFormatter(Printable())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="caseframe", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        sys.stderr.write(printable(shown.getvalue()))
        sys.exit(error.exit_code)
    except Exception as error:
        if (message := describe(error)) is None:
            raise
        # Python would try again to write what is left, and report that too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if isinstance(error, BrokenPipeError) else printable(f"Error: {message}"))
