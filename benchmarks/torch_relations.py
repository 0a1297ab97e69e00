"""The hybrid model of relations with Simon's losses, in plain PyTorch."""

import torch
from torch.nn import functional

from caseframe.models.relations.networks import NEGATIVES


def trainer(objective, weights):
    """A function that makes an update for each of some of caseframe's batches."""
    own = {name: torch.tensor(array, requires_grad=True) for name, array in weights.items()}
    optimiser, size = torch.optim.Adagrad(own.values(), lr=0.1), objective.decoders[0].dimensions

    def loss(batch):
        rows = torch.cat([torch.tensor(part).reshape(len(part), -1) for part in batch.rows["features"]], 1).long()
        logs = functional.embedding_bag(rows, own["features"], mode="sum", padding_idx=0).log_softmax(1)
        q, entities = logs.exp(), own["entities"][torch.tensor(batch.rows["entities"][0]).long()]
        true, negatives = entities[:, :2], entities[:NEGATIVES, 2]
        mean, preferred = (q @ own["bilinear"]).view(-1, size, size), (q @ own["selectional"]).view(-1, 2, size)
        head, tail = true[:, 0, :size], true[:, 1, :size]
        expected = preferred + torch.stack(
            [torch.einsum("iab,ib->ia", mean, tail), torch.einsum("iab,ia->ib", mean, head)], 1
        )
        other = (preferred * true[..., :size]).sum(2, keepdim=True).flip(1)
        right = (expected * true[..., :size]).sum(2, keepdim=True) + true[..., size:] + other
        wrong = expected @ negatives[:, :size].T + negatives[:, size] + other
        spread = (q.mean(0) * (q.mean(0) * q.shape[1] + 1e-9).log()).sum()
        restoring = functional.softplus(-right).sum() + functional.softplus(wrong).sum()
        return restoring + objective.divergence * (q * logs).sum() + objective.dispersion * len(q) * spread

    def train(batches):
        for batch in batches:
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()

    return train
