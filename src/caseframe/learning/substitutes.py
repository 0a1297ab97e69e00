"""The words that a masked language model would put in a word's place (Amrami and Goldberg 2018)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from caseframe.learning.arrays import Vectors
from caseframe.learning.caching import cached
from caseframe.learning.contexts import Passage, load_reader, pooled_batches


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
