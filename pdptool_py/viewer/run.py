"""A press of Run or Step, carried out in calls so short that the network stays free for others."""

from __future__ import annotations

import math
import time
from typing import Any

from pdptool_py import Network
from pdptool_py.viewer.transcript import call

CALL_SECONDS = 0.02
PATTERN, SEQUENCE, EPOCH = range(3)  # places in a program's `units`


class Run:
    """An update falls after every `count` units. A step goes as far as the first one."""

    def __init__(self, network: Network, process: str, is_step: bool) -> None:
        self.process, self.is_step = process, is_step
        self.finished = self.at_update = self.reached_criterion = False
        self.interruptible = False  # whether the call in hand may be cut short by network.stop()
        self.pressed_at = time.monotonic()
        self._network = network
        # With no test patterns, a network that settles runs for ncycles from where it is.
        self._is_free = process == "test" and network.patterns_for("test") is None
        self._left = math.inf  # epochs of training, or free cycles
        if not is_step and (process == "train" or self._is_free):
            self._left = network.trainopts.get("nepochs", network.testopts.get("ncycles"))
        self._pace: tuple[str, int] | None = None
        self._to_update = self._affordable = 1
        self._untold_epochs = self._untold_steps = 0
        self._literal: str | None = None  # the one line that does all that is untold
        self._is_part_told = False

    def advance(self, granularity: str, count: int, one_update: bool) -> None:
        """Make one call. Hold the network's lock."""
        asked = {"mode": "step", "granularity": granularity, "count": count}
        units = self._network.program.units
        if self._is_free and granularity != units[PATTERN]:
            granularity, count = units[PATTERN], count * self._network.testopts["ncycles"]
        if self._pace != (granularity, count):
            self._is_part_told |= self._pace is not None
            self._pace, self._to_update, self._affordable = (granularity, count), count, 1
        length = min(self._affordable, self._to_update)
        if not (one_update or self.is_step):
            length += (self._affordable - length) // count * count
        unit = units.index(granularity)
        self.interruptible = unit == EPOCH or (unit == SEQUENCE and length == 1)

        start = time.perf_counter()
        done = self._call(unit, length) if self._left else 0
        fitting = length * CALL_SECONDS / (time.perf_counter() - start + 1e-6)
        self._affordable = max(1, min(int(fitting), 8 * self._affordable))

        self._to_update = (self._to_update - done) % count or count
        self.at_update = done > 0 and self._to_update == count
        self.finished |= self._left <= 0 or (self.is_step and self.at_update)
        if self.finished and self.is_step and not self._is_part_told:
            self._literal = call("runprocess", process=self.process, **asked)

    def _place(self) -> dict[str, Any]:
        place = self._network.prepare(self.process)
        return place._asdict() if place.under_way else {"presented": 0, "step": 0}

    def _call(self, unit: int, length: int) -> int:
        """Returns the units that were finished."""
        network, before = self._network, self._place()["presented"]
        step = {"process": self.process, "mode": "step", "granularity": network.program.units[unit]}
        if self._is_free:
            length = int(min(length, self._left))
            network.runprocess(count=length, **step)
            self._left -= length
            self._untold_steps += length
            return length
        if self.process == "train":
            epochs = self._train(step | {"count": length})
        else:
            network.runprocess(count=length, **step)
            epochs = int(not network.place.under_way)
            if epochs:
                self.finished, self._literal = True, call("runprocess", process="test")
        place = self._place()
        if epochs:
            self._untold_steps = before = 0
        self._untold_steps += place["presented"] - before
        return epochs if unit == EPOCH else 0 if unit == SEQUENCE and place["step"] else length

    def _train(self, step: dict[str, Any]) -> int:
        network = self._network
        with network.observe(Network.stop, count=int(min(self._left, 2**61))):
            history = network.runprocess(**step)
        self._untold_epochs += len(history)
        self._left -= len(history)
        if len(history) and history.tss[-1] < network.trainopts.get("ecrit", 0):
            self.finished = self.reached_criterion = True
        return len(history)

    def take_python(self) -> list[str]:
        """The lines that do what has been done since this was last asked."""
        lines = [call("train", self._untold_epochs)] if self._untold_epochs else []
        if self._untold_steps > 0:
            step = {
                "granularity": self._network.program.units[PATTERN],
                "count": self._untold_steps,
            }
            lines.append(call("runprocess", process=self.process, mode="step", **step))
        lines = lines if self._literal is None else [self._literal]
        self._untold_epochs, self._untold_steps, self._literal = 0, 0, None
        self._is_part_told |= bool(lines)
        return lines
