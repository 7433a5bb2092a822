"""Constants, and mathematics that works element by element."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    UnsupportedError,
    Value,
    integer,
    is_floats,
    logical,
    matrix,
    tidy,
)
from pdptool_py.matlab.library.operators import binary
from pdptool_py.matlab.library.registry import Result, function

Rule = Callable[[Grid], Grid]


def _unary(
    name: str,
    rule: Rule,
    scalar: Callable[..., Value] | None = None,
    result: Result = "each number",
) -> None:
    def quick(x: Value) -> Value:
        return tidy(rule(x)) if is_floats(x) else None

    python = f"np.{rule.__name__}" if isinstance(rule, np.ufunc) else None
    function(result, name, scalar=scalar, quick=quick, python=python)(lambda x: rule(matrix(x)))


def _real_only(name: str, low: float, high: float = math.inf) -> None:
    """A function whose result is complex outside [low, high]."""

    def rule(x: Grid) -> Grid:
        outside = (x < low) | (x > high)
        if outside.any():
            cause = f"{name}({x[outside][0]:g}) is complex, and complex numbers are not supported"
            raise UnsupportedError(cause)
        result: Grid = getattr(np, name)(x)
        return result

    _unary(name, rule, getattr(math, name), "each complex")


def _special(name: str, scipy_name: str) -> None:
    def rule(x: Grid) -> Grid:
        import scipy.special

        result: Grid = getattr(scipy.special, scipy_name)(x)
        return result

    _unary(name, rule)


def _constant(name: str, value: float) -> None:
    function("number", name)(lambda: value)


def _test(name: str, rule: Rule) -> None:
    function("each bool", name, python=f"np.{name}")(lambda x: rule(matrix(x)))


for _name in ("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "asinh"):
    _unary(_name, getattr(np, _name), getattr(math, _name))
for _name in ("sqrt", "log", "log2", "log10"):
    _real_only(_name, 0)
for _name in ("asin", "acos", "atanh"):
    _real_only(_name, -1, 1)
_real_only("acosh", 1)
_real_only("log1p", -1)
for _name in ("erf", "erfc", "erfinv", "gamma", "gammaln"):
    _special(_name, _name)
_unary("abs", np.abs, math.fabs)
_unary("floor", np.floor, lambda x: float(math.floor(x)))
_unary("ceil", np.ceil, lambda x: float(math.ceil(x)))
_unary("fix", np.trunc, lambda x: float(math.trunc(x)))
_unary("sign", np.sign, lambda x: 1.0 if x > 0 else -1.0 if x < 0 else None)
_unary("deg2rad", np.deg2rad)
_unary("rad2deg", np.rad2deg)
_constant("pi", math.pi)
_constant("realmax", float(np.finfo(float).max))
_constant("realmin", float(np.finfo(float).tiny))
_constant("flintmax", 2.0**53)
for _name in ("isnan", "isinf", "isfinite"):
    _test(_name, getattr(np, _name))
function("each bool", "logical")(lambda x: logical(x))


@function("each number")
def eps(x: Value = 1.0) -> Value:
    return np.spacing(np.abs(matrix(x)))


def _rounded(x: float) -> float:
    return math.copysign(math.trunc(abs(x) + 0.49999999999999994), x)


@function("each number", scalar=_rounded)
def round_(x: Value, digits: Value = 0) -> Value:
    scale = 10.0 ** integer(digits)
    scaled = matrix(x) * scale
    return np.trunc(scaled + np.copysign(0.49999999999999994, scaled)) / scale


def _remainder(rule: Callable[[Grid, Grid], Grid], x: Grid, y: Grid) -> Grid:
    """MATLAB gives 0 where x / y is within rounding of a whole number, as in mod(0.3, 0.1)."""
    quotient = x / y
    nearest = np.rint(quotient)
    exact = (y % 1 != 0) & (np.abs(quotient - nearest) < 2.0**-52 * np.abs(nearest))
    return np.where(exact, 0.0, rule(x, y))


binary(
    "mod",
    lambda x, y: np.where(y == 0, x, _remainder(np.mod, x, y)),
    lambda x, y: None if y % 1 or not y else float(x % y),
)
binary(
    "rem",
    lambda x, y: _remainder(np.fmod, x, y),
    lambda x, y: None if y % 1 else math.fmod(x, y),
)
binary("atan2", np.arctan2, math.atan2)
binary("hypot", np.hypot)
binary("nthroot", lambda x, n: np.where(n == 3, np.cbrt(x), np.sign(x) * np.abs(x) ** (1 / n)))


def _whole(value: Value) -> Grid:
    array = matrix(value)
    if np.any(array % 1 != 0):
        raise MatlabError("whole numbers are needed here")
    return array.astype(np.int64)


binary("gcd", np.gcd, convert=_whole)
binary("lcm", np.lcm, convert=_whole)
for _name in ("and", "or", "xor"):
    binary(f"bit{_name}", getattr(np, f"bitwise_{_name}"), convert=_whole)
binary("bitshift", lambda x, n: np.floor(x * 2.0**n), convert=_whole)
binary("bitget", lambda x, n: (x >> (n - 1)) & 1, convert=_whole)


@function("each number")
def factorial(n: Value) -> Value:
    def one(k: int) -> float:
        return float(math.factorial(k)) if k <= 170 else math.inf

    return np.vectorize(one, otypes=[float])(_whole(n))


@function("each bool")
def isprime(n: Value) -> Value:
    def one(k: int) -> bool:
        return k > 1 and all(k % divisor for divisor in range(2, math.isqrt(k) + 1))

    return np.vectorize(one, otypes=[bool])(_whole(n))
