"""Servan-Schreiber, Cleeremans and McClelland (1991): t or p, a Reber string, that letter again.

With a bias, the first letter also tilts the choices inside the embedding: t one way, p the other.
The test puts each embedding after both letters, so only a memory of the letter can beat 50%. A
third of the embeddings of six to ten letters are kept out of training.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNITS = grammars.reber().symbols
EMBEDDINGS = ["".join(string[1:-1]) for string in grammars.reber().strings(12)]
HELD_OUT = [embedding for embedding in EMBEDDINGS if len(embedding) >= 6][::3]
LENGTHS = range(3, 11)


def grammar(bias: float) -> grammars.FiniteState:
    arcs: list[tuple[str, str, str, float]] = [("start", "b", "first", 1), ("last", "e", "end", 1)]
    for first, chance in (("t", bias), ("p", 1 - bias)):
        arcs += [("first", first, f"{first}0", 1), (f"{first}5", first, "last", 1)]
        arcs += [
            (f"{first}{node}", letter, f"{first}{target}", weight)
            for node, letter, target, weight in grammars.reber(chance).arcs
            if letter not in "be"
        ]
    return grammars.FiniteState(arcs)


@cache
def corpus(bias: float) -> pdp.Patterns:
    """Every seed has these strings, in orders of its own."""
    strings, held_out = grammar(bias).sample(10_000, seed=0), set(HELD_OUT)
    return pdp.Patterns.from_symbols(
        [s for s in strings if "".join(s[2:-2]) not in held_out], UNITS
    )


def build(seed: int, bias: float) -> pdp.Network:
    net = pdp.srn(UNITS, 15, seed=seed, lrate=0.02, nepochs=60, trainmode="ptrain")
    net.loadpattern(corpus(bias), usefor="train")
    return net


def percent_right(net: pdp.Network, embeddings: list[str]) -> float:
    """How often the first letter is expected more than the other, when the embedding ends."""
    result = net.test([f"b{first}{each}{first}e" for each in embeddings for first in "tp"])
    ends = np.flatnonzero(result.target_symbol == "e") - 1
    expects_t = result.output[ends, UNITS.index("t")] > result.output[ends, UNITS.index("p")]
    return float(100 * np.mean(expects_t == (result.target_symbol[ends] == "t")))


def measure(net: pdp.Network) -> dict[str, float]:
    sets = {str(n): [each for each in EMBEDDINGS if len(each) == n] for n in LENGTHS}
    sets |= {"short": [each for each in EMBEDDINGS if len(each) < 6], "held out": HELD_OUT}
    return {name: percent_right(net, embeddings) for name, embeddings in sets.items()}


def run(
    seeds: Seeds = 20, biases: Sequence[float] = (0.5, 0.7, 0.9), precision: str = "double"
) -> Report:
    report = Report("embedded-reber", "Embedded strings (Servan-Schreiber et al. 1991)", seeds)
    found = pdp.sweep(
        build, seeds, {"bias": biases, "precision": precision}, measure=measure
    ).summary
    curves = {}
    for bias in biases:
        published = "lost" if bias == 0.5 else "carried"
        runs, name = found["bias"] == bias, "no bias" if bias == 0.5 else f"bias {bias}"
        report.compare(f"% right over 3 to 5 letters, {name}", found["short"][runs], published)
        report.compare(f"% right over held-out ones, {name}", found["held out"][runs], published)
        curves[name] = np.transpose([found[str(length)][runs] for length in LENGTHS])
    means = {name: curve.mean(axis=0) for name, curve in curves.items()}
    report.add_table("lengths", {"letters": LENGTHS, **means})
    report.add_figure("lengths", draw, curves)
    return report


def draw(figure: Figure, curves: dict[str, np.ndarray]) -> None:
    ax = figure.subplots()
    for name, curve in curves.items():
        analysis.plot_curve(curve, LENGTHS, name, ax)
    ax.axhline(50, color="0.5", linestyle=":")
    ax.set(xlabel="letters in the embedding", ylabel="% right (chance is 50)", ylim=(45, 102))
    ax.set_title("Is the first letter remembered after the embedding?")
