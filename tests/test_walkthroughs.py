"""The walk-throughs of the manual, command by command, on small stand-ins for a user's files."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parent.parent / "docs" / "walkthroughs.md").read_text(encoding="utf-8")
NOVEL = "Then Lizzy wrote a letter. Miss Bennet read a book. Jane wrote a note. Darcy read the letter.\n\n"
SPEECHES = "party,text\n" + "Red,The government raised wages.\nBlue,The government did not raise wages.\n" * 20
NEWS = (
    "Marie Curie was born in Warsaw. Albert Einstein was born in Germany. Frida Kahlo is a native of Mexico. "
    "Bill Gates founded Microsoft. Apple was established by Steve Jobs. Barack Obama visited Kenya.\n\n"
)


def test_the_walkthroughs(command, needs_parser, tmp_path):
    needs_parser("en")
    given = {"novel/1.txt": NOVEL * 5, "speeches.csv": SPEECHES, "news/1.txt": NEWS * 2}
    for name, text in [*given.items(), *re.findall(r"`(\S+)`\n```\w+\n(.*?)```", PAGE, re.DOTALL)]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    shown = {
        line: command(*shlex.split(line)).stdout for line in re.findall(r"^    caseframe (.*)", PAGE, re.MULTILINE)
    }

    typical, atypical = pl.read_csv(tmp_path / "scored.csv").partition_by("condition")
    assert (typical["score"] > atypical["score"]).all()
    assert shown['ask "What did Lizzy write?" model'].splitlines()[1].startswith("letter\t")
    parties = pl.read_csv(tmp_path / "parties.csv").filter(pl.col("q") < 0.05, subject="government", object="wage")
    assert sorted(parties.select("group", "negated").rows()) == [("Blue", True), ("Red", False)]
    facts = pl.read_csv(tmp_path / "facts.csv")
    assert set(facts["relation"]) == {"birthplace", "founder"}
    assert {("Steve Jobs", "founder", "Apple"), ("Frida Kahlo", "birthplace", "Mexico")} <= set(facts[:, :3].rows())
