"""The work of each row, as plain arrays. Weights are receivers by senders."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

NET_LIMIT = 15.935773
SEED = 1
EXAMPLES = Path(__file__).parents[2] / "pdptool_py" / "examples"


def example_rows(name: str, width: int) -> np.ndarray:
    return np.loadtxt(EXAMPLES / name, comments="%", usecols=range(1, width + 1))


def random_bits(rows: int, width: int, density: float, seed: int = 0) -> np.ndarray:
    return (np.random.RandomState(seed).rand(rows, width) < density).astype(float)


@dataclass(frozen=True, eq=False)
class Pa:
    """Stochastic units and the delta rule, from zero weights. A repeat is an epoch."""

    inputs: np.ndarray
    targets: np.ndarray
    lrate: float = 2.0
    temp: float = 15.0

    @property
    def skipped_draws(self) -> int:
        """Those that the starting weights use up."""
        return self.inputs.shape[1] * self.targets.shape[1]


@dataclass(frozen=True, eq=False)
class Cl:
    """A repeat is an epoch."""

    inputs: np.ndarray
    rivals: int
    lrate: float = 0.2

    def weights(self) -> np.ndarray:
        weights = np.random.RandomState(SEED).rand(self.rivals, self.inputs.shape[1])
        return weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Rbp:
    """Visible pools around a recurrent hidden pool, with fixed biases. A repeat is an epoch.

    One pool is clamped for three intervals of seven, and all have targets in the last two.
    """

    sizes: tuple[int, ...]
    hidden: int
    items: int
    batch: int = 1
    """Patterns to an update."""
    precision: str = "double"
    lrate: float = 0.0005
    momentum: float = 0.9
    bias: float = -2.0
    nticks: int = 4
    ticks: int = 28
    clamped_ticks: int = 12
    first_target_tick: int = 21

    def patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pattern's visible values, and the first and end unit of its clamp."""
        edges = np.cumsum([0, *self.sizes])
        values = random_bits(self.items, edges[-1], 0.2).repeat(len(self.sizes), axis=0)
        return values, np.tile(np.column_stack([edges[:-1], edges[1:]]), (self.items, 1))

    def batches(self) -> tuple[np.ndarray, np.ndarray]:
        """The visible values, and which are clamped, by update and then, in a batch, by pattern."""
        values, clamps = self.patterns()
        units = np.arange(values.shape[1])
        clamped = (clamps[:, :1] <= units) & (units < clamps[:, 1:])
        shape = (-1, self.batch, len(units)) if self.batch > 1 else values.shape
        return values.astype(self.precision).reshape(shape), clamped.reshape(shape)

    def weights(self) -> list[np.ndarray]:
        """Into the visible units from hidden, and into hidden from visible and then hidden."""
        visible, random = sum(self.sizes), np.random.RandomState(SEED)
        shapes = [(visible, self.hidden), (self.hidden, visible + self.hidden)]
        return [0.25 * (random.rand(*shape) - 0.5) for shape in shapes]


@dataclass(frozen=True, eq=False)
class Iac:
    """A repeat settles once on each row of external input."""

    weights: np.ndarray
    inputs: np.ndarray
    ncycles: int = 100
    max: float = 1.0
    min: float = -0.2
    rest: float = -0.1
    decay: float = 0.1
    alpha: float = 0.1
    gamma: float = 0.1
    estr: float = 0.4


def people(properties: np.ndarray, pool_sizes: list[int], probes: int) -> Iac:
    """A network like the Jets and the Sharks, probed with the first few names."""
    count = len(properties)
    pool = np.repeat(np.arange(len(pool_sizes) + 2), [count, *pool_sizes, count])
    weights = np.eye(len(pool)) - (pool[:, None] == pool)
    weights[-count:, :-count] = np.hstack([np.eye(count), properties])
    weights[:-count, -count:] = weights[-count:, :-count].T
    return Iac(weights, np.eye(probes, len(pool)))


def random_people(count: int, pool_sizes: list[int], probes: int) -> Iac:
    random = np.random.RandomState(SEED)
    properties = [np.eye(size)[random.randint(size, size=count)] for size in pool_sizes]
    return people(np.hstack(properties), pool_sizes, probes)


@dataclass(frozen=True, eq=False)
class Cs:
    """A repeat settles `runs` times from zero. A cycle has one update per unit."""

    weights: np.ndarray
    bias: np.ndarray
    istr: float
    runs: int
    boltzmann: bool = False
    ncycles: int = 20
    hottest: float = 2.0
    coldest: float = 0.05

    def temperatures(self) -> np.ndarray:
        return np.linspace(self.hottest, self.coldest, self.ncycles)


def cube(runs: int) -> Cs:
    differs = (corners := np.array(list(product((0, 1), repeat=3))))[:, None] != corners
    neighbours, rivals = differs.sum(axis=2) == 1, -1.5 * ~differs[..., 1:].any(axis=2)
    return Cs(np.block([[neighbours, rivals], [rivals, neighbours]]), np.full(16, 0.5), 0.4, runs)


def random_machine(units: int, runs: int) -> Cs:
    random = np.random.RandomState(SEED)
    upper = np.triu(random.randn(units, units), 1) * 4 / np.sqrt(units)
    return Cs(upper + upper.T, random.randn(units), 1.0, runs, boltzmann=True)
