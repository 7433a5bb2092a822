"""The text of `.net` files: MATLAB assignments to `net`, read as data. Nothing in one is run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pdptool_py.errors import FileError
from pdptool_py.files import FilePath, check_not_input, replacing
from pdptool_py.matlab_parser import parse_file, tree
from pdptool_py.matlab_parser.data import DataReader, Record
from pdptool_py.matlab_parser.statements import MAX_BYTES

VERSION = 1
HEADER = "A network saved by pdptool-py, format"


def read_net(path: FilePath) -> Record:
    """The struct `net` that the file describes."""
    reader = DataReader(path)
    for statement in parse_file(path):
        if isinstance(statement, tree.Assign):
            reader.assignment(statement)
        elif isinstance(statement, tree.Comment):
            saved = re.match(rf" {HEADER} (\d{{1,9}})", statement.text)
            if saved and int(saved[1]) > VERSION:
                raise FileError(path, "a later release of pdptool-py wrote this file; upgrade")
        elif not isinstance(statement, tree.Blank | tree.Declare):
            cause = "a .net file holds only assignments and % comments; commands go in a .m script"
            raise FileError(path, cause, statement.line)
    values, lines = reader.variables.values, reader.variables.lines
    nets = values.get("net", [Record(1)])
    if not (isinstance(nets, list) and len(nets) == 1):
        raise FileError(path, "net must be one struct", lines["net"])
    (net,) = nets
    if "pool" in values and "pool" not in net.values:
        net.values["pool"], net.lines["pool"] = values["pool"], lines["pool"]
    elif "pool" in reader.unread:
        cause = "the file sets both pool and net.pool; use one of them throughout"
        raise FileError(path, cause, lines["pool"])
    for name in sorted(reader.unread - {"net", "pool"}):
        if isinstance(values[name], list):
            cause = f"{name} never becomes part of net. Is the name misspelt, or in capitals?"
            raise FileError(path, cause, lines[name])
    return net


def write_net(path: FilePath, net: Mapping[str, Any]) -> None:
    """Write a struct: a mapping whose values may be mappings, or lists of them, in turn."""
    lines = [f"% {HEADER} {VERSION}.", *_assignments("net", net)]
    content = "".join(f"{line}\n" for line in lines).encode()
    if len(content) > MAX_BYTES:
        raise ValueError("these weights are too many for a .net file; save a checkpoint instead")
    check_not_input(path, own_kind=".net")
    with replacing(path) as file:
        file.write(content)


def _assignments(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _assignments(f"{name}.{key}", item)
    elif isinstance(value, list):
        for place, item in enumerate(value, 1):
            yield from [""] * (name.count(".") == 1)
            yield from _assignments(f"{name}({place})", item)
    else:
        yield f"{name} = {_spelling(value)};"


def _spelling(value: Any) -> str:
    if isinstance(value, str):
        if not value.isprintable():
            raise ValueError(f"{value!r} has a character that a MATLAB string cannot hold")
        return "'{}'".format(value.replace("'", "''"))
    if isinstance(value, tuple):
        return f"{{{', '.join(map(_spelling, value))}}}"
    if isinstance(value, np.ndarray):
        rows = (" ".join(map(_spelling, row)) for row in np.atleast_2d(value).tolist())
        return "[{}]".format(";\n    ".join(rows))
    return repr(float(value)).removesuffix(".0").replace("nan", "NaN").replace("inf", "Inf")
