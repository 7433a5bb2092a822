"""A pattern set as plain arrays and facts for JSON, as checkpoints and sweep folders hold it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from pdptool_py.model.events import Events
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.rows import Rows
from pdptool_py.model.symbols import Symbols

_SIDES = ("inputs", "targets")


def store_patterns(patterns: Patterns, prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    facts: dict[str, Any] = {"names": patterns.names, "symbols": None}
    arrays[f"{prefix}.lengths"] = patterns.lengths
    if patterns.frequency is not None:
        arrays[f"{prefix}.frequency"] = patterns.frequency
    for side, rows in zip(_SIDES, (patterns.input_rows, patterns.target_rows), strict=True):
        facts[side] = {"count": rows.count, "width": rows.width}
        arrays.update({f"{prefix}.{side}.{name}": each for name, each in rows.arrays().items()})
    if (symbols := patterns.symbols) is not None:
        facts["symbols"] = {
            name: getattr(symbols, name) for name in ("labels", "are_units", "by_name")
        }
        arrays.update({f"{prefix}.symbols.{side}": getattr(symbols, side) for side in _SIDES})
    if (events := patterns.events) is not None:
        facts["event_pools"] = events.pool_names
        arrays.update({f"{prefix}.events.{name}": each for name, each in events.arrays().items()})
    return facts


def load_patterns(
    facts: Mapping[str, Any], prefix: str, arrays: Mapping[str, NDArray[Any]]
) -> Patterns:
    def under(part: str) -> dict[str, Any]:
        start = f"{prefix}.{part}."
        return {key[len(start) :]: each for key, each in arrays.items() if key.startswith(start)}

    names, frequency = facts["names"], arrays.get(f"{prefix}.frequency")
    if "event_pools" in facts:
        events = Events(tuple(facts["event_pools"]), **under("events"))
        return Patterns.timed(events, names, frequency)
    inputs, targets = (Rows(**facts[side], **under(side)) for side in _SIDES)
    symbols = None
    if (saved := facts["symbols"]) is not None:
        symbols = Symbols(**{**saved, "labels": tuple(saved["labels"]), **under("symbols")})
    return Patterns.from_rows(
        inputs, targets, arrays[f"{prefix}.lengths"], names, symbols, frequency
    )
