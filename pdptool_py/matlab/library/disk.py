"""Whole files, folders and the search path."""

from __future__ import annotations

import glob
import os
import re
import shutil
from pathlib import Path

import numpy as np

from pdptool_py.errors import FileError
from pdptool_py.files import naming_failures, read_text, replacing
from pdptool_py.formats.matfile import is_mat
from pdptool_py.matlab.bundled import EXAMPLES
from pdptool_py.matlab.core.arguments import choice, named_options
from pdptool_py.matlab.core.matfiles import read_variables
from pdptool_py.matlab.core.printf import formatted, unescaped
from pdptool_py.matlab.core.values import (
    Grid,
    Struct,
    Value,
    integer,
    is_char,
    matrix,
    objects,
    structs,
    text,
    texts,
)
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.session import session

MAX_TEXT_BYTES = 1_000_000_000


def found(name: str) -> Path | None:
    """The file of this name in the working folder or on the search path."""
    candidates = (folder / name for folder in [session().home, *session().folders, EXAMPLES])
    return next((path for path in candidates if os.path.isfile(path)), None)


def on_path(name: Value) -> str:
    """A file's name for a command, which looks in the working folder alone."""
    return str(found(text(name)) or name)


def file_to_load(name: str) -> Path:
    return (not Path(name).suffix and found(f"{name}.mat")) or found(name) or Path(name)


def _rows(lines: list[str], separator: str, skipped: int = 0) -> dict[int, list[str]]:
    numbered = enumerate(lines[skipped:], skipped + 1)
    return {k: re.split(separator, line.strip()) for k, line in numbered if line.strip()}


def _table(path: Path, rows: dict[int, list[str]]) -> Grid:
    table = np.zeros((len(rows), max(map(len, rows.values()), default=0)))
    for row, (line, words) in zip(table, rows.items(), strict=True):
        try:
            row[: len(words)] = [float(word or 0) for word in words]
        except ValueError as error:
            raise FileError(
                path, f"{str(error).rpartition(': ')[2]} is not a number", line
            ) from None
    return table


@function()
def load(name: Value, *words: Value) -> Value:
    path = file_to_load(text(name))
    names = [word for word in words if not (word[0] == "-" and choice(word, "-mat", "-ascii"))]
    if is_mat(path):
        variables = read_variables(path)
        return Struct(
            **{x: value for x, value in variables.items() if matches_any(x, names or ["*"])}
        )
    lines = [
        x.partition("%")[0].strip(" \t,;") for x in read_text(path, MAX_TEXT_BYTES).split("\n")
    ]
    rows = _rows(lines, r"[\s,;]+")
    width = len(next(iter(rows.values()), []))
    table = _table(path, rows)
    for line, row in rows.items():
        if len(row) != width:
            raise FileError(
                path, f"this row has {len(row)} numbers, and the first has {width}", line
            )
    return table


def matches_any(name: str, patterns: list[str]) -> bool:
    return any(re.fullmatch(re.escape(x).replace(r"\*", ".*"), name) for x in patterns)


@function("numbers", **PLAIN)
def dlmread(name: Value, delimiter: Value = "", row: Value = 0, column: Value = 0) -> Value:
    path = found(text(name)) or Path(text(name))
    lines = read_text(path, MAX_TEXT_BYTES).split("\n")
    first = next((line for line in lines[integer(row) :] if line.strip()), "")
    mark = unescaped(text(delimiter)) or next((x for x in ",;" if x in first), " ")
    separator = r"\s+" if mark == " " else f" *{re.escape(mark)} *"
    rows = _rows([line.rstrip().removesuffix(mark) for line in lines], separator, integer(row))
    return _table(path, {line: words[integer(column) :] for line, words in rows.items()})


function("numbers", "csvread", **PLAIN)(
    lambda name, row=0, column=0: dlmread(name, ",", row, column)
)


def write_bytes(name: str, content: bytes, append: bool) -> None:
    with naming_failures(name), open(name, "ab") if append else replacing(name) as file:
        file.write(content)


