"""A pretrained model's vectors for words in their sentences."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from caseframe.learning.arrays import Vectors
from caseframe.learning.caching import cached
from caseframe.learning.vectors import loading

TOKENS_IN_BATCH = 2_048
# The last layers of a masked model turn from a word's meaning to its spelling.
DEPTH = 5 / 6


class Passage(NamedTuple):
    """None among the `words` stands for the mask. `spans` are the half-open ranges of words to pool."""

    words: Sequence[str | None]
    spans: Sequence[tuple[int, int]]


@cache
def configuration(name: str) -> Any:
    with loading(name):
        from transformers import AutoConfig

        return AutoConfig.from_pretrained(name)


def predicts_masks(source: str) -> bool:
    """A sentence encoder has a mask in its vocabulary too, but has forgotten what to do with it."""
    if Path(source).is_file() or Path(source, "modules.json").is_file():
        return False
    masked = any(kind.endswith("ForMaskedLM") for kind in configuration(source).architectures or ())
    return masked and not source.startswith("sentence-transformers/")


@cache
def load_reader(name: str, *, whole: bool = False) -> tuple[Any, Any]:
    """Its tokenizer, and its first layers. A `whole` one has them all, and the head that predicts words."""
    with loading(name):
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        abilities = torch.cpu.get_capabilities()
        halved = torch.cuda.is_available() or abilities.get("avx512_bf16") or abilities.get("amx_bf16")
        model = (transformers.AutoModelForMaskedLM if whole else transformers.AutoModel).from_pretrained(
            name,
            dtype=torch.bfloat16 if halved else torch.float32,
            num_hidden_layers=max(1, round((1 if whole else DEPTH) * configuration(name).num_hidden_layers)),
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def pooled_batches(tokenizer: Any, passages: Sequence[Passage]) -> Iterator[tuple[np.ndarray, Any, np.ndarray]]:
    """Passages of like length: their rows, their tokens, and (rows, spans, tokens) weights that average each span."""
    texts = [[tokenizer.mask_token if word is None else word for word in passage.words] for passage in passages]
    encoded = tokenizer(texts, is_split_into_words=True, truncation=True)
    lengths = np.array(list(map(len, encoded["input_ids"])))
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // TOKENS_IN_BATCH)) + 1):
        batch = tokenizer.pad({"input_ids": [encoded["input_ids"][row] for row in rows]}, return_tensors="pt")
        pooling = np.zeros((len(rows), len(passages[0].spans), lengths[rows].max()), np.float32)
        for weights, row in zip(pooling, rows.tolist(), strict=True):
            word, (starts, ends) = np.array(encoded.word_ids(row), float), np.array(passages[row].spans).T[:, :, None]
            weights[:, : len(word)] = (starts <= word) & (word < ends)
        yield rows, batch, pooling / pooling.sum(2, keepdims=True).clip(1)


def run_reader(name: str, passages: Sequence[Passage]) -> np.ndarray:
    import torch

    tokenizer, model = load_reader(name)
    found = np.zeros((len(passages), len(passages[0].spans), model.config.hidden_size), np.float16)
    for rows, batch, pooling in pooled_batches(tokenizer, passages):
        with torch.inference_mode():
            hidden = model(**batch.to(model.device)).last_hidden_state.float().cpu().numpy()
        found[rows] = pooling @ hidden
    return found


def read_in_context(name: str, passages: Sequence[Passage]) -> Vectors:
    """(passages, spans, width)."""
    if not passages:
        return np.zeros((0, 1, configuration(name).hidden_size), np.float32)
    vectors = cached(name, DEPTH, passages, partial(run_reader, name))
    return vectors.reshape(len(passages), len(passages[0].spans), -1)
