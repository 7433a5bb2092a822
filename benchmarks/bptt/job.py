"""An Elman network with logistic hidden units and a softmax output, and its sequences."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

CLEARVAL = 0.5
MOMENTUM = 0.9  # Adam's beta 1 too
BETA2, EPSILON = 0.999, 1e-8


class Weights(NamedTuple):
    """Matrices are senders by receivers, so that a symbol's weights are one row."""

    from_input: np.ndarray
    from_context: np.ndarray
    hidden_bias: np.ndarray
    from_hidden: np.ndarray
    output_bias: np.ndarray


@dataclass(frozen=True)
class Job:
    inputs: int
    hidden: int
    outputs: int
    steps: int
    sequences: int
    words: bool
    """Whether inputs are symbols, with Zipf's frequencies. If not, half of the bits are on."""
    batch: int = 1
    """Sequences to an update."""
    optimizer: str = "momentum"
    lrate: float = 0.001
    precision: str = "double"

    @property
    def npatterns(self) -> int:
        return self.sequences * self.steps

    @property
    def shape(self) -> str:
        return f"{self.inputs}+{self.hidden}, {self.hidden}, {self.outputs}"

    def weights(self) -> Weights:
        random, h = np.random.RandomState(1), self.hidden
        shapes = [(self.inputs, h), (h, h), (h,), (h, self.outputs), (self.outputs,)]
        drawn = [4 / np.sqrt(h) * (random.rand(*shape) - 0.5) for shape in shapes]
        return Weights(*(part.astype(self.precision) for part in drawn))

    def patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and the target's unit, by sequence and step. Dense inputs have a third axis."""
        random = np.random.RandomState(2)
        chance = 1 / np.arange(1, self.outputs + 1) ** self.words
        size = (self.sequences, self.steps + 1)
        symbols = random.choice(self.outputs, size, p=chance / chance.sum())
        if self.words:
            return symbols[:, :-1], symbols[:, 1:]
        bits = random.rand(self.sequences, self.steps, self.inputs) < 0.5
        return bits.astype(self.precision), symbols[:, 1:]

    def batches(self) -> tuple[np.ndarray, np.ndarray]:
        """The patterns by update, step and sequence."""
        inputs, targets = (
            part.reshape(-1, self.batch, *part.shape[1:]).swapaxes(1, 2).copy()
            for part in self.patterns()
        )
        return inputs, targets


def outcome(tce: float, weights: tuple) -> list[np.ndarray]:
    return [np.array(float(tce)), *map(np.asarray, weights)]
