"""Servan-Schreiber, Cleeremans and McClelland (1988, 1991): an SRN as a graded state machine.

Networks see 60,000 random strings of Reber's grammar, once. A string is accepted if each of its
letters had an output over 0.3. With 3 hidden units few succeed, so each seed's strings train
many networks, and the one that does best on short strings takes the paper's tests.

Other networks learn gsm's 21 strings, whose limit of eight letters can be seen only by shading a
node with the path that led to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies import gsm
from pdptool_py.studies.parallel import in_parallel
from pdptool_py.studies.report import Report, Seeds
from pdptool_py.sweeps.curves import interval
from pdptool_py.sweeps.tables import from_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GRAMMAR = grammars.reber()
UNITS = GRAMMAR.symbols
SHORT = GRAMMAR.strings(10)
NODES = [f"node {node}" for string in SHORT for node in GRAMMAR.nodes(string[:-1])]
LRATE, THRESHOLD = 0.02, 0.3
LENGTH_LIMIT = {("btssxxv", "p"): 0.54, ("btssxxv", "v"): 0.48}
LENGTH_LIMIT |= {("btsssxxv", "p"): 0.02, ("btsssxxv", "v"): 0.97}


def build(seed: int, hidden: int) -> pdp.Network:
    net = pdp.srn(UNITS, hidden, seed=seed, lrate=LRATE, nepochs=1)
    net.loadpattern(GRAMMAR.sample(60_000, seed), usefor="train")
    return net


def build_on_21(seed: int) -> pdp.Network:
    net = pdp.srn(UNITS, 15, seed=seed, lrate=LRATE, nepochs=2000, trainmode="ptrain")
    net.loadpattern(gsm.training_strings(pdp.example("gsm")))
    return net


@cache
def test_sets() -> dict[str, tuple[pdp.Patterns, np.ndarray]]:
    """Strings, and which of them are grammatical. The long ones are never met in training."""
    looping = [(a, letter, b, 0.05 if b == 5 else 1) for a, letter, b, _ in GRAMMAR.arcs]
    anything = [("start", "b", 0), *((0, letter, 0) for letter in "tsxvp"), (0, "e", "end")]
    sets = {
        "grammatical": GRAMMAR.sample(20_000, seed=0),
        "random": grammars.FiniteState(anything).sample(70_000, seed=0),
        "long": [s for s in grammars.FiniteState(looping).sample(1000, seed=0) if len(s) > 102],
    }
    sets["altered"] = [
        [*string[:place], letter, *string[place + 1 :]]
        for string in SHORT
        for place in range(1, len(string) - 1)
        for letter in "tsxvp"
        if letter != string[place]
    ]
    return {
        name: (pdp.Patterns.from_symbols(each, UNITS), np.array([*map(GRAMMAR.accepts, each)]))
        for name, each in sets.items()
    }


@cache
def short_test() -> tuple[pdp.Patterns, np.ndarray]:
    """Every string of up to 12 letters between b and e, and the legal letters at each step."""
    strings = GRAMMAR.strings(14)
    return pdp.Patterns.from_symbols(strings, UNITS), GRAMMAR.probabilities(strings, UNITS) > 0


def margin(net: pdp.Network) -> dict[str, float]:
    """Positive if just the legal letters are over the threshold at every step of the short test."""
    strings, legal = short_test()
    over = net.test(strings, record=["output"]).output - THRESHOLD
    return {"margin": np.where(legal, over, -over).min()}


def search(seed: int, tries: int, precision: str) -> tuple[list[bool], pdp.Network]:
    """Whether each network that passes the short test passes all tests; and the best network."""
    starts = [(seed * tries + k) % 2**32 for k in range(tries)]
    grid = {"precision": precision}
    sweep = pdp.sweep(build(seed, 3), starts, grid, measure=margin, workers=1, progress=False)
    margins = sweep.summary["margin"]
    passed = [sweep.runs[k].network for k in np.flatnonzero(margins > 0)]
    return [measure(net)["perfect"] == 1 for net in passed], sweep.runs[margins.argmax()].network


def is_the_grammar(automaton: analysis.Automaton) -> bool:
    """Whether it has the grammar's arcs and no others, whatever its nodes are called."""
    ours = {(node, letter): target for node, letter, target in automaton.arcs}
    names: dict[object, int] = {"start": 0}
    for node, letter, target, _ in GRAMMAR.arcs:  # each node is reached before it is left
        found = ours.pop((names[node], letter), None)
        if found is None or names.setdefault(target, found) != found:
            return False
    return not ours