@function("nothing", **PLAIN)
def dlmwrite(name: Value, values: Value, *options: Value) -> None:
    rest = [x for x in options if not (is_char(x) and x == "-append")]
    pairs = ["delimiter", *rest] if len(rest) == 1 else rest
    chosen = named_options(pairs, delimiter=",", precision=5)
    precision = chosen["precision"]
    style = precision if is_char(precision) else f"%.{integer(precision)}g"
    mark = unescaped(chosen["delimiter"])
    lines = [mark.join(formatted(style, [x]) for x in row) + "\n" for row in matrix(values)]
    write_bytes(text(name), "".join(lines).encode(), len(rest) < len(options))


function("nothing", "csvwrite", **PLAIN)(lambda name, values: dlmwrite(name, values))


@function("text")
def fileread(name: Value) -> str:
    return read_text(found(text(name)) or text(name), MAX_TEXT_BYTES)


@function("spelt")
def fullfile(*parts: Value) -> Value:
    return re.sub("/+", "/", "/".join(filter(None, map(text, parts)))).replace("/", os.sep)


@function("text", later="text")
def fileparts(name: Value) -> Value:
    folder, file = os.path.split(text(name))
    stem, dot, extension = file.rpartition(".")
    return (folder, stem, dot + extension) if dot else (folder, file, "")


function("text", "filesep")(lambda: os.sep)
function("text", "pathsep")(lambda: os.pathsep)
function("text", "pwd")(lambda: os.getcwd())
function("bool", "isfile")(lambda name: os.path.isfile(text(name)))
function("bool", "isfolder", "isdir")(lambda name: os.path.isdir(text(name)))


@function("text")
def tempdir() -> str:
    import tempfile

    return tempfile.gettempdir() + os.sep


function("text", "tempname")(lambda: f"{tempdir()}tp{os.urandom(12).hex()}")


@function("nothing", **PLAIN)
def cd(folder: Value = ".") -> Value:
    before = os.getcwd()
    with naming_failures(text(folder)):
        os.chdir(os.path.expanduser(text(folder)))
    return before


@function("nothing", **PLAIN)
def mkdir(*parts: Value) -> Value:
    with naming_failures(fullfile(*parts)):
        os.makedirs(fullfile(*parts), exist_ok=True)
    return True, ""


def _matching(pattern: Value) -> list[str]:
    return sorted(glob.glob(glob.escape(text(pattern)).replace("[*]", "*")))


@function("nothing", **PLAIN)
def delete(*patterns: Value) -> None:
    for name in [name for pattern in patterns for name in _matching(pattern)]:
        with naming_failures(name):
            os.remove(name)


@function("nothing", **PLAIN)
def copyfile(source: Value, target: Value) -> Value:
    with naming_failures(text(source)):
        shutil.copy(text(source), text(target))
    return True


@function("nothing", **PLAIN)
def movefile(source: Value, target: Value) -> Value:
    with naming_failures(text(source)):
        shutil.move(text(source), text(target))
    return True


@function(**PLAIN)
def dir_(pattern: Value = ".") -> Value:
    place = text(pattern)
    names = [".", "..", *sorted(os.listdir(place))] if os.path.isdir(place) else None
    paths = _matching(place) if names is None else [os.path.join(place, x) for x in names]
    entries = [
        Struct(
            name=os.path.basename(path),
            folder=os.path.abspath(os.path.dirname(path)),
            bytes=float(os.path.getsize(path) if os.path.isfile(path) else 0),
            isdir=os.path.isdir(path),
        )
        for path in paths
    ]
    return structs(objects(entries, (-1, 1)), ["name", "folder", "bytes", "isdir"])


@function("text")
def genpath(top: Value) -> str:
    folders = []
    for folder, inner, _ in os.walk(text(top)):
        inner[:] = sorted(x for x in inner if x[0] not in ".@+" and x != "private")
        folders.append(folder + os.pathsep)
    return "".join(folders)


def _folders(lists: Value) -> list[Path]:
    names = [name for item in lists for name in texts(item)[0].split(os.pathsep)]
    return [Path(name).expanduser().resolve() for name in names if name and name[0] != "-"]


@function("nothing", **PLAIN)
def rmpath(*lists: Value) -> None:
    session().folders[:] = [x for x in session().folders if x not in _folders(lists)]


@function("nothing", **PLAIN)
def addpath(*lists: Value) -> None:
    rmpath(*lists)
    place = len(session().folders) if "-end" in lists else 0
    session().folders[place:place] = _folders(lists)
