"""Agreement between a model's scores and people's ratings."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.files import Source
from caseframe.io.headers import key
from caseframe.models.preferences.columns import slot_columns, slot_words, strings
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.slots import HEADS
from caseframe.models.preferences.stimuli import read_stimuli

MISSING = ["", "na", "n/a", "nan", "null"]
MIN_FOR_A_HEAD = 3


def evaluate_ratings(
    model: Preferences,
    table: Any,
    *,
    rating: str = "rating",
    columns: Mapping[str, str] | None = None,
    lines: pl.Series | None = None,
) -> pl.DataFrame:
    """Correlate scores, and as a baseline corpus frequencies, with a column of a Polars or pandas table.

    Rows with no rating are left out. So are those with no score, which lowers `coverage`.
    `per_head` is the mean of Spearman's rho within each verb or noun. `lines` gives the line of
    each row in its file, for messages.
    """
    names = [key(str(name)) for name in table.columns]
    if key(rating) not in names:
        raise CaseframeError(f"No column is named '{rating}'. Found: {', '.join(names)}. Name it with --ratings.")
    cells = strings(table, names.index(key(rating))).fill_null("").str.strip_chars()
    ratings = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    missing = cells.str.to_lowercase().is_in(MISSING)
    if len(wrong := (~ratings.is_finite().fill_null(False) & ~missing).arg_true()):
        place = f"row {wrong[0] + 1}" if lines is None else f"line {lines[wrong[0]]}"
        raise CaseframeError(f"{place}: the rating '{cells[wrong[0]]}' is not a number. Correct it, or leave it empty.")
    scored = model.score_columns(slot_words(table, slot_columns(table, columns, "The table")))
    head = pl.coalesce(pl.col(f"^({'|'.join(HEADS)})_lemma$"), pl.lit(None, pl.String))
    rated = scored.with_columns(rating=ratings, head=head).filter(~missing)
    known = rated.drop_nulls("score")
    if known["rating"].n_unique() < 2:
        raise CaseframeError(f"{known.height} row(s) have both a score and a rating: too few, or all rated alike.")

    def figures(column: str) -> pl.DataFrame:
        spearman = pl.corr(column, "rating", method="spearman").fill_nan(0)
        heads = known.filter(pl.len().over("head") >= MIN_FOR_A_HEAD, pl.col("head").is_not_null())
        return known.select(
            predictor=pl.lit(column),
            spearman=spearman,
            pearson=pl.corr(column, "rating").fill_nan(0),
            per_head=pl.lit(heads.group_by("head").agg(spearman)[column].sort().mean(), pl.Float64),
            rows=pl.len(),
            coverage=pl.len() / rated.height,
        )

    predictors = [column for column in ("score", "frequency") if not known[column].has_nulls()]
    return pl.concat(map(figures, predictors), how="vertical_relaxed")


def evaluate_files(
    model: Preferences, sources: Sequence[Source], rating: str, columns: Mapping[str, str]
) -> pl.DataFrame:
    """`evaluate_ratings` for each file."""
    results = []
    for source in sources:
        table, slots, lines = read_stimuli(source, columns)
        try:
            figures = evaluate_ratings(model, table, rating=rating, columns=slots, lines=lines)
        except CaseframeError as error:
            raise CaseframeError(f"{source}: {error}") from None
        results.append(figures.select(pl.lit(str(source)).alias("file"), pl.all()))
    return pl.concat(results)
