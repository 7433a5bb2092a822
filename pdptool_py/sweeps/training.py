"""A worker's task: train a few runs side by side, stopping to test them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from pdptool_py import DivergenceError, History, Network, OptionError, train_together
from pdptool_py.sweeps.grid import OUR_COLUMNS, Condition
from pdptool_py.sweeps.recipe import Recipe, frozen_copy
from pdptool_py.sweeps.results import Run
from pdptool_py.sweeps.tables import Table, from_rows, stacked


def nepochs_of(network: Network) -> int:
    """0 for a program that does not learn."""
    return int(network.trainopts.get("nepochs", 0))


def check_names(measures: dict[str, float], condition: Condition) -> None:
    for name in measures:
        if name in (*OUR_COLUMNS, *History().keys(), *condition.labels):
            raise OptionError(
                f"A measure cannot be called {name!r}, because the sweep's tables have that "
                f"column already. Try 'test_{name}'."
            )


@dataclass
class _Learner:
    condition: Condition
    seed: int
    network: Network
    epoch: int = 0
    stopped: bool = False
    error: str | None = None
    history: list[Table] = field(default_factory=list)
    tests: list[dict[str, float]] = field(default_factory=list)

    def note(self, outcome: History | DivergenceError, goal: int) -> None:
        if isinstance(outcome, DivergenceError):
            self.error, self.stopped = str(outcome), True
            return
        options = self.network.trainopts
        columns = {
            name: column
            for name, column in dict(outcome).items()
            if name != "gcor" or options.get("follow")
        }
        columns["epoch"] = self.epoch + 1 + np.arange(len(outcome))
        self.history.append(columns)
        self.epoch += len(outcome)
        self.stopped = self.epoch < goal or (
            options.get("ecrit", 0) > 0 and outcome.tss[-1] < options["ecrit"]
        )

    def test(self, recipe: Recipe) -> None:
        if measures := recipe.measured(self.network, self.seed, self.epoch):
            check_names(measures, self.condition)
            self.tests.append({"epoch": self.epoch, **measures})

    def finished(self) -> Run:
        return Run(
            self.condition.labels,
            self.seed,
            stacked(self.history),
            from_rows(self.tests),
            self.error,
            frozen_copy(self.network),
        )


def train_runs(recipe: Recipe, runs: list[tuple[Condition, int]], shares_cores: bool) -> list[Run]:
    learners = [
        _Learner(condition, seed, recipe.network(condition, seed)) for condition, seed in runs
    ]
    crowded = [
        each.network.trainopts
        for each in learners
        if shares_cores and each.network.trainopts.get("threads") == 0
    ]
    for options in crowded:
        options["threads"] = 1
    for nepochs in {nepochs_of(each.network) for each in learners}:
        _train(recipe, [each for each in learners if nepochs_of(each.network) == nepochs], nepochs)
    for options in crowded:
        options["threads"] = 0
    return [each.finished() for each in learners]


def _train(recipe: Recipe, learners: list[_Learner], nepochs: int) -> None:
    done = 0
    for goal in [*(epoch for epoch in recipe.test_at if epoch < nepochs), nepochs]:
        if goal > done and learners:
            outcomes = train_together([each.network for each in learners], goal - done)
            for learner, outcome in zip(learners, outcomes, strict=True):
                learner.note(outcome, goal)
        for learner in learners:
            if learner.error is None:
                learner.test(recipe)
        learners, done = [each for each in learners if not each.stopped], goal
