"""rbp in PyTorch, eager. It states only the forward pass and the loss."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn import functional

from benchmarks.programs.jobs import NET_LIMIT, Rbp

torch.set_flush_denormal(True)


class Runner:
    def __init__(self, job: Rbp) -> None:
        self.job = job
        self.weights = [
            torch.tensor(part.astype(job.precision), requires_grad=True) for part in job.weights()
        ]
        self.optimizer = torch.optim.SGD(self.weights, job.lrate, job.momentum, fused=True)
        self.batches = list(zip(*map(torch.tensor, job.batches()), strict=True))

    def judged_outputs(self, values: torch.Tensor, clamped: torch.Tensor) -> torch.Tensor:
        job, (down, up), v = self.job, self.weights, values.shape[-1]
        values, clamped = (functional.pad(part, (0, job.hidden)) for part in (values, clamped))
        held_net = NET_LIMIT * (2 * values - 1)
        net, states = torch.full_like(values, job.bias), []
        for tick in range(job.ticks + 1):
            if tick:
                drive = torch.cat([states[-1][..., v:] @ down.T, states[-1] @ up.T], -1)
                net = torch.lerp(net, drive + job.bias, 1 / job.nticks)
            clipped = net.clone()
            clipped.data.clamp_(-NET_LIMIT, NET_LIMIT)  # the clip has no part in the gradient
            a = clipped.sigmoid_()
            if tick <= job.clamped_ticks:
                a, net = torch.where(clamped, values, a), torch.where(clamped, held_net, net)
            states.append(a)
        return torch.stack(states[job.first_target_tick :])[..., :v]

    def run(self, epochs: int) -> None:
        for _ in range(epochs):
            self.tss = 0.0
            for values, clamped in self.batches:
                outputs = self.judged_outputs(values, clamped)
                self.optimizer.zero_grad()
                targets = values.expand_as(outputs)
                functional.binary_cross_entropy(outputs, targets, reduction="sum").backward()
                self.optimizer.step()
                self.tss += functional.mse_loss(outputs.detach(), targets, reduction="sum").item()

    def outcome(self) -> list[np.ndarray]:
        return [np.array([self.tss]), *(part.detach().numpy() for part in self.weights)]


start = Runner
