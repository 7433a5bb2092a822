"""Drawing data: lines, bars, images and trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pdptool_py.matlab.core.arguments import Options
from pdptool_py.matlab.core.values import (
    Grid,
    MatlabError,
    UnsupportedError,
    Value,
    count,
    integer,
    is_char,
    is_vector,
    matrix,
    texts,
    vector,
)
from pdptool_py.matlab.library.figures import canvas, handles, target
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.library.statistics.clusters import scipy_linkage
from pdptool_py.matlab.library.statistics.histograms import bin_centres, counts_near
from pdptool_py.matlab.library.styles import apply, colour, is_property, tex


def _split(arguments: Sequence[Value]) -> tuple[list[Value], list[Value]]:
    """The data and line styles, and the name-value pairs after them."""
    start = next(
        (k for k, x in enumerate(arguments) if is_property(x) or (is_char(x) and len(x) > 7)),
        len(arguments),
    )
    return list(arguments[:start]), list(arguments[start:])


def _series(x: Value, y: Value) -> tuple[Grid, Grid]:
    """Coordinates with a column for each line."""
    heights = vector(y).reshape(-1, 1) if is_vector(matrix(y)) else matrix(y)
    if x is None:
        return np.arange(1.0, len(heights) + 1), heights
    places = vector(x) if is_vector(matrix(x)) else matrix(x)
    if len(places) not in heights.shape and heights.size:
        raise MatlabError(f"x has {len(places)} values, and y has {len(heights)}")
    return places, heights if len(places) == len(heights) else heights.T


def _styled(artists: list[Any], pairs: Sequence[Value]) -> Value:
    for artist in artists:
        apply(artist, pairs)
    return handles(artists)


def _line_chart(name: str, xscale: str = "", yscale: str = "", **style: str) -> None:
    def draw(*arguments: Value) -> Value:
        axes, rest = (target if name == "line" else canvas)(arguments)
        data, pairs = _split(rest)
        lines = []
        while data:
            x = data.pop(0) if len(data) > 1 and not is_char(data[1]) else None
            coordinates = _series(x, data.pop(0))
            spec = [data.pop(0)] if data and is_char(data[0]) else []
            lines += axes.plot(*coordinates, *spec, **style)
        axes.set(**{key: x for key, x in (("xscale", xscale), ("yscale", yscale)) if x})
        return _styled(lines, pairs)

    function("handle", name, **PLAIN)(draw)


_line_chart("plot")
_line_chart("line")
_line_chart("stairs", drawstyle="steps-post")
_line_chart("semilogx", xscale="log")
_line_chart("semilogy", yscale="log")
_line_chart("loglog", "log", "log")


@function("handle", **PLAIN)
def errorbar(*arguments: Value) -> Value:
    axes, rest = canvas(arguments)
    data, pairs = _split(rest)
    spec = data.pop() if is_char(data[-1]) else ""
    x, y, *spreads = [None, *data] if len(data) == 2 else data
    places, heights = _series(x, y)
    errors = np.array([_series(x, spread)[1] for spread in (spreads[0], spreads[-1])])
    places = np.broadcast_to(places.reshape(len(places), -1), heights.shape)
    made = [
        axes.errorbar(places[:, k], heights[:, k], errors[:, :, k], fmt=spec, capsize=3)[0]
        for k in range(heights.shape[1])
    ]
    return _styled(made, pairs)


def _bar_chart(name: str) -> None:
    def draw(*arguments: Value) -> Value:
        axes, rest = canvas(arguments)
        data, pairs = _split(rest)
        words = [x for x in data if is_char(x)]
        numbers = [x for x in data if not is_char(x)]
        has_width = len(numbers) > 1 and count(numbers[-1]) == 1 < count(numbers[-2])
        width = vector(numbers.pop())[0] if has_width else 0.8
        places, heights = _series(*[None, *numbers][-2:])
        groups, stacked = heights.shape[1], "stacked" in words
        width *= (np.diff(np.sort(places)).min() if len(places) > 1 else 1) / (
            1 if stacked else groups
        )
        paint = next((x for x in words if x not in ("stacked", "grouped")), None)
        made = []
        for k in range(groups):
            shift = 0 if stacked else (k - (groups - 1) / 2) * width
            base = heights[:, :k].sum(1) if stacked else 0
            made.append(
                getattr(axes, name)(places + shift, heights[:, k], width, base, color=paint)
            )
        if len(places) <= 20:
            (axes.set_xticks if name == "bar" else axes.set_yticks)(places)
        return _styled(made, pairs)

    function("handle", name, **PLAIN)(draw)


_bar_chart("bar")
_bar_chart("barh")


@function("handle", **PLAIN)
def scatter(*arguments: Value) -> Value:
    axes, rest = canvas(arguments)
    (x, y, *options), pairs = _split(rest)
    size = vector(options.pop(0)) if options and not is_char(options[0]) else vector(36)
    words = [word for word in options if is_char(word) and word != "filled"]
    paint = next((matrix(c) for c in options if not is_char(c)), None)
    style = {"marker" if word in "o+*.xsd^v<>ph" else "color": word for word in words}
    shades = {} if paint is None else {"c": vector(paint) if paint.size == count(x) else paint}
    return _styled(
        [axes.scatter(vector(x), vector(y), size if size.size else 36, **style, **shades)], pairs
    )


@function("nothing", **PLAIN)
def hist(values: Value, bins: Value = 10, *, nargout: int = 1) -> Value:
    if not is_vector(matrix(values)):
        raise UnsupportedError("hist is supported for vectors only")
    centres = bin_centres(vector(values), bins)
    counts = counts_near(vector(values), centres)
    if not nargout:
        canvas(())[0].bar(
            centres, counts, np.diff(centres).min(initial=np.ptp(centres) or 1), edgecolor="k"
        )
    return counts, centres


@function("handle", **PLAIN)
def histogram(*arguments: Value) -> None:
    axes, rest = canvas(arguments)
    (values, *given), pairs = _split(rest)
    bins = "auto" if not given else integer(given[0]) if count(given[0]) == 1 else vector(given[0])
    apply(axes.hist(vector(values), bins, edgecolor="k")[2], pairs)


@function("handle", **PLAIN)
def imagesc(*arguments: Value) -> Value:
    axes, rest = canvas(arguments)
    low, high = vector(rest[-1]) if len(rest) % 2 == 0 else (None, None)
    image = matrix(rest[2 if len(rest) > 2 else 0])
    edges = []
    for given, length in zip(
        rest[:2] if len(rest) > 2 else (None, None), image.shape[1::-1], strict=True
    ):
        first, last = (1, length) if given is None else vector(given)[[0, -1]]
        half = (last - first) / (length - 1) / 2 if length > 1 else 0.5
        edges.append((first - half, last + half))
    shown = axes.imshow(
        image,
        getattr(axes, "chosen_colours", None),
        aspect="auto",
        interpolation="nearest",
        vmin=low,
        vmax=high,
        extent=(*edges[0], *edges[1][::-1]),
    )
    axes.locator_params(integer=len(rest) < 3)
    return handles([shown])


def _reference_line(name: str, method: str) -> None:
    def draw(*arguments: Value) -> Value:
        axes, rest = target(arguments)
        (places, *words), pairs = _split(rest)
        spec = words[0] if words else ""
        style = {"color": colour(next((x for x in spec if x.isalpha()), "k"))}
        style["linestyle"] = spec.strip("rgbcmykw") or "-"
        return _styled([getattr(axes, method)(x, **style) for x in vector(places)], pairs)

    function("handle", name, **PLAIN)(draw)


_reference_line("xline", "axvline")
_reference_line("yline", "axhline")


@function("handle", **PLAIN)
def dendrogram(tree: Value, *options: Value) -> Value:
    import scipy.cluster.hierarchy as hierarchy

    links, odd = scipy_linkage(tree), len(options) % 2
    most = integer(options[0]) if odd else 30
    chosen = Options(0, labels=None, orientation="top", colorthreshold=0.0).chosen(options[odd:])
    leaves = len(links) + 1
    names = (
        [str(k + 1) for k in range(leaves)] if chosen["labels"] is None else texts(chosen["labels"])
    )
    axes, _ = canvas(())
    drawn = hierarchy.dendrogram(
        links,
        most,
        "lastp" if most else None,
        None if is_char(chosen["colorthreshold"]) else chosen["colorthreshold"],
        orientation=chosen["orientation"],
        labels=np.array([tex(name) for name in names]),
        ax=axes,
    )
    if 0 < most < leaves:
        return handles(axes.collections)  # MATLAB numbers merged leaves in its own way
    return (
        handles(axes.collections),
        np.arange(1, leaves + 1)[:, None],
        np.array(drawn["leaves"]) + 1,
    )
