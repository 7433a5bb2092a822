"""The handbook's exercise, after Servan-Schreiber, Cleeremans and McClelland (1991).

The bundled gsm network learns 21 strings of Reber's grammar. At each test its outputs are held
against the corpus's statistics of order 0 (letter frequencies), 1 (given the input) and higher.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS = (0, 10, 50, 150, 500, 1000)
ORDERS = (0, 1, 2, 3)
AFTER_V = ("tv", "xv", "pv", "vv")


def training_strings(net: pdp.Network) -> list[str]:
    result = net.test(net.trainopts["trainset"])
    return [
        f"{start}e" for start in np.array(analysis.contexts(result))[result.target_symbol == "e"]
    ]


def unseen_strings(net: pdp.Network) -> list[str]:
    """The other 22 strings of up to eight letters, between their b and e."""
    seen = training_strings(net)
    return [text for text in map("".join, grammars.reber().strings(10)) if text not in seen]


def measure(net: pdp.Network) -> dict[str, float]:
    seen, unseen = net.test(), net.test(unseen_strings(net))
    found = {"seen": seen.pss.mean(), "unseen": unseen.pss.mean()}
    found["accepted"] = analysis.accepted(unseen).sum()
    for order in ORDERS:
        difference = seen.output - analysis.corpus_probabilities(seen, order)
        found[f"order {order}"] = np.sqrt(np.mean(difference**2))
    return found


def tests_of(net: pdp.Network, seed: int) -> dict[int, pdp.TestResult]:
    """One student's run through the exercise."""
    results = {}
    net.setseed(seed)
    for epoch in EPOCHS:
        net.train(epoch - net.epochno)
        results[epoch] = net.test()
    return results


def run(seeds: Seeds = 20, precision: str = "double") -> Report:
    report = Report("gsm", "The handbook's exercise: 21 strings of Reber's grammar", seeds)
    example = pdp.example("gsm")
    example.settrainopts(precision=precision)
    sweep = pdp.sweep(example, seeds, nepochs=1000, test_at=EPOCHS, measure=measure)
    tests = {
        name: np.array([run.tests[name] for run in sweep.runs]) for name in sweep.runs[0].tests
    }

    nearest = np.argmin([tests[f"order {order}"] for order in ORDERS], axis=0)
    for epoch, orders in list(zip(EPOCHS, nearest.T, strict=True))[1:]:
        report.compare(f"Order nearest the outputs at epoch {epoch}", orders, "rises from 0")
    report.compare("Error per step, the 21 trained strings", tests["seen"][:, -1])
    report.compare("Error per step, the 22 unseen strings", tests["unseen"][:, -1])
    report.compare("Unseen strings accepted, of 22", tests["accepted"][:, -1])

    finals = [analysis.predictions(net.test(), 2).only(*AFTER_V) for net in sweep.networks]
    outputs, shares = np.mean([each.network for each in finals], axis=0), finals[0].corpus
    after_v = {"After": AFTER_V} | {
        letter: [f"{a:.2f} ({b:.2f})" for a, b in zip(outputs[:, i], shares[:, i], strict=True)]
        for i, letter in enumerate(finals[0].symbols)
        if letter in "vpe"
    }
    report.add_table("after-v", after_v, "What follows v: mean output (and the corpus's share)")

    results = tests_of(example, report.seeds[0])
    for epoch, result in results.items():
        report.add_table(f"epoch-{epoch}", analysis.predictions(result, 2).table)
    report.add_table("time-course", {name: values.mean(axis=0) for name, values in tests.items()})
    report.add_figure("time-course", draw_time_course, tests)
    report.add_figure("predictions", draw_predictions, results, report.seeds[0])
    return report


def draw_time_course(figure: Figure, tests: dict[str, np.ndarray]) -> None:
    figure.set_size_inches(10, 4.2)
    left, right = figure.subplots(1, 2)
    epochs = list(map(str, EPOCHS))
    for order in ORDERS:
        analysis.plot_curve(tests[f"order {order}"], epochs, f"order {order}", left)
    left.set(xlabel="epochs of training", ylabel="RMS distance from the outputs", ylim=0)
    left.set_title("The corpus's statistics are learned in order")
    analysis.plot_curve(tests["seen"], epochs, "21 trained strings", right)
    analysis.plot_curve(tests["unseen"], epochs, "22 unseen strings", right)
    right.set(xlabel="epochs of training", ylabel="squared error per step", ylim=0)
    right.set_title("Error on trained and unseen strings")


def draw_predictions(figure: Figure, results: dict[int, pdp.TestResult], seed: int) -> None:
    figure.set_size_inches(15, 6.5)
    figure.suptitle(f"What the network expects (seed {seed}), and what the corpus holds")
    rows = figure.subplots(2, len(results) + 1, sharex=True, sharey="row", height_ratios=(6, 4))
    for panels, order, contexts in zip(rows, (1, 2), ("btsxvp", AFTER_V), strict=True):
        for ax, result in zip(panels, results.values(), strict=False):
            table = analysis.predictions(result, order).only(*contexts)
            table.plot(ax=ax)
        table.plot(corpus=True, ax=panels[-1])
    for ax, title in zip(rows[0], [*(f"epoch {e}" for e in results), "corpus"], strict=True):
        ax.set_title(title)
    for ax in rows.flat:
        ax.label_outer()
