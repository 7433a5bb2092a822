"""An engine, with the arrays that users have borrowed from it and the links that are cut."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pdptool_py.model.patterns import Patterns
from pdptool_py.model.records import Flags, Key
from pdptool_py.model.stream import StreamState
from pdptool_py.model.values import Floats, Ints
from pdptool_py.model.wiring import Pools
from pdptool_py.programs.base import TEST, TRAIN, Program
from pdptool_py.running.loans import Field, Loan, OldLoans

if TYPE_CHECKING:
    from pdptool_py._fast import Machine

_CARRIED_ON = ("activation", "netinput")  # the vectors that a next step may read


@dataclass
class Contents:
    """All that an engine holds, as plain arrays that suit any build of it. They never change."""

    matrices: dict[Field, Floats] = field(default_factory=dict)  # as they are beneath any cut
    vectors: dict[tuple[str, int, int], Floats] = field(default_factory=dict)  # by pool, process
    counters: dict[str, Any] = field(default_factory=dict)
    passes: list[tuple[Patterns | None, dict[str, Any], Ints]] = field(default_factory=list)
    streams: list[StreamState] = field(default_factory=list)
    written: tuple[Field, ...] = ()  # vectors that the user has set since the last run


class Store:
    """The engine for one wiring of a network. It knows pools and projections by their keys."""

    __slots__ = (
        "_beneath",
        "_cut",
        "_in_loops",
        "_npools",
        "bound",
        "engine",
        "healed_matrices",
        "leaders",
        "loans",
        "matrix_of",
        "old",
        "program",
        "written",
    )

    def __init__(self, program: Program, engine: Machine, pools: Pools, old: OldLoans) -> None:
        groups = pools.weight_groups()
        self.program, self.engine, self._npools, self.old = program, engine, len(pools), old
        self.leaders = [group[0].key for group in groups]
        self.matrix_of = {each.key: index for index, group in enumerate(groups) for each in group}
        self.loans: dict[Field, Loan] = {}
        self.written: dict[Field, Floats] = {}
        self.bound: list[Patterns | None] = [None, None]
        self.healed_matrices = program.matrices + program.private_matrices
        self._cut: dict[int, NDArray[np.intp]] = {}  # places in each flattened matrix
        self._beneath: dict[tuple[str, int], Floats] = {}  # the values that cut links had
        copybacks = [each.key for each in pools.projections() if each.key not in self.matrix_of]
        self._in_loops = {pool for key in copybacks for pool in key}
        for first, *_ in groups:
            if (live := first.live) is not None:
                self.set_live(first.key, live)

    def field(self, name: str, key: Key) -> Field:
        return name, key if len(key) == 1 else self.leaders[self.matrix_of[key]]

    def read(self, name: str, key: Key) -> Floats:
        """A new array of the engine's own values, whatever is on loan."""
        if len(key) == 1:
            return self.engine.read_vector(name, key[0], self.engine.shown)
        return self.engine.read_matrix(name, self.matrix_of[key])

    def write(self, name: str, key: Key, values: Floats) -> None:
        """Cut links stay 0."""
        if len(key) == 1:
            self.engine.write_vector(name, key[0], self.engine.shown, values)
        else:
            if (index := self.matrix_of[key]) in self._cut:
                values = values.copy()
                values.reshape(-1)[self._cut[index]] = 0
            self.engine.write_matrix(name, index, values)

    # Cut links. The engine holds 0 for them, and healing needs what they were.

    def read_intact(self, name: str, key: Key) -> Floats:
        values = self.engine.read_matrix(name, index := self.matrix_of[key])
        if (name, index) in self._beneath:
            values.reshape(-1)[self._cut[index]] = self._beneath[name, index]
        return values

    def write_intact(self, name: str, key: Key, values: Floats) -> None:
        if (index := self.matrix_of[key]) in self._cut:
            self.engine.write_matrix(name, index, values)  # which rounds them to its precision
            self._beneath[name, index] = self.read(name, key).take(self._cut[index])
        self.write(name, key, values)

    def set_live(self, key: Key, live: Flags | None) -> None:
        index = self.matrix_of[key]
        intact = {name: self.read_intact(name, key) for name in self.healed_matrices}
        self._cut.pop(index, None)
        self._beneath = {x: y for x, y in self._beneath.items() if x[1] != index}
        if live is not None:
            self._cut[index] = np.flatnonzero(~live)
        for name, values in intact.items():
            if name == "weight" or values.any():
                if live is not None:
                    self._beneath[name, index] = values.take(self._cut[index])
                    values.reshape(-1)[self._cut[index]] = 0
                self.engine.write_matrix(name, index, values)

    # Loans.

    def peek(self, name: str, key: Key) -> Floats:
        """The present values, to look at now and not to keep or change."""
        return self.lend(name, key) if self.field(name, key) in self.loans else self.read(name, key)

    def lend(self, name: str, key: Key) -> Floats:
        loan = self.loans.get(field := self.field(name, key))
        if loan is None:
            loan = self.loans[field] = Loan(self.read(name, key))
            if key == (0,):
                loan.array.flags.writeable = False
        elif self._cut and (cut := self._cut.get(self.matrix_of.get(key, -1))) is not None:
            loan.array.put(cut, 0)
        return loan.array

    def assign(self, name: str, key: Key, values: Floats) -> None:
        self._take(name, key, values)
        self.end_loans([self.field(name, key)])

    def take_in(self, field: Field) -> None:
        """Bring in what was written to a borrowed array, which stays on loan."""
        values = self.lend(*field)
        self._take(*field, values)
        self.loans[field].known = values.tobytes()

    def _take(self, name: str, key: Key, values: Floats) -> None:
        self.write(name, key, values)
        if name in _CARRIED_ON and self.program.learns:
            self.written[name, key] = values.copy()

    def end_loans(self, fields: Iterable[Field] | None = None) -> None:
        for each in list(self.loans) if fields is None else fields:
            if each in self.loans:
                self.old.end(each, self.loans.pop(each))

    def carry_writes(self, process: int) -> None:
        """Training and testing each have their own vectors. A write is for whichever runs next."""
        engine, sets_context = self.engine, False
        for (name, key), values in self.written.items():
            engine.write_vector(name, key[0], process, values)
            sets_context |= name == "activation" and key[0] in self._in_loops
        if sets_context and not (place := engine.place(process))["has_previous"]:
            engine.set_place(process, {**place, "has_previous": True}, engine.order(process))
        self.written.clear()

    # All of it.

    def bind(self, process: int, patterns: Patterns) -> None:
        self.engine.set_patterns(process, self.program.for_engine(patterns))
        self.bound[process] = patterns

    def contents(self) -> Contents:
        engine, program = self.engine, self.program
        counters = {name: getattr(engine, name) for name in program.counters}
        contents = Contents(counters=counters, written=tuple(self.written))
        for name in program.matrices + program.private_matrices:
            shared = [self.read_intact(name, key) for key in self.leaders]
            for key, index in self.matrix_of.items():
                if name == "weight" or np.count_nonzero(shared[index]):
                    contents.matrices[name, key] = shared[index]
        for process in (TRAIN, TEST):
            for name in program.vectors + program.private_vectors:
                for pool in range(1, self._npools):
                    if np.count_nonzero(values := engine.read_vector(name, pool, process)):
                        contents.vectors[name, pool, process] = values
            place = engine.place(process)
            contents.passes.append((self.bound[process], place, engine.order(process)))
        return contents

    def restore(self, contents: Contents) -> None:
        engine = self.engine
        for (name, key), values in contents.matrices.items():
            if key in self.matrix_of and self.field(name, key)[1] == key:
                self.write_intact(name, key, values)
        for (name, pool, process), values in contents.vectors.items():
            engine.write_vector(name, pool, process, values)
        for process, (patterns, place, order) in enumerate(contents.passes):
            if patterns is not None:
                self.bind(process, patterns)
            under_way = place["under_way"] and patterns is not None
            engine.set_place(
                process, engine.place(process) | place | {"under_way": under_way}, order
            )
        for name in self.program.counters:
            if name in contents.counters:
                setattr(engine, name, contents.counters[name])
        self.written.update({each: self.read(*each) for each in contents.written})
