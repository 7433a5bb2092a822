"""Correlation, histograms, distances and clustering."""

from __future__ import annotations

import numpy as np

from pdptool_py.matlab.core.arguments import along, choice, named_options
from pdptool_py.matlab.core.values import (
    Grid,
    Value,
    count,
    integer,
    is_vector,
    matrix,
    number,
    vector,
)
from pdptool_py.matlab.library.reductions import std
from pdptool_py.matlab.library.registry import PLAIN, function

METRICS = {
    name: name for name in ("euclidean", "cityblock", "cosine", "correlation", "hamming", "jaccard")
} | {"chebychev": "chebyshev", "squaredeuclidean": "sqeuclidean", "seuclidean": "seuclidean"}


def _variables(x: Value, y: Value = None) -> Grid:
    """Observations in rows, and a column for each variable."""
    if y is not None:
        return np.column_stack([vector(x), vector(y)])
    return vector(x).reshape(-1, 1) if is_vector(matrix(x)) else matrix(x)


def _with_p_values(r: Grid, observations: int, nargout: int) -> Value:
    if nargout < 2:
        return r
    import scipy.special

    return r, scipy.special.betainc((observations - 2) / 2, 0.5, 1 - r**2)


@function("numbers", **PLAIN)
def corrcoef(x: Value, y: Value = None, *, nargout: int = 1) -> Value:
    data = _variables(x, y)
    r = np.atleast_2d(np.corrcoef(data, rowvar=False))
    np.fill_diagonal(r, np.round(np.diag(r)))
    result = _with_p_values(r, len(data), nargout)
    if nargout > 1:
        np.fill_diagonal(result[1], 1)
    return result


@function("numbers", **PLAIN)
def corr(x: Value, *rest: Value, nargout: int = 1) -> Value:
    left = matrix(x)
    right, pairs = (matrix(rest[0]), rest[1:]) if len(rest) % 2 else (left, rest)
    data = np.hstack([left, right])
    if choice(named_options(pairs, type="pearson")["type"], "pearson", "spearman") == "spearman":
        import scipy.stats

        data, nargout = scipy.stats.rankdata(data, axis=0), 1  # MATLAB's p-values are exact ones
    r = np.corrcoef(data, rowvar=False)[: left.shape[1], left.shape[1] :]
    return _with_p_values(r, len(data), nargout)


@function("numbers", **PLAIN)
def cov(x: Value, y: Value = None) -> Value:
    if y is not None and count(y) == 1 < count(x):
        return np.cov(_variables(x), rowvar=False, bias=bool(number(y)))
    return np.cov(_variables(x, y), rowvar=False)


@function("numbers", **PLAIN)
def zscore(x: Value, weight: Value = 0, dimension: Value = None) -> Value:
    array, axis = along(matrix(x), dimension)
    mean, spread = array.mean(axis, keepdims=True), std(array, weight, axis + 1)
    return (array - mean) / np.where(spread == 0, 1, spread), mean, spread


@function("numbers", **PLAIN)
def quantile(x: Value, fractions: Value) -> Value:
    result = np.nanquantile(_variables(x), vector(fractions), axis=0, method="hazen")
    return result.reshape(matrix(fractions).shape) if is_vector(matrix(x)) else result


function("numbers", "prctile", **PLAIN)(lambda x, percents: quantile(x, matrix(percents) / 100))


def bin_centres(values: Grid, bins: Value) -> Grid:
    if count(bins) > 1:
        return vector(bins)
    low, high, n = np.nanmin(values), np.nanmax(values), integer(bins)
    if low == high:
        low, high = low - n // 2 - 0.5, high + (n + 1) // 2 - 0.5
    edges = np.linspace(low, high, n + 1)
    centres: Grid = (edges[:-1] + edges[1:]) / 2
    return centres


def counts_near(values: Grid, centres: Grid) -> Grid:
    bins = np.searchsorted((centres[:-1] + centres[1:]) / 2, values[~np.isnan(values)])
    return np.bincount(bins, minlength=len(centres))


@function("numbers", **PLAIN)
def histc(x: Value, edges: Value) -> Value:
    limits, array = vector(edges), matrix(x)
    bins = np.where(array <= limits[-1], np.searchsorted(limits, array, side="right"), 0)
    columns = _variables(bins).astype(int).T
    counts = np.column_stack([np.bincount(c, minlength=len(limits) + 1)[1:] for c in columns])
    return counts.T if len(array) == 1 else counts, bins


@function("numbers", **PLAIN)
def pdist(x: Value, metric: Value = "euclidean") -> Value:
    import scipy.spatial.distance

    name: Value = METRICS[choice(metric, *METRICS)]
    return scipy.spatial.distance.pdist(matrix(x), name)


@function("numbers", **PLAIN)
def pdist2(x: Value, y: Value, metric: Value = "euclidean") -> Value:
    import scipy.spatial.distance

    name: Value = METRICS[choice(metric, *METRICS.keys() - {"seuclidean"})]
    return scipy.spatial.distance.cdist(matrix(x), matrix(y), name)


@function("numbers", **PLAIN)
def squareform(x: Value) -> Value:
    import scipy.spatial.distance

    array = matrix(x)
    given = vector(x) if is_vector(array) else array.T  # MATLAB reads below the diagonal
    return scipy.spatial.distance.squareform(given, checks=False)


@function("numbers", **PLAIN)
def linkage(x: Value, method: Value = "single", metric: Value = "euclidean") -> Value:
    import scipy.cluster.hierarchy

    distances = vector(x) if len(matrix(x)) == 1 else pdist(x, metric)
    methods = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
    name: Value = choice(method, *methods)
    return scipy.cluster.hierarchy.linkage(distances, name)[:, :3] + [1, 1, 0]


def scipy_linkage(tree: Value) -> Grid:
    import scipy.cluster.hierarchy

    return np.asarray(scipy.cluster.hierarchy.from_mlab_linkage(matrix(tree)))


@function("numbers", **PLAIN)
def cmdscale(distances: Value, most: Value = None) -> Value:
    array = matrix(distances)
    squares = (squareform(array) if len(array) == 1 else array) ** 2
    centring = np.eye(len(squares)) - 1 / len(squares)
    values, vectors = np.linalg.eigh(-centring @ squares @ centring / 2)
    values, vectors = values[::-1], vectors[:, ::-1]
    kept = np.flatnonzero(values > np.abs(values).max() * 2.0**-39)
    kept = kept if most is None else kept[: integer(most)]
    return _largest_positive(vectors[:, kept]) * np.sqrt(values[kept]), values.reshape(-1, 1)


def _largest_positive(columns: Grid) -> Grid:
    """MATLAB's sign convention: the largest element of each column is positive."""
    largest = np.take_along_axis(columns, np.abs(columns).argmax(0, keepdims=True), 0)
    result: Grid = columns * np.sign(largest)
    return result


@function("numbers", **PLAIN)
def pca(x: Value) -> Value:
    array = matrix(x)
    centred = array - array.mean(0)
    _, values, right = np.linalg.svd(centred, full_matrices=False)
    kept = min(len(array) - 1, array.shape[1])
    axes = _largest_positive(right[:kept].T)
    variances = values[:kept].reshape(-1, 1) ** 2 / (len(array) - 1)
    scores = centred @ axes
    real = variances.ravel() > variances.max() * 2.0**-52
    t_squared = np.sum(scores[:, real] ** 2 / variances[real].T, axis=1, keepdims=True)
    return axes, scores, variances, t_squared, 100 * variances / variances.sum(), array.mean(0)
