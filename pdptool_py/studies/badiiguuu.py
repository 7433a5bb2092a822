"""Elman (1990): random consonants, each followed by its own vowels: ba, dii, guuu.

A letter is six features. The test is on a new stream.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SYLLABLES = grammars.Templates(["b a", "d i i", "g u u u"], {})
BITS = {"b": "101001", "d": "101101", "g": "101011", "a": "010011", "i": "010101", "u": "010111"}
CODES = {letter: list(map(int, bits)) for letter, bits in BITS.items()}
SHOWN = "diibaguuubadiidiiguuuguuuba"


def coded(letters: str | list[str]) -> pdp.Patterns:
    return pdp.Patterns.from_symbols([letters], codes=CODES)


def build(seed: int) -> pdp.Network:
    net = pdp.srn(6, 20, seed=seed, lrate=0.1, clearval=-1)
    syllables = SYLLABLES.sample(2000, seed)
    for use, half in (("train", syllables[:1000]), ("test", syllables[1000:])):
        net.loadpattern(coded([letter for syllable in half for letter in syllable]), usefor=use)
    return net


def measure(net: pdp.Network) -> dict[str, float]:
    result = net.test()
    is_consonant = np.isin(result.target_symbol, list("bdg"))
    return {
        "consonants": np.sqrt(np.mean(result.error[is_consonant] ** 2)),
        "vowels": np.sqrt(np.mean(result.error[~is_consonant] ** 2)),
        "feature": np.sqrt(np.mean(result.error[is_consonant, 0] ** 2)),
    }


def run(seeds: Seeds = 20, precision: str = "double") -> Report:
    report = Report("badiiguuu", "ba, dii, guuu (Elman 1990)", seeds)
    sweep = pdp.sweep(build, seeds, {"precision": precision}, nepochs=200, measure=measure)
    report.compare("RMS error on consonants", sweep.summary["consonants"], "high")
    report.compare("RMS error on vowels", sweep.summary["vowels"], "low")
    report.compare("On consonants, of the bit that says 'consonant'", sweep.summary["feature"])

    shown = coded(SHOWN * 2)  # the first time through only sets the context
    errors = np.sqrt([net.test(shown).pss[-len(SHOWN) :] / 6 for net in sweep.networks])
    report.add_table("errors", {"letter": list(SHOWN), "error": errors.mean(axis=0)})
    report.add_figure("errors", draw, errors)
    return report


def draw(figure: Figure, errors: np.ndarray) -> None:
    ax = analysis.plot_curve(errors, list(SHOWN), ax=figure.subplots())
    ax.set(xlabel="predicted letter", ylabel="RMS error", ylim=0)
    ax.set_title("Consonants are a surprise, and their vowels are not")
