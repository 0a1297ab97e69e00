"""The comments of CoNLL-U, as the metadata of documents and of sentences.

A document has the comments between its `newdoc` and its first sentence's own, which start at `sent_id`, `text` or
`newpar`, unless a later sentence of it has one of that name. It also has the first sentence's `meta::` comments.
Every other comment belongs to its sentence alone.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import polars as pl

from caseframe.io.sentences import Piece, schema

NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id)?\s*=?(.*)")
COMMENTS = re.compile(r"(?:#.*\n?)*")
FIELD = re.compile(r"#\s*([^=]*?)\s*=(.*)")
# These say nothing that the tables lack.
STRUCTURAL = re.compile(r"#\s*(?:sent_id|text(?:_\w+)?\s*=|new(?:doc|par)|global\.|translit)")
OPENS_SENTENCE = re.compile(r"#\s*(?:sent_id|text\s*=|newpar)")
OF_DOCUMENT = "meta::"


def fields(comments: Iterable[str]) -> dict[str, str]:
    found = (FIELD.match(comment) for comment in comments if not STRUCTURAL.match(comment))
    return {match[1]: match[2].strip() for match in found if match}


def parted(comments: Sequence[str], recurring: Collection[str] = ()) -> tuple[dict[str, str], dict[str, str]]:
    """The document's fields and the sentence's, from a `newdoc` line and those that follow it."""
    end = next((n for n, comment in enumerate(comments) if OPENS_SENTENCE.match(comment)), len(comments))
    early, late = fields(comments[:end]), fields(comments[end:])
    document = {name: value for name, value in early.items() if name not in recurring}
    document |= {name: value for name, value in late.items() if name.startswith(OF_DOCUMENT)}
    sentence = {name: value for name, value in (early | late).items() if name not in document}
    return {name.removeprefix(OF_DOCUMENT): value for name, value in document.items()}, sentence


def name_of(opening: str, unnamed: str) -> str:
    match = NEW_DOCUMENT.match(opening)
    return (match and match[1].strip()) or unnamed


def describe_document(text: str, unnamed: str) -> tuple[str, str]:
    """The name and the metadata of the document whose `newdoc` line opens the text."""
    block = COMMENTS.match(text)
    assert block
    comments = block[0].split("\n")
    return name_of(comments[0], unnamed), json.dumps(parted(comments)[0], ensure_ascii=False)


def describe_sentences(starts: pl.DataFrame, lines: pl.DataFrame, pieces: Sequence[Piece]) -> pl.DataFrame:
    """The `starts` of sentences, with the `source`, `document` and `metadata` of each. `lines` are all the chunk's."""
    text, block = pl.col("id"), pl.col("block")
    comments = lines.select("id", "row", "piece", "line", "block").filter(text.str.starts_with("#"))
    in_opening = pl.when(text.str.contains("^" + NEW_DOCUMENT.pattern)).then(block).forward_fill().eq_missing(block)
    places = pl.col("row", "piece", "line").first()
    openings = comments.filter(in_opening).group_by("block", maintain_order=True).agg("id", places)
    others = comments.filter(~in_opening, text.str.contains("="), ~text.str.contains("^" + STRUCTURAL.pattern))
    others = others.group_by("block", maintain_order=True).agg("id", pl.col("row").first())
    piece_rows = np.searchsorted(lines["piece"].to_numpy(), range(len(pieces)))
    first_rows = np.union1d(piece_rows, openings["row"].to_numpy())
    owners = first_rows[np.searchsorted(first_rows, others["row"].to_numpy(), side="right") - 1].tolist()
    of_block, recurring = {}, defaultdict[int, set[str]](set)
    for (number, texts, _), owner in zip(others.iter_rows(), owners, strict=True):
        of_block[number] = fields(texts)
        recurring[owner].update(of_block[number])

    documents, with_tokens = {}, set(starts["block"]) if openings.height else set()
    for row, piece in zip(piece_rows.tolist(), pieces, strict=True):
        carried = {name: value for name, value in json.loads(piece.metadata).items() if name not in recurring[row]}
        documents[row] = (piece.source, piece.document, json.dumps(carried, ensure_ascii=False))
    for number, texts, row, place, line in openings.iter_rows():
        source, (document, sentence) = pieces[place].source, parted(texts, recurring[row])
        if number not in with_tokens:
            document |= sentence
        elif sentence:
            of_block[number] = of_block.get(number, {}) | sentence
        documents[row] = (source, name_of(texts[0], f"{source}:{line}"), json.dumps(document, ensure_ascii=False))

    columns = schema("row source document metadata", row=pl.Int64)
    table = pl.DataFrame([(row, *documents[row]) for row in sorted(documents)], columns, orient="row")
    sentences = starts.join_asof(table, on="row")
    rows = sentences["block"].is_in(list(of_block)).arg_true()
    joined = [
        json.dumps(json.loads(metadata) | of_block[number], ensure_ascii=False)
        for number, metadata in sentences.select("block", "metadata")[rows].iter_rows()
    ]
    return sentences.with_columns(sentences["metadata"].scatter(rows, pl.Series(joined, dtype=pl.String)))
