"""Random combinations of unit types, frequencies, BPTT, masks and optimisers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

HIDDEN_TYPES = ("logistic", "tanh", "linear", "relu")
NTICKS = 2  # in an interval of rbp


class Link(NamedTuple):
    sender: str
    receiver: str
    weight: np.ndarray
    mask: np.ndarray


@dataclass(frozen=True)
class Case:
    """In rbp a sequence's rows are its intervals, and its inputs are hard clamps."""

    type: str
    sizes: dict[str, int]
    actfunctions: dict[str, str]
    """Of the pools that have weights, senders first."""
    copied: str | None
    links: list[Link]
    options: dict[str, object]
    sequences: list[tuple[np.ndarray, np.ndarray]]
    frequency: np.ndarray


def drawn(seed: int, type: str) -> Case:
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    hidden = one_of(["first"], ["first", "second"])
    sizes = {name: int(random.integers(2, 20)) for name in ("input", *hidden, "output")}
    actfunctions = {name: one_of(*HIDDEN_TYPES) for name in hidden}
    actfunctions["output"] = output = one_of(*HIDDEN_TYPES, "softmax")
    pairs = list(zip(sizes, actfunctions, strict=False))
    pairs += [("bias", name) for name in actfunctions] + one_of([], [("input", "output")])
    options = {
        "optimizer": one_of("momentum", "adam", "dbd", "dougs"),
        "lrate": 0.002,
        "momentum": one_of(0.5, 0.9),
        "wdecay": one_of(0, 1e-3),
        "errmeas": one_of("sse", "cee") if output == "logistic" else "sse",
        "lgrain": one_of("pattern", "epoch", *["sequence"] * 2 * (type == "srn")),
    }
    options["lgrainsize"] = 1 if options["lgrain"] == "epoch" else one_of(1, 2, 3)
    copied, lengths = None, [1] * 6
    if type == "srn":
        copied, lengths = one_of(*actfunctions), random.integers(1, 7, 6)
        sizes["context"] = sizes[copied]
        pairs.append(("context", "first"))
        is_online = (options["lgrain"], options["lgrainsize"]) == ("pattern", 1)
        options |= {"mu": one_of(0, 0.4), "clearval": one_of(0, 0.5)}
        options["bptt"] = 0 if is_online else one_of(0, 1, 1)
    elif type == "rbp":
        pairs += [("first", "first"), ("output", "first")]
        options, lengths = options | {"nintervals": 3, "nticks": NTICKS}, [3] * 6

    def link(sender: str, receiver: str) -> Link:
        shape = (sizes[receiver], sizes.get(sender, 1))
        mask = random.random(shape) < one_of(1, 0.6)
        return Link(sender, receiver, mask * (random.random(shape) - 0.5) / shape[1] ** 0.5, mask)

    def sequence(length: int) -> tuple[np.ndarray, np.ndarray]:
        targets = random.random((length, sizes["output"]))
        if output == "softmax":
            targets = np.eye(sizes["output"])[targets.argmax(axis=1)]
        elif output != "logistic":
            targets = 2 * targets - 1
        targets[:-1][random.random(length - 1) < 0.3] = np.nan
        return random.random((length, sizes["input"])), targets

    frequency = one_of(np.ones(6), random.uniform(0.2, 3, 6))
    links, sequences = [link(*pair) for pair in pairs], [*map(sequence, lengths)]
    return Case(type, sizes, actfunctions, copied, links, options, sequences, frequency)
