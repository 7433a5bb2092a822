"""`loadpattern`: fits patterns to a network, names them, and says what they are for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pdptool_py.errors import FileError, OptionError, PatternError, suggest
from pdptool_py.files import FilePath
from pdptool_py.formats.patterns import read_patterns
from pdptool_py.model.fitting import fitted
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.probes import Probes, clamped_patterns, input_patterns, probes_in
from pdptool_py.programs.base import PROCESSES, TEST, TRAIN
from pdptool_py.running.request import process_named
from pdptool_py.running.simulation import Simulation


def load_patterns(
    simulation: Simulation, source: Any, setname: str | None, usefor: str | None
) -> Patterns:
    is_file = isinstance(source, str | os.PathLike)
    origin = os.path.realpath(source) if is_file else ""
    is_reload = is_file and origin == simulation.training_source
    if usefor is None and not is_reload and (loaded := _loaded_by_user(simulation)):
        raise OptionError(
            f"There are {loaded} patterns already, so say what these are for: "
            "usefor='train', 'test' or 'both'."
        )
    uses = simulation.program.processes
    if usefor is not None and usefor != "both":
        uses = (PROCESSES[process_named(usefor, simulation.program)],)
    patterns = _read(simulation, source) if is_file else _fit(simulation, source, "train" in uses)
    with simulation.lock:
        default = Path(source).stem if is_file else usefor if usefor in PROCESSES else "patterns"
        name = _name_for_set(simulation, setname, default, uses)
        simulation.patterns[name] = patterns
        if "train" in uses:
            simulation.trainopts["trainset"], simulation.training_source = name, origin
        if "test" in uses:
            simulation.testopts["testset"] = name
    return patterns


def patterns_to_test(simulation: Simulation, given: Any) -> Patterns:
    """A loaded set by its name, or any patterns."""
    if not isinstance(given, str):
        if simulation.program.learns and (probes := probes_in(given)):
            given = _probing(simulation, probes)
        return _fit(simulation, given, for_training=False)
    if given not in simulation.patterns:
        raise PatternError(
            f"No patterns are named {given!r}. {suggest(given, simulation.patterns)} "
            "Load a file with loadpattern, and put a sequence of symbols in a list."
        )
    return simulation.patterns[given]


def _probing(simulation: Simulation, probes: Probes) -> Patterns:
    program, pools = simulation.program, simulation.pool
    if program.pattern_layout == "events":
        like = simulation.patterns_for(TEST) or simulation.patterns_for(TRAIN)
        return clamped_patterns(probes, pools, like, simulation.testopts["nintervals"])
    has_dont_care = "tmax" in program.test_options
    return input_patterns(probes, pools, 0 if has_dont_care else program.widths(pools)[1])


def _loaded_by_user(simulation: Simulation) -> str | None:
    """The kind of patterns that loading others for both uses would displace."""
    if simulation.training_source is not None:
        return "training"
    is_held_out = simulation.testopts["testset"] not in ("", simulation.trainopts.get("trainset"))
    return "test" if simulation.program.learns and is_held_out else None


def _fit(simulation: Simulation, given: Any, for_training: bool = True) -> Patterns:
    program, pools = simulation.program, simulation.pool
    if not isinstance(given, Patterns):
        if not isinstance(given, Iterable):
            raise PatternError(f"{given!r:.40} is not patterns.")
        is_whole = isinstance(given, Mapping) or hasattr(given, "shape")
        given = program.patterns_from(given if is_whole else list(given), pools)
    if not for_training:
        given = program.for_testing(given, pools)
    patterns = fitted(given, pools)
    program.check_patterns(patterns, pools)
    return patterns


def _read(simulation: Simulation, path: FilePath) -> Patterns:
    program, pools = simulation.program, simulation.pool
    program.check_network(pools)
    patterns = read_patterns(path, program.pattern_layout, pools, program.widths(pools))
    try:
        return _fit(simulation, patterns)
    except PatternError as error:
        raise FileError(path, str(error)) from None


def _name_for_set(
    simulation: Simulation, given: str | None, default: str, uses: Sequence[str]
) -> str:
    """A name that does not displace the set that the other process is using."""
    in_use = {"train": simulation.trainopts.get("trainset"), "test": simulation.testopts["testset"]}
    taken = {name for process, name in in_use.items() if process not in uses}
    if given and given in taken:
        other = "test" if "train" in uses else "training"
        raise OptionError(f"{given!r} is the name of the {other} set. Choose another setname.")
    return given or (f"{default}_{uses[0]}" if default in taken else default)
