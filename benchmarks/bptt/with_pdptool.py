"""The product, through its public commands."""

from __future__ import annotations

import numpy as np

import pdptool_py as pdp
from benchmarks.bptt.job import CLEARVAL, MOMENTUM, Job, outcome

PROJECTIONS = (
    ("input", "hidden"),
    ("context", "hidden"),
    ("bias", "hidden"),
    ("hidden", "output"),
    ("bias", "output"),
)


def patterns_of(job: Job) -> pdp.Patterns:
    inputs, targets = job.patterns()
    if job.words:
        labels = [f"s{k}" for k in range(job.inputs)]
        sequences = [[labels[k] for k in row] for row in np.column_stack([inputs[:, 0], targets])]
        return pdp.Patterns.from_symbols(sequences, labels=labels)
    return pdp.Patterns.from_sequences(list(zip(inputs, np.eye(job.outputs)[targets], strict=True)))


class Runner:
    def __init__(self, job: Job, **options: object) -> None:
        self.net = net = pdp.srn(job.inputs, job.hidden, job.outputs, seed=1)
        net.pool["output"].actfunction = "softmax"
        self.projections = [net.pool[to].proj_from(sender) for sender, to in PROJECTIONS]
        self.shapes = [part.shape for part in job.weights()]
        for projection, part in zip(self.projections, job.weights(), strict=True):
            projection.weight = np.atleast_2d(part).T
        net.settrainopts(
            bptt=1,
            lgrain="sequence",
            lgrainsize=job.batch,
            optimizer=job.optimizer,
            lrate=job.lrate,
            momentum=MOMENTUM,
            clearval=CLEARVAL,
            precision=job.precision,
            fastrun=True,
            **{"threads": 1} | options,
        )
        net.loadpattern(patterns_of(job))

    def run(self, epochs: int) -> None:
        self.net.runprocess(process="train", granularity="epoch", count=1, nepochs=epochs)

    def outcome(self) -> list[np.ndarray]:
        weights = map(np.reshape, (each.weight.T for each in self.projections), self.shapes)
        return outcome(self.net.tce, weights)


start = Runner
