"""PyTorch, eager, with autograd and a fused optimiser. Only the recurrence is in a loop."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn import functional

from benchmarks.bptt.job import CLEARVAL, MOMENTUM, Job, Weights, outcome

torch.set_flush_denormal(True)


class Runner:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.weights = Weights(*(torch.tensor(part, requires_grad=True) for part in job.weights()))
        if job.optimizer == "adam":
            self.optimizer = torch.optim.Adam(self.weights, job.lrate, fused=True)
        else:
            self.optimizer = torch.optim.SGD(self.weights, job.lrate, MOMENTUM, fused=True)
        self.batches = list(zip(*map(torch.tensor, job.batches()), strict=True))

    def loss(self, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        w = self.weights
        sent = (
            functional.embedding(inputs, w.from_input) if self.job.words else inputs @ w.from_input
        )
        drives = (sent + w.hidden_bias).unbind()
        hidden = [torch.full_like(drives[0], CLEARVAL)]
        for drive in drives:
            hidden.append(torch.addmm(drive, hidden[-1], w.from_context).sigmoid_())
        net = torch.addmm(w.output_bias, torch.cat(hidden[1:]), w.from_hidden)
        return functional.cross_entropy(net, targets.ravel(), reduction="sum")

    def run(self, epochs: int) -> None:
        for _ in range(epochs):
            self.tce = 0.0
            for batch in self.batches:
                self.optimizer.zero_grad()
                loss = self.loss(*batch)
                loss.backward()
                self.optimizer.step()
                self.tce += loss.item()

    def outcome(self) -> list[np.ndarray]:
        return outcome(self.tce, [part.detach() for part in self.weights])


start = Runner
