"""Reading columns of text and numbers: `textscan` and its older kin."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Sequence

import numpy as np

from pdptool_py.errors import PDPWarning
from pdptool_py.matlab.core.arguments import choice, named_options
from pdptool_py.matlab.core.joining import joined
from pdptool_py.matlab.core.printf import unescaped
from pdptool_py.matlab.core.values import (
    MatlabError,
    UnsupportedError,
    Value,
    holds,
    integer,
    is_char,
    number,
    objects,
    text,
    texts,
    tidy,
)
from pdptool_py.matlab.library.conversions import NUMBER
from pdptool_py.matlab.library.disk import fileread
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.library.streams import stream_of

OPTIONS = {"delimiter": "", "headerlines": 0, "commentstyle": "", "multipledelimsasone": False}
OPTIONS |= {"collectoutput": False}
CONVERSION = re.compile(r"\s*%(\*?)(f64|d32|[fnds]|\[\^\\n\])(?!\d)\s*")


def _conversions(template: str) -> list[tuple[bool, str]]:
    """Whether each field is kept, and its letter. `[` is the rest of the line."""
    if rest := CONVERSION.sub("", template).removesuffix(r"\n").strip():
        raise UnsupportedError(f"{rest!r} is not supported in this format (only %f, %d and %s)")
    return [(not skipped, letter[0]) for skipped, letter in CONVERSION.findall(template)]


def _fields(line: str, chosen: dict[str, Value], most: int) -> list[str]:
    marks = re.escape(unescaped("".join(texts(chosen["delimiter"]))))
    if not marks:
        return line.split(None, most - 1)
    repeat = "+" * holds(chosen["multipledelimsasone"])
    fields = re.split(f"[{marks}]{repeat}", line.lstrip(" "), maxsplit=max(most - 1, 0))
    return [field.lstrip(" \t") for field in (fields if fields[-1] else fields[:-1])]


def _columns(source: str, template: str, chosen: dict[str, Value], blank: float) -> list[Value]:
    """Every field must fit, where MATLAB would stop in silence at the first that does not."""
    conversions = _conversions(template)
    if not conversions:
        raise UnsupportedError("an empty format is not supported here")
    columns: list[list[Value]] = [[] for _ in conversions]
    most = len(conversions) * (conversions[-1][1] == "[")
    skipped, mark, place = integer(chosen["headerlines"]), text(chosen["commentstyle"]), 0
    for line_number, line in enumerate(re.split("\r?\n", source)[skipped:], skipped + 1):
        content = line.partition(mark)[0] if mark else line
        for field in _fields(content, chosen, most) if content.strip() else []:
            value: Value = field
            if conversions[place][1] not in "s[":
                if field.strip() and not re.fullmatch(NUMBER, field.strip()):
                    raise UnsupportedError(f"{field!r}, in line {line_number}, is not a number")
                value = float(field) if field.strip() else blank
            columns[place].append(value)
            place = (place + 1) % len(conversions)
    return [
        tidy(objects(column, (len(column), 1)) if letter in "s[" else np.reshape(column, (-1, 1)))
        for column, (kept, letter) in zip(columns, conversions, strict=True)
        if kept
    ]


@function(**PLAIN)
def textscan(source: Value, template: Value, *pairs: Value) -> Value:
    chosen = named_options(pairs, **OPTIONS, emptyvalue=math.nan)
    content = text(source) if is_char(source) else stream_of(source).read()
    columns = _columns(content, text(template), chosen, number(chosen["emptyvalue"]))
    letters = [letter for kept, letter in _conversions(text(template)) if kept]
    if "d" in letters:
        warnings.warn("textscan's %d gives doubles here, not int32", PDPWarning, stacklevel=1)
    results: list[Value] = []
    for place, column in enumerate(columns):
        if place and letters[place] == letters[place - 1] and holds(chosen["collectoutput"]):
            results[-1] = joined([results[-1], column], 1)
        else:
            results.append(column)
    return results


def _outputs(source: str, template: Value, pairs: Sequence[Value], nargout: int) -> Value:
    chosen = named_options(pairs, **OPTIONS, emptyvalue=0)
    if chosen["commentstyle"]:
        marks = {"matlab": "%", "shell": "#", "c++": "//"}
        chosen["commentstyle"] = marks[choice(chosen["commentstyle"], *marks)]
    columns = _columns(source, text(template), chosen, number(chosen["emptyvalue"]))
    if len(columns) != max(nargout, 1):
        raise MatlabError(f"the format reads {len(columns)} columns, so it needs as many outputs")
    return tuple(columns)


@function(**PLAIN)
def strread(source: Value, template: Value, *pairs: Value, nargout: int = 1) -> Value:
    return _outputs(text(source), template, pairs, nargout)


@function(**PLAIN)
def textread(name: Value, template: Value, *pairs: Value, nargout: int = 1) -> Value:
    return _outputs(fileread(name), template, pairs, nargout)
