"""What a name that is not a variable refers to: a command, a user's file, an example..."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal

from pdptool_py import commands
from pdptool_py.matlab.bundled import example_names
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab_parser import parse_file, tree

Kind = Literal["command", "function", "script", "example", "special", "library", "unknown"]

# Functions that see the caller's variables, so the translator writes each in its own way.
SPECIAL = {"clear", "clearvars", "eval", "exist", "input", "load", "run", "save", "str2num", "who"}
SPECIAL |= {"mfilename", "nargin", "narginchk", "nargout"}


@cache
def command_names() -> frozenset[str]:
    """PDPTool's commands. Python's own additions have an underscore in their names."""
    public = inspect.getmembers(commands, inspect.isfunction)
    names = {name for name, command in public if command.__module__ == commands.__name__}
    return frozenset(name for name in names if "_" not in name) - {"current", "example", *FUNCTIONS}


@dataclass
class Source:
    path: Path
    statements: list[tree.Statement]

    @property
    def opening(self) -> list[tree.Comment]:
        """The comments that the file starts with."""
        first = takewhile(lambda x: isinstance(x, tree.Comment), self.statements)
        return [x for x in first if isinstance(x, tree.Comment)]

    @property
    def main(self) -> tree.Function | None:
        """The function that a function file defines. A script has None."""
        code = (x for x in self.statements if not isinstance(x, tree.Comment | tree.Blank))
        first = next(code, None)
        return first if isinstance(first, tree.Function) else None

    @property
    def functions(self) -> dict[str, tree.Function]:
        """The file's functions. MATLAB knows a function file's first one by the file's name."""
        found = (x for x in self.statements if isinstance(x, tree.Function))
        return {self.path.stem if x is self.main else x.name: x for x in found}

    @property
    def script(self) -> list[tree.Statement]:
        return [x for x in self.statements if not isinstance(x, tree.Function)]


class Project:
    """The folders in which a file's calls are looked for."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(folders))
        self.has_path = len(self.folders) > 1  # files may be in folders that addpath gave
        self.effects: dict[tree.Function, int] = {}
        self._files: dict[str, Path | None] = {}
        self._sources: dict[Path, Source] = {}

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(path, parse_file(path))
        return self._sources[path]

    def file(self, name: str) -> Path | None:
        if name not in self._files:
            places = (x / inner / f"{name}.m" for x in self.folders for inner in ("private", ""))
            self._files[name] = next((path for path in places if _is_file(path)), None)
        return self._files[name]

    def kind(self, name: str, has_arguments: bool) -> Kind:
        """A user's file hides MATLAB's function, but never a command: it may be PDPTool's own."""
        if name in command_names():
            return "command"
        if name in SPECIAL:
            return "special"
        if name != "launchnet" and (path := self.file(name)):
            if self.source(path).main is not None:
                return "function"
            if not (has_arguments and name in FUNCTIONS):
                return "script"
        if not has_arguments and name in example_names():
            return "example"
        return "library" if name in FUNCTIONS else "unknown"

    def add_folders_of(self, source: Source) -> None:
        """Follow each `addpath` that names its folders outright."""
        for node in tree.walk(source.statements):
            if isinstance(node, tree.Index) and tree.root_name(node) == "addpath":
                self.has_path = True
                for given in node.arguments:
                    self.folders += _named_folders(given, source.path.parent)
        self._files.clear()

    def reaches(self, start: Path, goal: Path) -> bool:
        """Whether one function file calls another, directly or not."""
        seen, waiting = {start}, [start]
        while waiting:
            nodes = tree.walk(self.source(waiting.pop()).statements)
            names = {node.name for node in nodes if isinstance(node, tree.Name | tree.Handle)}
            found = {path for name in names if (path := self.file(name))} - seen
            seen |= found
            waiting += found
        return goal in seen


def _is_file(path: Path) -> bool:
    """On macOS and Windows too, the letter case must match, as it must for MATLAB."""
    return path.is_file() and any(other.name == path.name for other in path.parent.iterdir())


def _named_folders(given: tree.Expression, here: Path) -> list[Path]:
    match given:
        case tree.Text(value=name):
            return [here / name] if (here / name).is_dir() else []
        case tree.Index(base=tree.Name(name="genpath"), arguments=[tree.Text(value=name)]):
            found = FUNCTIONS["genpath"].call(str(here / name))
            return [Path(folder) for folder in found.split(FUNCTIONS["pathsep"].call()) if folder]
    return []
