"""Writing result tables, whole or not at all."""

import itertools
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.contents import is_own_output
from caseframe.io.files import ENDINGS, Source, ending
from caseframe.io.inputs import is_model, walk
from caseframe.io.replacing import check_writable, replacing, writing_faults

SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
# A sign starts a formula unless only a number follows.
FORMULA = r"^(?:[=@\t\r]|[+-][\d.,]*[^\d.,])"


def check_output(path: Path | None, inputs: Iterable[Path] = (), *, also: tuple[str, ...] = ()) -> None:
    """Refuse an output that can't be written, or that would replace an input, before the work starts."""
    if path is None:
        return
    if path.suffix.lower() not in (*SEPARATORS, ".parquet", *also) or path.is_dir():
        endings = ", ".join((*also[:1], ".csv", ".tsv"))
        raise CaseframeError(f"Can't write to {path}. Name a file that ends in {endings} or .parquet.")
    if not path.parent.is_dir():
        raise CaseframeError(f"Can't write {path}: the folder {path.parent} does not exist. Create it first.")
    check_writable(path)
    check_distinct(path, inputs)


def check_distinct(path: Path, inputs: Iterable[Path]) -> None:
    """An earlier output in a folder of input is no input, and may be replaced."""
    if not path.is_file():
        return
    replaceable = ending(path) not in ENDINGS or is_own_output(Source.of(path))

    def files(given: Path) -> Iterable[Path]:
        if is_model(given):
            return itertools.chain(given.glob("*/*.parquet"), given.glob("corpus/*/*"))
        return (() if replaceable else walk(given)) if given.is_dir() else [given]

    if any(file.exists() and path.samefile(file) for given in inputs for file in files(given)):
        raise CaseframeError(f"{path} is also an input, and would be lost. Choose another output.")


def inert(text: pl.Expr) -> pl.Expr:
    """An apostrophe before any cell that a spreadsheet would run as a formula."""
    return pl.when(text.str.contains(FORMULA)).then("'" + text).otherwise(text)


def write_table(table: pl.DataFrame | pl.LazyFrame, path: Path | None, *, verbatim: Collection[str] = ()) -> None:
    """Write to `path`, or as TSV to standard output. `verbatim` names the user's own columns."""
    rows = table.lazy()
    if path is not None and path.suffix.lower() == ".parquet":
        with replacing(path) as file:
            rows.sink_parquet(file)
        return
    texts = [name for name, kind in rows.collect_schema().items() if kind == pl.String]
    # By position, since Polars reads some names as patterns. An empty string would be written as "".
    names = rows.collect_schema().names()
    cells = {name: pl.nth(names.index(name)).replace("", None) for name in texts}
    rows = rows.with_columns((cell if name in verbatim else inert(cell)).alias(name) for name, cell in cells.items())
    ours = pl.DataFrame({"name": [name for name in names if name not in verbatim]}, schema={"name": pl.String})
    rows = rows.rename(dict(ours.with_columns(safe=inert(pl.col("name"))).iter_rows()))
    if path is None:
        sys.stdout.write(rows.collect().write_csv(separator="\t"))
        return
    with replacing(path) as file:
        rows.sink_csv(file, separator=SEPARATORS[path.suffix.lower()])


def write_scratch(table: pl.DataFrame, path: Path) -> None:
    with writing_faults(path), path.open("wb") as file:
        table.write_parquet(file, compression="lz4")


def write_tables(tables: Iterable[pl.DataFrame], path: Path | None) -> pl.DataFrame | None:
    """Write tables with the same columns as one, without holding them all. With no `path`, give that one."""
    if path is None:
        return pl.concat(tables)
    with TemporaryDirectory() as scratch:
        files = list[Path]()
        for table in tables:
            files.append(Path(scratch, f"{len(files)}.parquet"))
            write_scratch(table, files[-1])
        write_table(pl.scan_parquet(files, glob=False, hive_partitioning=False), path)
    return None
