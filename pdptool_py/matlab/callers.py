"""`evalin`, `assignin` and `inputname`, which use the variables of other code that is running.

The translator keeps the variables of a function that may be visited so in a `workspace` struct.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import dropwhile, takewhile
from types import FrameType

from pdptool_py.matlab import dynamic
from pdptool_py.matlab.core.arguments import choice
from pdptool_py.matlab.core.reading import position
from pdptool_py.matlab.core.values import MatlabError, Struct, UnsupportedError, Value, copy, text
from pdptool_py.matlab.session import session
from pdptool_py.matlab.translate.code import is_name, python_name
from pdptool_py.matlab.workspace import Workspace, refuse_hidden_functions


def evalin(where: Value, source: Value, nargout: int = 0) -> Value:
    workspace, is_base = _workspace(where)
    if nargout:
        return dynamic.evaluated(source, workspace, nargout, has_net=is_base)
    dynamic.eval(source, workspace, has_net=is_base)
    return None


def assignin(where: Value, name: Value, value: Value) -> None:
    if not is_name(word := text(name)):
        raise MatlabError(f"{word!r} is not a valid name for a variable")
    workspace, _ = _workspace(where)
    if frames := _frames_of(where):
        refuse_hidden_functions([python_name(word)], workspace, frames[0])
    workspace[python_name(word)] = copy(value)


def _is_script(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>"


def _frames_of(where: Value) -> list[FrameType]:
    """The code that uses that workspace, and all that called it."""
    frames = [x for x in dynamic.translated_frames() if x.f_code.co_name != "<lambda>"]
    # Scripts and `eval` work on the variables of the function that ran them.
    inside = list(dropwhile(_is_script, frames))
    if choice(text(where), "caller", "base") == "caller" and inside:
        return inside[1:]
    return list(takewhile(_is_script, reversed(frames)))[::-1]


def _workspace(where: Value) -> tuple[Workspace, bool]:
    """The variables, and whether they are those of the base workspace."""
    frames = _frames_of(where)
    is_base = all(map(_is_script, frames))
    if not frames:
        return session().base_variables, is_base
    if _is_script(frames[0]):
        return frames[0].f_globals, is_base
    variables = frames[0].f_locals.get("workspace")
    if not isinstance(variables, Struct):
        raise UnsupportedError(
            "evalin and assignin reach a caller only if it calls this function by name"
        )
    return vars(variables), is_base


def naming(function: Callable[..., Value], *names: str) -> Callable[..., Value]:
    """The function, with the names of its caller's variables at hand for `inputname`."""

    def named(*arguments: Value, **keywords: Value) -> Value:
        session().input_names.append(names)
        try:
            return function(*arguments, **keywords)
        finally:
            session().input_names.pop()

    return named


def inputname(place: Value) -> str:
    """It is empty for an argument that is not a variable, or that comes from Python."""
    names = session().input_names[-1] if session().input_names else ()
    return names[position(place)] if position(place) < len(names) else ""
