"""A pattern set as plain arrays and facts for JSON, as checkpoints and sweep folders hold it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from pdptool_py.errors import FileError
from pdptool_py.files import FilePath, naming_failures, replacing
from pdptool_py.model.events import Events
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.rows import Rows
from pdptool_py.model.symbols import Symbols

_SIDES = ("inputs", "targets")
_WORTH_SHARING_BYTES = 20_000
_shared: WeakValueDictionary[Path, Patterns] = WeakValueDictionary()  # by their files


def share_patterns(patterns: Patterns, folder: FilePath, user: FilePath) -> dict[str, Any] | None:
    """Keep a large set in the folder, once, and give the facts by which `user` finds it."""
    arrays: dict[str, Any] = {}
    facts = json.dumps(store_patterns(patterns, "set", arrays)).encode()
    if len(facts) + sum(each.nbytes for each in arrays.values()) < _WORTH_SHARING_BYTES:
        return None
    path = Path(folder, f"{patterns.digest}.npz")
    if not path.exists():
        with naming_failures(folder):
            path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            np.savez(file, facts=np.frombuffer(facts, np.uint8), **arrays)
    return {"file": Path(os.path.relpath(path.resolve(), Path(user).resolve().parent)).as_posix()}


def shared_patterns(facts: Mapping[str, Any], user: FilePath) -> Patterns:
    path = (Path(user).resolve().parent / facts["file"]).resolve()
    if not path.is_file():
        raise FileError(user, f"its patterns are kept in {facts['file']}, which is missing")
    if (patterns := _shared.get(path)) is None:
        with naming_failures(path), open(path, "rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
        patterns = load_patterns(json.loads(arrays["facts"].tobytes()), "set", arrays)
        _shared[path] = patterns
    return patterns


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
