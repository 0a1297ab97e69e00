"""Reading CoNLL-U, CoNLL-U Plus, and their relatives that mark predicates and arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import NoReturn

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError, RecordError
from caseframe.io import marks, quoting
from caseframe.io.comments import NEW_DOCUMENT, describe_document, describe_sentences
from caseframe.io.files import Source
from caseframe.io.sentences import MAX_TOKENS_IN_SENTENCE, SENTENCE_SCHEMA, TOKEN_SCHEMA, Parsed, Piece

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
REQUIRED = ("id", "form", "upos", "head", "deprel")
PIECE_CHARACTERS = 6_000_000
DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
BLANK_LINE = re.compile(r"\n[ \t]*\n")


def read_pieces(source: Source) -> Iterator[Piece]:
    """Cut the file between sentences. Each piece knows the document in which it starts."""
    path = str(source)
    line, document, metadata, columns, rest = 1, path, "{}", None, ""
    with source.open_text() as file:
        while text := rest + (block := file.read(PIECE_CHARACTERS)):
            columns = columns or declared_columns(text, path)
            cut = last_boundary(text) if len(block) == PIECE_CHARACTERS else len(text)
            if not cut:
                raise CaseframeError(
                    f"{path}, line {line}: no blank line in {PIECE_CHARACTERS:,} characters. "
                    "CoNLL-U needs one after each sentence."
                )
            text, rest = text[:cut], text[cut:]
            yield Piece(path, line, text, document, metadata, columns)
            lines = text.count("\n")
            if (start := last_document(text)) is not None:
                unnamed = f"{path}:{line + lines - text.count(chr(10), start)}"
                document, metadata = describe_document(text[start:], unnamed)
            line += lines


def declared_columns(text: str, path: str) -> tuple[str, ...]:
    if not (declaration := DECLARATION.match(text)):
        return marks.marked_layout(text) or COLUMNS
    columns = tuple(declaration[1].lower().split())
    if missing := [name.upper() for name in REQUIRED if name not in columns]:
        raise CaseframeError(f"{path}, line 1: global.columns lacks {', '.join(missing)}. Events need parsed text.")
    return columns


def last_boundary(text: str) -> int:
    if (place := text.rfind("\n\n")) >= 0:
        return place + 2
    return max((match.end() for match in BLANK_LINE.finditer(text)), default=0)


def last_document(text: str) -> int | None:
    place = len(text)
    while (place := text.rfind("newdoc", 0, place)) >= 0:
        if NEW_DOCUMENT.match(text, start := text.rfind("\n", 0, place) + 1):
            return start
    return None


def parse(pieces: Sequence[Piece]) -> Parsed:
    """Read pieces that share a layout, in one pass. Multiword ranges and empty nodes are dropped."""
    lines = read_lines(pieces)
    words = lines.filter(pl.col("token").is_not_null())
    check_lines(others := lines.filter(pl.col("token").is_null()), words, pieces)
    words = words.with_columns(sentence=pl.col("block").rle_id().cast(pl.Int64))
    check_trees(words, pieces)
    if "upos" not in pieces[0].columns:
        words = words.with_columns(upos=marks.universal_tags(words["xpos"]))
    form, lemma = pl.col("form"), pl.col("lemma")
    unlemmatised = pl.when(pl.col("upos") == "PROPN").then(form).otherwise(form.str.to_lowercase())
    tokens = words.with_columns(
        pl.col("xpos", "feats", "misc").fill_null("_"),
        lemma=pl.when(lemma != "_").then(lemma).otherwise(unlemmatised),
        head=pl.col("parent"),
        marks=pl.col("marks").fill_null(marks.EMPTY) if "marks" in words else pl.lit(None, pl.String),
    )
    tokens = tokens.with_columns(as_written(tokens, others), **dict.fromkeys(("start", "end"), pl.lit(None, pl.Int64)))
    starts = words.select("sentence", "piece", "row", "line", "block").filter(words["token"] == 1)
    sentences = describe_sentences(starts, lines, pieces)
    return Parsed(sentences.select(SENTENCE_SCHEMA.names()), tokens.select(TOKEN_SCHEMA.names()))


def as_written(tokens: pl.DataFrame, others: pl.DataFrame) -> pl.Series:
    """From the multiword ranges among the `others`. A file without `SpaceAfter` may have each sentence's `text`."""
    written = pl.repeat(None, tokens.height, dtype=pl.String, eager=True).alias("written")
    spaceless = tokens.select(~pl.col("misc").str.contains("SpaceAfter=", literal=True).any().over("piece")).to_series()
    if spaceless.any():
        written = written.zip_with(~spaceless, tokens.select(quoting.guessed()).to_series())
        texts = others.select("block", text=pl.col("id").str.extract(r"^#\s*text\s*=\s*(.*\S)")).drop_nulls()
        sentences = tokens.with_row_index().filter(spaceless).group_by("block").agg(pl.col("index").first(), "form")
        spelt = sentences.join(texts.unique("block", keep="last"), on="block").select("index", "form", "text").rows()
        found = {n: own for start, *given in spelt for n, own in enumerate(quoting.from_text(*given), start)}
        written = written.scatter(pl.Series(found.keys(), dtype=pl.Int64), pl.Series(found.values(), dtype=pl.String))
    ranges = others.filter(pl.col("id").str.contains(r"^\d{1,5}-\d{1,5}$"), pl.col("form").is_not_null())
    if ranges.is_empty():
        return written
    bounds = pl.col("id").str.split("-").list.eval(pl.element().cast(pl.Int32)).list
    ranges = ranges.select("block", first=bounds.first(), last=bounds.last(), whole="form", space=quoting.SPACE)
    parts = tokens.select("block", "token", "form").with_row_index().join(ranges, on="block", maintain_order="left")
    token, span = pl.col("token"), ("block", "first")
    parts = parts.filter(token.is_between("first", "last"))
    # *Don't* is cut in two, but *du* is spelt out as *de le*.
    spelt_out = pl.when(token == pl.col("first")).then("whole").otherwise(pl.lit(""))
    text = pl.when(pl.col("form").str.join("").over(span) == pl.col("whole")).then("form").otherwise(spelt_out)
    text += pl.when(token == pl.col("last")).then(pl.col("space").fill_null(" ")).otherwise(pl.lit(""))
    return written.scatter(parts["index"], parts.select(text).to_series())


