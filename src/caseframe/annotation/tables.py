"""`Annotation`: the tables of some sentences, as every model and application reads them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

import polars as pl

from caseframe.annotation.aliases import with_aliases
from caseframe.annotation.arguments import Arguments
from caseframe.annotation.events import EVENT_SCHEMA, event_rows, numbered_events
from caseframe.annotation.instances import INSTANCE_SCHEMA, instance_rows
from caseframe.annotation.limits import misfit_marks, overlong_lists
from caseframe.annotation.mentions import MENTION_SCHEMA, mention_rows, named_entities
from caseframe.annotation.pairs import PAIR_SCHEMA, given_pairs, pair_rows, with_given
from caseframe.errors import RecordError
from caseframe.io.chunks import Chunk
from caseframe.io.reading import Reading
from caseframe.io.sentences import SENTENCE_SCHEMA, TOKEN_SCHEMA, Parsed, Piece, with_sentences
from caseframe.io.skipping import without_sentences
from caseframe.syntax.lemmas import with_real_lemmas
from caseframe.syntax.recognition import find_trees

SCHEMAS = {"sentences": SENTENCE_SCHEMA, "tokens": TOKEN_SCHEMA, "mentions": MENTION_SCHEMA}
SCHEMAS |= {"instances": INSTANCE_SCHEMA, "pairs": PAIR_SCHEMA, "events": EVENT_SCHEMA}
TABLES = tuple(SCHEMAS)


class Annotation:
    """Each of the `TABLES` is an attribute, sorted by `sentence`, which `source` makes or reads when it is first used.

    A chunk's `entity` and `name` columns are empty until `resolving` has filled them.
    `language` is any that the user named. `chunk` has the pieces of input, and `faults` the records left out of it.
    """

    def __init__(
        self,
        source: Callable[[str], pl.LazyFrame],
        language: str | None = None,
        chunk: Sequence[Piece] = (),
        faults: Sequence[str] = (),
    ) -> None:
        self.source, self.language, self.chunk, self.faults = source, language, chunk, faults

    def __getattr__(self, name: str) -> pl.DataFrame:
        if name not in SCHEMAS:
            raise AttributeError(name)
        return vars(self).setdefault(name, self.source(name).collect())

    def scan(self, table: str) -> pl.LazyFrame:
        """For a few columns or rows, which may spare reading the rest."""
        return vars(self)[table].lazy() if table in vars(self) else self.source(table)

    @property
    def parsed(self) -> Parsed:
        return Parsed(self.sentences, self.tokens)

    def is_unchecked(self) -> bool:
        """Whether some of a fresh annotation is in a language that has no table of words."""
        trees = [arguments.tree for arguments in self.source.analyse()] if isinstance(self.source, Annotator) else []
        return any(tree.language.code is None for tree in trees)

    def lengths(self) -> pl.DataFrame:
        """The `length` of each `sentence`, in tokens."""
        return self.scan("tokens").group_by("sentence").agg(length=pl.len().cast(pl.Int64)).collect()

    def only(self, sentences: pl.Series) -> Annotation:
        """These sentences, under the numbers that they have."""
        if sentences.is_empty():
            return Annotation(lambda name: pl.LazyFrame(schema=SCHEMAS[name]))
        wanted = pl.col("sentence").is_in(sentences.unique().implode())
        return Annotation(lambda name: self.scan(name).filter(wanted), self.language)

    def numbered_from(self, first: int) -> Annotation:
        number = pl.col("sentence") + (first - next(iter(self.sentences["sentence"]), 0))
        return Annotation(lambda name: self.scan(name).with_columns(number), self.language, self.chunk, self.faults)

    def revised(self, change: Callable[[Parsed], Parsed] = lambda same: same, *, neutral: bool = False) -> Annotation:
        """Made anew from its tokens, after any `change`. A `neutral` one uses no list of words."""
        annotator = cache(lambda: Annotator(change(self.parsed), self.language, neutral=neutral))
        return Annotation(lambda name: annotator()(name), self.language, self.chunk)

    def unmarked(self) -> Annotation:
        """With the arguments that can be found, in place of any that a file marks."""
        if not self.tokens["marks"].count():
            return self
        return self.revised(lambda own: replace(own, tokens=own.tokens.with_columns(marks=pl.lit(None, pl.String))))

    @staticmethod
    def concat(parts: Iterable[Annotation], tables: Sequence[str]) -> Annotation:
        """With these `tables` alone. The parts' sentences must be numbered in order."""
        loaded = [[SCHEMAS[name].to_frame() for name in tables], *([getattr(p, n) for n in tables] for p in parts)]
        whole = dict(zip(tables, map(pl.concat, zip(*loaded, strict=True)), strict=True))
        return Annotation(lambda name: whole[name].lazy())


class Annotator:
    """Makes each table of some parsed sentences, from one analysis of their trees."""

    def __init__(self, parsed: Parsed, language: str | None, *, neutral: bool = False) -> None:
        self.parsed = parsed = replace(parsed, tokens=with_real_lemmas(parsed.tokens))
        self.analyse = cache(lambda: list(map(Arguments, find_trees(parsed, language, neutral=neutral))))
        # None of these refers to `self`: in a cycle, a chunk's arrays would outlive it.
        self.given = given = cache(lambda: given_pairs(parsed.sentences))
        self.entities = cache(lambda: named_entities(parsed.tokens, given()))
        self.made = {"sentences": parsed.sentences, "tokens": parsed.tokens}

    def __call__(self, table: str) -> pl.LazyFrame:
        if table not in self.made:
            rows = pl.concat([SCHEMAS[table].to_frame(), self.make(table)], how="diagonal_relaxed")
            self.made[table] = rows.select(SCHEMAS[table].names()).cast(SCHEMAS[table])
        return self.made[table].lazy()

    def make(self, table: str) -> pl.DataFrame:
        def rows(of_trees: Callable[..., pl.DataFrame], *more: pl.DataFrame) -> pl.DataFrame:
            parts = [of_trees(arguments, *more) for arguments in self.analyse()]
            whole = pl.concat([SCHEMAS[table].to_frame(), *parts], how="diagonal_relaxed")
            return whole.sort("sentence", maintain_order=True) if len(parts) > 1 else whole

        match table:
            case "events":
                found = rows(event_rows)
                return with_sentences(numbered_events(found), self.parsed.sentences) if found.height else found
            case "instances":
                return rows(instance_rows)
            case "mentions":
                return with_sentences(rows(mention_rows, self.entities()), self.parsed.sentences)
            case _ if self.entities().is_empty() and self.given().is_empty():
                return PAIR_SCHEMA.to_frame()
            case _:
                return with_given(rows(pair_rows, self.entities()), self.given())


def annotate(chunk: Chunk, parsed: Parsed, reading: Reading, *, marked: bool = True) -> Annotation:
    """A sentence that can't be annotated is refused or skipped. Its marks count only if they are to be used."""
    if reading.aliases:
        parsed = with_aliases(parsed, reading.aliases, reading.expected_language)
    annotator = Annotator(parsed, reading.language)
    if faults := overlong_lists(parsed, annotator.analyse) | (misfit_marks(parsed) if marked else {}):
        if not reading.skip_bad:
            raise RecordError(faults[min(faults)])
        return annotate(*without_sentences(chunk, parsed, faults), reading, marked=marked)
    return Annotation(annotator, reading.language, chunk, parsed.faults)
