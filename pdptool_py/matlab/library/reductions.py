"""Sums, means, extremes and their kin, along a dimension."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pdptool_py.matlab.core.arguments import Options, along, column, filled_out, is_given
from pdptool_py.matlab.core.reading import positions
from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    Value,
    aligned,
    count,
    empty,
    flat,
    grid,
    integer,
    is_cell,
    is_char,
    is_complex,
    is_floats,
    matrix,
    number,
    numeric,
    shape,
    tidy,
    vector,
)
from pdptool_py.matlab.library.containers import cell
from pdptool_py.matlab.library.operators import paired
from pdptool_py.matlab.library.registry import FUNCTIONS, PLAIN, Result, function

Reduction = Callable[[Grid, int, Grid | bool], Grid]  # of the array, the axis and what to count
FLAGS = Options(1, "all", "omitnan", "omitmissing", "includenan", "double", "default")


def _arranged(value: Value, options: Sequence[Value]) -> tuple[Grid, int, Grid | bool]:
    """The numbers, the axis and which of them count, from `dim` and 'omitnan'."""
    array, dimension, omit = numeric(value), None, False
    if options:
        given, chosen = FLAGS.read(options)
        dimension = "all" if chosen["all"] else next(filter(is_given, given), None)
        omit = chosen["omitnan"] or chosen["omitmissing"]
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


def of_slices(rule: Callable[[Grid], Value]) -> Reduction:
    def reduction(array: Grid, axis: int, counted: Grid | bool) -> Grid:
        def one(values: Grid) -> float:
            values = values if counted is True else values[~np.isnan(values)]
            return float(rule(values)) if values.size else np.nan

        array = matrix(array)
        if not array.size:
            return np.full(_sum(array, axis, True).shape, np.nan)
        return np.expand_dims(np.apply_along_axis(one, axis, array), axis)

    return reduction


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


def reduction(name: str, rule: Reduction, result: Result = "sum", *flags: str) -> None:
    register = function(result, name, quick=QUICK.get(name), check=FLAGS)
    register(lambda value, *options: rule(*_arranged(value, options + flags)))


reduction("sum", _sum)
reduction("nansum", _sum, "sum", "omitnan")
reduction("mean", _mean)
reduction("nanmean", _mean, "sum", "omitnan")
reduction("prod", lambda x, axis, counted: np.prod(x, axis, keepdims=True, where=counted))
reduction("median", of_slices(np.median))
reduction("nanmedian", of_slices(np.median), "sum", "omitnan")
reduction("rms", lambda x, axis, counted: np.sqrt(_mean(np.abs(x) ** 2, axis, counted)))
reduction("all", lambda x, axis, _: np.asarray(np.all(x, axis, keepdims=True)), "all")
reduction("any", lambda x, axis, _: np.asarray(np.any(np.abs(x) > 0, axis, keepdims=True)), "all")


@function("sum", later="numbers", check=FLAGS, most_outputs=2)
def mode(value: Value, *options: Value) -> Value:
    def commonest(values: Grid) -> Value:
        distinct, counts = np.unique(values, return_counts=True, equal_nan=False)
        return distinct[counts.argmax()]

    array, axis, counted = _arranged(value, options)
    modes = of_slices(commonest)(array, axis, counted)
    return modes, np.sum(array == modes, axis, keepdims=True)


@function("sum", later="numbers", check=FLAGS)
def var(value: Value, weight: Value = 0, *options: Value) -> Value:
    if isinstance(weight, str):
        weight, options = 0, (weight, *options)
    array, axis, counted = _arranged(value, options)
    if count(weight) > 1:
        shares = vector(weight).reshape([-1 if k == axis else 1 for k in range(array.ndim)])
        shares = shares / _sum(np.broadcast_to(shares, array.shape), axis, counted)
        mean = _sum(array * shares, axis, counted)
        return _sum(np.abs(array - mean) ** 2 * shares, axis, counted), mean
    n, mean = _how_many(array, axis, counted), _mean(array, axis, counted)
    squares = _sum(np.abs(array - mean) ** 2, axis, counted)
    return squares / (n if count(weight) and integer(weight) else np.where(n > 1, n - 1, n)), mean


@function("sum", later="numbers", check=FLAGS)
def std(value: Value, *options: Value) -> Value:
    variance, mean = var(value, *options)
    return np.sqrt(variance), mean


function("sum", "nanstd")(lambda value, *options: std(value, *options, "omitnan"))
function("sum", "nanvar")(lambda value, *options: var(value, *options, "omitnan"))


def _comparable(*values: Value) -> list[Grid]:
    """The values as numbers, unless all are logical: then their maximum is logical too."""
    arrays = [grid(value) for value in values]
    return arrays if all(x.dtype == bool for x in arrays) else [numeric(x) for x in values]


EXTREME = Options(2, "all", "omitnan", "includenan", "linear")


def _extreme(name: str, skipping: np.ufunc, strict: np.ufunc, quick: Callable[..., float]) -> None:
    def extreme(value: Value, *options: Value, nargout: int = 1) -> Value:
        is_letter = len(options) == 1 and is_char(options[0]) and count(options[0]) == 1
        given, chosen = EXTREME.read([matrix(options[0])] if is_letter else options)
        rule = strict if chosen["includenan"] else skipping
        if len(given) == 1 and (count(given[0]) or len(options) == 1):
            a, b = aligned(*_comparable(value, given[0]))
            if is_complex(a) or is_complex(b):
                return np.where(paired(rule, abs(a), abs(b)) == abs(a), a, b)
            return paired(rule, a, b)
        if given and count(given[0]):
            raise MatlabError(f"{name} takes either two arrays or a dimension")
        dimension = "all" if chosen["all"] else given[1] if given[1:] else None
        array, axis = along(_comparable(value)[0], dimension)
        if not array.shape[axis]:
            return array, array
        keys = np.abs(array) if array.dtype.kind == "c" else array
        best = rule.reduce(keys, axis, keepdims=True)
        if nargout < 2 and keys is array:
            return best
        places = np.argmax(
            (keys == best) | (keys != keys) if rule is strict else keys == best, axis, keepdims=True
        )
        best = best if keys is array else np.take_along_axis(array, places, axis)
        if chosen["linear"]:
            numbered = along(np.arange(array.size).reshape(shape(value), order="F"), dimension)[0]
            places = np.take_along_axis(numbered, places, axis)
        return best, places + 1

    def scalar(a: float, b: float) -> float | None:
        return float(quick(a, b)) if a - b == a - b else None

    names = (name, f"nan{name}")
    function(
        "extreme", *names, scalar=scalar, quick=QUICK[name], later="subscripts", check=EXTREME
    )(extreme)


_extreme("max", np.fmax, np.maximum, max)
_extreme("min", np.fmin, np.minimum, min)


@function("numbers", later="numbers", check=EXTREME, **PLAIN)
def bounds(value: Value, *options: Value) -> Value:
    rest = (empty(), *options) if options else ()
    return FUNCTIONS["min"].call(value, *rest), FUNCTIONS["max"].call(value, *rest)


@function("numbers", **PLAIN)
def range_(value: Value, *options: Value) -> Value:
    low, high = bounds(matrix(value), *options)
    return high - low


RUNNING = Options(1, "reverse", "forward", "omitnan")


def _running(name: str, rule: np.ufunc, convert: Callable[[Value], Grid]) -> None:
    def quick(x: Value) -> Value:
        return rule.accumulate(x) if is_floats(x) and len(x) > 1 else None

    def run(value: Value, *options: Value) -> Value:
        given, chosen = RUNNING.read(options)
        array, axis = along(convert(value), *filled_out(given, None))
        if chosen["omitnan"] and rule.identity is not None:
            array = np.where(np.isnan(array), rule.identity, array)
        if chosen["reverse"]:
            return np.flip(rule.accumulate(np.flip(array, axis), axis), axis)
        return rule.accumulate(array, axis)

    function("numbers", name, quick=quick, check=RUNNING, most_outputs=1, **PLAIN)(run)


_running("cumsum", np.add, numeric)
_running("cumprod", np.multiply, numeric)
_running("cummax", np.fmax, matrix)
_running("cummin", np.fmin, matrix)


@function("numbers", **PLAIN)
def diff(value: Value, order: Value = 1, dimension: Value = None) -> Value:
    array = numeric(value)
    for _ in range(integer(order) if count(order) else 1):
        if array.size == 1 and dimension is None:
            return np.empty((0, 0))
        array, axis = along(array, dimension)
        array = np.diff(array, axis=axis)
    return array


@function("count")
def nnz(value: Value) -> int:
    return int(np.count_nonzero(numeric(value)))


@function()
def accumarray(places: Value, values: Value, *options: Value) -> Value:
    sizes, rule, fill, _ = filled_out(options, None, None, 0, False)
    given = np.column_stack([vector(x) for x in flat(grid(places))]) if is_cell(places) else places
    subscripts = positions(matrix(given), 0)
    if subscripts.shape[1] == 1:
        subscripts = np.hstack([subscripts, np.zeros_like(subscripts)])
    limits = subscripts.max(0, initial=-1) + 1 if sizes is None else vector(sizes).astype(int)
    if sizes is not None and limits[0] == 1 and not subscripts[:, 1:].any():
        subscripts = subscripts[:, ::-1]  # into a row
    groups: dict[tuple[int, ...], list[float]] = {}
    numbers = np.broadcast_to(flat(numeric(values)), len(subscripts)).tolist()
    for place, value in zip(subscripts.tolist(), numbers, strict=True):
        groups.setdefault(tuple(place), []).append(value)
    made = {x: rule(tidy(column(y))) if rule else np.sum(y) for x, y in groups.items()}
    kind = np.result_type(*{grid(x).dtype for x in made.values()} or [float])
    result = cell(limits) if kind.kind == "O" else np.full(limits, number(fill), kind)
    for key, value in made.items():
        result[key] = grid(value).item()
    return result
