"""Rumelhart's semantic network (Rogers and McClelland 2004): concepts part from broad to fine.

A distinction is the distance between two groups' mean patterns in the representation pool. It
counts as made at the first test where it has half of its final size.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS, MIDWAY = range(0, 1001, 5), 500
KINDS = {
    "tree": ("pine", "oak"),
    "flower": ("rose", "daisy"),
    "bird": ("robin", "canary"),
    "fish": ("sunfish", "salmon"),
}
LEVELS: dict[str, list[tuple[tuple[str, ...], ...]]] = {
    "plants from animals": [(KINDS["tree"] + KINDS["flower"], KINDS["bird"] + KINDS["fish"])],
    "birds from fish": [(KINDS["bird"], KINDS["fish"])],
    "trees from flowers": [(KINDS["tree"], KINDS["flower"])],
    "items of one kind": [(pair[:1], pair[1:]) for pair in KINDS.values()],
}


def representations(net: pdp.Network) -> dict[str, np.ndarray]:
    result = net.test(record=["representation"])
    return analysis.means_by(result["representation"], [n.split("_")[0] for n in result.name])


def tree_of(items: dict[str, np.ndarray]) -> analysis.Tree:
    return analysis.cluster(list(items.values()), items)


def measure(net: pdp.Network) -> dict[str, float]:
    items = representations(net)

    def distance(*groups: tuple[str, ...]) -> float:
        one, other = (np.mean([items[item] for item in group], axis=0) for group in groups)
        return float(np.linalg.norm(one - other))

    found = {name: float(np.mean([distance(*p) for p in pairs])) for name, pairs in LEVELS.items()}
    groups = [*KINDS.values(), *LEVELS["plants from animals"][0]]
    return found | {"taxonomy": all(map(tree_of(items).has_branch, groups))}


def run(seeds: Seeds = 20, precision: str = "double") -> Report:
    report = Report("rumelhart", "Rumelhart's network (Rogers and McClelland 2004)", seeds)
    example = pdp.example("rumelhart")
    example.settrainopts(precision=precision)
    sweep = pdp.sweep(example, seeds, nepochs=EPOCHS[-1], test_at=EPOCHS, measure=measure)
    curves = {name: np.array([run.tests[name] for run in sweep.runs]) for name in LEVELS}
    made = np.take(EPOCHS, [np.argmax(c >= c[:, -1:] / 2, axis=1) for c in curves.values()])
    for name, epochs, order in zip(LEVELS, made, ("first", "next", "next", "last"), strict=True):
        report.compare(f"Epoch that parts {name}", epochs, f"{order}, recalled")
    broad, *middle, fine = made
    in_order = (broad < np.min(middle, axis=0)) & (np.max(middle, axis=0) < fine)
    report.compare("They part in that order", in_order, "yes")
    for epoch in (MIDWAY, EPOCHS[-1]):
        taxonomy = [run.tests["taxonomy"][EPOCHS.index(epoch)] == 1 for run in sweep.runs]
        report.compare(f"The tree at epoch {epoch} is the taxonomy", taxonomy, "yes, recalled")
    example.setseed(report.seeds[0])
    example.train(MIDWAY, progress=False)
    report.add_table("distances", {"epoch": EPOCHS} | {n: c.mean(0) for n, c in curves.items()})
    report.add_figure(
        "differentiation", draw, curves, tree_of(representations(example)), example.seed
    )
    return report


def draw(figure: Figure, curves: dict[str, np.ndarray], tree: analysis.Tree, seed: int) -> None:
    figure.set_size_inches(11, 4.2)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    for name, curve in curves.items():
        analysis.plot_curve(curve, EPOCHS, name, left)
    left.set(xlabel="epoch", ylabel="distance", title="Broad distinctions come first")
    kinds = {item: kind for kind, items in KINDS.items() for item in items}
    tree.plot(kinds, right).set_title(f"At epoch {MIDWAY} (seed {seed})")
