"""The training loop that every network shares.

Parameters come in two kinds. *Tables* have a row for each word, and a batch touches few of
them: only those rows are differentiated, and they are updated by AdaGrad with one accumulator
for each row. A dense update of the tables would cost more than the network itself. The small
*dense* parameters go to Optax.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from caseframe.errors import CaseframeError
from caseframe.learning.compiling import jit, rows_of
from caseframe.progress import progress

Arrays = Mapping[str, Any]
# A call into compiled code pays for fresh working memory, so each call makes several steps.
STEPS_IN_CALL = 16
# A table is given at least so many rows, or numbers.
SMALL_ROWS, SMALL_NUMBERS = 32_768, 1_000_000
PATIENCE = 2
MIN_GAIN = 0.002
LBFGS_ITERATIONS = 3
# The whole step would fit the batch, and undo what the others taught.
LBFGS_PACE = 0.5


class Parameters(NamedTuple):
    tables: Arrays
    dense: Arrays


class Batch(NamedTuple):
    """`rows` has, for each table, a list of arrays of the rows needed. `data` is whatever else the loss reads."""

    rows: Arrays
    data: Arrays


# (each table's lists of gathered rows, the dense parameters, the batch's data) -> a sum over the batch
Loss = Callable[[Arrays, Arrays, Arrays], Array]


@dataclass(frozen=True, kw_only=True)
class Optimiser:
    """`frozen` names tables that are read and never changed. In the `padded` ones, row 0 alone is."""

    table_rate: float
    dense_rate: float
    dense_decay: float = 0.0
    frozen: tuple[str, ...] = ()
    padded: tuple[str, ...] = ()


class State(NamedTuple):
    parameters: Parameters
    squares: Arrays
    moments: Any


class Trainer:
    """Holds the parameters while they learn."""

    def __init__(self, loss: Loss, parameters: Parameters, optimiser: Optimiser, *, lbfgs: bool = False) -> None:
        self.loss, self.optimiser = loss, optimiser
        self.update = lbfgs_step if lbfgs else adagrad_step
        self.sizes = {name: len(table) for name, table in parameters.tables.items()}
        learnt = {name: rounded_up(table) for name, table in parameters.tables.items()}
        self.frozen = {name: jax.device_put(learnt.pop(name)) for name in optimiser.frozen}
        squares = {name: np.full(len(table), 0.01, np.float32) for name, table in learnt.items()}
        for name in optimiser.padded:
            squares[name][0] = np.inf
        # Adam starts from zeros, which need no compiling.
        shapes = jax.eval_shape(dense_optimiser(optimiser).init, parameters.dense)
        moments = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
        state = State(Parameters(learnt, parameters.dense), squares, moments)
        self.state: State = jax.device_put(jax.tree.map(np.array, state))

    def run(self, batches: Sequence[Batch], first_pace: float = 1.0, last_pace: float = 1.0) -> Iterator[int]:
        """An update for each batch, with the learning rates scaled by the pace. Yields how many each call made."""
        paces = np.linspace(first_pace, last_pace, len(batches), endpoint=False, dtype=np.float32)
        waiting: dict[Any, list[tuple[Batch, Any]]] = {}
        for batch, pace in zip(batches, paces, strict=True):
            alike = waiting.setdefault(tuple(map(np.shape, jax.tree.leaves(batch))), [])
            alike.append((batch, pace))
            if len(alike) == STEPS_IN_CALL:
                yield self.call(alike)
                alike.clear()
        yield from map(self.call, filter(None, waiting.values()))

    def call(self, steps: list[tuple[Batch, Any]]) -> int:
        stacked = jax.tree.map(lambda *parts: np.stack(parts), *steps, *steps[:1] * (STEPS_IN_CALL - len(steps)))
        self.state = make_steps(self.update, self.loss, self.optimiser, self.state, self.frozen, stacked, len(steps))
        return len(steps)

    def measure(self, batches: Iterable[Batch], loss: Loss) -> float:
        return sum(float(batch_loss(loss, self.state.parameters, self.frozen, batch)) for batch in batches)

    def parameters(self) -> Parameters:
        learnt: Parameters = jax.tree.map(np.array, self.state.parameters)
        if not all(np.isfinite(array).all() for array in jax.tree.leaves(learnt)):
            raise CaseframeError("Training diverged. Try another --seed or --method.")
        return learnt._replace(tables={name: own[: self.sizes[name]].copy() for name, own in learnt.tables.items()})


def rounded_up(table: np.ndarray) -> np.ndarray:
    """With spare rows, if those cost little. Small corpora then have one shape, which is compiled once for all."""
    rows = max(len(table), min(SMALL_ROWS, SMALL_NUMBERS // max(1, table[0].size)))
    return np.concatenate([table, np.zeros((rows - len(table), *table.shape[1:]), table.dtype)])


def add_to_rows(table: Array, rows: Array, values: Array) -> Array:
    return table.at[rows].add(values, mode="promise_in_bounds", wrap_negative_indices=False)


def dense_optimiser(optimiser: Optimiser) -> Any:
    return optax.adamw(optimiser.dense_rate, weight_decay=optimiser.dense_decay)


def gather_rows(tables: Arrays, batch: Batch) -> dict[str, list[Array]]:
    return {name: [rows_of(table, rows) for rows in batch.rows[name]] for name, table in tables.items()}


@partial(jit, static_argnums=0)
def batch_loss(loss: Loss, parameters: Parameters, frozen: Arrays, batch: Batch) -> Array:
    return loss(gather_rows({**parameters.tables, **frozen}, batch), parameters.dense, batch.data)


@partial(jit, static_argnums=(0, 1, 2), donate_argnums=3)
def make_steps(
    update: Callable[..., State], loss: Loss, optimiser: Optimiser, state: State, frozen: Arrays, steps: Any, count: int
) -> State:
    def step(number: Array, state: State) -> State:
        return update(loss, optimiser, state, frozen, *jax.tree.map(lambda stack: stack[number], steps))

    return jax.lax.fori_loop(0, count, step, state)


def adagrad_step(loss: Loss, optimiser: Optimiser, state: State, frozen: Arrays, batch: Batch, pace: Array) -> State:
    tables, dense = state.parameters
    constants = gather_rows(frozen, batch)
    gradients_of = jax.grad(lambda rows, dense: loss(rows | constants, dense, batch.data), (0, 1))
    row_gradients, dense_gradients = gradients_of(gather_rows(tables, batch), dense)
    moved, squares = dict(tables), dict(state.squares)
    for name, gradients in row_gradients.items():
        uses = list(zip(batch.rows[name], gradients, strict=True))
        for rows, gradient in uses:
            flat = gradient.reshape(*rows.shape, -1)
            squares[name] = add_to_rows(squares[name], rows, flat**2 @ jnp.full(flat.shape[-1], 1 / flat.shape[-1]))
        for rows, gradient in uses:
            size = -pace * optimiser.table_rate * jax.lax.rsqrt(rows_of(squares[name], rows))
            change = jnp.expand_dims(size, range(rows.ndim, gradient.ndim)) * gradient
            moved[name] = add_to_rows(moved[name], rows, change)
    changes, moments = dense_optimiser(optimiser).update(dense_gradients, state.moments, dense)
    dense = jax.tree.map(lambda value, change: value + pace * change, dense, changes)
    return State(Parameters(moved, dense), squares, moments)


def lbfgs_step(loss: Loss, optimiser: Optimiser, state: State, frozen: Arrays, batch: Batch, pace: Array) -> State:
    """A few iterations of L-BFGS on one batch, over the rows that it touches, with a fresh memory."""
    tables, dense = state.parameters
    constants = gather_rows(frozen, batch)
    distinct, places = {}, {}
    for name in tables:
        rows = jnp.concatenate([part.ravel() for part in batch.rows[name]])
        # The filler that pads this to a fixed size is a row that gets no gradient.
        distinct[name] = jnp.unique(rows, size=rows.size, fill_value=len(tables[name]) - 1)
        places[name] = [jnp.searchsorted(distinct[name], part) for part in batch.rows[name]]
    touched = {name: rows_of(tables[name], distinct[name]) for name in tables}
    start, unflatten = ravel_pytree((touched, dense))

    def row_scales(name: str) -> Array:
        """The curvature of a row grows with its uses in the batch, and a short memory can't learn that."""
        uses = jnp.bincount(jnp.concatenate([part.ravel() for part in places[name]]), length=len(distinct[name]))
        return jnp.broadcast_to(uses.clip(1) ** -0.5, touched[name].T.shape).T

    scales, _ = ravel_pytree(({name: row_scales(name) for name in tables}, jax.tree.map(jnp.ones_like, dense)))

    def objective(point: Array) -> Array:
        rows, dense = unflatten(start + scales * point)
        return loss(gather_rows(rows, Batch(places, {})) | constants, dense, batch.data)

    solver = optax.lbfgs(memory_size=LBFGS_ITERATIONS, linesearch=optax.scale_by_backtracking_linesearch(10))

    def iterate(_: int, carried: tuple[Array, Any]) -> tuple[Array, Any]:
        point, memory = carried
        value, gradient = jax.value_and_grad(objective)(point)
        change, memory = solver.update(gradient, memory, point, value=value, grad=gradient, value_fn=objective)
        return point + change, memory

    end, _ = jax.lax.fori_loop(0, LBFGS_ITERATIONS, iterate, (jnp.zeros_like(start), solver.init(start)))
    row_changes, dense_changes = unflatten(LBFGS_PACE * pace * scales * end)
    tables = {name: add_to_rows(table, distinct[name], row_changes[name]) for name, table in tables.items()}
    return state._replace(parameters=Parameters(tables, jax.tree.map(jnp.add, dense, dense_changes)))


