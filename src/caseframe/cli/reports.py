"""`caseframe report`, `compare` and `rename`."""

import logging
from pathlib import Path
from typing import Any

import click

import caseframe
from caseframe.cli import options
from caseframe.cli.printing import show
from caseframe.errors import CaseframeError
from caseframe.io.files import own_name
from caseframe.io.folders import REPORT
from caseframe.io.output import check_output
from caseframe.model import load
from caseframe.report.html import ENDINGS, check_page

log = logging.getLogger(__name__)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--output", "-o", metavar="FILE", type=options.PATH, help=f"An .html file. Default: DIR/{REPORT}.")
def report(folder: Path, output: Path | None) -> None:
    """Write a model's report: one page that opens offline. It quotes the corpus."""
    model, target = load(folder), check_page(output or folder / REPORT)
    model.report(own_name(folder)).save(target)
    log.info(f"Wrote {target}.")


@click.command()
@click.argument("first", metavar="A", type=options.PATH)
@click.argument("second", metavar="[B]", type=options.PATH, required=False)
@click.option("--by", metavar="COLUMN", help="Compare each value of this metadata with the rest, within A.")
@click.option(
    "--unit",
    metavar="COLUMN",
    help="The metadata whose values are independent, such as author; or document, passage or sentence. "
    "Default: document, or passage where single documents are compared.",
)
@click.option("--min-count", default=5, show_default=True, help="Leave out patterns seen fewer times in all.")
@options.output(".html")
@options.reading
def compare(first: Path, second: Path | None, output: Path | None, **settings: Any) -> None:
    """Who does what to whom more in A than in B? Each is a folder from learn, or text."""
    check_output(output, filter(None, (first, second)), also=ENDINGS)
    found = caseframe.compare(first, second, **settings)
    if output is not None and output.suffix.lower() in ENDINGS:
        found.page().save(output)
    else:
        show(found.table, output)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.argument("kind", type=click.Choice(["roles", "frames", "relations"]))
@click.argument("names", metavar="OLD NEW [OLD NEW]...", nargs=-1, required=True)
def rename(folder: Path, kind: str, names: tuple[str, ...]) -> None:
    """Give induced roles, frames or relations your own names, and save them in the model."""
    if len(names) % 2:
        raise CaseframeError(f"'{names[-1]}' has no new name. Give pairs, and put quotes around a name with spaces.")
    load(folder).rename(**{kind: dict(zip(names[::2], names[1::2], strict=True))}).save(folder, overwrite=True)
