"""PyTorch, eager. Gradients come from autograd and updates from `torch.optim.SGD`."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn import functional

from benchmarks.backprop.job import NET_LIMIT, Job, outcome

torch.set_flush_denormal(True)


class Runner:
    def __init__(self, job: Job) -> None:
        self.job, self.orders = job, job.schedule()
        self.senders = {name: senders for name, (_, senders) in job.pools().items() if senders}
        self.weights = [
            [torch.tensor(part, requires_grad=True) for part in pair] for pair in job.weights()
        ]
        self.optimizer = torch.optim.SGD(
            [part for pair in self.weights for part in pair],
            lr=job.lrate,
            momentum=job.momentum,
            weight_decay=job.wdecay / job.lrate,
            fused=True,
        )
        self.inputs, self.targets = (
            torch.tensor(part if self.job.online else part.transpose(1, 0, 2).copy())
            for part in job.patterns()
        )

    def run(self, epochs: int) -> None:
        with torch.set_grad_enabled(self.job.process == "train"):
            for epoch in range(epochs):
                self.tss = 0.0
                for s in self.orders[epoch % len(self.orders)]:
                    self.present(self.inputs[s], self.targets[s])

    def present(self, inputs: torch.Tensor, targets: torch.Tensor) -> None:
        job = self.job
        context = inputs.new_full((*inputs.shape[1:-1], job.ncontext), job.clearval)
        for pattern, target in zip(inputs, targets, strict=True):
            a = self.forward(pattern, context)
            output = a["output"]
            if job.last_target_only:
                target = torch.where(target < 0, output.detach(), target)
            pss = functional.mse_loss(output, target, reduction="sum")
            self.tss += pss.item()
            if job.process == "train":
                self.optimizer.zero_grad()
                if job.errmeas == "cee":
                    functional.binary_cross_entropy(output, target, reduction="sum").backward()
                else:
                    (pss / 2).backward()
                self.optimizer.step()
            if job.context:
                context = torch.add(a[job.context].detach(), context, alpha=job.mu)

    def forward(self, pattern: torch.Tensor, context: torch.Tensor) -> dict[str, torch.Tensor]:
        a = {"input": pattern, "context": context}
        if self.job.verbal:
            a["percept"], a["word"] = pattern.tensor_split([-self.job.verbal], dim=-1)
        for (name, senders), (matrix, bias) in zip(self.senders.items(), self.weights, strict=True):
            x = torch.cat([a[sender] for sender in senders], -1) if senders[1:] else a[senders[0]]
            net = functional.linear(x, matrix, bias)
            net.data.clamp_(-NET_LIMIT, NET_LIMIT)  # the clip has no part in the gradient
            a[name] = net.sigmoid_()
        return a

    def outcome(self) -> list[np.ndarray]:
        return outcome(self.tss, [[part.detach() for part in pair] for pair in self.weights])


start = Runner
