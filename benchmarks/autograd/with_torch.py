"""PyTorch is given only the forward pass and the loss, so it checks our gradients from outside.

The updates are `torch.optim`'s, except for delta-bar-delta, which it lacks.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from benchmarks.autograd.cases import NTICKS, Case
from benchmarks.backprop.job import OneByOne

ACTFUNCTIONS = {
    "logistic": torch.sigmoid,
    "tanh": torch.tanh,
    "linear": lambda net: net,
    "relu": torch.relu,
    "softmax": lambda net: net.softmax(0),
}
ONE = torch.ones(1, dtype=torch.float64)


class DeltaBarDelta(torch.optim.Optimizer):
    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            gain, change = self.state.get(weight, (torch.ones_like(weight), 0))
            agreement = -weight.grad * change
            gain = torch.where(agreement > 0, gain + 0.1, gain.where(agreement == 0, 0.9 * gain))
            change = group["momentum"] * change - group["lrate"] * gain * weight.grad
            change -= group["wdecay"] * weight
            self.state[weight] = gain, change
            weight += change


def optimizer_for(weights: list[torch.Tensor], options: dict) -> torch.optim.Optimizer:
    lrate, momentum = options["lrate"], options["momentum"]
    decay = options["wdecay"] / lrate
    if options["optimizer"] == "adam":
        return torch.optim.AdamW(weights, lrate, (momentum, 0.999), weight_decay=decay)
    if options["optimizer"] == "dbd":
        return DeltaBarDelta(weights, dict(options))
    return torch.optim.SGD(weights, lrate, momentum, weight_decay=decay)


class Single:
    def __init__(self, case: Case) -> None:
        self.case, self.options = case, case.options
        self.weights = [torch.tensor(link.weight, requires_grad=True) for link in case.links]
        self.optimizer = optimizer_for(self.weights, case.options)
        self.loss, self.waiting, self.a = 0, 0, {}

    def net_input(self, pool: str, a: dict[str, torch.Tensor]) -> torch.Tensor:
        return sum(
            (weight * torch.tensor(link.mask)) @ a[link.sender]
            for link, weight in zip(self.case.links, self.weights, strict=True)
            if link.receiver == pool and link.sender in a
        )

    def error(self, output: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        if target.isnan().all():
            return 0 * output.sum()
        if self.case.actfunctions["output"] == "softmax":
            return -target @ output.log()
        if self.options["errmeas"] == "cee":
            return functional.binary_cross_entropy(output, target, reduction="sum")
        return functional.mse_loss(output, target, reduction="sum") / 2

    def steps(self, inputs: torch.Tensor, targets: torch.Tensor) -> Iterator[torch.Tensor]:
        for step, (row, target) in enumerate(zip(inputs, targets, strict=True)):
            a = {"bias": ONE, "input": row}
            if self.case.copied and step:
                context = self.a[self.case.copied] + self.options["mu"] * self.a["context"]
                a["context"] = context if self.options["bptt"] else context.detach()
            elif self.case.copied:
                a["context"] = ONE.repeat(self.case.sizes["context"]) * self.options["clearval"]
            for pool, actfunction in self.case.actfunctions.items():
                a[pool] = ACTFUNCTIONS[actfunction](self.net_input(pool, a))
            self.a = a
            yield self.error(a["output"], target)

    def ticks(self, inputs: torch.Tensor, targets: torch.Tensor) -> Iterator[torch.Tensor]:
        def activations(tick: int) -> dict[str, torch.Tensor]:
            a = {pool: ACTFUNCTIONS[f](net[pool]) for pool, f in self.case.actfunctions.items()}
            return a | {"bias": ONE, "input": inputs[tick // NTICKS]}

        net = {pool: self.net_input(pool, {"bias": ONE}) for pool in self.case.actfunctions}
        a, total = activations(0), 0
        for tick in range(NTICKS * len(inputs)):
            net = {pool: net[pool].lerp(self.net_input(pool, a), 1 / NTICKS) for pool in net}
            a = activations(tick)
            total = total + self.error(a["output"], targets[tick // NTICKS])
        yield total

    def finished(self, unit: str) -> None:
        self.waiting += unit == self.options["lgrain"]
        if self.waiting < self.options["lgrainsize"]:
            return
        self.optimizer.zero_grad()
        self.loss.backward()
        if self.options["optimizer"] == "dougs":
            length = torch.cat([weight.grad.ravel() for weight in self.weights]).norm()
            for weight in self.weights:
                weight.grad /= length.clamp(min=1)
        self.optimizer.step()
        self.loss, self.waiting = 0, 0
        self.a = {pool: a.detach() for pool, a in self.a.items()}

    def run(self, epochs: int) -> None:
        present = self.ticks if self.case.type == "rbp" else self.steps
        for _ in range(epochs):
            for sequence, frequency in zip(self.case.sequences, self.case.frequency, strict=True):
                for error in present(*map(torch.tensor, sequence)):
                    self.loss = self.loss + frequency * error
                    self.finished("pattern")
                self.finished("sequence")
            self.finished("epoch")

    def outcome(self) -> list[np.ndarray]:
        return [weight.detach().numpy() for weight in self.weights]


def start(cases: list[Case]) -> OneByOne:
    return OneByOne([*map(Single, cases)])
