"""MATLAB's random numbers: `rng(seed); rand` is NumPy's legacy Mersenne Twister."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from pdptool_py.model.values import Floats, Option

if TYPE_CHECKING:
    from numpy.random import RandomState

SEED = Option("seed", "integer", None, "Seed of the random numbers", 0, 2**32 - 1)


class Stream:
    """A stream that Python and the engine can both draw from."""

    def __init__(self) -> None:
        self.bits = np.random.MT19937()
        self.state = np.random.RandomState(self.bits)
        self.for_tests: Stream | None = None  # if tests draw, they must leave this one alone

    def seed(self, seed: int) -> None:
        self.state.seed(SEED.checked(seed) or 5489)  # MATLAB's seed 0
        if self.for_tests is not None:
            self.for_tests.seed((seed + 1) % 2**32)

    def fingerprint(self) -> bytes:
        _, key, position, *_ = self.state.get_state()
        rest = b"" if self.for_tests is None else self.for_tests.fingerprint()
        return np.append(key, position).tobytes() + rest

    def rand(self, *shape: int) -> Floats:
        """Uniform numbers that fill the shape column by column."""
        return self.state.random_sample(shape[::-1]).T


@cache
def shared_stream() -> Stream:
    """The stream of scripts' `rand` and of new seeds. It starts from fresh entropy."""
    return Stream()


def shared() -> RandomState:
    return shared_stream().state


def new_seed() -> int:
    return int(shared().random_sample() * 2**31)
