"""The rows for pa, cl, rbp, iac and cs: at the size of each example, and larger."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from benchmarks.contestants import peers
from benchmarks.programs import jobs
from benchmarks.race import Row

HUB = jobs.Rbp((40, 112, 64), 64, 48)


def row(
    name: str, about: str, job: object, units: int, target: float = 2, named: str = "numba numpy"
) -> Row:
    return Row(name, about, __package__, job, units, 2, peers(named), target)


def workloads() -> list[Row]:
    batched = replace(HUB, batch=144, lrate=1e-5)
    return [
        row("R4", "216 and 64 hidden; hub", HUB, 144, 2.5, "numba jax numpy torch"),
        row("R5", "216 and 64 hidden; hub, batched", batched, 144, 2.5, "jax numpy torch"),
    ]


def programs() -> list[Row]:
    rule, jets = jobs.example_rows("rule78.pat", 16), jobs.example_rows("jets_cl.pat", 14)
    verbs = jobs.Pa(jobs.random_bits(200, 460, 0.1), jobs.random_bits(200, 460, 0.1, seed=1))
    images = jobs.Cl(jobs.random_bits(200, 400, 0.15), 50)
    crowd = jobs.random_people(240, [2, 4, 4, 5, 5], 10)
    return [
        row("pa-rule78", "8-8; per pattern", jobs.Pa(*np.hsplit(rule, 2)), 18),
        row("pa-large", "460-460, a tenth on; per pattern", verbs, 200),
        row("cl-jets", "14-2; per pattern", jobs.Cl(jets, 2), 27, 1),
        row("cl-large", "400-50, 15% on; per pattern", images, 200),
        row("rbp-small", "62 and 24 hidden; per pattern", jobs.Rbp((16, 24, 22), 24, 16), 48),
        row("iac-jets", "68 units; per cycle", jobs.people(jets, [2, 3, 3, 3, 3], 27), 2700, 1),
        row("iac-large", "500 units; per cycle", crowd, 1000),
        row("cs-cube", "16 schema units; per cycle", jobs.cube(200), 4000, 1),
        row("cs-large", "256 Boltzmann units; per cycle", jobs.random_machine(256, 20), 400),
    ]
