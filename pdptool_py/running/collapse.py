"""Notices training that has turned a large, sparse output layer off.

With many outputs and few targets on, squared error falls fastest by turning every unit off. A
logistic unit that is far off has almost no slope, so it then stays off while `tss` looks good.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pdptool_py.model.patterns import Patterns
from pdptool_py.model.wiring import Pools

FEWEST_OUTPUTS = 50
_MOST_ON = 0.1  # of the targets


class Baseline(NamedTuple):
    """What an epoch would score without using its inputs."""

    silent_tss: float  # with every output at 0
    guessing_tce: float  # with every output at the mean target
    mean_target: float

    def has_collapsed(self, tss: float, tce: float, pools: Pools) -> bool:
        """A network that is only slow to learn also scores badly, but its outputs are not off."""
        if tss < 0.9 * self.silent_tss or tce < 1.2 * self.guessing_tce:
            return False
        outputs = [pool.activation for pool in pools.of_type("output")]
        return bool(np.median(np.concatenate(outputs)) < self.mean_target / 10)


def baseline(patterns: Patterns, pools: Pools, is_weighted: bool) -> Baseline | None:
    """None if such outputs and targets cannot collapse."""
    rows, outputs = patterns.target_rows, pools.of_type("output")
    if rows.width < FEWEST_OUTPUTS or any(pool.actfunction != "logistic" for pool in outputs):
        return None
    weights = np.ones(len(patterns)) if patterns.frequency is None else patterns.frequency
    weights = np.repeat(weights if is_weighted else weights / weights.mean(), patterns.lengths)
    if rows.symbols is not None:
        on = squares = weights @ (rows.symbols >= 0)
        cared = on * rows.width
    else:
        targets = np.fmax(rows.matrix(), 0)
        on, squares = weights @ targets.sum(axis=1), weights @ (targets**2).sum(axis=1)
        cared = weights @ (rows.matrix() >= 0).sum(axis=1)
    if not 0 < on < _MOST_ON * cared:
        return None
    guessing = -on * np.log(on / cared) - (cared - on) * np.log1p(-on / cared)
    return Baseline(float(squares), float(guessing), float(on / cared))


WARNING = (
    "The outputs have collapsed: tss fell only because nearly all of them are now off, and the "
    "network predicts worse than a guess. If one target is on at a time, give the output pool "
    "actfunction='softmax' and set optimizer='adam'. Otherwise set errmeas='cee' with a much "
    "lower lrate, such as 0.01, and momentum=0. Then call reset()."
)
