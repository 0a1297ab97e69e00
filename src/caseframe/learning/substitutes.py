"""The words that a masked language model would put in a word's place (Amrami and Goldberg 2018)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError
from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.caching import cached
from caseframe.learning.contexts import Passage, load_reader, pooled_batches
from caseframe.learning.features import codes
from caseframe.learning.linalg import principal_axes, widened

# The temperature of the softmax. Above 1, the less likely substitutes count too.
HEAT = 2.0
EVENNESS = 0.3
MAX_SAMPLE = 40_000
AT_ONCE = 1_000
MIN_SUBSTITUTES = 2


def run_predictor(name: str, passages: Sequence[Passage]) -> np.ndarray:
    """What the model's last linear map is given at each mask. That is far smaller than the logits that it makes."""
    import torch

    tokenizer, model = load_reader(name, whole=True)
    last = model.get_output_embeddings()
    found = np.zeros((len(passages), last.in_features), np.float16)
    for rows, batch, pooling in pooled_batches(tokenizer, passages):

        def keep_mask(_: Any, __: Any, output: Any, pooling: np.ndarray = pooling) -> None:
            """The head would take half as long again over every token."""
            output.last_hidden_state = torch.tensor(pooling).to(output.last_hidden_state) @ output.last_hidden_state

        def note(_: Any, given: Any, rows: np.ndarray = rows) -> None:
            found[rows] = given[0][:, 0].float().cpu().numpy()

        with (
            torch.inference_mode(),
            model.base_model.register_forward_hook(keep_mask),
            last.register_forward_pre_hook(note),
        ):
            model(**batch.to(model.device))
    return found


def read_masks(name: str, passages: Sequence[Passage]) -> Vectors:
    return cached(name, "masks", passages, partial(run_predictor, name))


def substitute_vectors(name: str, passages: Sequence[Passage], forms: pl.DataFrame, width: int) -> Vectors:
    """For each mask, the principal components of √p(lemma), among the lemmas of `forms` that the model has whole."""
    import torch

    tokenizer, model = load_reader(name, whole=True)
    pieces = tokenizer([[form] for form in forms["form"]], is_split_into_words=True, add_special_tokens=False)
    known = forms.with_columns(piece=pl.Series(pieces["input_ids"], dtype=pl.List(pl.Int64)))
    known = known.filter(pl.col("piece").list.len() == 1).with_columns(pl.col("piece").list.first())
    known = known.filter(pl.col("piece") != tokenizer.unk_token_id).unique("piece", keep="first", maintain_order=True)
    if known["lemma"].n_unique() < MIN_SUBSTITUTES:
        raise CaseframeError(f"{name} knows too few of the corpus's verbs. Name a model of the corpus's language.")
    last, lemmas = model.get_output_embeddings(), torch.tensor(codes(known["lemma"]))
    weights, biases = (own.detach()[known["piece"].to_list()].float().cpu() for own in (last.weight, last.bias))

    masks = read_masks(name, passages)

    def roots(some: Vectors) -> Vectors:
        shares = torch.softmax((weights @ torch.from_numpy(some).T + biases[:, None]) / HEAT, 0)
        return torch.zeros(int(lemmas.max()) + 1, len(some)).index_add_(0, lemmas, shares).sqrt().T.numpy()

    sample = roots(masks[:: 1 + len(masks) // MAX_SAMPLE])
    centre, variances = sample.mean(0), sample.var(0)
    # Or *be*, *have* and *make*, which fit anywhere, would drown the rest.
    scales = (variances + EVENNESS * variances.mean() + 1e-12) ** -0.5
    axes = scales[:, None] * principal_axes((sample - centre) * scales, width)[0]
    parts = np.array_split(masks, 1 + len(masks) // AT_ONCE)
    return unit_rows(widened(np.concatenate([roots(part) @ axes - centre @ axes for part in parts]), width))


def input_vectors(name: str, words: Sequence[str]) -> Vectors:
    """For each word, the mean of the model's own embeddings of its pieces."""
    tokenizer, model = load_reader(name, whole=True)
    table = model.get_input_embeddings().weight.detach().float().cpu().numpy()
    pieces = tokenizer([[word] for word in words], is_split_into_words=True, add_special_tokens=False)["input_ids"]
    return np.array([table[own].sum(0) / max(1, len(own)) for own in pieces], np.float32)
