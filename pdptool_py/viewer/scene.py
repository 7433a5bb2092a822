"""The network as the page draws it: its design, its options and its present values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pdptool_py import Network
from pdptool_py.model.options import Options
from pdptool_py.model.wiring import Pool
from pdptool_py.programs.base import PROCESSES
from pdptool_py.viewer.feed import number, packed
from pdptool_py.viewer.layout import rows_of
from pdptool_py.viewer.lesions import outlets
from pdptool_py.viewer.sequences import current_step, symbols_at
from pdptool_py.viewer.settings import granularities, tabs_for, written_value
from pdptool_py.viewer.typed import hint

MOST_UNITS = 4000  # of one pool that are drawn


def design(network: Network) -> dict[str, Any]:
    program = network.program
    return {
        "name": network.name,
        "type": network.type,
        "pools": [_pool(network, pool) for pool in network.pool],
        "rows": [[pool.index for pool in row] for row in rows_of(network.pool)],
        "projections": [
            {"from": each.sender.index, "to": each.receiver.index, "copies": not each.has_weights}
            for each in network.pool.projections()
        ],
        "processes": program.processes,
        "tabs": tabs_for(network),
        "hint": hint(network),
        "has_dont_care": "tmax" in network.trainopts,
        "meanings": {name: getattr(Network, name).__doc__ for name in program.quantities},
        "step_name": "step" if program.units[0] == "pattern" else program.units[0],
        "vectors": program.vectors,
        "matrices": program.matrices,
        "granularities": granularities(network),
        "options": {
            "train": _fields(network, network.trainopts),
            "test": _fields(network, network.testopts),
        },
    }


def _pool(network: Network, pool: Pool) -> dict[str, Any]:
    outputs = network.program.outputs(network.pool)
    return {
        "name": pool.name,
        "type": pool.type,
        "nunits": pool.nunits,
        "shown": min(pool.nunits, MOST_UNITS),
        "labels": pool.unames[:MOST_UNITS],
        "has_target": "target" in network.program.vectors and pool in outputs,
        "can_lesion": bool(outlets(network, pool)),
    }


def _fields(network: Network, options: Options) -> list[dict[str, Any]]:
    names = [(name, name) for name in network.patterns]
    names += [("", "none")] if network.program.own_input is not None or not names else []
    sets = {f"{process}set": names for process in PROCESSES}
    return [
        {
            "name": name,
            "kind": "choice" if name in sets else option.kind,
            "choices": sets.get(name, option.choices),
            "help": option.help,
        }
        for name, option in options.table.items()
    ]


def option_values(network: Network) -> Mapping[str, Any]:
    return {
        process: {name: written_value(value) for name, value in options.items()}
        for process, options in zip(PROCESSES, (network.trainopts, network.testopts), strict=True)
    }


def values(network: Network) -> dict[str, Any]:
    program = network.program
    step = current_step(network)
    return {
        "vectors": {
            name: [packed(network.peek(pool, name)[:MOST_UNITS]) for pool in network.pool]
            for name in program.vectors
        },
        "quantities": {name: number(getattr(network, name)) for name in program.quantities},
        "seed": network.seed,
        "process": network.place.process,
        "cpname": network.cpname,
        "step": step and step.place,
        "steps": step and step.length,
        "symbols": step and symbols_at(step.patterns, step.row),
    }
