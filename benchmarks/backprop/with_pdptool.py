"""The product, through its public commands."""

from __future__ import annotations

import warnings

import numpy as np

import pdptool_py as pdp
from benchmarks.backprop.job import Job, OneByOne, outcome
from pdptool_py.running.together import train_together

OPTIONS = ("lrate", "momentum", "wdecay", "errmeas", "trainmode", "lgrain", "precision")
# W4 keeps PDPTool's rule, under which so many outputs do collapse.
warnings.filterwarnings("ignore", "The outputs have collapsed")


def patterns_of(job: Job) -> pdp.Patterns:
    if job.coding in ("one-hot", "zipf"):
        labels = [f"s{k}" for k in range(job.inputs)]
        sequences = [[labels[k] for k in row] for row in job.symbols()]
        return pdp.Patterns.from_symbols(sequences, labels=labels)
    inputs, targets = job.patterns()
    if job.context:
        return pdp.Patterns.from_sequences(list(zip(inputs, targets, strict=True)))
    return pdp.Patterns(inputs[:, 0], targets[:, 0])


def network_of(job: Job) -> pdp.Network:
    net = pdp.Network("srn" if job.context else "bp", name="benchmark", seed=job.seed)
    pools = job.pools()
    for name, (size, senders) in pools.items():
        hidden = senders or name == "context"
        kind = "output" if name == "output" else "hidden" if hidden else "input"
        net.add_pool(name, size, type=kind)
    if job.context:
        net.connect(job.context, "context", constraint_type="copyback")
        net.settrainopts(mu=job.mu, clearval=job.clearval)
    receivers = {name: senders for name, (_, senders) in pools.items() if senders}
    for name, senders in receivers.items():
        for sender in ["bias", *senders]:
            net.connect(sender, name)
    for (name, senders), (matrix, bias) in zip(receivers.items(), job.weights(), strict=True):
        edges = np.cumsum([pools[sender][0] for sender in senders])[:-1]
        parts = [bias[:, None], *np.split(matrix, edges, axis=1)]
        for projection, part in zip(net.pool[name].proj, parts, strict=True):
            projection.weight = part
    net.settrainopts(**{name: getattr(job, name) for name in OPTIONS})
    net.loadpattern(patterns_of(job), usefor="both")
    return net


class Single:
    def __init__(self, job: Job, **options: object) -> None:
        self.job = job
        self.net = network_of(job)
        self.net.settrainopts(fastrun=True, **{"threads": 1} | options)

    def run(self, epochs: int) -> None:
        if self.job.process == "train":
            self.net.runprocess(process="train", granularity="epoch", count=1, nepochs=epochs)
        else:
            for _ in range(epochs):
                self.net.test(record=())

    def outcome(self) -> list[np.ndarray]:
        receivers = [name for name, (_, senders) in self.job.pools().items() if senders]
        matrices = [[proj.weight for proj in self.net.pool[name].proj] for name in receivers]
        return outcome(self.net.tss, [(np.hstack(rest), bias[:, 0]) for bias, *rest in matrices])


class Together(OneByOne):
    def run(self, epochs: int) -> None:
        train_together([runner.net for runner in self.runners], epochs)


def start(job: Job, **options: object) -> Single | Together:
    members = [Single(member, **options) for member in job.members()]
    return Together(members) if job.networks > 1 else members[0]
