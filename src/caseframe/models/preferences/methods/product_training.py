"""Training the default model: a softmax over each slot, given the others.

A word's rivals are the words in the same slot of other examples in the batch. Those come in
proportion to their frequency, so the dot products learn association alone, and the score adds
frequency back. While it learns, an embedding has three parts:

    e = anchor + features · P + own

The anchor is the word's embedding in the model that is being adapted, if any. The features are
fixed: the word's pretrained vector, or else a summary of its contexts. The word's own part is pulled
to zero, the harder the rarer the word, so rare words lean on the first two.
"""

import itertools
from dataclasses import astuple, dataclass
from functools import partial

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import sparse

from caseframe.learning.arrays import unit_rows
from caseframe.learning.linalg import context_vectors, principal_components
from caseframe.learning.loop import Arrays, Batch, Optimiser, Parameters, Trainer
from caseframe.learning.sampling import systematic_sample
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.preferences.batches import suitable_batch, train_network
from caseframe.models.preferences.examples import Examples
from caseframe.models.preferences.methods.product import NO_EMPHASIS, Product, normalisers, partner
from caseframe.models.preferences.scorer import Floats, Ids
from caseframe.models.preferences.slots import CLASSES, TUPLE_SLOTS
from caseframe.models.preferences.task import Task, Trained

BATCH = 2_048
RIVALS = 128
MAX_LOGIT = 60.0
INITIAL_NOISE = 0.03
# Counts are raised to this power: a pair seen 100 times teaches about the unseen no more than 10 pairs do.
DAMPING = 0.5
CONTEXT_FEATURES = 16
PRETRAINED_FEATURES = 256
PRETRAINED_SCALE = 3.0
LANDMARKS = 512
NETWORK_WEIGHTS = ("projections", "offsets", "gate")
CLASS_NAMES = sorted(set(CLASSES.values()))
CLASS_OF_SLOT = np.array([CLASS_NAMES.index(CLASSES[slot]) for slot in TUPLE_SLOTS])


@dataclass(frozen=True)
class Recipe:
    """own_penalty: the weight of |own|² for each use of a word that has 50 uses. size_penalty: that of |x|²."""

    table_rate: float
    dense_rate: float
    dense_decay: float
    own_penalty: float
    size_penalty: float


FROM_NOTHING = Recipe(table_rate=0.2, dense_rate=0.002, dense_decay=0.4, own_penalty=0.1, size_penalty=0.06)
WITH_PRETRAINED = Recipe(table_rate=0.03, dense_rate=0.003, dense_decay=1.0, own_penalty=0.3, size_penalty=0.045)
ADAPTING = Recipe(table_rate=0.07, dense_rate=0.0003, dense_decay=0.0, own_penalty=0.3, size_penalty=0.0)
# Those suit up to SCARCE distinct examples. Towards PLENTIFUL, the penalties that guard against noise only blur.
WITH_PLENTY = Recipe(table_rate=0.1, dense_rate=0.003, dense_decay=0.05, own_penalty=0.1, size_penalty=0.015)
SCARCE, PLENTIFUL = 100_000, 4_000_000


def suitable_recipe(task: Task) -> Recipe:
    if task.start:
        return ADAPTING
    scarce = WITH_PRETRAINED if task.settings.pretrained else FROM_NOTHING
    plenty = np.interp(np.log(sum(map(len, task.examples))), np.log([SCARCE, PLENTIFUL]), [0, 1])
    return Recipe(*(np.power(astuple(scarce), 1 - plenty) * np.power(astuple(WITH_PLENTY), plenty)).tolist())


def slot_vectors(rows: Arrays, dense: Arrays, slots: Array) -> list[Array]:
    """x for each slot: (batch, dimensions)."""
    vectors = []
    for n, slot in enumerate(slots):
        embeddings = rows["own"][n] + rows["features"][n] @ dense["mixtures"][jnp.asarray(CLASS_OF_SLOT)[slot]]
        if "anchors" in rows:
            embeddings += rows["anchors"][n]
        vectors.append(embeddings @ dense["projections"][slot] + dense["offsets"][slot])
    return vectors


def softmax_loss(vectors: list[Array], gate: Array) -> Array:
    """-Σ log p(word | the other slots), among groups of `RIVALS` examples."""
    size, dimensions = vectors[0].shape
    groups = [vector.reshape(-1, min(RIVALS, size), dimensions) for vector in vectors]
    loss, ones = jnp.zeros(()), jnp.ones(groups[0].shape[1])
    for place, words in enumerate(groups[: 1 if len(groups) == 2 else None]):
        # XLA multiplies by ones far sooner than it sums or finds a maximum, so the logits are clipped, not shifted.
        logits = jnp.einsum("gad,gbd->gab", partner(groups, place, gate), words).clip(-MAX_LOGIT, MAX_LOGIT)
        odds, own = jnp.exp(logits), (logits * jnp.diag(ones)).sum()
        sums = [odds @ ones, ones @ odds] if len(groups) == 2 else [odds @ ones]  # One table serves both directions.
        loss += sum(jnp.log(total).sum() - own for total in sums)
    return loss


def held_out_loss(rows: Arrays, dense: Arrays, data: Arrays) -> Array:
    return jnp.asarray(data["weight"] * softmax_loss(slot_vectors(rows, dense, data["slots"]), dense["gate"]))


