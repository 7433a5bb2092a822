"""The workloads R1 to R3."""

from __future__ import annotations

from dataclasses import replace

from benchmarks.bptt.job import Job
from benchmarks.contestants import peers
from benchmarks.race import Row

R1 = Job(39, 50, 19, steps=20, sequences=100, words=False)
R2 = Job(1000, 256, 1000, steps=12, sequences=64, words=True)
R3 = replace(R2, sequences=128, batch=32, optimizer="adam")


def row(name: str, job: Job, target: float, about: str) -> Row:
    about, named = f"{job.shape}; {about}", peers("numba jax torch")
    return Row(name, about, __package__, job, job.npatterns, 1, named, target)


def workloads() -> list[Row]:
    return [
        row("R1", R1, 2.5, "actions"),
        row("R2", R2, 2.5, "words"),
        row("R3", R3, 1.5, "words, batched"),
    ]
