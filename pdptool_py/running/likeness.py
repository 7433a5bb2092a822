"""Whether two networks would train and test alike."""

from __future__ import annotations

import numpy as np

from pdptool_py.model.patterns import Patterns
from pdptool_py.running.simulation import Simulation
from pdptool_py.running.snapshot import capture

_CHANGE_NO_RESULT = ("threads", "fastrun")


def _same_patterns(old: Patterns, new: Patterns) -> bool:
    def arrays(patterns: Patterns) -> list[np.ndarray]:
        parts = (patterns.input_rows, patterns.target_rows, patterns.events)
        return [
            patterns.starts,
            *(each for part in parts if part for each in part.arrays().values()),
        ]

    if old.events and new.events and old.events.pool_names != new.events.pool_names:
        return False
    ours, theirs = arrays(old), arrays(new)
    return len(ours) == len(theirs) and all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(ours, theirs, strict=True)
    )


def first_difference(old: Simulation, new: Simulation) -> str | None:
    """What is other about the old network, in words."""
    then, now = capture(old), capture(new)
    if any(then.facts[name] != now.facts[name] for name in ("type", "pools", "projections")):
        return "its network had other pools or projections"
    for before, after in ((old.trainopts, new.trainopts), (old.testopts, new.testopts)):
        for name, value in before.items():
            if not np.array_equal(value, after[name]) and name not in _CHANGE_NO_RESULT:
                return f"its {name} was {value!r}, not {after[name]!r}"
    for name, patterns in old.patterns.items():
        if name not in new.patterns or not _same_patterns(patterns, new.patterns[name]):
            return f"its patterns {name!r} were different"
    # A function that trains the network as it builds it may round otherwise on another machine.
    if then.arrays.keys() != now.arrays.keys() or not all(
        values.shape == now.arrays[name].shape
        and np.allclose(values, now.arrays[name], 1e-9, 1e-12, equal_nan=True)
        for name, values in then.arrays.items()
    ):
        return "its network started from other weights or activations"
    return None
