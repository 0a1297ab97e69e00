"""Who bears each name in some documents, and what they are."""

import itertools

import numpy as np
import polars as pl

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.names import MIN_FAMILIAR, Bearer, Form, join_names
from caseframe.annotation.coreference.spelling import read_name
from caseframe.syntax.tree import Tokens

# A bare name that fits several people means one who was named within so many sentences, or else the commonest.
MAX_SENTENCES_TO_NAMESAKE = 10
MIN_PLACED_SHARE = 0.3


class Bearers:
    """`names` are mentions, with the `number` of their document. `votes` has a row for each.

    Each has the place of its bearer among `bearers` in `of_mention`. `classes` has a row for each bearer.
    """

    def __init__(self, names: pl.DataFrame, votes: np.ndarray) -> None:
        # A headline has no full names.
        opening = pl.col("sentence") == pl.col("sentence").first().over("number")
        terse = ~(opening & pl.col("word").str.contains(" ")).any().over("number")
        spelt = names.with_row_index("row").with_columns(opens=opening & terse)
        table = spelt.group_by("number", "word", "alias", maintain_order=True).agg(
            "row",
            size=pl.len().cast(pl.Int64),
            placed=(pl.col("function") == "place").mean() > MIN_PLACED_SHARE,
            narrated=(pl.col("quotation") == 0).sum(),
            first=pl.col("row").first(),
            settled=pl.col("row").get(MIN_FAMILIAR - 1, null_on_oob=True).fill_null(names.height),
            sentence=pl.col("sentence").first(),
            opens=pl.col("opens").first(),
            plural=(pl.col("referent") == "plural").all(),
        )
        self.rows, sizes = table["row"].explode().to_numpy(), table["size"].to_numpy()
        self.edges, texts = np.append(0, sizes.cumsum()), table["word"].to_list()
        read, own_votes = list(map(read_name, texts)), np.add.reduceat(votes[self.rows], self.edges[:-1])
        priors = np.array(list(map(agreement.prior, read)))
        plural = table["plural"].to_numpy() & (priors[:, agreement.GROUP] < 1)
        priors[plural] = (priors[plural] + agreement.REFERENTS["plural"]) / 2
        about = (table[name].to_list() for name in "size narrated alias placed first settled sentence opens".split())
        forms = list(map(Form, itertools.count(), texts, read, agreement.posterior(priors, own_votes).tolist(), *about))
        borders = np.flatnonzero(np.diff(table["number"].to_numpy(), prepend=-1, append=-1)).tolist()
        self.bearers: list[Bearer] = []
        meant: dict[int, list[int]] = {}
        for start, end in itertools.pairwise(borders):
            meant |= join_names(forms[start:end], self.bearers)
        of_form, self.of_mention = np.array([meant[n][0] for n in range(len(forms))]), np.empty(names.height, np.intp)
        self.of_mention[self.rows] = np.repeat(of_form, sizes)
        choices = {form: numbers for form, numbers in meant.items() if len(numbers) > 1}
        self.choose_namesakes(choices, names["sentence"].to_numpy())

        # A title or else the given name tells the gender, and every form's votes count.
        titled = np.array([name.gender is not None for name in read])
        telling = np.array([bearer.forms[0].place for bearer in self.bearers])
        telling[of_form[titled]] = np.flatnonzero(titled)
        totals = np.zeros((len(self.bearers), len(agreement.CLASSES)))
        np.add.at(totals, self.of_mention, votes)
        self.classes = agreement.posterior(priors[telling], totals * ~titled[telling, None])

    def rows_of(self, form: int) -> Tokens:
        return self.rows[self.edges[form] : self.edges[form + 1]]

    def choose_namesakes(self, choices: dict[int, list[int]], sentence: np.ndarray) -> None:
        for form, numbers in choices.items():
            rows, known = self.rows_of(form), (own.place for n in numbers for own in self.bearers[n].forms)
            earlier = np.sort(np.concatenate(list(map(self.rows_of, known))))
            latest = earlier[(np.searchsorted(earlier, rows) - 1).clip(0)]
            near = (latest < rows) & (sentence[rows] - sentence[latest] <= MAX_SENTENCES_TO_NAMESAKE)
            self.of_mention[rows[near]] = self.of_mention[latest[near]]
