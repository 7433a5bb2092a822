"""Elman (1990): letters run together with no spaces, and error shows where the words begin.

Sentences are 4 to 9 words drawn at random from 15. Fourteen come from the sentence in Elman's
figure, and "together" is ours. The test is on a new stream.
"""

from __future__ import annotations

from itertools import accumulate
from string import ascii_lowercase
from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STORY = "many years ago a boy and girl lived by the sea they played happily"
SENTENCES = grammars.Templates(
    ["WORD " * length for length in range(4, 10)], {"WORD": f"{STORY} together"}
)
CODES = {letter: list(map(int, f"{n:05b}")) for n, letter in enumerate(ascii_lowercase, 1)}
PLACES = 5


def coded(words: list[str]) -> pdp.Patterns:
    return pdp.Patterns.from_symbols(["".join(words)], codes=CODES)


def corpus(seed: int) -> tuple[list[str], list[str]]:
    """Words to train on, and words to test on."""
    sentences = SENTENCES.sample(400, seed)
    train, test = (
        [word for s in half for word in s] for half in (sentences[:200], sentences[200:])
    )
    return train, test


def build(seed: int) -> pdp.Network:
    net = pdp.srn(5, 20, seed=seed, lrate=0.1, clearval=-1)
    net.loadpattern(coded(corpus(seed)[0]), usefor="train")
    return net


def errors_on(net: pdp.Network, words: list[str]) -> np.ndarray:
    """RMS error in predicting each letter, after a sentence that only sets the context."""
    result = net.test(coded([*STORY.split(), *words]))
    return np.asarray(np.sqrt(result.pss[-len("".join(words)) :] / 5))


def measure(net: pdp.Network) -> dict[str, float]:
    words = corpus(net.seed)[1]
    errors = errors_on(net, words)
    places = np.array([place for word in words for place in range(len(word))])
    found = {f"letter {place + 1}": errors[places == place].mean() for place in range(PLACES)}
    rises = np.diff(errors) > 0
    return found | {"onset": rises[places[1:] == 0].mean(), "inside": rises[places[1:] > 0].mean()}


def run(seeds: Seeds = 20, precision: str = "double") -> Report:
    report = Report("letters", "Letters in words (Elman 1990)", seeds)
    sweep = pdp.sweep(build, seeds, {"precision": precision}, nepochs=10, measure=measure)
    for place in range(1, PLACES + 1):
        published = "high" if place == 1 else "falling"
        values = sweep.summary[f"letter {place}"]
        report.compare(f"RMS error, letter {place} of a word", values, published)
    report.compare("Share of word onsets where error rises", sweep.summary["onset"], "most")
    report.compare("Share of other letters where it rises", sweep.summary["inside"], "some")

    errors = np.array([errors_on(net, STORY.split()) for net in sweep.networks])
    report.add_table("errors", {"letter": [*STORY.replace(" ", "")], "error": errors.mean(axis=0)})
    report.add_figure("errors", draw, errors)
    return report


def draw(figure: Figure, errors: np.ndarray) -> None:
    figure.set_size_inches(11, 4.2)
    ax = analysis.plot_curve(errors, [*STORY.replace(" ", "")], ax=figure.subplots())
    onsets = [0, *accumulate(map(len, STORY.split()[:-1]))]
    ax.plot(
        onsets,
        errors.mean(axis=0)[onsets],
        "s",
        color=analysis.COLOURS[1],
        label="first letter of a word",
    )
    ax.set(xlabel="predicted letter", ylabel="RMS error", ylim=0, xlim=(-1, errors.shape[1]))
    ax.set_title("Error peaks where a word begins")
    figure.legend(loc="outside upper right")
