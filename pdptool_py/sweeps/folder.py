"""A sweep's folder, in which each run is saved as it finishes.

Each condition has a folder of its own, which holds:

- `condition.json`: the format's version, the condition, and how runs are tested;
- `start.npz`: a checkpoint of one run before training, by which another sweep is told apart;
- `seed-N.npz`: a checkpoint of that run's trained network;
- `seed-N.results.npz`: its history and tests. This is written last, and marks it as finished.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pdptool_py.errors import FileError, PDPError
from pdptool_py.files import FilePath, naming_failures, read_text, replacing
from pdptool_py.network import Network
from pdptool_py.sweeps.grid import Condition, Label, describe
from pdptool_py.sweeps.recipe import Measure, Recipe
from pdptool_py.sweeps.results import Run, Sweep
from pdptool_py.sweeps.tables import Table

FORMAT = "pdptool-py sweep"
VERSION = 1
_FACTS = "condition.json"
_START = "start.npz"


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with naming_failures(path):
            yield
    except PDPError:
        raise
    except Exception as error:
        raise FileError(path, f"this file of a sweep is damaged ({error!r:.100})") from error


def _read_facts(path: Path) -> dict[str, Any]:
    with _reading(path):
        facts = json.loads(read_text(path, 10**8))
        if facts["format"] != FORMAT:
            raise FileError(path, "this is not a sweep's file")
        if facts["version"] > VERSION:
            raise FileError(path, "a newer pdptool-py wrote this sweep: upgrade to open it")
        kinds = {"condition": dict, "place": int, "test_at": list, "measure": str}
        kinds |= {"seed": int, "measured": dict}
        return {name: kind(facts[name]) for name, kind in kinds.items()}


def _conditions_in(root: Path) -> dict[Path, dict[str, Any]]:
    found = {path.parent: _read_facts(path) for path in sorted(root.glob(f"*/{_FACTS}"))}
    return dict(sorted(found.items(), key=lambda item: item[1]["place"]))


def _read_run(folder: Path, labels: dict[str, Label], seed: int) -> Run:
    path = folder / f"seed-{seed}.results.npz"
    with _reading(path), open(path, "rb") as file:
        saved = np.load(file, allow_pickle=False)
        facts = json.loads(saved["facts"].tobytes())

        def table(part: str) -> Table:
            columns = dict(zip(facts[part], saved[part], strict=True))
            return columns and columns | {"epoch": columns["epoch"].astype(np.int64)}

        load = partial(Network.from_checkpoint, folder / f"seed-{seed}.npz")
        return Run(labels, seed, table("history"), table("tests"), facts["error"], load)


def _seeds_in(folder: Path) -> set[int]:
    names = (re.fullmatch(r"seed-(\d+)\.results\.npz", path.name) for path in folder.iterdir())
    return {int(name[1]) for name in names if name}


def load_sweep(folder: FilePath) -> Sweep:
    """All the runs that have been saved in a sweep's folder so far."""
    runs = [
        _read_run(place, facts["condition"], seed)
        for place, facts in _conditions_in(Path(folder).absolute()).items()
        for seed in sorted(_seeds_in(place))
    ]
    if not runs:
        raise FileError(folder, "there are no finished runs of a sweep here")
    return Sweep(runs)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _code_of(measure: Measure | None) -> str:
    """Stands for a measure's source. Its results on `start.npz` stand for the data it uses."""
    while isinstance(measure, partial):
        measure = measure.func
    try:
        return "" if measure is None else _digest(inspect.getsource(measure).strip())
    except (OSError, TypeError):
        return str(getattr(measure, "__qualname__", type(measure).__qualname__))


def _key(labels: Mapping[str, Label]) -> frozenset[tuple[str, Label]]:
    return frozenset(labels.items())


