"""Estimates of power at each frequency."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from pdptool_py.matlab.core.arguments import (
    Options,
    column,
    filled_out,
    or_default,
)
from pdptool_py.matlab.core.values import (
    Grid,
    Value,
    count,
    integer,
    number,
    vector,
)
from pdptool_py.matlab.library.registry import PLAIN, function, scipy
from pdptool_py.matlab.library.statistics.correlation import variables


def _power_spectrum(x: Value, window: Grid, overlap: int, points: Value, rate: Value) -> Value:
    n = integer(or_default(points, max(256, 2 ** math.ceil(math.log2(len(window))))))
    per_second = math.tau if rate is None else number(or_default(rate, 1))
    frequencies, power = scipy("signal").welch(
        variables(x), per_second, window, None, overlap, n, detrend=False, axis=0
    )
    return power, column(frequencies)


@function("numbers", later="numbers", most_outputs=2, check=Options(1), **PLAIN)
def periodogram(x: Value, window: Value = None, points: Value = None, rate: Value = None) -> Value:
    return _power_spectrum(
        x, vector(or_default(window, np.ones(len(variables(x))))), 0, points, rate
    )


@function("numbers", later="numbers", most_outputs=2, check=Options(1), **PLAIN)
def pwelch(
    x: Value, window: Value = None, overlap: Value = None, points: Value = None, rate: Value = None
) -> Value:
    given = or_default(window, int(len(variables(x)) / 4.5))
    weights = np.hamming(integer(given)) if count(given) == 1 else vector(given)
    return _power_spectrum(
        x, weights, integer(or_default(overlap, len(weights) // 2)), points, rate
    )


@function("complex", later="numbers", check=Options(1, "yaxis"), most_outputs=4, **PLAIN)
def spectrogram(x: Value, *options: Value) -> Value:
    """It gives its results, and draws nothing."""
    values, given = vector(x), Options(1, "yaxis").read(options)[0]
    window, overlap, points, rate = filled_out(
        given, int(len(values) / 4.5), None, None, math.tau if len(given) < 4 else 1
    )
    weights = np.hamming(integer(window)) if count(window) == 1 else vector(window)
    n = integer(or_default(points, max(256, 2 ** math.ceil(math.log2(len(weights))))))
    settings = (number(rate), weights, None, integer(or_default(overlap, len(weights) // 2)), n)
    analyse = partial(scipy("signal").spectrogram, values, *settings, detrend=False)
    frequencies, times, power = analyse()
    return (
        analyse(scaling="spectrum", mode="complex")[2] * weights.sum(),
        column(frequencies),
        times,
        power,
    )
