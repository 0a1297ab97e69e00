"""The paper's role model in plain PyTorch, with dense tables: the peer of `speed.py --only role_training`."""

import torch
from torch import nn

from caseframe.learning.parts import VECTORS


def event_sums(values, event):
    return torch.zeros_like(values).index_add(0, event, values)[event]


def log_mean_exp(values, axis):
    return values.logsumexp(axis, keepdim=True) - torch.tensor(values.shape[axis]).log()


def bilinear(decoder, rows, weights, data, posteriors):
    [words], [own] = rows["embeddings"], rows["projections"]
    means = torch.einsum("ir,irkd->ikd", posteriors, own + weights["shared_projections"])
    projected = torch.einsum("ikd,id->ik", means, words)
    expected = torch.einsum("ikd,ik->id", means, event_sums(projected, data["event"]) - projected)
    negatives = words[:: len(words) // decoder.negatives][: decoder.negatives]
    true = (expected * words).sum(1, keepdim=True)
    return (true - log_mean_exp(torch.cat([true, expected @ negatives.T], 1), 1)).sum()


def loss(objective, weights, batch):
    data = {name: torch.as_tensor(batch.data[name]) for name in ("prior", "event", "place")}
    rows = {name: [weights[name][torch.as_tensor(ids)] for ids in found] for name, found in batch.rows.items()}
    logs, [decoder] = (data["prior"] + sum(rows["features"])).log_softmax(1), objective.decoders
    posteriors = logs.exp()
    total = objective.divergence * (posteriors * (logs - data["prior"])).sum()
    rivals = event_sums(posteriors, data["event"]) - event_sums(posteriors, data["place"])
    total = total + objective.repetition * (posteriors * rivals).sum() / 2
    return total - bilinear(decoder, rows, weights, data, posteriors)


def trainer(objective, initial):
    """A function that makes one update for each of some batches."""
    weights = {name: nn.Parameter(torch.tensor(array), name != VECTORS) for name, array in initial.items()}
    optimizer = torch.optim.Adam([weight for weight in weights.values() if weight.requires_grad], lr=0.01)

    def run(batches):
        for batch in batches:
            optimizer.zero_grad()
            loss(objective, weights, batch).backward()
            optimizer.step()

    return run
