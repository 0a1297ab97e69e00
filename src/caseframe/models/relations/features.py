"""What is known of each pair, as bags of features.

A *field* is one kind of feature, such as the words of the head. Each pair has any number of values in each.
"""

import numpy as np
import polars as pl

from caseframe.annotation.mentions import entity_tags
from caseframe.io.opennre import SIDES
from caseframe.syntax.tree import head_rows

# Features look no further than this many words from an entity, or steps up its tree.
REACH = 30
STEPS = 8
CONTENT = ["NOUN", "PROPN", "VERB", "ADJ"]

# For each field: the number of a `pair` with each of its `value`s.
Fields = dict[str, pl.DataFrame]


def ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each number in each half-open range: the range's place, and the number."""
    lengths = (ends - starts).clip(0)
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - lengths.cumsum() + lengths)[owner]


def bag(pair: np.ndarray, values: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"pair": pair, "value": values}, schema={"pair": pl.Int32, "value": pl.String}).drop_nulls()


def spelt(owner: np.ndarray, words: pl.Series, count: int) -> pl.Series:
    """Each pair's words as one string."""
    joined = pl.DataFrame({"pair": owner, "word": words}).group_by("pair").agg(pl.col("word").str.join(" "))
    return pl.repeat("", count, eager=True).scatter(joined["pair"], joined["word"])


