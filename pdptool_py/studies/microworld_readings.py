"""How much each of the points that Allen (1988) leaves open matters.

Every seed trains one of Table 4's eight networks under every combination of readings. Its world is
that of seed 1,000 higher, so that no world here is one that the study `microworld` reports.
"""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from pdptool_py import analysis
from pdptool_py.studies.microworld.conditions import Condition, subject
from pdptool_py.studies.microworld.networks import PRESENTATIONS, TABLE_4
from pdptool_py.studies.microworld.world import SIZES, Reading
from pdptool_py.studies.parallel import in_parallel
from pdptool_py.studies.report import Report, Seeds, in_brief

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OTHER_READINGS: dict[str, dict[str, Any]] = {
    "a second object is constrained only for 'which'": {"second_agrees": False},
    "templates are equally frequent": {"feature_weight": 1},
    "each input is trained on once an epoch": {"repeats": False},
    "over and under mean next to": {"adjacent": True},
    "the 200,000 presentations are words": {"counts_words": True},
}
GRID = np.array([*product((False, True), repeat=len(OTHER_READINGS))])  # ours is the first row


def condition(architecture: str, others: np.ndarray) -> Condition:
    changes: dict[str, Any] = {}
    for change, is_taken in zip(OTHER_READINGS.values(), others, strict=True):
        changes |= change if is_taken else {}
    counts_words = changes.pop("counts_words", False)
    return Condition(architecture, reading=Reading(**changes), counts_words=counts_words)


def scores_of(seed: int, presentations: int, precision: str) -> list[tuple[float, int]]:
    """The % of answers wrong, and the absent objects that are given their likelier size."""
    architecture = TABLE_4[seed % len(TABLE_4)]
    conditions = {place: condition(architecture, others) for place, others in enumerate(GRID)}
    outcomes = subject((seed + 1000) % 2**32, conditions, presentations, precision).values()
    return [(o.percent_wrong, np.sum(np.repeat(SIZES, 4) == o.recalled["size"])) for o in outcomes]


def run(seeds: Seeds = 20, presentations: int = PRESENTATIONS, precision: str = "double") -> Report:
    report = Report("microworld-readings", "Readings of Allen (1988)", seeds)
    scores = in_parallel(scores_of, [(seed, presentations, precision) for seed in report.seeds])
    wrong, sizes = np.array(scores).transpose(2, 0, 1)
    report.compare("% of held-out answers wrong, on our reading", wrong[:, 0], "23.5")
    report.compare("Absent objects given their likelier size, of 8", sizes[:, 0], "7")
    alone, rows = {}, []
    for name, is_taken in zip(OTHER_READINGS, GRID.T, strict=True):
        (only,) = np.flatnonzero(is_taken & (GRID.sum(axis=1) == 1))
        alone[name] = wrong[:, only] - wrong[:, 0]
        overall = [
            each[:, is_taken].mean(1) - each[:, ~is_taken].mean(1) for each in (wrong, sizes)
        ]
        rows.append(
            {
                "Other reading": name,
                "% wrong, by itself": in_brief(alone[name]),
                "% wrong, over the grid": in_brief(overall[0]),
                "Sizes, over the grid": in_brief(overall[1]),
            }
        )
    report.add_table("changes", rows, "The change that each makes: mean (SD)")
    columns = dict(zip(OTHER_READINGS, GRID.T, strict=True))
    report.add_table("grid", columns | {"% wrong": wrong.mean(0), "sizes": sizes.mean(0)})
    report.add_figure("changes", draw, alone)
    return report


def draw(figure: Figure, changes: dict[str, np.ndarray]) -> None:
    figure.set_size_inches(10, 3.5)
    ax, values = figure.subplots(), np.array(list(changes.values()))
    rows = np.arange(len(values))
    ax.barh(rows, values.mean(axis=1), color=analysis.COLOURS[5], alpha=0.6)
    ax.plot(values.ravel(), np.repeat(rows, values.shape[1]), "|", color=analysis.COLOURS[0])
    ax.set_yticks(rows, list(changes))
    ax.set(xlabel="change in % of held-out answers wrong", title="Each other reading, by itself")
    ax.invert_yaxis()
