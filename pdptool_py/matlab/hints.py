"""The type hints of ported functions, and the checks that hold their callers to them.

A port is written for the types that its hints name. Other types might give a wrong answer, so
`checked` and `expect` refuse them. Users keep ported code, so a name here stays for good.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
import warnings
from collections.abc import Callable
from types import NoneType
from typing import Annotated, Any, NamedTuple, ParamSpec, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from pdptool_py.matlab.core.values import (
    PLAIN_NUMBERS,
    UnsupportedError,
    Value,
    class_of,
    flat,
    grid,
    matrix,
    shape,
    size_text,
)
from pdptool_py.matlab.core.values import Struct as Struct

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
Converter = Callable[[Value], Value]  # gives None for a value that does not fit
RESPELT = "__respelt__"  # in a workspace: the variables that `expect_variables` has converted
LARGEST = 2**31
ADVICE = "Port the MATLAB again with --general for code that takes any type."


class Form(NamedTuple):
    """The arrays that a hint stands for."""

    description: str
    fits: Callable[[tuple[int, ...]], bool]  # MATLAB's size
    rank: int | None
    kinds: str = "f"  # NumPy's letters for the elements

    def __repr__(self) -> str:
        return repr(self.description)


def _is_row(size: tuple[int, ...]) -> bool:
    return size[:-1] == (1,)


def _is_column(size: tuple[int, ...]) -> bool:
    return size[1:] == (1,)


def _is_flat(size: tuple[int, ...]) -> bool:
    return len(size) == 2


def _is_vector(size: tuple[int, ...]) -> bool:
    return _is_row(size) or _is_column(size) or size == (0, 0)


_FROM_ONE = "a row of whole numbers from 1 up"
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Row = Annotated[Floats, Form("a row of numbers", _is_row, 1)]
Column = Annotated[Floats, Form("a column of numbers", _is_column, 2)]
Matrix = Annotated[Floats, Form("a matrix of numbers", _is_flat, 2)]
Vector = Annotated[Floats, Form("a row or column of numbers", _is_vector, 1, "fbU")]
Elements = Annotated[Floats, Form("an array of numbers", lambda _: True, 1, "fbU")]
Numbers = Annotated[Floats | float, Form("numbers in one or two dimensions", _is_flat, None)]
Array3D = Annotated[Floats, Form("numbers in three dimensions", lambda x: len(x) == 3, 3)]
LogicalRow = Annotated[Bools, Form("a row of logical values", _is_row, 1, "b")]
LogicalColumn = Annotated[Bools, Form("a column of logical values", _is_column, 2, "b")]
LogicalMatrix = Annotated[Bools, Form("a matrix of logical values", _is_flat, 2, "b")]
Subscripts = Annotated[Floats, Form(_FROM_ONE, _is_row, 1)]
Subscript = Annotated[int, "a whole number from 1 up"]


class WrongTypeError(UnsupportedError):
    """A value that the port was not written for. Like all that we lack, `try` does not hide it."""


def _array(form: Form, value: Value) -> Value:
    if type(value) in (list, tuple) and value and not isinstance(value[0], str):
        try:
            value = np.array(value)  # as a caller in Python may write it
        except ValueError:
            return None
    if value is None or isinstance(value, tuple):
        return None
    array = grid(value)
    if array.dtype.kind not in form.kinds or not form.fits(array.shape):
        return None
    if form.description == _FROM_ONE and not np.all(
        (array >= 1) & (array <= LARGEST) & (array % 1 == 0)
    ):
        return None
    array = matrix(array) if "f" in form.kinds else array
    if form.rank is None and len(array) == 1:
        return array[0, 0] if array.size == 1 else array[0]
    return flat(array) if form.rank == 1 else array


def _one(kind: str, value: Value) -> Value:
    if isinstance(value, list | tuple) or value is None:
        return None
    array = grid(value)
    return array.flat[0] if array.size == 1 and array.dtype.kind == kind else None


def _float(value: Value) -> Value:
    """NumPy's float, which divides by 0 and overflows as MATLAB's numbers do."""
    return np.float64(value) if type(value) in PLAIN_NUMBERS else _one("f", value)


def _whole(lowest: int, value: Value) -> int | None:
    number = value if type(value) is int else _float(value)
    fits = number is not None and lowest <= number <= LARGEST and not number % 1
    return int(number) if fits else None


def _words(value: Value) -> Value:
    return value if type(value) is list and all(type(x) is str for x in value) else None


def _struct(fields: dict[str, Any], value: Value) -> Value:
    value = Struct(**value) if type(value) is dict else value
    if type(value) is not Struct or not fields:
        return value if type(value) is Struct else None
    given = vars(value)
    return Struct(
        **given | {x: _converted(given.get(x), y, f"the field {x}") for x, y in fields.items()}
    )


SIMPLE: dict[object, tuple[str, Converter]] = {
    float: ("one number", _float),
    int: ("one whole number", functools.partial(_whole, -LARGEST)),
    bool: ("one logical value", lambda x: None if (y := _one("b", x)) is None else bool(y)),
    str: ("text", lambda x: x if type(x) is str else None),
    list[str]: ("a row of cells with text", _words),
    Struct: ("a struct", functools.partial(_struct, {})),
}


def _converter(hint: Any) -> tuple[str, Converter] | None:
    """None for a hint that is not ours, such as one that the user has written since."""
    if get_origin(hint) is not Annotated:
        given = [x for x in get_args(hint) if x is not NoneType]
        is_optional = NoneType in get_args(hint) and len(given) == 1
        return (
            _converter(given[0])
            if is_optional
            else next((y for x, y in SIMPLE.items() if x == hint), None)
        )
    detail = get_args(hint)[1]
    if isinstance(detail, Form):
        return detail.description, functools.partial(_array, detail)
    if isinstance(detail, dict):
        return "a struct", functools.partial(_struct, detail)
    return (detail, functools.partial(_whole, 1)) if hint == Subscript else None


def _converted(value: Value, hint: Any, what: str) -> Value:
    return _held_to(_converter(hint), value, what)


def _held_to(converter: tuple[str, Converter] | None, value: Value, what: str) -> Value:
    result = converter[1](value) if converter else value
    if result is None and converter:
        raise WrongTypeError(
            f"{what} is {_described(value)}, but this port was written for {converter[0]}. {ADVICE}"
        )
    return result


def _described(value: Value) -> str:
    if value is None or isinstance(value, tuple):
        return "missing" if value is None else f"{len(value)} values"
    if type(value) in PLAIN_NUMBERS:
        return f"{value:g}"
    return f"a {size_text(shape(value))} {class_of(value)}"


def expect(value: Value, hint: Any) -> Value:
    """The value in the form that the hint names, which is what an observed run gave here."""
    return _converted(value, hint, "this value")


def expect_variables(workspace: dict[str, Value], /, **hints: Any) -> None:
    """The same for variables that a script only reads. Its caller keeps them as they were."""
    for name, hint in hints.items():
        workspace[name] = _converted(workspace.get(name), hint, f"the variable {name}")
        workspace.setdefault(RESPELT, {})[name] = workspace[name]


def checked(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Hold a ported function's callers to its hints, and give it each argument in that form."""
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    checks = [
        (
            place,
            x.name,
            converter,
            f"{x.name}, an argument of {function.__name__},",
            x.default is None,
        )
        for place, x in enumerate(parameters)
        if x.kind == x.POSITIONAL_OR_KEYWORD and (converter := _converter(x.annotation))
    ]

    @functools.wraps(function)
    def checking(*given: Any, **named: Any) -> Returned:
        arguments = list(given)
        for place, name, converter, what, is_optional in checks:
            holder: Any = arguments if place < len(arguments) else named
            key = place if holder is arguments else name
            if (holder is arguments or name in named) and not (is_optional and holder[key] is None):
                holder[key] = _held_to(converter, holder[key], what)
        return function(*arguments, **named)

    return checking


def expect_real() -> None:
    """In the calling file, stop where NumPy gives NaN for a result that is complex in MATLAB."""
    module = sys._getframe(1).f_globals.get("__name__", "<string>")
    message = (
        "invalid value encountered in (scalar )?(sqrt|log|power|float_power|arc|a(sin|cos|tanh))"
    )
    warnings.filterwarnings("error", message, RuntimeWarning, f"{re.escape(module)}$")
