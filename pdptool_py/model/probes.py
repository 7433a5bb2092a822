"""Inputs given by unit name, as in `net.test({"pine": 1, "isa": 1})`."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from pdptool_py.errors import PatternError
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.rows import no_rows, sparse_rows, target_rows
from pdptool_py.model.units import InputRow
from pdptool_py.model.wiring import Pools

Probes = tuple[list[list[Mapping[str, Any]]], list[str] | None]  # each one's steps; their names


def _steps_of(given: Any) -> list[Mapping[str, Any]] | None:
    steps = list(given) if isinstance(given, list | tuple) else [given]
    is_probe = bool(steps) and all(
        isinstance(step, Mapping) and all(isinstance(x, Real | np.bool_) for x in step.values())
        for step in steps
    )
    return steps if is_probe else None


def probes_in(given: Any) -> Probes | None:
    """One dictionary of inputs by unit, or several in a list or by name. None if it is not that.

    A list in the place of a dictionary is a sequence of steps.
    """
    if isinstance(given, Mapping) and (one := _steps_of(given)):
        return [one], None
    if not isinstance(given, Mapping | list | tuple) or not given:
        return None
    probes, names = [], list(map(str, given)) if isinstance(given, Mapping) else None
    for each in given.values() if isinstance(given, Mapping) else given:
        if (steps := _steps_of(each)) is None:
            return None
        probes.append(steps)
    return probes, names


def input_patterns(probes: Probes, pools: Pools, targets: int) -> Patterns:
    """The units are those of input pools, and all that are not named are 0. So are the targets."""
    sequences, names = probes
    row = InputRow(pools.of_type("input"))
    entries = [row.entries(step.items()) for steps in sequences for step in steps]
    blank = target_rows(np.zeros((len(entries), targets))) if targets else no_rows(len(entries))
    lengths = np.array([len(steps) for steps in sequences])
    return Patterns.from_rows(sparse_rows(entries, row.width), blank, lengths, names)


def clamped_patterns(probes: Probes, pools: Pools, like: Patterns | None, length: int) -> Patterns:
    """Each pool with a named unit is hard-clamped: when `like` first does that, or throughout."""
    sequences, names = probes
    if any(len(steps) > 1 for steps in sequences):
        raise PatternError("A probe of rbp is one dictionary. For more, use Patterns.from_events.")
    times: dict[str, tuple[float, float]] = {}
    if like is not None and (events := like.events) is not None:
        for at in np.flatnonzero(events.kinds == 0)[::-1]:
            times[events.pool_names[events.pools[at]]] = tuple(events.times[at])
    row, patterns = InputRow(pools), []
    for (step,) in sequences:
        named, values = row.entries(step.items()), row.dense(step.items())
        spans = {name: range(at, at + pools[name].nunits) for name, at in row.starts.items()}
        patterns.append(
            [
                ("hard", name, *times.get(name, (0, length)), values[span])
                for name, span in spans.items()
                if any(column in span for column in named)
            ]
        )
    return Patterns.from_events(patterns, names)
