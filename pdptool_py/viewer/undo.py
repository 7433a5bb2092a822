"""The networks that Reset, a new seed, Load weights and Go back have replaced."""

from __future__ import annotations

from dataclasses import dataclass

from pdptool_py import Network
from pdptool_py.viewer.time_course import TimeCourse
from pdptool_py.viewer.timeline import Timeline
from pdptool_py.viewer.transcript import Variable

MOST_STATES = 20
MOST_BYTES = 400e6


@dataclass(eq=False)
class State:
    about: str
    network: Network
    timeline: Timeline
    time_course: TimeCourse | None
    variable: Variable
    nbytes: int


class UndoHistory:
    """Undo and Redo each set the present state aside, so neither loses work."""

    def __init__(self) -> None:
        self.earlier: list[State] = []
        self.undone: list[State] = []

    def add(self, state: State) -> None:
        """What was undone stays within reach of Undo."""
        states = [*self.earlier, *self.undone, state][-MOST_STATES:]
        while len(states) > 1 and sum(each.nbytes for each in states) > MOST_BYTES:
            del states[0]
        self.earlier, self.undone = states, []

    def section(self) -> dict[str, str | None]:
        stacks = {"undo": self.earlier[-1:], "redo": self.undone[-1:]}
        return {name: stack[0].about if stack else None for name, stack in stacks.items()}
