"""The rows of the bp and srn tables."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from benchmarks.backprop.job import Job
from benchmarks.backprop.limits import limits
from benchmarks.contestants import PEERS, peers
from benchmarks.race import Row

W1 = Job(7, 3, 7)
W2 = Job(21, 50, 5, coding="dense", last_target_only=True)
W3 = Job(31, 150, 31, sequences=100)
W4 = Job(1000, 256, 1000, coding="zipf", sequences=100, checked_epochs=1)
W5 = Job(105, 100, 61, context=None, coding="sparse", sequences=3000, lgrain="epoch", lrate=0.001)
WORKLOADS = {"W1": W1, "W2": W2, "W3": W3, "W4": W4, "W5": W5}
JORDAN = replace(W2, context="output", mu=0.5, sequences=100)
ALLEN = replace(W2, verbal=6, mu=0.5, clearval=0.0, lrate=0.01, sequences=100)
LARGE = {
    hidden: Job(100, hidden, 100, sequences=sequences, lrate=0.01, checked_epochs=1)
    for hidden, sequences in ((512, 40), (1000, 16), (2000, 8))
}


def row(name: str, job: Job, target: float | None = None, about: str = "", **more) -> Row:
    more.setdefault("peers", tuple(PEERS.values()))
    about = f"{job.shape}; {about}" if about else job.shape
    units = job.npatterns * job.networks
    return Row(name, about, __package__, job, units, job.checked_epochs, target=target, **more)


def workloads() -> list[Row]:
    return [
        row("W1", W1, 2, "gsm"),
        row("W2", W2, 3, "microworld"),
        row("W3", W3, 3, "sentences"),
        row("W4", W4, 3, "vocabulary"),
        row("W5", W5, 3, "batch"),
    ]


def random_job(random: np.random.RandomState, fewest: int, most: int, context: str | None) -> Job:
    hidden = random.randint(fewest, most + 1)
    inputs, outputs = np.exp(random.uniform(np.log(4), np.log(200), 2)).astype(int).tolist()
    coding = str(random.choice(["one-hot", "dense", "sparse"]))
    outputs = inputs if coding == "one-hot" else outputs
    sequences = 100 if context else 700
    return Job(inputs, hidden, outputs, context, coding=coding, sequences=sequences, lrate=0.02)


def shapes(seed: int) -> list[Row]:
    xor = Job(2, 2, 1, context=None, coding="dense", sequences=4)
    tiny = [
        Job(8, 3, 8, context=None, sequences=8),
        Job(1, 2, 1, coding="dense", sequences=100),
        Job(12, 10, 12, sequences=100),
    ]
    # The least favourable shapes that we found.
    awkward = [
        Job(40, 5, 4, coding="dense", sequences=100),
        Job(17, 17, 3, coding="dense", sequences=100),
        Job(18, 37, 11, coding="dense", sequences=100),
        Job(20, 300, 300, context=None, coding="dense", sequences=300, lrate=0.01),
    ]
    random = np.random.RandomState(seed)
    bands = [(5, 20), (21, 50), (51, 100), (101, 160), (161, 230), (231, 300)]
    contexts = ["hidden", None, "hidden"] * 2
    drawn = [random_job(random, *band, each) for band, each in zip(bands, contexts, strict=True)]
    return [
        row("xor", xor, 1, "4 patterns"),
        row("xor-batch", replace(xor, lgrain="epoch"), 1, "one update an epoch"),
        *(row(f"tiny{k}", job, 2, f"{job.npatterns} patterns") for k, job in enumerate(tiny, 1)),
        *(row(f"random{k}", job, 2, job.coding) for k, job in enumerate(drawn, 1)),
        *(row(f"dense{k}", job, 2, "dense") for k, job in enumerate(awkward, 1)),
        row("jordan", JORDAN, 2, "as W2"),
        row("allen", ALLEN, 2, "hierarchical"),
    ]


def options() -> list[Row]:
    changes = {
        "wdecay": {"wdecay": 1e-4},
        "cee": {"errmeas": "cee", "lrate": 0.01},
        "ptrain": {"trainmode": "ptrain"},
    }
    return [
        row(f"{name}-{option}", replace(WORKLOADS[name], **change), 2)
        for option, change in changes.items()
        for name in ("W1", "W3")
    ]


def large() -> list[Row]:
    return [row(f"H{hidden}", job, 1, remarks=limits) for hidden, job in LARGE.items()]


def testing() -> list[Row]:
    jobs = WORKLOADS | {
        f"H{hidden}": replace(LARGE[hidden], sequences=30) for hidden in (512, 2000)
    }
    return [
        row(f"{name}-test", test, 2, remarks=limits, target_of_limit=0.8)
        for name, job in jobs.items()
        for test in [replace(job, process="test", checked_epochs=1)]
    ]


def ensembles() -> list[Row]:
    return [
        row(
            f"W1x32-{mode}",
            replace(W1, networks=32, trainmode=mode),
            8,
            peers=peers("c-O2 c-O3 numba jax"),
        )
        for mode in ("strain", "ptrain")
    ]
