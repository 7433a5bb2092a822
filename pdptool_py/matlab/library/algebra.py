"""Linear algebra, polynomials and filters."""

from __future__ import annotations

import warnings

import numpy as np

from pdptool_py.errors import PDPWarning
from pdptool_py.matlab.core.arguments import along, choice
from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    Value,
    integer,
    is_vector,
    matrix,
    number,
    shape,
    vector,
)
from pdptool_py.matlab.library.registry import PLAIN, function

function("number", "det", **PLAIN)(lambda a: np.linalg.det(matrix(a)))
function("number", "trace", **PLAIN)(lambda a: np.trace(matrix(a)))
function("number", "rank", **PLAIN)(lambda a: np.linalg.matrix_rank(matrix(a)))
function("number", "cond", **PLAIN)(lambda a: np.linalg.cond(matrix(a)))
function("numbers", "pinv", **PLAIN)(
    lambda a: np.linalg.pinv(matrix(a), rtol=max(shape(a)) * 2.0**-52)
)
function("numbers", "chol", **PLAIN)(lambda a: np.linalg.cholesky(matrix(a), upper=True))
function("numbers", "kron", **PLAIN)(lambda a, b: np.kron(matrix(a), matrix(b)))
function("numbers", "polyval", **PLAIN)(lambda p, x: np.polyval(vector(p), matrix(x)))
function("numbers", "polyfit", **PLAIN)(
    lambda x, y, n: np.polyfit(vector(x), vector(y), integer(n))
)


def _oriented(values: Grid, model: Value) -> Grid:
    return values if shape(model)[0] == 1 else values.reshape(-1, 1)


@function("numbers", **PLAIN)
def inv(a: Value) -> Value:
    array = matrix(a)
    if array.shape != (len(array), len(array)):
        raise MatlabError("inv needs a square matrix")
    try:
        return np.linalg.inv(array)
    except np.linalg.LinAlgError:
        warnings.warn("the matrix is singular", PDPWarning, stacklevel=1)
        return np.full(array.shape, np.inf)


@function("number", **PLAIN)
def norm(a: Value, kind: Value = 2) -> Value:
    array = matrix(a)
    if not array.size:
        return 0.0
    if isinstance(kind, str) and choice(kind, "fro", "inf") == "fro":
        return np.linalg.norm(array)
    order = np.inf if isinstance(kind, str) else number(kind)
    return np.linalg.norm(array.ravel() if is_vector(array) else array, order)


@function("numbers", **PLAIN)
def vecnorm(a: Value, order: Value = 2, dimension: Value = None) -> Value:
    array, axis = along(matrix(a), dimension)
    return np.linalg.norm(array, number(order), axis, keepdims=True)


@function("sum")
def dot(a: Value, b: Value, dimension: Value = None) -> Value:
    left, right = matrix(a), matrix(b)
    if dimension is None and is_vector(left) and is_vector(right) and left.size == right.size:
        return left.ravel() @ right.ravel()
    if left.shape != right.shape:
        raise MatlabError("dot needs arrays of the same size")
    products, axis = along(left * right, dimension)
    return products.sum(axis, keepdims=True)


@function("numbers", **PLAIN)
def cross(a: Value, b: Value) -> Value:
    return _oriented(np.cross(vector(a), vector(b)), a if shape(a) == shape(b) else 0)


@function("complex", later="complex", **PLAIN)
def eig(a: Value, *, nargout: int = 1) -> Value:
    array = matrix(a)
    values, vectors = (
        np.linalg.eigh(array, "U") if np.array_equal(array, array.T) else np.linalg.eig(array)
    )
    return values.reshape(-1, 1) if nargout < 2 else (vectors, np.diag(values))


@function("numbers", later="numbers", **PLAIN)
def svd(a: Value, economy: Value = None, *, nargout: int = 1) -> Value:
    array = matrix(a)
    if nargout < 2:
        return np.linalg.svdvals(array).reshape(-1, 1)
    small = economy is not None and (economy == "econ" or len(array) > array.shape[1])
    left, values, right = np.linalg.svd(array, full_matrices=not small)
    middle = np.zeros((left.shape[1], len(right)))
    np.fill_diagonal(middle, values)
    return left, middle, right.T


@function("numbers", later="numbers", **PLAIN)
def qr(a: Value, economy: Value = None, *, nargout: int = 1) -> Value:
    q, r = np.linalg.qr(matrix(a), "complete" if economy is None else "reduced")
    return r if nargout < 2 else (q, r)


@function("numbers", **PLAIN)
def conv(a: Value, b: Value, part: Value = "full") -> Value:
    first, second = vector(a), vector(b)
    full, kind = np.convolve(first, second), choice(part, "full", "same", "valid")
    if kind == "full":
        return _oriented(full, a if len(first) > len(second) else b)
    start = len(second) // 2 if kind == "same" else len(second) - 1
    return _oriented(full[start : start + len(first) if kind == "same" else len(first)], a)


@function("numbers", **PLAIN)
def filter_(b: Value, a: Value, x: Value) -> Value:
    import scipy.signal

    array, axis = along(matrix(x), None)
    return scipy.signal.lfilter(vector(b), vector(a), array, axis)


@function("numbers", **PLAIN)
def interp1(x: Value, y: Value, wanted: Value, method: Value = "linear") -> Value:
    choice(method, "linear")
    order = np.argsort(vector(x))
    return np.interp(matrix(wanted), vector(x)[order], vector(y)[order], np.nan, np.nan)
