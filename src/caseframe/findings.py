"""What the spaCy component finds in some Docs. They come as plain arrays, so that another process can do the work."""

import os
import pickle
import signal
import subprocess
import sys
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from caseframe.annotation.resolving import with_resolved
from caseframe.annotation.tables import Annotation, annotate
from caseframe.errors import CaseframeError
from caseframe.io.parser import token_table
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed, schema
from caseframe.model import Model, load
from caseframe.models.preferences.slots import TUPLE_SLOTS

KEY = ["sentence", "predicate_token"]
ARGUMENT = [*KEY, "argument_token"]
OF_EVENT = ("predicate", "negated", "modal", "passive", "frame", "stance", "according_to", "predicate_class")
OF_ARGUMENT = ("argument", "slot", "preposition", "role", "score", "phrase", "name")
SCORED = ("subject", "object", "recipient", "oblique")

# A Doc's `events` and `relations`.
Findings = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Finder:
    model: Model
    language: str | None

    def __call__(self, arrays: Sequence[np.ndarray], strings: Mapping[int, str]) -> list[Findings]:
        """`arrays` have the parser's `ATTRIBUTES` for each Doc, and `strings` spells their hashes."""
        tokens = token_table(arrays, strings).with_columns(line=pl.lit(1, pl.Int64))
        starts, edges = (tokens["token"] == 1).arg_true().to_numpy(), np.cumsum([0, *map(len, arrays)])
        owner = np.searchsorted(edges, starts, side="right") - 1
        first = (starts - edges[owner] - 1).tolist()
        about = {
            "source": pl.lit("Doc"),
            "document": pl.lit(pl.Series(owner).cast(pl.String)),
            "metadata": pl.lit("{}"),
        }
        parsed = Parsed(tokens[starts].select("sentence", "line", **about), tokens)
        annotation = with_resolved(annotate([], parsed, Reading(language=self.language)))
        found: list[Findings] = [{"events": [], "relations": []} for _ in arrays]
        for (n, verb, _), rows in self.arguments(annotation).rows_by_key([*KEY, "event"], named=True).items():
            # A phrase that the sentence rejects is no argument.
            arguments = [row for row in rows if not row["negated"]] or rows
            event = {name: arguments[0][name] for name in OF_EVENT}
            listed = [{"token": first[n] + a["argument_token"], **{k: a[k] for k in OF_ARGUMENT}} for a in arguments]
            found[owner[n]]["events"].append({"token": first[n] + verb, **event, "arguments": listed})
        if "relations" in self.model.parts:
            for row in self.model.relations.table(annotation).drop_nulls("cluster").rows(named=True):
                shift = first[row["sentence"]] + 1
                spans = {side: [shift + row[f"{side}_start"], shift + row[f"{side}_end"]] for side in ("head", "tail")}
                fact = {"relation": row["cluster"], "confidence": row["confidence"], **spans}
                fact |= {f"{side}_name": row[side] for side in spans}
                found[owner[row["sentence"]]]["relations"].append(fact)
        return found

    def arguments(self, annotation: Annotation) -> pl.DataFrame:
        """The events' rows, with whichever of `frame`, `role` and `score` the model can give."""
        model, table = self.model, annotation.events.filter(pl.col("slot") != "adjective")
        table = table.hstack(schema("frame role score", score=pl.Float32).to_frame().clear(table.height))
        for name, column in (("frames", "frame"), ("roles" if "roles" in model.parts else "frames", "role")):
            if name in model.parts:
                labelled = getattr(model, name).label_instances(annotation)
                table = table.update(labelled.select(*ARGUMENT, column).unique(ARGUMENT), on=ARGUMENT)
        if "preferences" not in model.parts:
            return table
        slots = {name: pl.when(pl.col("slot") == name).then("argument") for name in SCORED}
        words = table.select("preposition", verb="predicate", **slots)
        words = words.select(slot for slot in TUPLE_SLOTS if slot in words and slot in model.preferences.lexicon.tables)
        scored = pl.col("slot").is_in([name for name in SCORED if name in words])
        return table.with_columns(score=pl.when(scored).then(model.preferences.score_columns(words)["score"]))


class RemoteFinder:
    """A `Finder` in a fresh process, for one that was forked: there, Polars would wait for threads that are gone.

    It is no child of `multiprocessing`, which would wait for it at exit. It ends when its standard input does.
    """

    def __init__(self, model: str, language: str | None) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"}
        command = [sys.executable, "-P", "-m", __name__, model, language or ""]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        weakref.finalize(self, self.process.kill)

    def __call__(self, arrays: Sequence[np.ndarray], strings: Mapping[int, str]) -> list[Findings]:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((arrays, strings), self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except EOFError, BrokenPipeError:
            raise CaseframeError("The process that annotates for this worker died. Try a lower n_process.") from None
        if isinstance(reply, CaseframeError):
            raise reply
        return reply


def serve(model: str, language: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    find = Finder(load(model), language or None)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        try:
            reply: object = find(*pickle.load(sys.stdin.buffer))
        except CaseframeError as error:
            reply = error
        with open(sys.stdout.fileno(), "wb", closefd=False) as replies:
            pickle.dump(reply, replies)


if __name__ == "__main__":
    serve(*sys.argv[1:])
