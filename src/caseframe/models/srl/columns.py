"""Writing roles into the columns of a CoNLL-U file."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from caseframe.annotation.tables import Annotation
from caseframe.io import conllu, marks
from caseframe.io.sentences import Parsed, Piece
from caseframe.models.srl.labellers import as_name


def layout_of(chunk: Sequence[Piece]) -> tuple[str, ...]:
    """A file with marks keeps its own layout."""
    return chunk[0].columns if "marks" in chunk[0].columns else marks.SENSE_AFTER_TEN


def with_roles(annotation: Annotation, labelled: pl.DataFrame) -> str:
    """The chunk's own lines, or lines made from its tokens, with the roles in their last columns."""
    chunk, parsed, layout = annotation.chunk, annotation.parsed, layout_of(annotation.chunk)
    lines = conllu.whole_lines(chunk) if chunk[0].columns in (conllu.COLUMNS, layout) else plain_lines(parsed)
    rows = lines.str.contains(r"^\d+\t").arg_true()
    own = lines.gather(rows)
    if (own.str.count_matches("\t", literal=True) != len(layout) - 2).any():
        fields = own.str.splitn("\t", len(layout)).struct.unnest()[:, :-1].fill_null(marks.EMPTY)
        own = fields.select(pl.concat_str(pl.all(), separator="\t")).to_series()
    lines = lines.scatter(rows, pl.select(pl.concat_str(own, new_marks(parsed.tokens, labelled), separator="\t"))[:, 0])
    blank = lines.str.strip_chars() == ""
    return lines.filter(~(blank & blank.shift(fill_value=True))).append(pl.Series([""])).str.join("\n").item()


def new_marks(tokens: pl.DataFrame, labelled: pl.DataFrame) -> pl.Series:
    sentence = tokens["sentence"].to_numpy()
    first = np.searchsorted(sentence, labelled["sentence"].to_numpy()) - 1
    predicate, filled = first + labelled["predicate_token"].to_numpy(), labelled["role"].is_not_null()
    argument = (labelled["argument_token"] + pl.Series(first)).filter(filled).to_numpy()
    if tokens["marks"].count():
        cells = marks.cells(tokens)
        texts, starts = cells["label"], np.flatnonzero(cells["column"] == 0)
        senses = texts.gather(starts)
        predicates = np.flatnonzero(~senses.is_in([marks.EMPTY, ""]))
        unnamed = np.flatnonzero(senses == marks.UNLABELLED)
    else:
        predicates = unnamed = np.unique(predicate)
        widths = 1 + np.bincount(sentence[predicates], minlength=sentence.max(initial=0) + 1)[sentence]
        texts, starts = pl.repeat(marks.EMPTY, int(widths.sum()), eager=True), widths.cumsum() - widths

    def cell(rows: np.ndarray, of: np.ndarray) -> np.ndarray:
        return starts[rows] + 1 + np.searchsorted(predicates, of) - np.searchsorted(sentence[predicates], sentence[of])

    if not tokens["marks"].count():
        texts = texts.scatter(cell(predicates, predicates), marks.PREDICATE)
    texts = texts.scatter(starts[unnamed], as_name(tokens["lemma"].gather(unnamed)).replace(marks.EMPTY, "verb"))
    if "frame" in labelled:
        texts = texts.scatter(starts[predicate], as_name(labelled["frame"].str.replace_all(r"([:,]) ", "$1")))
    texts = texts.scatter(cell(argument, predicate[filled.to_numpy()]), labelled["role"].filter(filled))
    # Joining all the cells at once, and cutting between tokens, is many times faster than joining each token's.
    later = starts[1:]
    texts = texts.scatter(later, "\n" + texts.gather(later))
    return texts.str.join("\t").str.split("\t\n").explode().head(tokens.height)


def plain_lines(parsed: Parsed) -> pl.Series:
    """CoNLL-U for parsed text, with a blank line after each sentence."""
    cells = [pl.col(name).cast(pl.String).str.replace_all(r"[\t\r\n]", " ") for name in ("token", *conllu.COLUMNS[1:8])]
    words = parsed.tokens.select("sentence", text=pl.concat_str(*cells, pl.lit("_"), "misc", separator="\t"))
    document = pl.col("document")
    openings = parsed.sentences.filter(document.ne_missing(document.shift()))
    openings = openings.select("sentence", text="# newdoc id = " + document.str.replace_all(r"\s", " "))
    ends = parsed.sentences.select("sentence", text=pl.lit(""))
    return pl.concat([openings, words, ends]).sort("sentence", maintain_order=True)["text"]
