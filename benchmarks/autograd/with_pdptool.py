"""The product, through its public commands."""

from __future__ import annotations

import numpy as np

import pdptool_py as pdp
from benchmarks.autograd.cases import Case
from benchmarks.backprop.job import OneByOne


def patterns_of(case: Case) -> pdp.Patterns:
    frequency = None if (case.frequency == 1).all() else case.frequency
    if case.type != "rbp":
        return pdp.Patterns.from_sequences(case.sequences, frequency=frequency)
    events = [
        [("hard", "input", start, 1, row) for start, row in enumerate(inputs)]
        + [("target", "output", start, 1, row) for start, row in enumerate(targets)]
        for inputs, targets in case.sequences
    ]
    return pdp.Patterns.from_events(events, frequency=frequency)


class Single:
    def __init__(self, case: Case) -> None:
        self.net = net = pdp.Network(case.type, seed=1)
        for name, size in case.sizes.items():
            net.add_pool(name, size, name if name in ("input", "output") else "hidden")
        if case.copied:
            net.connect(case.copied, "context", "copyback")
        self.projections = [
            net.connect(sender, receiver, weight=weight, mask=None if mask.all() else mask)
            for sender, receiver, weight, mask in case.links
        ]
        for name, actfunction in case.actfunctions.items():
            net.pool[name].actfunction = actfunction
        net.settrainopts(**case.options)
        net.loadpattern(patterns_of(case))

    def run(self, epochs: int) -> None:
        self.net.train(epochs)

    def outcome(self) -> list[np.ndarray]:
        return [projection.weight for projection in self.projections]


def start(cases: list[Case]) -> OneByOne:
    return OneByOne([*map(Single, cases)])
