"""How patterns are fitted to a network's pools."""

from __future__ import annotations

import warnings

from pdptool_py.errors import PatternError, PDPWarning
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.targets import check_targets
from pdptool_py.model.wiring import Pool, Pools

_WEIGHT_BY_FREQUENCY: tuple[str, ...] = ()  # the programs that do


def labels_for(pool: Pool, pools: Pools, patterns: Patterns | None) -> tuple[str, ...]:
    """The pool's share of the patterns' labels, if they have any."""
    if patterns is None or pool.type not in ("input", "output"):
        return ()
    if len(patterns.labels) != pools.width(pool.type):
        return ()
    start = sum(other.nunits for other in pools.of_type(pool.type) if other.index < pool.index)
    return patterns.labels[start : start + pool.nunits]


def fitted(patterns: Patterns, pools: Pools) -> Patterns:
    """The patterns with their symbols on the right units."""
    names = [name for pool in pools.of_type("input") for name in pool.unames]
    if patterns.symbols is not None and len(set(names)) == pools.width("input"):
        if patterns.symbols.by_name:
            outputs = [name for pool in pools.of_type("output") for name in pool.unames]
            if outputs != names and sorted(outputs) == sorted(names):
                raise PatternError(
                    "The output units have the input units' names in another order. Symbol "
                    "sequences need one order for both."
                )
            patterns = patterns.with_labels(names)
        elif list(patterns.labels) != names and set(patterns.labels) == set(names):
            warnings.warn(
                "These patterns list the network's labels in another order. Labels go to units "
                f"by position, so unit 1 is {patterns.labels[0]!r} in them and so on.",
                PDPWarning,
                stacklevel=4,
            )
    return patterns


def check_use(patterns: Patterns, pools: Pools, program: str, training: bool) -> None:
    """Refuse a run on targets or frequencies that the program would not honour."""
    if program in ("bp", "srn", "rbp"):
        check_targets(patterns, pools, training)
    if training and patterns.frequency is not None:
        if program not in _WEIGHT_BY_FREQUENCY:
            raise PatternError(
                f"{program} does not train by frequency. Use patterns.with_frequency(None)."
            )
        if not patterns.frequency.any():
            raise PatternError("Every frequency is 0, so there is nothing to train on.")


def check_widths(patterns: Patterns, need: tuple[int, int]) -> None:
    have = (patterns.input_rows.width, patterns.target_rows.width)
    if have != need:
        hint = ""
        if patterns.labels:
            hint = " Each label takes one input unit and one output unit."
        elif need[1] and not have[1]:
            hint = " Give the targets too, as in Patterns(inputs, targets)."
        raise PatternError(
            f"The patterns have {have[0]} inputs and {have[1]} targets, but the network takes "
            f"{need[0]} inputs and {need[1]} targets.{hint}"
        )
