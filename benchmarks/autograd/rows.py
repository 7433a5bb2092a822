"""A row of random networks for each program that learns by back-propagation."""

from __future__ import annotations

from benchmarks.autograd.cases import drawn
from benchmarks.contestants import peers
from benchmarks.race import Row

COUNT, EPOCHS = 200, 3


def autograd(seed: int) -> list[Row]:
    return [
        Row(f"autograd-{type}", f"{COUNT} random", __package__, cases, 1, EPOCHS, peers("torch"))
        for type in ("bp", "srn", "rbp")
        for cases in [[drawn(COUNT * seed + k, type) for k in range(COUNT)]]
    ]