class Folder:
    """Takes more seeds and more values of the grid's names, and refuses any other change."""

    def __init__(self, path: FilePath, recipe: Recipe, conditions: list[Condition]) -> None:
        self._shown, self._root, self._recipe = path, Path(path).absolute(), recipe
        self._plan = {"test_at": list(recipe.test_at), "measure": _code_of(recipe.measure)}
        self._places: dict[frozenset[tuple[str, Label]], Path] = {}
        wanted = {_key(condition.labels): condition for condition in conditions}
        for place, facts in _conditions_in(self._root).items():
            key = _key(facts["condition"])
            difference = self._other_plan(facts, conditions[0])
            if difference is None and key in wanted:
                difference = self._other_start(place, facts, wanted[key])
            if difference is not None:
                raise self._refusal(difference)
            self._places[key] = place

    def _refusal(self, difference: str) -> FileError:
        cause = f"this holds another sweep: {difference}. Choose a new folder, or delete this one"
        return FileError(self._shown, cause)

    def _other_plan(self, facts: dict[str, Any], condition: Condition) -> str | None:
        if set(facts["condition"]) != set(condition.labels):
            return f"its grid has {', '.join(facts['condition']) or 'no names'}"
        if facts["test_at"] != self._plan["test_at"]:
            return f"its test_at is {facts['test_at']}"
        return "it has another measure" if facts["measure"] != self._plan["measure"] else None

    def _other_start(self, place: Path, facts: dict[str, Any], condition: Condition) -> str | None:
        network, then = self._recipe.network(condition, facts["seed"]), facts["measured"]
        if difference := Network.from_checkpoint(place / _START).difference_from(network):
            return f"with {describe({**condition.labels, 'seed': facts['seed']})}, {difference}"
        now = self._recipe.measured(network, facts["seed"], 0)
        for name in {**then, **now}:
            if name not in then.keys() & now or not np.isclose(
                then[name], now[name], 1e-9, 1e-12, True
            ):
                return (
                    f"on the same network {name} was {then.get(name)}, and now is {now.get(name)}"
                )
        return None

    def begin(self, condition: Condition, seed: int) -> None:
        """Make room for a condition, if it is new."""
        if _key(condition.labels) in self._places:
            return
        name = re.sub(r"[^A-Za-z0-9=.,-]+", "_", describe(condition.labels).replace(", ", ","))
        place = self._root / f"{name[:60] or 'runs'}-{_digest(json.dumps(condition.labels))[:8]}"
        with naming_failures(self._shown):
            place.mkdir(parents=True, exist_ok=True)
        if _seeds_in(place):
            raise self._refusal(f"{place.name} has runs but no {_FACTS}")
        network = self._recipe.network(condition, seed)
        network.save_checkpoint(place / _START)
        facts = {"format": FORMAT, "version": VERSION, "condition": condition.labels, **self._plan}
        facts |= {"place": len(self._places), "seed": seed}
        facts["measured"] = self._recipe.measured(network, seed, 0)
        with replacing(place / _FACTS) as file:
            file.write(json.dumps(facts, indent=1).encode())
        self._places[_key(condition.labels)] = place

    def finished(self, condition: Condition, seeds: list[int]) -> list[Run]:
        place = self._places[_key(condition.labels)]
        saved = _seeds_in(place)
        return [_read_run(place, condition.labels, seed) for seed in seeds if seed in saved]

    def save(self, run: Run) -> None:
        """From then on the run's network stays on disk until it is asked for."""
        checkpoint = self._places[_key(run.condition)] / f"seed-{run.seed}.npz"
        run.load().save_checkpoint(checkpoint)
        facts = {"history": list(run.history), "tests": list(run.tests), "error": run.error}
        with replacing(checkpoint.with_suffix(".results.npz")) as file:
            np.savez(
                file,
                facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
                history=np.array(list(run.history.values()), float),
                tests=np.array(list(run.tests.values()), float),
            )
        run.load = partial(Network.from_checkpoint, checkpoint)
