"""spaCy's networks with the same weights and less work. The layers here only predict, and only on the CPU."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from thinc.api import Model, NumpyOps, Ragged

Vectors = NDArray[np.float32]
WINDOW_LAYER = "residual(expand_window>>maxout>>layernorm>>dropout)"
# The products of so many tokens stay in the processor's cache.
ROWS_AT_ONCE = 256
# thinc's.
EPSILON = 1e-8


def speed_up(pipeline: Language) -> None:
    """Layers of any other kind stay as they are."""
    ops = NumpyOps(use_blis=False)  # NumPy's own BLAS is twice as fast.
    models = (getattr(part, "model", None) for _, part in pipeline.pipeline)
    for model in (model for model in models if isinstance(model, Model)):
        for node in list(model.walk()):
            node.ops = ops
            if is_embedding(node):
                model.replace_node(node, predicting(node, embedding_by_type(node)))
            elif node.name == WINDOW_LAYER and node.layers[0].layers[0].attrs["window_size"] == 1:
                model.replace_node(node, predicting(node, window_layer(node)))


def predicting(node: Any, function: Callable[[Any], Any]) -> Model[Any, Any]:
    dims = {name: node.maybe_get_dim(name) for name in node.dim_names}
    return Model("predicting", lambda _, inputs, is_train: (function(inputs), None), dims=dims, ops=node.ops)


def is_embedding(node: Any) -> bool:
    """Whether it is a `MultiHashEmbed` without static vectors."""
    names = [layer.name.partition("(")[0] for layer in node.layers]
    return names == ["extract_features", "list2ragged", "with_array", "with_array", "ragged2list"]


def embedding_by_type(node: Any) -> Callable[[Any], list[Vectors]]:
    """A word's embedding does not depend on its context, so each is made once in a batch."""
    features, _, lookup, mixing, _ = node.layers
    columns = features.attrs["columns"]

    def embed(docs: Any) -> list[Vectors]:
        rows = np.concatenate([doc.to_array(columns).reshape(len(doc), len(columns)) for doc in docs])
        keys = rows.view(f"V{rows.itemsize * len(columns)}").ravel()
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        distinct: Any = rows[first], np.array([len(first)], np.int32)
        vectors = mixing.predict(lookup.predict(Ragged(*distinct))).dataXd
        return np.split(vectors[places], np.cumsum([len(doc) for doc in docs])[:-1])

    return embed


def window_layer(node: Any) -> Callable[[Vectors], Vectors]:
    """x + LayerNorm(max over pieces p of W_p [x_before, x, x_after] + b_p)."""
    maxout, norm = (next(own for own in node.walk() if own.name == name) for name in ("maxout", "layernorm"))
    width = maxout.get_dim("nO")
    # The bias is a last row, for a column of ones.
    weights = np.concatenate([maxout.get_param("W"), maxout.get_param("b")[..., None]], axis=2)
    weights = np.ascontiguousarray(weights.transpose(1, 2, 0))
    gain, shift, mean = norm.get_param("G"), norm.get_param("b"), np.full(width, 1 / width, np.float32)

    def layer(vectors: Vectors) -> Vectors:
        padded = np.pad(vectors, ((1, 1), (0, 0))).ravel()
        windows = np.lib.stride_tricks.sliding_window_view(padded, 3 * width)[::width]
        result, block = np.empty_like(vectors), np.ones((ROWS_AT_ONCE, 3 * width + 1), np.float32)
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            best = result[rows]
            block[: len(best), :-1] = windows[rows]
            np.matmul(block[: len(best)], weights).max(0, out=best)
            best -= (best @ mean)[:, None]
            best *= ((np.vecdot(best, best) / width + EPSILON) ** -0.5)[:, None]
            best *= gain
            best += shift
            best += vectors[rows]
        return result

    return layer