def fit(
    trainer: Trainer, draw: Callable[[bool], Sequence[Batch]], held_out_loss: Callable[[], float] | None, passes: int
) -> list[float]:
    """Train for at most `passes`, and return the held-out loss after each pass that measured it.

    `draw(everything)` gives one pass of batches, with or without the held-out examples. The first
    passes run at full pace until the held-out loss stops falling. Half as many again follow, on
    everything, while the pace falls to zero.
    """
    curve: list[float] = []
    done, best, stale = 0, math.inf, 0
    with progress("Training", "passes", passes) as bar:

        def run(batches: Sequence[Batch], first_pace: float, last_pace: float) -> None:
            for _ in trainer.run(batches, first_pace, last_pace):
                bar.update(0)
            bar.update()

        while done < passes * 2 // 3 and stale < PATIENCE:
            run(draw(held_out_loss is None), 1, 1)
            done += 1
            if held_out_loss is not None:
                curve.append(held_out_loss())
                stale = 0 if curve[-1] < best * (1 - MIN_GAIN) else stale + 1
                best = min(best, curve[-1])
        closing = min(passes - done, done // 2 + 1)
        bar.total = done + closing
        for number in range(closing):
            run(draw(True), 1 - number / closing, 1 - (number + 1) / closing)
    return curve