class Reader:
    """Rows count the tokens of all the pairs' sentences. The last row stands for no token."""

    def __init__(self, pairs: pl.DataFrame, tokens: pl.DataFrame) -> None:
        tokens = tokens.filter(pl.col("sentence").is_in(pairs["sentence"].implode()))
        self.table, self.parent = pairs, head_rows(tokens)
        self.count, self.none, self.every = len(pairs), tokens.height, np.arange(len(pairs))
        self.first, self.last = (np.searchsorted(tokens["sentence"], pairs["sentence"], s) for s in ("left", "right"))
        lowered = pl.col("form", "lemma").str.to_lowercase().str.normalize("NFC").str.replace_all(r"\d", "0")
        columns = tokens.select(lowered, "upos", "xpos", "deprel", cased="form").hstack(entity_tags(tokens))
        self.tokens = pl.concat([columns, columns.clear(1)], rechunk=True)
        self.content = self.tokens["upos"].is_in(CONTENT).fill_null(False).to_numpy()
        self.spans = {s: [self.first + pairs[f"{s}_{n}"].to_numpy() for n in ("start", "end")] for s in SIDES}
        self.roots = {side: self.root(*span) for side, span in self.spans.items()}

    def get(self, column: str, rows: np.ndarray) -> pl.Series:
        return self.tokens[column].gather(rows)

    def root(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        pair, row = ranges(start, end)
        outward = (self.parent[row] < start[pair]) | (self.parent[row] >= end[pair])
        root = start.copy()
        np.maximum.at(root, pair[outward & self.content[row]], row[outward & self.content[row]])
        return root

    def outside(self, pair: np.ndarray, row: np.ndarray) -> np.ndarray:
        return np.all([(row < start[pair]) | (row >= end[pair]) for start, end in self.spans.values()], axis=0)

    def types(self, side: str) -> pl.Series:
        """A type that is not given is that of the entity in which the root stands, or else the root's word class."""
        root = self.roots[side]
        return self.table[f"{side}_type"].fill_null(self.get("type", root)).fill_null(self.get("upos", root))

    def entity(self, side: str) -> Fields:
        (start, end), root, every = self.spans[side], self.roots[side], self.every
        pair, row = ranges(start, np.minimum(end, start + REACH))
        name = spelt(pair, self.get("cased", row), self.count)
        shape = name.str.replace_all(r"\p{Ll}+", "x").str.replace_all(r"\p{Lu}+", "X").str.replace_all(r"\d", "0")
        before, after = (np.where((self.first <= n) & (n < self.last), n, self.none) for n in (start - 1, end))
        governor = self.parent[root]
        above = np.where(self.content[governor], governor, self.parent[governor])
        return {
            "name": bag(every, name.str.to_lowercase()),
            "words": bag(pair, self.get("form", row)),
            "root": bag(every, self.get("lemma", root)),
            "ending": bag(every, self.get("form", end - 1).str.slice(-3)),
            "shape": bag(every, shape),
            "type": bag(every, self.types(side)),
            "given": bag(every, self.table.select(pl.when("given").then(f"{side}_type"))[:, 0]),
            "tagged": bag(every, self.get("type", root).fill_null("") + " " + self.get("xpos", root)),
            "before": bag(every, self.get("form", before).fill_null("")),
            "after": bag(every, self.get("form", after).fill_null("")),
            "link": bag(every, self.get("deprel", root) + " " + self.get("lemma", governor).fill_null("")),
            "governor": bag(every, self.get("lemma", above)),
        }

    def path(self) -> tuple[np.ndarray, np.ndarray, pl.Series]:
        """The tokens on the way from each head to its tail, and the way's steps, such as `<nsubj buy >dobj`."""
        chains = np.stack([np.stack([root] * STEPS, 1) for root in self.roots.values()])
        for height in range(1, STEPS):
            chains[:, :, height] = self.parent[chains[:, :, height - 1]]
        meets = (chains[0][:, :, None] == chains[1][:, None]) & (chains[0] != self.none)[:, :, None]
        up, down = np.divmod(meets.reshape(self.count, -1).argmax(1), STEPS)
        pair, step = ranges(np.zeros(self.count, int), (up + down + 1) * meets.any((1, 2)))
        rising = step <= up[pair]
        row = chains[1 - rising, pair, np.where(rising, step, (up + down)[pair] - step)]
        word = self.get("lemma", row).scatter(np.flatnonzero(~self.outside(pair, row)), "")
        label, climbs = self.get("deprel", row), pl.Series(step < up[pair])
        steps = pl.when(climbs).then(word + "<" + label).when(pl.Series(~rising)).then(label + ">" + word)
        return pair, row, pl.select(steps.otherwise(word)).to_series()

    def context(self) -> Fields:
        (head, head_end), (tail, tail_end), every = *self.spans.values(), self.every
        order = pl.Series(["<", ">"]).gather((head < tail).astype(int))
        start, end = np.minimum(head_end, tail_end), np.maximum(head, tail)
        pair, row = ranges(start, np.minimum(end, start + REACH))
        owner, word = ranges(np.maximum(self.first, start - REACH), np.minimum(self.last, start + 2 * REACH))
        others = self.outside(owner, word) & self.content[word]
        on, node, steps = self.path()
        inner = self.outside(on, node)
        trigger = inner & self.content[node]
        ordered = np.lexsort((node[inner], on[inner]))
        phrase = spelt(on[inner][ordered], self.get("lemma", node[inner][ordered]), self.count)
        return {
            "types": bag(every, self.types("head") + " " + self.types("tail")),
            "order": bag(every, order + pl.Series(np.log2((end - start).clip(0) + 1).astype(int)).cast(pl.String)),
            "between": bag(pair, self.get("lemma", row)),
            "tags": bag(every, order + spelt(pair, self.get("xpos", row), self.count)),
            "path": bag(every, spelt(on, steps, self.count)),
            "triggers": bag(on[trigger], self.get("lemma", node[trigger])),
            "phrase": bag(every, self.table.select(pl.when("given").then(phrase).otherwise("link"))[:, 0]),
            "sentence": bag(owner[others], self.get("lemma", word[others])),
        }


def read_fields(pairs: pl.DataFrame, tokens: pl.DataFrame) -> Fields:
    """An entity's fields are named as in `head.words`."""
    reader = Reader(pairs, tokens)
    return reader.context() | {f"{s}.{name}": values for s in SIDES for name, values in reader.entity(s).items()}
