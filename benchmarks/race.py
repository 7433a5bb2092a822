"""Checking that contestants compute the same thing, and then timing them in turns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import TypeVar

import numpy as np

from benchmarks.contestants import PDPTOOL, Contestant
from benchmarks.workers import Workers, begin, seconds_for

TOLERANCES = {"double": 1e-10, "single": 2e-3}
Key = TypeVar("Key")


@dataclass(frozen=True)
class Row:
    name: str
    about: str
    package: str
    """The package that has each contestant's module."""
    job: object
    """What each module's `start` is given. It must pickle without importing the product."""
    units: int
    """How many of the table's units (patterns, cycles) one repeat does."""
    checked_repeats: int
    peers: tuple[Contestant, ...]
    target: float | None = None
    """The lead over the fastest peer that the project aims for."""
    ours: Contestant = PDPTOOL
    remarks: Callable[[object], dict[str, float]] | None = None
    """Further columns, in microseconds, worked out from the job on the same core."""
    target_of_limit: float | None = None
    """A share of the arithmetic limit that also meets the target."""

    @property
    def tolerance(self) -> float:
        return TOLERANCES[getattr(self.job, "precision", "double")]


@dataclass(frozen=True)
class Pace:
    rounds: int = 7
    turn: float = 0.04
    """Seconds that one contestant's turn should last, if one repeat takes less."""
    patience: float = 0.6
    """Seconds after which a contestant that is far behind stops, once it has had three turns."""


class DisagreementError(Exception):
    pass


def difference(ours: list[np.ndarray], theirs: list[np.ndarray]) -> float:
    """The largest difference, relative for values over 1. NaN if either has one."""
    if not ours or [part.shape for part in ours] != [part.shape for part in theirs]:
        return np.inf
    gaps = [np.max(abs(a - b) / np.maximum(1, abs(a))) for a, b in zip(ours, theirs, strict=True)]
    return float(np.max(gaps))


def check(row: Row, workers: Workers) -> float:
    """Start everyone on the row. Gives the largest difference between a peer and the product."""

    def outcome(contestant: Contestant) -> list[np.ndarray]:
        module, settings = f"{row.package}.{contestant.module}", dict(contestant.settings)
        return workers[contestant].call(begin, module, row.job, settings, row.checked_repeats)

    ours = outcome(row.ours)
    gaps = {peer.label: difference(ours, outcome(peer)) for peer in row.peers}
    wrong = [f"{label} by {gap:.1e}" for label, gap in gaps.items() if not gap <= row.tolerance]
    if wrong:
        raise DisagreementError(f"{row.name}: pdptool-py differs from {', '.join(wrong)}")
    return max(gaps.values())


def in_turns(timers: Mapping[Key, Callable[[int], float]], pace: Pace) -> dict[Key, float]:
    """Each timer's median seconds per repeat. A timer gives the seconds for a number of repeats."""
    repeats, first = {}, {}
    for key, timer in timers.items():
        count = 1
        while (seconds := timer(count)) < pace.turn / 4:
            count *= 4
        first[key] = seconds / count
        repeats[key] = max(1, round(pace.turn / first[key]))
    runner_up = sorted(first.values())[:2][-1]
    times: dict[Key, list[float]] = {key: [] for key in timers}
    for finished in range(pace.rounds):
        for key, timer in timers.items():
            far_behind = first[key] > 1.5 * runner_up and sum(times[key]) > pace.patience
            if finished < 3 or not far_behind:
                times[key].append(timer(repeats[key]) / repeats[key])
    return {key: median(seconds) for key, seconds in times.items()}


def race(row: Row, workers: Workers, pace: Pace) -> dict[Contestant, float]:
    """Microseconds per unit for everyone in a row that has just been checked."""
    timers = {each: partial(workers[each].call, seconds_for) for each in (*row.peers, row.ours)}
    return {each: 1e6 * seconds / row.units for each, seconds in in_turns(timers, pace).items()}
