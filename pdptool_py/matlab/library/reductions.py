"""Sums, means, extremes and their kin, along a dimension."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pdptool_py.matlab.core.arguments import along, choice
from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    UnsupportedError,
    Value,
    count,
    grid,
    integer,
    is_floats,
    matrix,
    vector,
)
from pdptool_py.matlab.library.operators import paired
from pdptool_py.matlab.library.registry import PLAIN, Result, function

Reduction = Callable[[Grid, int, Grid | bool], Grid]  # of the array, the axis and what to count


def _arranged(value: Value, options: Sequence[Value]) -> tuple[Grid, int, Grid | bool]:
    """The numbers, the axis and which of them count, from `dim` and 'omitnan'."""
    array = matrix(value)
    flags = [x for x in options if isinstance(x, str) and x != "all"]
    omit = "omitnan" in [choice(flag, "omitnan", "includenan") for flag in flags]
    dimension = next((x for x in options if not isinstance(x, str) or x == "all"), None)
    if dimension is None and array.shape == (0, 0):
        array = array.reshape(0, 1)
    array, axis = along(array, dimension)
    return array, axis, ~np.isnan(array) if omit else True


def _sum(array: Grid, axis: int, counted: Grid | bool) -> Grid:
    result: Grid = np.add.reduce(array, axis, keepdims=True, where=counted)
    return result


def _how_many(array: Grid, axis: int, counted: Grid | bool) -> Value:
    return array.shape[axis] if counted is True else np.sum(counted, axis, keepdims=True)


def _mean(array: Grid, axis: int, counted: Grid | bool) -> Grid:
    result: Grid = _sum(array, axis, counted) / _how_many(array, axis, counted)
    return result


def _by_slice(rule: Callable[[Grid], Value]) -> Reduction:
    def reduction(array: Grid, axis: int, counted: Grid | bool) -> Grid:
        def one(values: Grid) -> float:
            values = values if counted is True else values[~np.isnan(values)]
            return float(rule(values)) if values.size else np.nan

        if not array.size:
            return np.full(_sum(array, axis, True).shape, np.nan)
        return np.expand_dims(np.apply_along_axis(one, axis, array), axis)

    return reduction


def _commonest(values: Grid) -> Value:
    distinct, counts = np.unique(values, return_counts=True, equal_nan=False)
    return distinct[counts.argmax()]


def _of_vector(rule: Callable[[Grid], Value], kinds: str = "fb") -> Callable[[Value], Value]:
    """A shortcut for one row or column."""

    def quick(value: Value) -> Value:
        if type(value) is np.ndarray and value.dtype.kind in kinds and 0 < len(value) == value.size:
            return rule(value.ravel())
        return None

    return quick


QUICK = {
    "sum": _of_vector(lambda x: float(np.add.reduce(x))),
    "mean": _of_vector(lambda x: float(np.add.reduce(x)) / len(x)),
    "all": _of_vector(lambda x: bool(np.count_nonzero(x) == len(x))),
    "any": _of_vector(lambda x: bool(np.count_nonzero(x)), "b"),
    "max": _of_vector(lambda x: float(np.fmax.reduce(x)), "f"),
    "min": _of_vector(lambda x: float(np.fmin.reduce(x)), "f"),
}


def _reduction(name: str, rule: Reduction, result: Result = "sum", *flags: str) -> None:
    register = function(result, name, quick=QUICK.get(name))
    register(lambda value, *options: rule(*_arranged(value, options + flags)))


_reduction("sum", _sum)
_reduction("nansum", _sum, "sum", "omitnan")
_reduction("mean", _mean)
_reduction("nanmean", _mean, "sum", "omitnan")
_reduction("prod", lambda x, axis, counted: np.prod(x, axis, keepdims=True, where=counted))
_reduction("median", _by_slice(np.median))
_reduction("nanmedian", _by_slice(np.median), "sum", "omitnan")
_reduction("mode", _by_slice(_commonest))
_reduction("all", lambda x, axis, _: np.asarray(np.all(x, axis, keepdims=True)), "all")
_reduction("any", lambda x, axis, _: np.asarray(np.any(np.abs(x) > 0, axis, keepdims=True)), "all")


@function("sum")
def var(value: Value, weight: Value = 0, *options: Value) -> Value:
    if isinstance(weight, str):
        weight, options = 0, (weight, *options)
    if count(weight) > 1:
        raise UnsupportedError("weights in var and std are not supported")
    array, axis, counted = _arranged(value, options)
    n = _how_many(array, axis, counted)
    squares = _sum((array - _mean(array, axis, counted)) ** 2, axis, counted)
    return squares / (n if count(weight) and integer(weight) else np.where(n > 1, n - 1, n))


@function("sum")
def std(value: Value, *options: Value) -> Value:
    return np.sqrt(var(value, *options))


function("sum", "nanstd")(lambda value, *options: std(value, *options, "omitnan"))


def _comparable(*values: Value) -> list[Grid]:
    """The values as numbers, unless all are logical: then their maximum is logical too."""
    arrays = [grid(value) for value in values]
    return arrays if all(x.dtype == bool for x in arrays) else [matrix(x) for x in values]


def _extreme(name: str, rule: np.ufunc, quick: Callable[[float, float], float]) -> None:
    def extreme(value: Value, other: Value = None, *options: Value, nargout: int = 1) -> Value:
        if other is not None and not options:
            return paired(rule, *_comparable(value, other))
        if other is not None and count(other):
            raise MatlabError(f"{name} takes either two arrays or a dimension")
        rest = [x for x in options if not (isinstance(x, str) and x == "omitnan")]
        array, axis = along(_comparable(value)[0], rest[0] if rest else None)
        if not array.shape[axis]:
            return array, array
        best = rule.reduce(array, axis, keepdims=True)
        return best if nargout < 2 else (best, np.argmax(array == best, axis, keepdims=True) + 1)

    def scalar(a: float, b: float) -> float | None:
        return float(quick(a, b)) if a - b == a - b else None

    function("extreme", name, f"nan{name}", scalar=scalar, quick=QUICK[name], later="subscripts")(
        extreme
    )


_extreme("max", np.fmax, max)
_extreme("min", np.fmin, min)


def _running(name: str, rule: np.ufunc) -> None:
    def quick(x: Value) -> Value:
        return rule.accumulate(x) if is_floats(x) and len(x) > 1 else None

    function("numbers", name, quick=quick, **PLAIN)(
        lambda x, dim=None: rule.accumulate(*along(matrix(x), dim))
    )


_running("cumsum", np.add)
_running("cumprod", np.multiply)
_running("cummax", np.fmax)
_running("cummin", np.fmin)


@function("numbers", **PLAIN)
def diff(value: Value, order: Value = 1, dimension: Value = None) -> Value:
    array = matrix(value)
    for _ in range(integer(order) if count(order) else 1):
        if array.size == 1 and dimension is None:
            return np.empty((0, 0))
        array, axis = along(array, dimension)
        array = np.diff(array, axis=axis)
    return array


@function("count")
def nnz(value: Value) -> int:
    return int(np.count_nonzero(matrix(value)))


@function("numbers", **PLAIN)
def trapz(first: Value, second: Value = None) -> Value:
    heights, axis = along(matrix(first if second is None else second), None)
    return np.asarray(np.trapezoid(heights, None if second is None else vector(first), axis=axis))


@function("numbers")
def accumarray(
    places: Value, values: Value, sizes: Value = (), rule: Value = None, fill: Value = 0
) -> Value:
    subscripts = matrix(places).astype(int) - 1
    if subscripts.min(initial=0) < 0:
        raise MatlabError("accumarray needs subscripts from 1 up")
    if subscripts.shape[1] == 1:
        subscripts = np.hstack([subscripts, np.zeros_like(subscripts)])
    given = vector(sizes) if not isinstance(sizes, tuple) and count(sizes) else None
    limits = subscripts.max(0, initial=-1) + 1 if given is None else given.astype(int)
    groups: dict[tuple[int, ...], list[float]] = {}
    for place, value in zip(
        subscripts.tolist(), np.broadcast_to(vector(values), len(subscripts)), strict=True
    ):
        groups.setdefault(tuple(place), []).append(value)
    result = np.full(limits, grid(fill).item(), float)
    for key, group in groups.items():
        column = np.array(group).reshape(-1, 1)
        result[key] = matrix(rule(column)).item() if callable(rule) else column.sum()
    return result