def training_loss(rows: Arrays, dense: Arrays, data: Arrays) -> Array:
    vectors = slot_vectors(rows, dense, data["slots"])
    own = sum(penalty @ (own**2).sum(-1) for penalty, own in zip(rows["penalties"], rows["own"], strict=True))
    size = data["size_penalty"] * sum(jnp.vdot(vector, vector) for vector in vectors)
    return jnp.asarray(data["weight"] * (softmax_loss(vectors, dense["gate"]) + own + size))


def make_batch(tables: list[str], recipe: Recipe, slots: tuple[str, ...], ids: Ids, weight: np.float32) -> Batch:
    numbers = np.array([TUPLE_SLOTS.index(slot) for slot in slots], np.int32)
    data = {"slots": numbers, "weight": weight, "size_penalty": np.float32(recipe.size_penalty)}
    return Batch({name: list(ids.T) for name in tables}, data)


def vector_features(task: Task, source: str) -> Floats:
    """A word's pretrained vector, and a Gaussian kernel with some others: a linear map can't single out a class."""
    vectors = pretrained_vectors(source, task.lexicon.words["word"].to_list())
    components = principal_components(vectors, min(PRETRAINED_FEATURES, vectors.shape[1]))
    uses = np.sum(list(task.frequencies(task.examples).values()), axis=0)
    landmarks = components[systematic_sample(np.sqrt(uses), LANDMARKS, task.random)]
    kernel = unit_rows(np.exp(4 * components @ landmarks.T))
    kernel = unit_rows((kernel - kernel.mean(axis=0)) * components.any(axis=1, keepdims=True))
    return np.hstack([components, kernel]) * np.float32(PRETRAINED_SCALE)


def context_features(task: Task, examples: list[Examples]) -> Floats:
    size = len(task.lexicon)
    contexts: dict[tuple[str, str], sparse.csr_array] = {}
    for group in examples:
        for (slot, words), (other, others) in itertools.permutations(zip(group.slots, group.ids.T, strict=True), 2):
            counts = sparse.csr_array((group.counts, (words, others)), shape=(size, size))
            contexts[slot, other] = contexts.get((slot, other), 0) + counts
    matrix = sparse.hstack(list(contexts.values()), format="csr")
    features = np.zeros((size, CONTEXT_FEATURES), np.float32)
    for span in dict.fromkeys(task.lexicon.spans[slot] for slot in task.lexicon.tables):
        rows = slice(span.start, span.stop)
        features[rows] = context_vectors(matrix[rows], CONTEXT_FEATURES, task.random)
    return features


def initial_parameters(task: Task, examples: list[Examples], recipe: Recipe) -> Parameters:
    size, source = task.dimensions, task.settings.pretrained
    features = vector_features(task, source) if source else context_features(task, examples)
    uses = np.sum(list(task.frequencies(examples).values()), axis=0)
    uses *= sum(map(len, examples)) / sum(group.counts.sum() for group in examples)
    noise = 0.0 if task.start else INITIAL_NOISE
    tables = {
        "own": noise * task.random.standard_normal((len(uses), size), np.float32) * (uses > 0)[:, None],
        "features": features,
        "penalties": (recipe.own_penalty / np.sqrt(uses.clip(1) / 50)).astype(np.float32),
    }
    dense = {
        "mixtures": noise / 3 * task.random.standard_normal((len(CLASS_NAMES), features.shape[1], size), np.float32),
        "projections": np.tile(np.eye(size, dtype=np.float32), (len(TUPLE_SLOTS), 1, 1)),
        "gate": np.ones(size, np.float32),
        "offsets": noise * task.random.standard_normal((len(TUPLE_SLOTS), size), np.float32),
    }
    if isinstance(task.start, Product):
        tables["anchors"] = np.zeros_like(tables["own"])
        for slot in task.start.lexicon.tables:
            ids = task.lexicon.find(slot, task.start.lexicon.keys(slot))
            tables["anchors"][ids] = task.start.embeddings(task.start.lexicon.ids(slot))
        dense |= {name: task.start.weights[name].astype(np.float32) for name in NETWORK_WEIGHTS}
    return Parameters(tables, dense)


def train(task: Task) -> Trained:
    examples = [Examples(group.slots, group.ids, damped(group.counts)) for group in task.examples]
    recipe = suitable_recipe(task)
    initial = initial_parameters(task, examples, recipe)
    optimiser = Optimiser(
        table_rate=recipe.table_rate,
        dense_rate=recipe.dense_rate,
        dense_decay=recipe.dense_decay,
        frozen=tuple(name for name in initial.tables if name != "own"),
    )
    trainer = Trainer(training_loss, initial, optimiser, lbfgs=task.settings.optimizer == "lbfgs")
    make = partial(make_batch, list(initial.tables), recipe)
    losses = train_network(task, examples, trainer, make, suitable_batch(examples, BATCH), held_out_loss)
    tables, dense = trainer.parameters()
    embeddings = tables["own"] + initial.tables.get("anchors", 0)
    for slot in {table: slot for slot, table in task.lexicon.tables.items()}.values():
        ids = task.lexicon.ids(slot)
        embeddings[ids] += initial.tables["features"][ids] @ dense["mixtures"][CLASS_OF_SLOT[TUPLE_SLOTS.index(slot)]]
    weights = {"embeddings": embeddings, "scales": np.ones(len(embeddings), np.float32), **task.priors(examples)}
    weights |= {name: dense[name] for name in NETWORK_WEIGHTS}
    weights["emphasis"] = task.start.weights["emphasis"] if task.start else NO_EMPHASIS
    return Trained(weights | normalisers(weights, task.lexicon), losses)


def damped(counts: np.ndarray) -> np.ndarray:
    """A share of one event stays as it is."""
    return np.asarray(np.minimum(counts, counts**DAMPING))
