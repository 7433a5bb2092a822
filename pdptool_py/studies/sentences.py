"""Elman (1990): a network that predicts words comes to sort them into categories.

Sentences of two or three words run together with no sign of where one ends. We take the categories
to nest: humans and predators are animate too, and fragile things and foods are inanimate. A control
keeps them apart. The test is on a new stream. The language is small, so little but the order of its
sentences is new.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis, grammars
from pdptool_py.studies.methods import PUBLISHED, WITH_BPTT, use_bptt
from pdptool_py.studies.report import Report, Seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOUNS = {
    "HUM": "man woman boy girl",
    "ANIM": "cat mouse dog",
    "AGRESS": "dragon monster lion",
    "INANIM": "book rock car",
    "FRAG": "glass plate",
    "FOOD": "cookie bread sandwich",
}
VERBS = {
    "INTRAN": "think sleep exist",
    "TRAN": "see chase like",
    "AGPAT": "move break",
    "PERCEPT": "smell see",
    "DESTROY": "break smash",
    "EAT": "eat",
}
TEMPLATES = """HUM EAT FOOD, HUM PERCEPT INANIM, HUM DESTROY FRAG, HUM INTRAN, HUM TRAN HUM,
HUM AGPAT INANIM, HUM AGPAT, ANIM EAT FOOD, ANIM TRAN ANIM, ANIM AGPAT INANIM, ANIM AGPAT,
INANIM AGPAT, AGRESS DESTROY FRAG, AGRESS EAT HUM, AGRESS EAT ANIM, AGRESS EAT FOOD"""
ANIMALS = f"{NOUNS['ANIM']} {NOUNS['AGRESS']}"
THINGS = f"{NOUNS['INANIM']} {NOUNS['FRAG']} {NOUNS['FOOD']}"
NESTED = {"ANIM": f"{NOUNS['HUM']} {ANIMALS}", "INANIM": THINGS}
GRAMMAR = grammars.Templates(TEMPLATES.split(","), NOUNS | NESTED | VERBS)
CONTROL = grammars.Templates(TEMPLATES.split(","), NOUNS | VERBS)
UNITS = [*GRAMMAR.symbols, "spare1", "spare2"]

KINDS = {
    "human": NOUNS["HUM"],
    "animal": ANIMALS,
    "inanimate": THINGS,
    "verb, no object": VERBS["INTRAN"],
    "verb, optional object": VERBS["AGPAT"],
    "verb with object": "see chase like smell smash eat",
}
BRANCHES = {
    "nouns": (" ".join(NOUNS.values()), "yes"),
    "verbs": (" ".join(VERBS.values()), "yes"),
    "animate nouns": (NESTED["ANIM"], "yes"),
    "inanimate nouns": (THINGS, "yes"),
    "humans": (NOUNS["HUM"], "yes"),
    "predators": (NOUNS["AGRESS"], "yes"),
    "foods": (NOUNS["FOOD"], "yes"),
    "verbs with no object": (KINDS["verb, no object"], "largely"),
    "verbs with an optional object": (KINDS["verb, optional object"], "largely"),
    "verbs that need an object": (KINDS["verb with object"], "largely"),
}
VERB_KINDS = {w: kind for kind, words in KINDS.items() if "verb" in kind for w in words.split()}
WIDE_INPUTS = "input weights twice as wide"
METHODS = (PUBLISHED, WIDE_INPUTS, WITH_BPTT)
MEASURES = {  # each one's title, and what was published
    "next word": ("RMS error per word, against the next word", "0.88, recalled"),
    "true": ("RMS error per unit, against the probabilities", "0.053, recalled"),
    "cosine": ("Cosine with the probabilities", "0.916, recalled"),
    **{name: (f"A branch of just the {name}", said) for name, (_, said) in BRANCHES.items()},
    "neighbours": ("% of verbs nearest to one of their kind (chance 35)", "largely"),
    "apart": ("BOY and GIRL are separate branches", "yes"),
    "roles": ("Their uses as subject form one branch", "one in each"),
    "apart in role": ("They are separate within each role", "yes"),
    "alike": ("Cosine of context's effects on the two", "similar"),
}
YES_OR_NO = (*BRANCHES, "apart", "roles", "apart in role")


def corpus(
    seed: int, grammar: grammars.Grammar = GRAMMAR
) -> tuple[list[list[str]], list[list[str]]]:
    """Sentences to train on, and sentences to test on."""
    sentences = grammar.sample(15_000, seed)
    return sentences[:10_000], sentences[10_000:]


def stream(sentences: list[list[str]]) -> list[list[str]]:
    return [[word for sentence in sentences for word in sentence]]


def build(seed: int, grammar: grammars.Grammar = GRAMMAR, method: str = PUBLISHED) -> pdp.Network:
    net = pdp.srn(UNITS, 150, seed=seed, lrate=0.1, momentum=0, clearval=-1)
    if method == WIDE_INPUTS:
        net.pool["hidden"].proj_from("input").weight *= 2
    elif method == WITH_BPTT:
        use_bptt(net, lrate=0.0003)
    for use, sentences in zip(("train", "test"), corpus(seed, grammar), strict=True):
        net.loadpattern(stream(sentences), usefor=use)
    return net


def boys_and_girls(net: pdp.Network, result: pdp.TestResult) -> dict[str, np.ndarray]:
    """Their mean states in the six commonest contexts as subject, and six as object."""
    ended = [[*sentence[:-1], f"{sentence[-1]}."] for sentence in corpus(net.seed)[1]]
    words = stream(ended)[0]
    steps = [step for step in np.flatnonzero(np.isin(result.symbol, ["boy", "girl"])) if step > 1]
    before = [" ".join(words[step - 2 : step]) for step in steps]
    labels = [
        f"{text} {word.upper()}" for text, word in zip(before, result.symbol[steps], strict=True)
    ]
    means = analysis.means_by(result["hidden"][steps], labels)
    shared = [c for c, _ in Counter(before).most_common() if {f"{c} BOY", f"{c} GIRL"} <= {*means}]
    chosen = [c for c in shared if c.endswith(".")][:6] + [c for c in shared if "." not in c][:6]
    return {f"{c} {word}": means[f"{c} {word}"] for word in ("BOY", "GIRL") for c in chosen}


def branches(net: pdp.Network) -> dict[str, float]:
    result = net.test()
    tree = analysis.cluster(result["hidden"], result.symbol)
    return {name: tree.has_branch(words.split()) for name, (words, _) in BRANCHES.items()}


def verbs_near_their_kind(result: pdp.TestResult) -> float:
    means = analysis.means_by(result["hidden"], result.symbol)
    states, kinds = np.array([means[verb] for verb in VERB_KINDS]), np.array([*VERB_KINDS.values()])
    nearest = np.linalg.norm(states[:, None] - states, axis=2).argsort(axis=1)[:, 1]
    return float(100 * np.mean(kinds[nearest] == kinds))


def measure(net: pdp.Network) -> dict[str, float]:
    result = net.test()
    true = GRAMMAR.probabilities(stream(corpus(net.seed)[1]), UNITS, unbroken=True)
    tokens = boys_and_girls(net, result)
    states, labels = np.array(list(tokens.values())), list(tokens)
    boys, girls = (half - half.mean(axis=0) for half in np.split(states, 2))
    tree = analysis.cluster(states, labels)
    return branches(net) | {
        "next word": np.sqrt(result.pss.mean()),
        "true": np.sqrt(np.mean((result.output - true) ** 2)),
        "cosine": analysis.cosine(result.output, true).mean(),
        "neighbours": verbs_near_their_kind(result),
        "apart": tree.has_branch(labels[: len(boys)]),
        "roles": tree.has_branch(label for label in labels if "." in label),
        "apart in role": tree.has_branch(labels[:6]) and tree.has_branch(labels[6:12]),
        "alike": analysis.cosine(boys, girls).mean(),
    }


def pooled_tree(nets: list[pdp.Network]) -> analysis.Tree:
    """Words' mean states side by side, so that a distance is the RMS of the networks' own."""
    means = [analysis.means_by(r["hidden"], r.symbol) for r in (net.test() for net in nets)]
    states = [np.concatenate([each[word] for each in means]) for word in GRAMMAR.symbols]
    return analysis.cluster(np.array(states) / np.sqrt(len(nets)), GRAMMAR.symbols)


def run(seeds: Seeds = 20, methods: Sequence[str] = METHODS, precision: str = "double") -> Report:
    report = Report("sentences", "Simple sentences (Elman 1990)", seeds)
    train = partial(pdp.sweep, seeds=seeds, grid={"precision": precision}, nepochs=6)
    sweeps = {name: train(partial(build, method=name), measure=measure) for name in methods}
    found = {
        method: {
            title: each.summary[name].astype(bool if name in YES_OR_NO else float)
            for name, (title, _) in MEASURES.items()
        }
        for method, each in sweeps.items()
    }
    report.compare_methods(found, dict(MEASURES.values()))
    control = train(partial(build, grammar=CONTROL), measure=branches).summary
    for name in ("nouns", "animate nouns"):
        report.compare(f"Categories not nested: a branch of the {name}", control[name] == 1)

    sweep = sweeps[methods[0]]
    net = sweep.runs[0].network
    result = net.test()
    tokens = boys_and_girls(net, result)
    kinds = {word: kind for kind, words in KINDS.items() for word in words.split()}
    roles = {label: "subject" if "." in label else "object" for label in tokens}
    words = analysis.cluster(result["hidden"], result.symbol)
    in_context = analysis.cluster(list(tokens.values()), tokens)
    report.add_table("predictions", analysis.predictions(result).table)
    report.add_figure("words", draw, words, kinds, f"Words' mean hidden states (seed {net.seed})")
    pooled = pooled_tree(sweep.networks)
    report.add_figure("words-pooled", draw, pooled, kinds, "Words' mean hidden states (all seeds)")
    report.add_figure("boy-girl", draw, in_context, roles, f"BOY and GIRL (seed {net.seed})")
    return report


def draw(figure: Figure, tree: analysis.Tree, kinds: dict[str, str], title: str) -> None:
    figure.set_size_inches(7.5, 7)
    tree.plot(kinds, figure.subplots()).set_title(title)
