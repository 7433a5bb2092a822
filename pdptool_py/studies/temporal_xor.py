"""Elman (1990): every third bit of a stream is the exclusive or of the two before it.

Nothing marks where a triple starts. The test is on a new stream.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRIPLES = grammars.Templates(["0 0 0", "0 1 1", "1 0 1", "1 1 0"], {})
CYCLE = 12


def build(seed: int) -> pdp.Network:
    net = pdp.srn(1, 2, seed=seed, lrate=0.1, momentum=0, clearval=-1)
    triples = TRIPLES.sample(2000, seed)
    for use, half in (("train", triples[:1000]), ("test", triples[1000:])):
        stream = [bit for triple in half for bit in triple]
        bits = pdp.Patterns.from_symbols([stream], codes={"0": [0], "1": [1]})
        net.loadpattern(bits, usefor=use)
    return net


def error_by_position(net: pdp.Network, cycle: int) -> np.ndarray:
    """RMS error in predicting the bit at each place in a cycle."""
    result = net.test()
    places = (result.step + 1) % cycle
    return np.sqrt(np.bincount(places, result.pss) / np.bincount(places))


def run(seeds: Seeds = 20, precision: str = "double") -> Report:
    report = Report("temporal-xor", "Temporal XOR (Elman 1990)", seeds)
    nets = pdp.sweep(build, seeds, {"precision": precision}, nepochs=600).networks
    first, second, third = np.transpose([error_by_position(net, 3) for net in nets])
    report.compare("RMS error, first bit", first, "high")
    report.compare("RMS error, second bit", second, "high")
    report.compare("RMS error, third bit", third, "dips")
    report.compare("The third bit's is lowest by 0.05", third < np.minimum(first, second) - 0.05)

    errors = np.array([error_by_position(net, CYCLE) for net in nets])
    report.add_table("errors", {"position": range(1, CYCLE + 1), "error": errors.mean(axis=0)})
    report.add_figure("errors", draw, errors)
    return report


def draw(figure: Figure, errors: np.ndarray) -> None:
    ax = analysis.plot_curve(errors, ax=figure.subplots())
    ax.set(xlabel="position of the predicted bit", ylabel="RMS error", xticks=range(1, CYCLE + 1))
    ax.set_title("Only every third bit can be predicted")
