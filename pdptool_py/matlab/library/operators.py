"""MATLAB's operators, under the names that MATLAB gives them."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable

import numpy as np

from pdptool_py.errors import PDPWarning
from pdptool_py.matlab.core.joining import joined, joined_floats, numbers_between
from pdptool_py.matlab.core.values import (
    FLOAT,
    PLAIN_NUMBERS,
    Grid,
    MatlabError,
    UnsupportedError,
    Value,
    aligned,
    characters,
    integer,
    is_char,
    is_floats,
    logical,
    matrix,
    rearranged,
    size_text,
    tidy,
)
from pdptool_py.matlab.library.registry import PLAIN, Result, function


def paired(rule: Callable[[Grid, Grid], Grid], left: Grid, right: Grid) -> Grid:
    """An element-by-element rule, with MATLAB's broadcasting."""
    try:
        return rule(left, right) if left.ndim == right.ndim else rule(*aligned(left, right))
    except ValueError:
        raise _mismatch(left, right) from None


def _mismatch(left: Grid, right: Grid) -> MatlabError:
    sizes = f"{size_text(left.shape)} and {size_text(right.shape)}"
    return MatlabError(f"arrays of sizes {sizes} do not fit this operation", "MATLAB:dimagree")


def binary(
    name: str,
    rule: Callable[[Grid, Grid], Grid],
    scalar: Callable[..., Value] | None = None,
    result: Result = "each number",
    convert: Callable[[Value], Grid] = matrix,
) -> None:
    def quick(a: Value, b: Value) -> Value:
        if is_floats(a) and (is_floats(b) or type(b) in PLAIN_NUMBERS):
            return tidy(rule(a, b))
        return tidy(rule(a, b)) if type(a) in PLAIN_NUMBERS and is_floats(b) else None

    register = function(
        result, name, scalar=scalar, quick=quick if scalar and convert is matrix else None
    )
    register(lambda a, b: paired(rule, convert(a), convert(b)))


def _power(base: Grid, exponent: Grid) -> Grid:
    if np.any((base < 0) & (exponent % 1 > 0)):
        raise UnsupportedError("a negative number to a fractional power is complex")
    result: Grid = base**exponent
    return result


def _times(a: float, b: float) -> float:
    return float(a) * float(b)


def _divided(a: float, b: float) -> float:
    return float(a) / float(b)


binary("plus", np.add, lambda a, b: float(a) + float(b))
binary("minus", np.subtract, lambda a, b: float(a) - float(b))
binary("times", np.multiply, _times)
binary("rdivide", np.divide, _divided)
binary("ldivide", lambda a, b: b / a)
binary("power", _power, math.pow)
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _rule = getattr(operator, _name)
    binary(_name, _rule, lambda a, b, rule=_rule: bool(rule(a, b)), "each bool")
for _name in ("and", "or", "xor"):
    binary(_name, getattr(np, f"logical_{_name}"), None, "each bool", logical)


@function("each bool", scalar=lambda a: None if math.isnan(a) else not a)
def not_(a: Value) -> Value:
    return not a if type(a) is bool else ~logical(a)


@function(
    "each number", scalar=lambda a: -float(a), quick=lambda a: tidy(-a) if is_floats(a) else None
)
def uminus(a: Value) -> Value:
    return -matrix(a)


@function("each number", "uplus", "double", "real", "full", scalar=float)
def double(a: Value) -> Value:
    return matrix(a)


def _product(a: Value, b: Value) -> Value:
    if type(a) is type(b) is np.ndarray:
        if a.dtype is b.dtype is FLOAT and a.ndim < 3 > b.ndim:
            return tidy(a.dot(b if b.ndim == 2 else b[None]))
    elif (type(b) in PLAIN_NUMBERS and is_floats(a)) or (type(a) in PLAIN_NUMBERS and is_floats(b)):
        return tidy(a * b)
    return None


@function("numbers", scalar=_times, quick=_product, **PLAIN)
def mtimes(a: Value, b: Value) -> Value:
    left, right = matrix(a), matrix(b)
    if left.size == 1 or right.size == 1:
        return paired(np.multiply, left, right)
    if left.ndim + right.ndim > 4 or left.shape[1] != len(right):
        raise _mismatch(left, right)
    return left @ right


@function("numbers", **PLAIN)
def mldivide(a: Value, b: Value) -> Value:
    left, right = matrix(a), matrix(b)
    if left.size == 1:
        return paired(np.divide, right, left)
    if len(left) != len(right):
        raise _mismatch(left, right)
    if len(left) == left.shape[1]:
        try:
            return np.linalg.solve(left, right)
        except np.linalg.LinAlgError:
            warnings.warn("the matrix is singular", PDPWarning, stacklevel=1)
            return np.full(right.shape, np.inf)
    import scipy.linalg

    # Pivoting gives MATLAB's basic solution where there are many, not the one of least norm.
    q, r, order = scipy.linalg.qr(left, mode="economic", pivoting=True)
    diagonal = np.abs(np.diag(r))
    rank = int(np.sum(diagonal > max(left.shape) * np.spacing(diagonal.max(initial=0))))
    solution = np.zeros((left.shape[1], right.shape[1]))
    solution[order[:rank]] = np.linalg.solve(r[:rank, :rank], q[:, :rank].T @ right)
    return solution


@function("numbers", scalar=_divided, **PLAIN)
def mrdivide(a: Value, b: Value) -> Value:
    left, right = matrix(a), matrix(b)
    return paired(np.divide, left, right) if right.size == 1 else mldivide(right.T, left.T).T


@function("numbers", scalar=math.pow, **PLAIN)
def mpower(a: Value, b: Value) -> Value:
    base, exponent = matrix(a), matrix(b)
    if base.size == exponent.size == 1:
        return _power(base, exponent)
    if base.shape != (len(base), len(base)):
        raise MatlabError("^ needs a square matrix; .^ works element by element")
    if exponent.size != 1 or exponent.item() % 1:
        raise UnsupportedError("^ on matrices is supported for whole powers only")
    return np.linalg.matrix_power(base, int(exponent.item()))


def _turned(a: Value) -> Value:
    return tidy((a.T if a.ndim == 2 else a[:, None]).copy()) if is_floats(a) else None


@function("same", "transpose", "ctranspose", scalar=float, quick=_turned, **PLAIN)
def transpose(a: Value) -> Value:
    def turned(array: Grid) -> Grid:
        if array.ndim > 2:
            raise MatlabError("cannot transpose an array of more than two dimensions")
        return array.T

    return rearranged(a, turned)


@function(**PLAIN)
def colon(*limits: Value) -> Value:
    values = numbers_between(limits)
    return characters(values) if is_char(limits[0]) and is_char(limits[-1]) else values


@function(quick=lambda *parts: joined_floats(parts, 1), **PLAIN)
def horzcat(*parts: Value) -> Value:
    return joined(parts, 1)


@function(quick=lambda *parts: joined_floats(parts, 0), **PLAIN)
def vertcat(*parts: Value) -> Value:
    return joined(parts, 0)


@function()
def cat(dimension: Value, *parts: Value) -> Value:
    return joined(parts, integer(dimension) - 1)