def whole_lines(pieces: Sequence[Piece]) -> pl.Series:
    """The text of each row of `read_lines`."""
    return pl.Series([f"{piece.text}\n" for piece in pieces]).str.split("\n").explode()


def read_lines(pieces: Sequence[Piece]) -> pl.DataFrame:
    """A row for every line, blank lines and comments included, so that row numbers give line numbers."""
    columns = pieces[0].columns
    texts = [piece.text.encode() for piece in pieces]
    sizes = 2 + np.array([np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")) for text in texts])
    if columns[-1] == "marks":
        fields = whole_lines(pieces).str.strip_chars_end().str.splitn("\t", len(columns)).struct.rename_fields(columns)
        lines = fields.struct.unnest().select(pl.all().replace("", None))
    else:
        lines = pl.read_csv(
            b"".join([b"\t".join([b"#"] * len(columns)), b"\n", *(part for text in texts for part in (text, b"\n\n"))]),
            has_header=False,
            separator="\t",
            quote_char=None,
            schema=dict.fromkeys(columns, pl.String),
            truncate_ragged_lines=True,
        ).rechunk()[1:]
    rows = np.arange(sizes.sum())
    first_lines = np.array([piece.line for piece in pieces])
    return lines.with_columns(
        *(pl.lit("_").alias(name) for name in COLUMNS if name not in columns),
        row=rows,
        piece=np.repeat(np.arange(len(pieces)), sizes),
        line=rows + np.repeat(first_lines - (sizes.cumsum() - sizes), sizes),
        token=pl.col("id").cast(pl.Int32, strict=False),
        parent=pl.col("head").cast(pl.Int32, strict=False),
        block=(pl.col("id").fill_null("").str.strip_chars() == "").cum_sum(),
    )


def refuse(row: pl.DataFrame, pieces: Sequence[Piece], cause: str) -> NoReturn:
    cells = row.row(0, named=True)
    raise RecordError(f"{pieces[cells['piece']].source}, line {cells['line']}: {cause.format(**cells)}")


def check_lines(others: pl.DataFrame, words: pl.DataFrame, pieces: Sequence[Piece]) -> None:
    count = len(set(pieces[0].columns) - {"marks"})
    layout = f"A token's line has {count} columns, separated by tabs, with _ for an empty one."
    blank = (pl.col("id").fill_null("").str.strip_chars() == "") & pl.col("form").is_null()
    harmless = blank | pl.col("id").str.contains(r"^(#|\d+[-.]\d+$)").fill_null(False)
    if (wrong := others.filter(~harmless)).height:
        refuse(wrong, pieces, f"this is not a token, a comment or a blank line. {layout}")
    if (wrong := words.filter(pl.any_horizontal(pl.col(REQUIRED).is_null()))).height:
        refuse(wrong, pieces, f"a column is empty or missing. {layout}")
    if (wrong := words.filter(pl.col("parent").is_null())).height:
        cause = "HEAD is '{head}', not a number. Events need parsed text: parse the file, or give its plain text."
        refuse(wrong, pieces, cause)


def check_trees(words: pl.DataFrame, pieces: Sequence[Piece]) -> None:
    sentence, token, head = (words[name].to_numpy() for name in ("sentence", "token", "parent"))
    lengths, index = np.bincount(sentence), np.arange(len(sentence))
    start = (lengths.cumsum() - lengths)[sentence]
    if (wrong := token != index - start + 1).any():
        cause = "ID {id} is out of order. Number each sentence from 1, and put a blank line after it."
        refuse(words.filter(wrong), pieces, cause)
    if (wrong := token > MAX_TOKENS_IN_SENTENCE).any():
        refuse(words.filter(wrong), pieces, f"this sentence has over {MAX_TOKENS_IN_SENTENCE:,} tokens. Split it.")
    if (wrong := (head < 0) | (head > lengths[sentence])).any():
        refuse(words.filter(wrong), pieces, "HEAD {head} is not a token of this sentence. Correct it.")
    ancestor = np.where(head == 0, index, start + head - 1)
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestor = ancestor[ancestor]
    if (wrong := head[ancestor] != 0).any():
        refuse(words.filter(wrong), pieces, "the HEADs from this token on form a cycle. Correct one of them.")
