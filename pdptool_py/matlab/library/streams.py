"""The console and open files: `disp`, `fprintf`, `fopen` and their kin."""

from __future__ import annotations

import itertools
import sys
from typing import IO

from pdptool_py.matlab.core.arguments import choice
from pdptool_py.matlab.core.display import untitled
from pdptool_py.matlab.core.printf import formatted
from pdptool_py.matlab.core.values import MatlabError, Value, integer, is_char, text
from pdptool_py.matlab.library.conversions import scanned
from pdptool_py.matlab.library.disk import on_path
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.session import session

FORMATS = ("short", "long", "compact", "loose", "default")


def stream_of(handle: Value) -> IO[str]:
    streams = {1: sys.stdout, 2: sys.stderr} | session().open_files
    if integer(handle) not in streams:
        raise MatlabError("this file is not open; did fopen fail?", "MATLAB:badfid_mx")
    return streams[integer(handle)]


@function("nothing", "disp", "display", **PLAIN)
def disp(value: Value) -> None:
    sys.stdout.write(untitled(value, session().long_format))


@function("nothing", **PLAIN)
def fprintf(first: Value, *rest: Value) -> None:
    if is_char(first):
        sys.stdout.write(formatted(first, rest))
    elif rest:
        stream_of(first).write(formatted(rest[0], rest[1:]))


@function("nothing", **PLAIN)
def format_(*words: Value) -> None:
    for word in [choice(word, *FORMATS) for word in words or ["short"]]:
        if word not in ("compact", "loose"):
            session().long_format = word == "long"


@function("number", **PLAIN)
def fopen(name: Value, mode: Value = "r") -> Value:
    access = choice(text(mode).replace("t", "").replace("b", ""), "r", "w", "a", "r+", "w+", "a+")
    path, files = on_path(name) if access == "r" else text(name), session().open_files
    handle = next(k for k in itertools.count(3) if k not in files)
    try:
        files[handle] = open(path, access, encoding="utf-8", newline="\n")  # noqa: SIM115
    except OSError as error:
        return -1, error.strerror
    return handle, ""


@function("nothing", **PLAIN)
def fclose(handle: Value) -> Value:
    files = session().open_files
    for key in list(files) if is_char(handle) and choice(handle, "all") else [integer(handle)]:
        stream_of(key).flush()
        if key in files:
            files.pop(key).close()
    return 0


@function(**PLAIN)
def fgets(handle: Value) -> Value:
    return stream_of(handle).readline() or -1


@function(**PLAIN)
def fgetl(handle: Value) -> Value:
    line = stream_of(handle).readline()
    return line.removesuffix("\n").removesuffix("\r") if line else -1


@function("bool")
def feof(handle: Value) -> bool:
    stream = stream_of(handle)
    place = stream.tell()
    ended = not stream.read(1)
    stream.seek(place)
    return ended


@function("nothing", **PLAIN)
def frewind(handle: Value) -> None:
    stream_of(handle).seek(0)


@function(**PLAIN)
def fscanf(handle: Value, template: Value, size: Value = None) -> Value:
    stream = stream_of(handle)
    place = stream.tell()
    source, wanted = "", 256
    while True:  # read ahead only as far as the conversions reach
        more = stream.read(wanted)
        source, wanted = source + more, wanted * 4
        values, conversions, used = scanned(source, template, size)
        if not more or len(source) - used > 128:
            break
    stream.seek(place)
    stream.read(used)
    return values, conversions
