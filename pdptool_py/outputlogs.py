"""`setoutputlog`: joins a network's events to a log file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdptool_py.errors import OptionError, require, suggest
from pdptool_py.formats.logs import BinaryLog, LogOnDisk, TextLog, plot_log, set_aside
from pdptool_py.model.options import UNITS
from pdptool_py.model.values import Option, arguments, table
from pdptool_py.programs.base import PROCESSES, Program
from pdptool_py.running.logs import Log, log_object
from pdptool_py.running.observers import Observer
from pdptool_py.running.request import process_named, usual_unit

if TYPE_CHECKING:
    from pdptool_py.network import Network


def _objects(given: Any) -> tuple[str, ...]:
    names: Any = re.findall(r"[^\s,]+", given) if isinstance(given, str) else given
    if getattr(names, "dtype", None) == "O":  # a script's cell array that is not a row
        names = names.ravel("F").tolist()
    if not (isinstance(names, list | tuple) and names and all(isinstance(n, str) for n in names)):
        raise OptionError(f"objects must be a list of names such as 'tss', not {given!r:.80}.")
    return tuple(names)


ARGUMENTS = table(
    Option("file", "text", None, "The log's file"),
    Option("process", "choice", None, "What to log; train by default", choices=PROCESSES),
    Option("frequency", "choice", None, "One row after each; epoch by default", choices=UNITS),
    Option("objects", "other", None, "The columns; epochno and tss by default", convert=_objects),
    Option("status", "flag", True, "on, or off to pause the log"),
    Option("writemode", "choice", None, "Binary for .mat, else text", choices=("text", "binary")),
    Option("plot", "flag", None, "After each run, draw the log in FILE.png"),
)


def _defaults(program: Program, path: Path) -> dict[str, Any]:
    return {
        "process": program.processes[0],
        "frequency": usual_unit(program),
        "objects": program.logged,
        "writemode": "binary" if path.suffix.lower() == ".mat" else "text",
        "plot": False,
    }


@dataclass
class OpenLog:
    settings: Mapping[str, Any]
    log: Log
    file: LogOnDisk
    finish: Callable[[Network], None]
    observer: Observer | None = None  # while it is on


def set_output_log(
    network: Network, logs: dict[Path, OpenLog], pairs: Sequence[Any], keywords: Mapping[str, Any]
) -> None:
    frequency = replace(ARGUMENTS["frequency"], choices=network.program.units)
    given = arguments("setoutputlog", ARGUMENTS | table(frequency), pairs, keywords)
    if not given["file"]:
        raise OptionError("setoutputlog needs a file.")
    path = Path(given["file"]).resolve()
    defaults = _defaults(network.program, path)
    settings = {name: given[name] for name in defaults if given[name] is not None}
    old = logs.get(path)
    if old is not None:
        old.finish(network)  # a callback may get here with rows still unwritten
    if old is None and not given["status"] and not settings:
        names = [each.name for each in logs]
        raise OptionError(f"There is no log {given['file']!r}. {suggest(path.name, names)}")
    same = old is not None and old.file.is_at(path) and settings.items() <= old.settings.items()
    if old is None or (given["status"] and not same):
        logs[path] = _open(network, path, {**(old.settings if old else defaults), **settings})
        if old is not None:
            _switch(network, old, False)
    _switch(network, logs[path], given["status"])


def _switch(network: Network, log: OpenLog, on: bool) -> None:
    if log.observer is not None and not on:
        log.observer.close()
        log.observer = None
    elif log.observer is None and on:
        log.observer = network.observe(
            log.log.add_row,
            process=log.settings["process"],
            granularity=log.settings["frequency"],
            on_end=log.finish,
            report=f"Log {log.file.path.name}",
        )


def _open(network: Network, path: Path, settings: Mapping[str, Any]) -> OpenLog:
    process_named(settings["process"], network.program)
    objects = [log_object(network, name) for name in settings["objects"]]
    widths = {each.variable: each.width for each in objects}
    if len(widths) < len(objects):
        raise OptionError("The log's objects must all differ.")
    if settings["plot"]:
        require("matplotlib", "plot")
        set_aside(Path(f"{path}.png"))
    file = (BinaryLog if settings["writemode"] == "binary" else TextLog)(path, widths)
    log = Log(objects, file)

    def finish(_: Network) -> None:
        if log.flush() and settings["plot"]:
            plot_log(Path(f"{file.path}.png"), file.read(), widths)

    return OpenLog(settings, log, file, finish)
