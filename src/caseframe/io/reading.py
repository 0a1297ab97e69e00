"""The settings for reading a corpus."""

import re
from dataclasses import dataclass
from typing import Any

from caseframe.errors import CaseframeError
lazy from caseframe.io.aliases import read_aliases

MAX_WORKERS = 512


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a corpus.

    language: a code such as `de`. It chooses the parser, English by default. The language of
        CoNLL-U is recognised from its words unless this is set.
    parser: the name or folder of a spaCy pipeline.
    text_column: the column or field that holds the text in tables and JSON Lines.
    encoding: that of every file of the input. Files that options name, such as aliases, are UTF-8.
    workers: how many chunks to work on at once; by default, one for each core.
    scheduler: the address of a Dask scheduler, whose workers then parse and extract.
    skip_bad: leave out malformed records and sentences, and count them.
    aliases: a table with the columns `alias` and `name`, or a mapping from aliases to names.
    entities: whether the parser also finds names. Whatever needs them turns this on.
    model_language: that of the model which reads the text. It stands in for `language`, but is checked.
    """

    language: str | None = None
    parser: str | None = None
    text_column: str = "text"
    encoding: str = "utf-8"
    workers: int | None = None
    scheduler: str | None = None
    skip_bad: bool = False
    aliases: Any = ()
    entities: bool = False
    model_language: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise CaseframeError(f"--workers must be from 1 to {MAX_WORKERS}, not {self.workers}.")
        if self.aliases:
            object.__setattr__(self, "aliases", read_aliases(self.aliases))
        if self.language is not None:
            code = re.split("[-_]", self.language.strip().lower())[0]
            code = {"english": "en", "german": "de"}.get(code, code)
            if not re.fullmatch("[a-z]{2,3}", code):
                raise CaseframeError(f"--language takes a code, such as en, de or fr, not '{self.language}'.")
            object.__setattr__(self, "language", code)

    @property
    def expected_language(self) -> str | None:
        return self.language or self.model_language
