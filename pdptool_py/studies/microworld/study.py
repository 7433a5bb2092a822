"""Allen's results and controls.

The paper names no network for its controls, so they use PVS. It gives no method for two of them.
For the unseen feature, size is fixed for each object and left out of the scene. For category
names, "thing" and "animal" each cover four objects.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import pdptool_py as pdp
from pdptool_py import analysis
from pdptool_py.errors import suggest
from pdptool_py.studies.microworld import networks
from pdptool_py.studies.microworld.conditions import Condition, Outcome, subject
from pdptool_py.studies.microworld.world import (
    COLORS,
    KINDS,
    OBJECTS,
    SIZES,
    TRANSFER,
    Question,
    Reading,
)
from pdptool_py.studies.parallel import in_parallel
from pdptool_py.studies.report import Report, Seeds, in_brief

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PUBLISHED = {  # bit errors and word errors, on 25 questions
    "output feedback": (29, 12),
    "output feedback 100": (26, 13),
    "NNN": (23, 9),
    "NNN 65": (13, 9),
    "PNN": (7, 4),
    "NVN": (18, 6),
    "PVN": (14, 5),
    "NNS": (17, 8),
    "PNS": (12, 6),
    "NVS": (14, 7),
    "PVS": (6, 2),
    "verbal state": (11, 6),
}
TABLE_5 = {"color": ["?", *["blue"] * 7], "size": ["?", *["big"] * 3, *["small"] * 4]}
RESAMPLES = 500

Outcomes = list[Outcome]  # one for each seed


def is_car_red(question: Question) -> bool:
    return question.words[0] == "is" and question.words[2:] == ("car", "red")


def about(*words: str) -> Callable[[Question], bool]:
    return lambda q: q.words[0] != "repeat" and not set(words).isdisjoint((*q.words, q.answer))


WITH_KINDS = Reading(kinds=True)
CONTROLS = {
    "no reset": Condition(published="learns, but worse", options={"clearval": -1}),
    "no update without a target": Condition(published="a little worse", options={"idleupdate": 0}),
    "no microworld": Condition(published="near chance", hidden_bits=(0, 1, 2, 3, 4)),
    "size never seen, questions on size": Condition(
        published="learned",
        reading=Reading(fixed_sizes=True),
        hidden_bits=(4,),
        scored=about("size", *SIZES),
    ),
    "questions on category names": Condition(
        published="learned", reading=WITH_KINDS, scored=about(*KINDS)
    ),
    "just 'what kind is this'": Condition(
        published="learned", reading=WITH_KINDS, scored=about("kind")
    ),
    "'is the car red' never trained": Condition(published="9.8 (4 of 41)", dropped=is_car_red),
}
CONDITIONS = {
    name: Condition(name, published=str(100 * words // TRANSFER))
    for name, (_, words) in PUBLISHED.items()
} | CONTROLS


def run(
    seeds: Seeds = 20,
    conditions: Sequence[str] = tuple(CONDITIONS),
    presentations: int = networks.PRESENTATIONS,
    precision: str = "double",
) -> Report:
    report = Report("microworld", "Questions about a microworld (Allen 1988)", seeds)
    for name in set(conditions).difference(CONDITIONS):
        raise pdp.OptionError(f"There is no condition {name!r}. {suggest(name, CONDITIONS)}")
    chosen = {name: CONDITIONS[name] for name in conditions}
    runs = in_parallel(subject, [(seed, chosen, presentations, precision) for seed in report.seeds])
    found = {name: [each[name] for each in runs] for name in chosen}
    wrong = {name: np.array([each.percent_wrong for each in found[name]]) for name in found}
    for name, condition in chosen.items():
        report.compare(f"% of held-out answers wrong: {name}", wrong[name], condition.published)
    report.add_table(
        "runs",
        [
            {"condition": name, "seed": seed, "bits": each.transfer.sum()}
            | {"words": np.count_nonzero(each.transfer), "% bits": 20 * each.held_out.mean()}
            | {"% words": each.percent_wrong}
            for name in found
            for seed, each in zip(report.seeds, found[name], strict=True)
        ],
    )
    if architectures := {name: found[name] for name in found if name in PUBLISHED}:
        add_transfer(report, architectures)
        report.add_figure("networks", draw, {name: wrong[name] for name in architectures})
    if "PVS" in found:
        add_questions(report, found["PVS"])
        add_semantic_memory(report, found["PVS"])
    return report


def add_transfer(report: Report, found: dict[str, Outcomes]) -> None:
    """Repeat Allen's test: all of one seed's networks answer the same 25 held-out questions."""
    wrong_bits = np.array([[each.held_out for each in outcomes] for outcomes in found.values()])
    draws = np.random.default_rng(0).random((RESAMPLES, wrong_bits.shape[2])).argsort(axis=1)
    answers = wrong_bits[:, :, draws[:, :TRANSFER]].reshape(len(found), -1, TRANSFER)
    counts = np.stack([answers.sum(axis=2), (answers > 0).sum(axis=2)], axis=1)
    ours = dict(zip(found, counts, strict=True))
    allen = {name: np.array(PUBLISHED[name]) for name in found}
    if set(networks.TABLE_4) <= set(found):
        for each in (ours, allen):
            each["Table 4's eight, in all"] = np.sum([each[name] for name in networks.TABLE_4], 0)
            each["PVS less NNN"] = each["PVS"] - each["NNN"]
    table: dict[str, list[Any]] = {"Network": list(ours)}
    for place, unit in enumerate(("bits", "words")):
        table[f"Allen's {unit}"] = [allen[name][place] for name in ours]
        table[f"Our {unit}"] = [in_brief(ours[name][place]) for name in ours]
        table[f"% of ours with as few {unit}"] = [
            100 * np.mean(ours[name][place] <= allen[name][place]) for name in ours
        ]
    report.add_table("transfer", table, "Errors on 25 held-out questions: mean (SD)")


def add_questions(report: Report, outcomes: Outcomes) -> None:
    wrong: dict[str, list[bool]] = defaultdict(list)
    for each in outcomes:
        for template, nwrong in zip(each.templates, each.held_out, strict=True):
            wrong[template].append(nwrong > 0)
    shares = sorted((100 * np.mean(answers), template) for template, answers in wrong.items())
    rows = [{"Question": template, "% wrong": share} for share, template in shares]
    report.add_table("questions", rows, "PVS on the held-out questions, by their form")


def add_semantic_memory(report: Report, outcomes: Outcomes) -> None:
    table: dict[str, Any] = {"Object": OBJECTS}
    for feature, values in (("color", COLORS), ("size", SIZES)):
        answers, likelier = np.array([o.recalled[feature] for o in outcomes]), np.repeat(values, 4)
        right, published = np.sum(answers == likelier, axis=1), np.sum(likelier == TABLE_5[feature])
        report.compare(
            f"Absent objects given their likelier {feature}, of 8", right, str(published)
        )
        table[f"Allen's {feature}"] = TABLE_5[feature]
        counts = [np.sum(answers == value, axis=0) for value in values]
        table[f"Ours: {', '.join(values)}"] = [f"{a}, {b}" for a, b in zip(*counts, strict=True)]
    report.add_table("memory", table, "Asked about an absent object: seeds that gave each answer")


def draw(figure: Figure, wrong: dict[str, np.ndarray]) -> None:
    figure.set_size_inches(8, 5.5)
    ax, rows = figure.subplots(), np.arange(len(wrong))
    values = np.array(list(wrong.values()))
    dark, bright, pale = (analysis.COLOURS[i] for i in (0, 1, 5))
    ax.barh(rows, values.mean(axis=1), color=pale, alpha=0.6, label="our mean, on 500 questions")
    ax.plot(values.ravel(), np.repeat(rows, values.shape[1]), "|", color=dark, label="each seed")
    allen = [4 * PUBLISHED[name][1] for name in wrong]
    ax.plot(allen, rows, "D", color=bright, label="Allen's one run, on 25")
    ax.set_yticks(rows, list(wrong))
    ax.set(xlabel="% of held-out answers wrong", ylabel="network", title="Allen's architectures")
    ax.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3)
