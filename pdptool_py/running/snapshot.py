"""A whole simulation as plain data, for checkpoints, copies and pickles."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdptool_py.model.patterns import Patterns
from pdptool_py.model.stream import Stream
from pdptool_py.model.wiring import checked_array
from pdptool_py.programs.base import PROCESSES
from pdptool_py.running.simulation import Simulation
from pdptool_py.running.store import Contents


@dataclass
class Snapshot:
    facts: dict[str, Any]  # JSON
    arrays: dict[str, NDArray[Any]]
    patterns: dict[str, Patterns]


def _streams(simulation: Simulation) -> dict[str, Stream]:
    streams = {"stream": simulation.stream, "test_stream": simulation.stream.for_tests}
    return {name: stream for name, stream in streams.items() if stream is not None}


def _plain(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in options.items()
    }


def capture(simulation: Simulation) -> Snapshot:
    with simulation.lock:
        contents = simulation.contents()
        projections = simulation.pool.projections()
        number = {projection: index for index, projection in enumerate(projections)}
        arrays: dict[str, NDArray[Any]] = {}
        positions = {}
        for name, stream in _streams(simulation).items():
            _, key, positions[f"{name}_position"], *_ = stream.state.get_state()
            arrays[name] = np.asarray(key)
        for (name, projection), values in contents.matrices.items():
            arrays[f"matrix.{name}.{number[projection]}"] = values
        for (name, pool, process), values in contents.vectors.items():
            arrays[f"vector.{name}.{pool.index}.{process}"] = values
        for projection in projections:
            if projection.given_weight is not None:
                arrays[f"given.{number[projection]}"] = projection.given_weight
        passes = []
        for process, (patterns, place, order) in enumerate(contents.passes):
            arrays[f"order.{PROCESSES[process]}"] = order
            names = [name for name, each in simulation.patterns.items() if each is patterns]
            passes.append({"patterns": names[0] if names else None, "place": place})
        facts = {
            "type": simulation.type,
            "name": simulation.name,
            "seed": simulation.seed,
            "pools": [
                {"name": p.name, "nunits": p.nunits, "type": p.type, "unames": p.given_unames}
                for p in simulation.pool[1:]
            ],
            "projections": [
                {
                    "sender": each.sender.index,
                    "receiver": each.receiver.index,
                    "constraint_type": each.constraint_type,
                    "constraint": each.constraint,
                    "lrate": None if math.isnan(each.lrate) else each.lrate,
                }
                for each in projections
            ],
            # All the options that follow no other, so that a new default changes no saved run.
            "trainopts": _plain(simulation.trainopts),
            "testopts": _plain(
                simulation.testopts.given if simulation.program.learns else simulation.testopts
            ),
            "assigned": sorted(number[projection] for projection in simulation.assigned),
            "trained": simulation.trained,
            "keeps_given_weights": simulation.keeps_given_weights,
            # Only whether there was one: checkpoints are shared, and a path is private.
            "training_source": simulation.training_source and "",
            **positions,
            "counters": contents.counters,
            "passes": passes,
            "cpname": simulation.cpname,
        }
        return Snapshot(facts, arrays, dict(simulation.patterns))


def restore(simulation: Simulation, snapshot: Snapshot) -> None:
    """Fill a new simulation of the snapshot's type, name and seed."""
    facts, arrays = snapshot.facts, snapshot.arrays
    for pool in facts["pools"]:
        simulation.add_pool(**pool)
    projections = [
        simulation.connect(**projection, weight=arrays.get(f"given.{index}"))
        for index, projection in enumerate(facts["projections"])
    ]
    simulation.patterns.update(snapshot.patterns)
    simulation.trainopts.update(facts["trainopts"])
    simulation.testopts.update(facts["testopts"])
    contents = Contents(counters=facts["counters"])
    for key, values in arrays.items():
        match key.split("."):
            case ["matrix", name, index]:
                projection = projections[int(index)]
                contents.matrices[name, projection] = checked_array(values, projection.shape, key)
            case ["vector", name, index, process]:
                pool = simulation.pool[int(index)]
                contents.vectors[name, pool, int(process)] = checked_array(values, pool.shape, key)
    for process, saved in zip(PROCESSES, facts["passes"], strict=True):
        patterns = snapshot.patterns.get(saved["patterns"])
        contents.passes.append((patterns, saved["place"], arrays[f"order.{process}"]))
    for projection in projections:
        if projection.has_weights and ("weight", projection) not in contents.matrices:
            raise ValueError(f"{projection} has no weights")
    simulation.refill(contents)
    for name, stream in _streams(simulation).items():
        position = facts[f"{name}_position"]
        if arrays[name].shape != (624,) or not 0 <= position <= 624:
            raise ValueError("the random state is damaged")
        stream.state.set_state(("MT19937", arrays[name], position, 0, 0.0))
    simulation.assigned.update(projections[index] for index in facts["assigned"])
    simulation.trained, simulation.keeps_given_weights = (
        facts["trained"],
        facts["keeps_given_weights"],
    )
    simulation.training_source, simulation.shown_patterns = (
        facts["training_source"],
        facts["cpname"],
    )
