"""`pdptool port`: translate MATLAB files to Python."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from pdptool_py.cli.writing import add_force_argument, write_all
from pdptool_py.errors import FileError, PDPError
from pdptool_py.matlab.checking import check
from pdptool_py.matlab.observing import Observer
from pdptool_py.matlab.porting import Port, files_under, port
from pdptool_py.matlab.runner import run_in
from pdptool_py.matlab.session import Session
from pdptool_py.matlab.translate.writer import Facts

INCOMPLETE = 1
MOST_DIFFERENCES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", type=Path, help="a .m file, or a folder of them")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="the .py file or the folder to write (default: beside the source); - prints",
    )
    types = parser.add_mutually_exclusive_group()
    types.add_argument(
        "--observe",
        nargs="*",
        type=Path,
        metavar="SCRIPT",
        help="run these scripts (default: the source), and write for the types that they show",
    )
    types.add_argument(
        "--general", action="store_true", help="write code that takes any types, as `run` does"
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="run each script and its port from one seed, and compare their variables and output",
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    # In `port --observe script.m`, the option takes the file.
    source, output = arguments.source or next(iter(arguments.observe or ()), None), arguments.output
    if source is None:
        raise PDPError("Name the .m file or the folder to port.")
    root = source if source.is_dir() else None
    paths = files_under(root) if root else [source]
    if not paths or not paths[0].exists():
        raise FileError(source, "there is no .m file here")
    if arguments.check and str(output) == "-":
        raise PDPError("--check runs the files that it writes, so it cannot go with -o -.")
    if root and arguments.observe == []:
        raise PDPError("For a folder, --observe needs the scripts to run: --observe SCRIPT.m")
    facts = None if arguments.observe is None else _observed(arguments.observe or paths)
    result = port(paths, root, arguments.general, facts)
    targets = _targets(result, source, output)
    if str(output) == "-":
        sys.stdout.write("\n\n".join(result.python.values()))
    else:
        write_all({targets[x]: y.encode() for x, y in result.python.items()}, arguments.force)
    for path, notes in result.notes.items():
        for note in notes:
            print(f"{path}, line {note.line}: {note.text}", file=sys.stderr)
    is_whole = not any(note.fatal for notes in result.notes.values() for note in notes)
    if arguments.check:
        scripts = [x for x in result.scripts if x in paths]
        if not scripts:
            raise FileError(source, "there is nothing to check: port a script that calls this")
        for script in scripts:
            is_whole &= _agrees(script, targets[script])
    return 0 if is_whole else INCOMPLETE


def _observed(scripts: list[Path]) -> Facts:
    observer = Observer()
    with redirect_stdout(sys.stderr):
        for script in scripts:
            run_in(Session(script.stem, observer=observer), script)
    return observer.facts


def _targets(result: Port, source: Path, output: Path | None) -> dict[Path, Path]:
    is_file = output is not None and output.suffix == ".py" and not source.is_dir()
    folder = (
        output.parent
        if output and is_file
        else output or (source if source.is_dir() else source.parent)
    )
    targets = {path: folder / place for path, place in result.places.items()}
    if output and is_file and source in targets:
        targets[source] = output
    if len(set(targets.values())) < len(targets):
        raise FileError(folder, "two of the files would be ported to one name; choose another")
    return targets


def _agrees(script: Path, ported: Path) -> bool:
    outcome, differences = check(script, ported)
    if outcome.failure:
        print(f"{script} is not checked, because it stops: {outcome.failure}")
    elif differences:
        print(f"{ported} differs from {script}:", *differences[:MOST_DIFFERENCES], sep="\n  ")
    else:
        lines = len(outcome.printed.splitlines())
        counts = f"{len(outcome.variables)} variables, {lines} lines of output"
        print(f"{ported} agrees with {script}: {counts}")
    return not (outcome.failure or differences)
