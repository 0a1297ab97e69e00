"""`extract` and `entities`: the events or the mentions of any input, as one table."""

import json
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import overload

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.storing import WITH_ENTITIES, build_corpus
from caseframe.io.drafts import draft_folder
from caseframe.io.files import Inputs, PathLike
from caseframe.io.inputs import find_files
from caseframe.io.opennre import PAIR
from caseframe.io.output import check_output, write_table
from caseframe.io.reading import Reading
from caseframe.io.tables import free_name

log = logging.getLogger(__name__)

# The commonest fields of metadata get a column each, and so does any field that this share of the records have.
MAX_SPARSE_FIELDS = 100
MIN_FIELD_SHARE = 0.1
OTHER_FIELDS = "other_metadata"
MENTION_COLUMNS = "document start end text entity name type kind certainty source sentence token".split()


def with_metadata_columns(corpus: Corpus) -> pl.LazyFrame:
    """The events, with a column for each field of their metadata. Rare fields of very many share one, as JSON."""
    counts, records = Counter[str](), 0
    for chunk in corpus.chunks("events", ["metadata"]):
        described = chunk["metadata"].unique(maintain_order=True)
        counts.update(name for text in described for name in json.loads(text) if name != PAIR)
        records += len(described)
    rare = {name for name, count in counts.most_common()[MAX_SPARSE_FIELDS:] if count < MIN_FIELD_SHARE * records}
    fields = [name for name in counts if name not in rare]

    def rare_fields(metadata: pl.Series) -> pl.Series:
        found = {text: {n: v for n, v in json.loads(text).items() if n in rare} for text in metadata.unique()}
        texts = {text: json.dumps(own, ensure_ascii=False) if own else None for text, own in found.items()}
        return metadata.replace_strict(texts, return_dtype=pl.String)

    events, metadata = corpus.scan("events"), pl.col("metadata")
    names = events.collect_schema().names()
    for name in fields:
        names.append(free_name(name, names))
    if rare:
        names.append(other := free_name(OTHER_FIELDS, names))
        log.info(f"{len(rare):,} rare fields of metadata share the column {other}, as JSON.")
        events = events.with_columns(metadata.map_batches(rare_fields, pl.String, is_elementwise=True).alias(other))
    if fields:
        values = metadata.str.json_decode(pl.Struct(dict.fromkeys(fields, pl.String)))
        events = events.with_columns(values.struct.rename_fields(names[names.index("metadata") + 1 :][: len(fields)]))
        events = events.unnest("metadata")
    return events.select(pl.selectors.by_name([name for name in names if name != "metadata"]))


@overload
def extract(inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
@overload
def extract(inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
def extract(inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None) -> pl.DataFrame | None:
    """The events of a corpus, as a table or streamed into a .parquet, .tsv or .csv file."""
    return tabulate(inputs, output, reading or Reading(), with_metadata_columns)


@overload
def entities(inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
@overload
def entities(inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
def entities(inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None) -> pl.DataFrame | None:
    """Each name, personal pronoun and repeated noun with the entity that it refers to, as a table or into a file."""
    return tabulate(inputs, output, replace(reading or Reading(), entities=True), listed_mentions)


def listed_mentions(corpus: Corpus) -> pl.LazyFrame:
    """A pronoun that is left unresolved has its row too."""
    kind = pl.col("kind")
    pronoun = kind.is_in(["pronoun", "reflexive", "participant"])
    sort = pl.when(pronoun).then(pl.lit("pronoun")).when(kind == "name").then(pl.lit("name")).otherwise(pl.lit("noun"))
    mentions = corpus.scan("mentions").filter(pronoun | pl.col("entity").is_not_null())
    return mentions.with_columns(kind=sort).select(MENTION_COLUMNS)


def tabulate(
    inputs: Inputs, output: PathLike | None, reading: Reading, table_of: Callable[[Corpus], pl.LazyFrame]
) -> pl.DataFrame | None:
    files, target = find_files(inputs, reading), None if output is None else Path(output)
    check_output(target, files.paths)
    with TemporaryDirectory() if target is None else draft_folder(target) as folder:
        table = table_of(build_corpus(files, Path(folder), reading, WITH_ENTITIES))
        if target is None:
            return table.collect()
        write_table(table, target)
        return None
