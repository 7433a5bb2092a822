"""A network, its patterns and its options, from which every implementation starts alike."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

NET_LIMIT = 15.935773  # PDPTool clips the net input inside the logistic
DONT_CARE = -1.0


class Layer(NamedTuple):
    """A pool with weights, placed in one vector that holds every pool's activations."""

    first_sender: int
    nsenders: int
    first_unit: int
    nunits: int
    passes_error_back: bool

    @property
    def senders(self) -> slice:
        return slice(self.first_sender, self.first_sender + self.nsenders)

    @property
    def units(self) -> slice:
        return slice(self.first_unit, self.first_unit + self.nunits)


@dataclass(frozen=True)
class Job:
    inputs: int
    hidden: int
    outputs: int
    context: str | None = "hidden"
    """The pool that the context copies; None in a feed-forward network."""
    verbal: int = 0
    """If not 0, the network is Allen's hierarchical one, and this many inputs are verbal."""
    coding: str = "one-hot"
    """one-hot, zipf (one-hot with Zipf's frequencies), dense (+-1) or sparse (5% of bits on)."""
    sequences: int = 200
    last_target_only: bool = False
    process: str = "train"
    lrate: float = 0.1
    momentum: float = 0.9
    wdecay: float = 0.0
    mu: float = 0.0
    clearval: float = 0.5
    errmeas: str = "sse"
    trainmode: str = "strain"
    lgrain: str = "pattern"
    precision: str = "double"
    networks: int = 1
    seed: int = 1
    checked_epochs: int = 2

    @property
    def steps(self) -> int:
        return 7 if self.context else 1

    @property
    def online(self) -> bool:
        """Whether each pattern must wait for the one before. If not, peers take them together."""
        return self.process == "train" and self.lgrain == "pattern"

    @property
    def npatterns(self) -> int:
        return self.sequences * self.steps

    @property
    def ncontext(self) -> int:
        return {"hidden": self.hidden, "output": self.outputs, None: 0}[self.context]

    @property
    def shape(self) -> str:
        context = f"+{self.ncontext}" if self.context else ""
        return f"{self.inputs}{context}, {self.hidden}, {self.outputs}"

    def members(self) -> list[Job]:
        """An ensemble's networks, which differ in starting weights and pattern orders."""
        return [replace(self, networks=1, seed=self.seed + k) for k in range(self.networks)]

    def pools(self) -> dict[str, tuple[int, list[str]]]:
        """Each pool's size and the pools that it has weights from, the bias apart."""
        if self.verbal:
            channels = {
                "percept": self.inputs - self.verbal,
                "word": self.verbal,
                "context": self.ncontext,
            }
            pools = {name: (size, []) for name, size in channels.items()}
            pools |= {f"{name}_hidden": (size, [name]) for name, size in channels.items()}
            senders = [f"{name}_hidden" for name in channels]
        else:
            pools = {"input": (self.inputs, [])}
            if self.context:
                pools["context"] = (self.ncontext, [])
            senders = list(pools)
        return pools | {"hidden": (self.hidden, senders), "output": (self.outputs, ["hidden"])}

    def layers(self) -> list[Layer]:
        pools = self.pools()
        first = dict(zip(pools, accumulate([0, *(n for n, _ in pools.values())]), strict=False))
        return [
            Layer(
                first_sender=first[senders[0]],
                nsenders=sum(pools[sender][0] for sender in senders),
                first_unit=first[name],
                nunits=size,
                passes_error_back=bool(pools[senders[0]][1]),
            )
            for name, (size, senders) in pools.items()
            if senders
        ]

    @property
    def copied_layer(self) -> int:
        """The place in `layers()` of the pool that the context copies."""
        return len(self.layers()) - (1 if self.context == "output" else 2)

    def weights(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's starting matrix (receivers by senders) and biases."""
        random = np.random.RandomState([1, self.seed])
        drawn = []
        for layer in self.layers():
            width = min(1.0, 4 / np.sqrt(layer.nsenders))
            values = width * (random.rand(layer.nunits, layer.nsenders + 1) - 0.5)
            drawn.append(tuple(x.astype(self.precision) for x in (values[:, 1:], values[:, 0])))
        return drawn

    def symbols(self) -> np.ndarray:
        """A one-hot job's sequences. Each symbol is the target of the one before it."""
        chance = 1 / np.arange(1, self.inputs + 1) ** (self.coding == "zipf")
        size = (self.sequences, self.steps + 1)
        return np.random.RandomState(2).choice(self.inputs, size, p=chance / chance.sum())

    def patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and targets, each sequences by steps by units."""
        if self.coding in ("one-hot", "zipf"):
            codes = np.eye(self.inputs, dtype=self.precision)[self.symbols()]
            return codes[:, :-1].copy(), codes[:, 1:].copy()
        random = np.random.RandomState(2)
        on = 0.05 if self.coding == "sparse" else 0.5
        inputs = 1.0 * (random.rand(self.sequences, self.steps, self.inputs) < on)
        targets = 1.0 * (random.rand(self.sequences, self.steps, self.outputs) < on)
        if self.coding == "dense":
            inputs = 2 * inputs - 1
        if self.last_target_only:
            targets[:, :-1] = DONT_CARE
        return inputs.astype(self.precision), targets.astype(self.precision)

    def orders(self) -> np.ndarray:
        """The order of sequences in each checked epoch. Peers cycle through these for free."""
        if self.trainmode == "strain":
            return np.tile(np.arange(self.sequences), (self.checked_epochs, 1))
        stream = np.random.RandomState(self.seed)
        stream.rand(sum(layer.nunits * (layer.nsenders + 1) for layer in self.layers()))
        return np.argsort(stream.rand(self.checked_epochs, self.sequences), axis=1)

    def schedule(self) -> list[list]:
        """`orders` as indices into arrays of patterns. Unless online, one index takes them all."""
        return self.orders().tolist() if self.online else [[...]]


def outcome(tss: float, weights: list) -> list[np.ndarray]:
    """What implementations must agree on: the last epoch's error, and every weight and bias."""
    return [np.array(float(tss)), *(np.asarray(part) for pair in weights for part in pair)]


def unflattened(parts: list[np.ndarray], layers: list[Layer]) -> list:
    """Each layer's matrix and biases, from a vector that holds one after the other."""
    return [
        (part[: -layer.nunits].reshape(layer.nunits, -1), part[-layer.nunits :])
        for part, layer in zip(parts, layers, strict=True)
    ]


class OneByOne:
    """An ensemble whose networks take turns."""

    def __init__(self, runners: list) -> None:
        self.runners = runners

    def run(self, epochs: int) -> None:
        for runner in self.runners:
            runner.run(epochs)

    def outcome(self) -> list[np.ndarray]:
        return [part for runner in self.runners for part in runner.outcome()]
