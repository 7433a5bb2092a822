"""Training and scoring one seed's networks, under the conditions that a study compares.

An output over 0.5 is a 1, and a word is wrong if any of its five bits is.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import pdptool_py as pdp
from pdptool_py.studies.microworld import networks
from pdptool_py.studies.microworld.world import (
    AS_WRITTEN,
    EMPTY,
    OBJECTS,
    Question,
    Reading,
    World,
)


@dataclass(frozen=True)
class Condition:
    architecture: str = "PVS"
    published: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    reading: Reading = AS_WRITTEN
    hidden_bits: tuple[int, ...] = ()
    scored: Callable[[Question], bool] = lambda question: True
    dropped: Callable[[Question], bool] | None = None  # tested on, and never trained on
    counts_words: bool = False  # as the presentations, in place of questions


class Outcome(NamedTuple):
    transfer: np.ndarray  # wrong bits in each answer to the 25 questions
    held_out: np.ndarray  # and to the condition's larger set
    templates: list[str]  # of that set's questions
    recalled: dict[str, list[str]]  # each absent object's color and size

    @property
    def percent_wrong(self) -> float:
        return float(100 * np.mean(self.held_out > 0))


def errors(net: pdp.Network, patterns: pdp.Patterns) -> np.ndarray:
    """The number of wrong bits in each answer."""
    outputs, targets = networks.final_outputs(net, patterns)
    return np.asarray(np.sum((outputs > 0.5) != targets, axis=1))


def recalled(net: pdp.Network, world: World, feature: str) -> list[str]:
    """The answer about each object when nothing is in view. "?" is a code that is no word."""
    questions = [Question(("what", feature, "is", "the", name), EMPTY, "") for name in OBJECTS]
    outputs, _ = networks.final_outputs(net, world.patterns(questions))
    words = {tuple(code): word for word, code in world.answers.items()}
    return [words.get(tuple(output > 0.5), "?") for output in outputs]


def subject(
    seed: int, conditions: Mapping[Any, Condition], presentations: int, precision: str
) -> dict[Any, Outcome]:
    world_for, coded, found = cache(World), cache(World.patterns), {}
    for name, condition in conditions.items():
        world, bits = world_for(seed, condition.reading), condition.hidden_bits
        training, tested = world.training, list(filter(condition.scored, world.large))
        if condition.dropped:
            tested = list(dict.fromkeys(filter(condition.dropped, training + world.transfer)))
            training = [question for question in training if not condition.dropped(question)]
        net = networks.network(condition.architecture, seed)
        net.settrainopts(threads=1, precision=precision, **condition.options)
        patterns = net.loadpattern(coded(world, tuple(training), bits), usefor="train")
        epoch = patterns.nsteps if condition.counts_words else len(patterns)
        net.train(round(presentations / epoch), progress=False)
        found[name] = Outcome(
            errors(net, coded(world, tuple(world.transfer), bits)),
            errors(net, coded(world, tuple(tested), bits)),
            [question.template for question in tested],
            {feature: recalled(net, world, feature) for feature in ("color", "size")},
        )
    return found
