"""From files to a corpus on disk, chunk by chunk, carrying on where an earlier run stopped."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import overload

import polars as pl

from caseframe.annotation.corpus import TABLES, Corpus
from caseframe.annotation.events import EVENT_SCHEMA, find_events
from caseframe.io.chunks import Chunk, read_chunks
from caseframe.io.drafts import draft_folder
from caseframe.io.files import Inputs, PathLike, Source
from caseframe.io.inputs import find_files, no_text
from caseframe.io.jobs import map_chunks
from caseframe.io.opennre import PAIR
from caseframe.io.output import check_output, write_table
from caseframe.io.reading import Reading
from caseframe.io.replacing import replacing
from caseframe.io.sentences import Parsed
from caseframe.io.skipping import log_skipped
from caseframe.io.tables import free_name
from caseframe.progress import progress
from caseframe.version import __version__

log = logging.getLogger(__name__)

MAX_FAULTS_KEPT = 5
# The commonest fields of metadata get a column each, and so does any field that this share of the records have.
MAX_SPARSE_FIELDS = 100
MIN_FIELD_SHARE = 0.1
OTHER_FIELDS = "other_metadata"


@dataclass
class Size:
    """`faults` are those of the first records that were `skipped`."""

    sentences: int = 0
    tokens: int = 0
    events: int = 0
    skipped: int = 0
    faults: list[str] = field(default_factory=list)


def analyse(parsed: Parsed, language: str | None) -> tuple[Parsed, pl.DataFrame]:
    return parsed, find_events(parsed, language)


def build_corpus(
    sources: Sequence[Source], folder: Path, reading: Reading, tables: Sequence[str] = TABLES
) -> tuple[Corpus, Size]:
    """Write `tables` into `folder`, keeping the first chunks there if this input would give them again."""
    for table in tables:
        (folder / table).mkdir(parents=True, exist_ok=True)
    size, reused, names = Size(), 0, []

    def unfinished() -> Iterator[Chunk]:
        nonlocal size, reused
        for name, chunk in named(read_chunks(sources, reading), reading):
            names.append(name)
            if len(names) == reused + 1 and (folder / "events" / name).exists():
                size = Size(**json.loads(pl.read_parquet_metadata(folder / "events" / name)["corpus_so_far"]))
                reused += 1
            else:
                yield chunk

    results = map_chunks(unfinished(), reading, lambda _, parsed: analyse(parsed, reading.language), portable=True)
    with closing(results), progress("Reading", "tokens") as bar:
        for number, result in enumerate(results):
            size = write_chunk(*result, size, [folder / table / names[reused + number] for table in tables])
            bar.update(size.tokens - bar.n)
    current = set(names)
    for stale in [path for path in folder.glob("*/*") if path.name not in current]:
        stale.unlink()
    if reused:
        log.info("Carried on from %d finished chunk(s).", reused)
    log_skipped(size.skipped, size.faults)
    if not size.tokens:
        raise no_text(sources)
    log.info(f"Read {size.tokens:,} tokens in {size.sentences:,} sentences, and found {size.events:,} events.")
    return Corpus(folder), size


def named(chunks: Iterable[Chunk], reading: Reading) -> Iterator[tuple[str, Chunk]]:
    """A name holds a digest of the settings and of all the input so far, since numbering runs on."""
    digest = hashlib.sha256(
        repr(
            (__version__, reading.language, reading.parser, reading.entities, reading.aliases, reading.skip_bad)
        ).encode()
    )
    for number, chunk in enumerate(chunks):
        for piece in chunk:
            digest.update(repr(piece).encode(errors="replace"))
            digest.update(piece.text.encode(errors="replace"))
        yield f"{number:06d}-{digest.hexdigest()[:16]}.parquet", chunk


def write_chunk(parsed: Parsed, events: pl.DataFrame, before: Size, paths: Sequence[Path]) -> Size:
    """Number the chunk on from `before`. `events` comes last, so its file shows that the chunk is whole."""
    after = Size(
        before.sentences + parsed.sentences.height,
        before.tokens + parsed.tokens.height,
        before.events + events["event"].n_unique(),
        before.skipped + len(parsed.faults),
        [*before.faults, *parsed.faults][:MAX_FAULTS_KEPT],
    )
    events = events.with_columns(pl.col("event") + before.events)
    tables = {"sentences": parsed.sentences, "tokens": parsed.tokens, "events": events}
    for path in paths:
        table = tables[path.parent.name].with_columns(pl.col("sentence") + before.sentences)
        with replacing(path) as file:
            table.write_parquet(file, compression_level=1, metadata={"corpus_so_far": json.dumps(vars(after))})
    return after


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
        events = events.with_columns(values.struct.rename_fields(names[len(EVENT_SCHEMA) :][: len(fields)]))
        events = events.unnest("metadata")
    return events.select(pl.selectors.by_name([name for name in names if name != "metadata"]))


@overload
def extract(inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
@overload
def extract(inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
def extract(inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None) -> pl.DataFrame | None:
    """The events of a corpus, as a table or streamed into a .parquet, .tsv or .csv file."""
    reading = reading or Reading()
    files, target = find_files(inputs, reading), None if output is None else Path(output)
    check_output(target, files.paths)
    with TemporaryDirectory() if target is None else draft_folder(target) as folder:
        corpus, _ = build_corpus(files, Path(folder), reading, ["events"])
        events = with_metadata_columns(corpus)
        if target is None:
            return events.collect()
        write_table(events, target)
        return None
