"""Training the paper's network, and the tensor network, with the paper's margin loss."""

import itertools
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from caseframe.learning.linalg import principal_components
from caseframe.learning.loop import Arrays, Batch, Optimiser, Parameters, Trainer
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.preferences.batches import suitable_batch, train_network
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.methods.networks import network
from caseframe.models.preferences.scorer import Ids
from caseframe.models.preferences.slots import TUPLE_SLOTS
from caseframe.models.preferences.task import Task, Trained

HIDDEN_UNITS = 100
BATCH = 1_000
OPTIMISER = Optimiser(table_rate=0.1, dense_rate=0.003)


def margin_loss(rows: Arrays, dense: Arrays, data: Arrays) -> Array:
    """Σ max(0, 1 - g(tuple) + g(corrupt)), over each way to corrupt one or more of the arguments.

    rows["embeddings"]: a (batch, dimensions) array for the head, each argument and each corruption.
    """
    embeddings, slots = rows["embeddings"], data["slots"]
    arguments = len(slots) - 1
    places = [0, *range(1, len(slots)), *range(1, len(slots))]

    def project(matrix: str) -> list[Array]:
        matrices = dense[matrix][slots]
        return [embeddings[n] @ matrices[place] for n, place in enumerate(places)]

    linear, factors = project("hidden"), project("tensor") if "tensor" in dense else None
    linear[0] += dense["bias"]
    choices = itertools.product([0], *((n, n + arguments) for n in range(1, len(slots))))
    good, *corrupt = (
        network(jnp, [linear[n] for n in chosen], [factors[n] for n in chosen] if factors else [], dense["output"])
        for chosen in choices
    )
    return data["weight"] * jax.nn.relu(1 - good + jnp.stack(corrupt)).sum()


def make_batch(
    lexicon: Lexicon, random: np.random.Generator, slots: tuple[str, ...], ids: Ids, weight: np.float32
) -> Batch:
    spans = [lexicon.spans[slot] for slot in slots[1:]]
    corruptions = [random.integers(span.start, span.stop, len(ids), np.int32) for span in spans]
    numbers = np.array([TUPLE_SLOTS.index(slot) for slot in slots], np.int32)
    return Batch({"embeddings": [*ids.T, *corruptions]}, {"slots": numbers, "weight": weight})


def initial_parameters(task: Task) -> Parameters:
    def normal(scale: float, *shape: int) -> np.ndarray:
        return scale * task.random.standard_normal(shape, np.float32)

    size = task.dimensions
    embeddings = normal(0.05, len(task.lexicon), size)
    if task.settings.pretrained:
        vectors = pretrained_vectors(task.settings.pretrained, task.lexicon.words["word"].to_list())
        embeddings += 3 * principal_components(vectors, size)
    matrices = ["hidden", "tensor"] if task.settings.method == "ntn" else ["hidden"]
    dense = {name: normal(size**-0.5, len(TUPLE_SLOTS), size, HIDDEN_UNITS) for name in matrices}
    # tanh is nearly linear around zero, where the slots could not affect each other.
    dense |= {"bias": normal(0.5, HIDDEN_UNITS), "output": normal(HIDDEN_UNITS**-0.5, HIDDEN_UNITS)}
    return Parameters({"embeddings": embeddings}, dense)


def train(task: Task) -> Trained:
    trainer = Trainer(margin_loss, initial_parameters(task), OPTIMISER, lbfgs=task.settings.optimizer == "lbfgs")
    make = partial(make_batch, task.lexicon, task.random)
    losses = train_network(task, task.examples, trainer, make, suitable_batch(task.examples, BATCH), margin_loss)
    tables, dense = trainer.parameters()
    return Trained({**tables, **dense, **task.priors(task.examples)}, losses)
