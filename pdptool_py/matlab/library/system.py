"""Errors, warnings, clocks and the person at the keyboard."""

from __future__ import annotations

import calendar
import importlib
import os
import re
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout

import numpy as np

from pdptool_py.errors import PDPWarning
from pdptool_py.matlab.core.arguments import choice
from pdptool_py.matlab.core.printf import formatted
from pdptool_py.matlab.core.values import (
    MatlabError,
    Struct,
    Value,
    count,
    holds,
    is_char,
    number,
    text,
    vector,
)
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.session import session


class Quit(SystemExit):
    """`exit` or `quit`. A script's `return` is a plain SystemExit, and ends only that script."""


def _message(arguments: Sequence[Value]) -> tuple[str, str]:
    """The message and identifier in the arguments of `error` or `warning`."""
    first, *rest = arguments
    if isinstance(first, Struct):
        return text(first.message), text(vars(first).get("identifier", ""))
    if rest and re.fullmatch(r"[\w-]+(:[\w-]+)+", text(first)):
        return formatted(rest[0], rest[1:]), text(first)
    return formatted(first, rest) if rest else text(first), ""


@function("nothing", "error", "rethrow", "throw", **PLAIN)
def error(*arguments: Value) -> None:
    if count(arguments[0]):
        raise MatlabError(*_message(arguments))


@function("any", "MException", **PLAIN)
def exception(identifier: Value, template: Value, *values: Value) -> Value:
    return Struct(identifier=text(identifier), message=formatted(template, values))


function("text", "getReport")(lambda caught: text(caught.message))


@function("nothing", **PLAIN)
def assert_(condition: Value, *message: Value) -> None:
    if not holds(condition):
        raise MatlabError(*_message(message or ["Assertion failed."]))


@function("nothing", **PLAIN)
def warning(*arguments: Value) -> None:
    if is_char(arguments[0]) and arguments[0] in ("on", "off"):
        if arguments[1:] in ((), ("all",)):
            session().warnings_on = arguments[0] == "on"
    elif session().warnings_on:
        warnings.warn(_message(arguments)[0], PDPWarning, stacklevel=1)


@function("nothing", **PLAIN)
def tic(*, nargout: int = 1) -> Value:
    if not nargout:
        session().started = time.perf_counter()
    return time.perf_counter()


@function("nothing", **PLAIN)
def toc(since: Value = None, *, nargout: int = 1) -> Value:
    started = session().started if since is None else number(since)
    if started is None:
        raise MatlabError("toc needs an earlier tic")
    if not nargout:
        print(f"Elapsed time is {time.perf_counter() - started:f} seconds.")
    return time.perf_counter() - started


@function("numbers", **PLAIN)
def clock() -> Value:
    now = time.time()
    return np.array([*time.localtime(now)[:5], now % 60])


@function("number", **PLAIN)
def etime(later: Value, earlier: Value) -> Value:
    def seconds(moment: Value) -> float:
        *whole, second = vector(moment).tolist()
        return float(calendar.timegm((*map(int, whole), 0)) + second)

    return seconds(later) - seconds(earlier)


function("number", "cputime", **PLAIN)(lambda: time.process_time())
function("text", "date")(lambda: time.strftime("%d-%b-%Y"))
function("bool", "ispc")(lambda: sys.platform == "win32")
function("bool", "ismac")(lambda: sys.platform == "darwin")
function("bool", "isunix")(lambda: os.name == "posix")
function("text", "getenv")(lambda name: os.environ.get(text(name), ""))
function("nothing", "clc", "home", "beep", "more", "echo", "drawnow", "shg", **PLAIN)(
    lambda *_: None
)

DAYS_TO_1970 = 719529
DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "dddd": "%A"}
DATE_PARTS |= {"ddd": "%a", "dd": "%d", "HH": "%H", "MM": "%M", "SS": "%S", "%": "%%"}


@function("number", **PLAIN)
def now() -> Value:
    return DAYS_TO_1970 + (time.time() + time.localtime().tm_gmtoff) / 86400


@function("text")
def datestr(days: Value, style: Value = "dd-mmm-yyyy HH:MM:SS") -> str:
    if not is_char(style):
        style = {"30": "yyyymmddTHHMMSS", "31": "yyyy-mm-dd HH:MM:SS"}[
            choice(f"{style:g}", "30", "31")
        ]
    moment = time.gmtime(round((number(days) - DAYS_TO_1970) * 86400))
    return time.strftime(re.sub("|".join(DATE_PARTS), lambda x: DATE_PARTS[x[0]], style), moment)


@function("nothing", **PLAIN)
def pause(seconds: Value = None) -> None:
    if not (sys.stdin and sys.stdin.isatty()) or is_char(seconds):
        return  # nobody is watching
    sys.stdout.flush()
    if seconds is None:
        sys.stdin.readline()
    else:
        time.sleep(number(seconds))


@function("nothing", "exit", "quit", **PLAIN)
def exit_(status: Value = 0) -> None:
    raise Quit(0 if is_char(status) else int(number(status)))


@function("nothing", **PLAIN)
def launchnet(*_: Value) -> None:
    has_display = (
        sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    )
    if has_display and ((sys.stdin and sys.stdin.isatty()) or "ipykernel" in sys.modules):
        with redirect_stdout(sys.stderr):
            importlib.import_module("pdptool_py").launchnet()