def measure(net: pdp.Network) -> dict[str, float]:
    found = {
        name: 100 * np.mean(analysis.accepted(net.test(strings, record=["output"])) == legal)
        for name, (strings, legal) in test_sets().items()
    }
    result = net.test(SHORT)
    states, centres = result["hidden"], analysis.means_by(result["hidden"], NODES)
    distances = [np.linalg.norm(states - centre, axis=1) for centre in centres.values()]
    nearest = np.array(list(centres))[np.argmin(distances, axis=0)]
    within = states - [centres[node] for node in NODES]
    return found | {
        "perfect": min(found.values()) == 100,
        "own node": 100 * np.mean(nearest == NODES),
        "shading": 100 * within.var(axis=0).sum() / states.var(axis=0).sum(),
        "automaton": is_the_grammar(analysis.automaton(net, SHORT)),
    }


def run(seeds: Seeds = 20, tries: int = 200, precision: str = "double") -> Report:
    report = Report("reber", "Reber's grammar (Servan-Schreiber et al. 1988, 1991)", seeds)
    jobs, grid = [(seed, tries, precision) for seed in report.seeds], {"precision": precision}
    passed, best = zip(*in_parallel(search, jobs), strict=True)
    add_rates(report, passed, tries)
    large = pdp.sweep(build, seeds, {"hidden": 15, **grid}, measure=measure)
    firsts = {3: best[0], 15: large.runs[0].network}
    for title, found in [
        (f"3 hidden, best of {tries}", from_rows([*map(measure, best)])),
        ("15 hidden", large.summary),
    ]:
        for what, values, published in [
            ("% right, 20,000 grammatical strings", found["grammatical"], "100"),
            ("% right, 70,000 random strings", found["random"], "100"),
            ("% right, strings of over 100 letters", found["long"], "100"),
            ("% right, one letter changed", found["altered"], ""),
            ("no error at all", found["perfect"] == 1, "one network"),
            ("% of states nearest their own node", found["own node"], "nearly all"),
            ("% of variance within nodes (shading)", found["shading"], ""),
            ("the automaton is the grammar", found["automaton"] == 1, "yes"),
        ]:
            report.compare(f"{title}: {what}", values, published if "best" in title else "")

    nets = pdp.sweep(build_on_21, seeds, grid).networks
    tables = [analysis.predictions(net.test(), None) for net in nets]
    for (prefix, letter), output in LENGTH_LIMIT.items():
        values = [table.only(prefix).network[0, UNITS.index(letter)] for table in tables]
        report.compare(f"21 strings: {letter} after {prefix[1:]}", values, str(output))

    for hidden, net in firsts.items():
        arcs = analysis.automaton(net, SHORT).arcs
        report.add_table(f"automaton-{hidden}", [{"from": a, "by": b, "to": c} for a, b, c in arcs])
        report.add_figure(f"states-{hidden}", draw_states, net)
    return report


def add_rates(report: Report, passed: Sequence[list[bool]], tries: int) -> None:
    """Networks that share their strings are not independent, so the interval is over seeds."""
    counts = np.array([(len(each), sum(each)) for each in passed])
    band = interval(100 * counts / tries, 0.95)
    table = {"Perfect on": ["the short test", "that and all the others"], "Networks": counts.sum(0)}
    table |= {"%": band["mean"], "95% interval, from": band["low"].clip(0), "to": band["high"]}
    report.add_table("rate", table, f"Of {tries * len(passed):,} networks with 3 hidden units")


def draw_states(figure: Figure, net: pdp.Network) -> None:
    figure.set_size_inches(14, 6)
    figure.suptitle(f"{net.pool['hidden'].nunits} hidden units, seed {net.seed}")
    left, middle, right = figure.subplots(1, 3, width_ratios=(2, 3, 3.5))
    result = net.test(SHORT)
    paths = analysis.contexts(result, 2)
    kinds = dict(sorted(zip(paths, NODES, strict=True), key=lambda pair: pair[1]))
    analysis.cluster(result["hidden"], paths).plot(kinds, left)
    left.set_title("By the last two letters")
    by_node = np.argsort(NODES)
    analysis.pca(result["hidden"][by_node]).plot(np.sort(NODES), ax=middle)
    middle.set_title("A node's spread is its shading")
    analysis.automaton(net, SHORT).plot(right).set_title("The automaton read from the states")
