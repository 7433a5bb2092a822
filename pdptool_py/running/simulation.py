"""A description together with its state: seed, options, patterns and engine."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pdptool_py.errors import NetworkError, OptionError, PatternError, suggest
from pdptool_py.model.design import Design
from pdptool_py.model.fitting import check_use, labels_for
from pdptool_py.model.options import Options
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.stream import SEED, Stream, new_seed
from pdptool_py.model.values import Floats
from pdptool_py.model.wiring import Pool, Projection, checked_array
from pdptool_py.programs import program_named
from pdptool_py.programs.base import PROCESSES, TEST, TRAIN
from pdptool_py.running.place import Place
from pdptool_py.running.slices import OldSlices
from pdptool_py.running.store import Contents, Store

if TYPE_CHECKING:
    from pdptool_py._fast import Machine

_NO_WEIGHTS = np.empty((0, 0))
_SETS = ("trainset", "testset")
_NOT_FOR_THE_ENGINE = frozenset({"nepochs", "fastrun", "wrange", *_SETS})


class Simulation(Design):
    """The engine is made when first needed, and again after the wiring changes.

    `lock` is held for each run and each access to the engine, so other threads wait their turn.
    """

    __slots__ = (
        "__weakref__",
        "_checked",
        "_configured",
        "_old_slices",
        "_parked",
        "_seed",
        "_store",
        "_testopts",
        "_trainopts",
        "_undrawn",
        "assigned",
        "keeps_given_weights",
        "lock",
        "name",
        "patterns",
        "program",
        "restarts",
        "shown_patterns",
        "stream",
        "trained",
        "training_source",
    )

    def __init__(self, type: str, name: str, seed: int | None) -> None:
        super().__init__()
        self.name, self.program = str(name), program_named(type)
        self.lock = threading.RLock()
        self.stream = Stream()
        self.patterns: dict[str, Patterns] = {}
        self._trainopts = Options("settrainopts", self.program.train_options, self._set_options)
        self._testopts = Options(
            "settestopts", self.program.test_options, self._set_options, self._trainopts
        )
        self._store: Store | None = None
        self._old_slices = OldSlices()
        self._parked = Contents()  # what the next engine starts with
        self._checked: list[Patterns | None] = [None, None]  # against the present options
        self.assigned: set[Projection] = set()
        self.keeps_given_weights = True
        self.training_source: str | None = None  # the file, or '', that the user loaded to train on
        self.restarts = 0
        self.start(new_seed() if seed is None else seed)

    def start(self, seed: int) -> None:
        seed = SEED.checked(seed)
        with self.lock:
            lasting = self._lasting()
            if self._store is not None:
                self._store.end_loans()
            self._seed, self._store, self._parked = seed, None, lasting
            self.assigned = set() if self.program.learns else self.assigned
            self.shown_patterns: Patterns | str | None = None  # or, if restored, just cpname
            self.trained, self._undrawn, self._configured = False, True, False
            self.restarts += 1

    def _lasting(self) -> Contents:
        """What a new start keeps. Without learning, weights and inputs are the user's own."""
        if self.program.learns:
            return Contents()
        held = self._parked if self._store is None else self.contents()
        inputs = {key: values for key, values in held.vectors.items() if key[0] == "extinput"}
        return Contents(held.matrices, inputs)

    @property
    def type(self) -> str:
        return self.program.name

    @property
    def seed(self) -> int:
        return int(self._seed)

    @property
    def trainopts(self) -> Options:
        return self._trainopts

    @property
    def testopts(self) -> Options:
        return self._testopts

    def _set_options(self, options: Options, changes: dict[str, Any]) -> None:
        for name in _SETS:
            if changes.get(name) and changes[name] not in self.patterns:
                wanted = changes[name]
                raise OptionError(
                    f"No patterns are named {wanted!r}. {suggest(wanted, self.patterns)}"
                )
        with self.lock:
            if "wrange" in changes and not self.trained:
                self._recall_loans()
                self._undrawn = True
            if self.trained and self.program.resting_option in changes:
                _ = self.store  # a pool that was just added rests at the old level
            options.given.update(changes)
            self._configured &= _NOT_FOR_THE_ENGINE.issuperset(changes)
            if (resting := self.program.resting_option) in changes and not self.trained:
                for pool in self._pool[1:]:
                    pool.activation = changes[resting]

    def patterns_for(self, process: int) -> Patterns | None:
        options = self._testopts if process else self._trainopts
        return self.patterns.get(options.given.get(_SETS[process], ""))

    # The engine.

    @property
    def store(self) -> Store:
        if self._store is None or self._undrawn:
            with self.lock:
                store = self._store or self._new_store()
                store.restore(self._parked)
                self._draw_weights(store)
                self._bring_to_rest(store)
                self._store, self._parked, self._undrawn = store, Contents(), False
        assert self._store is not None
        return self._store

    def _new_store(self) -> Store:
        return Store(self.program, self._pool, self.stream, self._old_slices)

    def _draw_weights(self, store: Store) -> None:
        """Until training, all weights come from the seed. After it only new projections draw."""
        if not self.trained:
            self.stream.seed(self._seed)
        for projection in store.leaders:
            if self.trained and ("weight", projection) in self._parked.matrices:
                continue
            weights = self.program.starting_weights(projection, self.stream, self._trainopts)
            given = projection.given_weight
            is_fixed = projection.lrate == 0 or not self.program.learns
            if given is not None and (self.keeps_given_weights or is_fixed):
                weights = given
            if projection not in self.assigned:
                store.write("weight", projection, weights)

    def _bring_to_rest(self, store: Store) -> None:
        if (resting := self.program.resting_option) is not None:
            for pool in self._pool[1:]:
                if ("activation", pool, TEST) not in self._parked.vectors:
                    store.write("activation", pool, np.full(pool.shape, self._testopts[resting]))

    def _note_assigned(self) -> None:
        if self._store is not None and not (self.trained and self.program.learns):
            for projection in self._store.changed_weights():
                self.assigned.update(self.sharing_with(projection))

    def _recall_loans(self) -> None:
        if self._store is not None:
            self._note_assigned()
            self._store.take_in()
            self._store.end_loans()

    def ready(self, process: int, patterns: Patterns | None = None) -> Machine:
        """The engine, up to date with the description and ready to run. Hold the lock."""
        store = self.store
        if patterns is None:
            patterns = self.patterns_for(process)
        if patterns is None:
            patterns = self.program.own_input
        if not self._configured:
            self._configure(store)
        if patterns is None:
            kind = PROCESSES[process]
            raise PatternError(
                f"There are no patterns to {kind} on: use loadpattern(..., usefor={kind!r})."
            )
        if self._old_slices:
            self._old_slices.check()
        if store.loans:
            self._recall_loans()
        if self._checked[process] is not patterns:
            self._bind(store, process, patterns)
        return store.engine

    def _configure(self, store: Store) -> None:
        self.program.check_network(self._pool)
        self.program.configure(store.engine, self._pool, self._trainopts, self._testopts)
        self._configured, self._checked = True, [None, None]

    def _bind(self, store: Store, process: int, patterns: Patterns) -> None:
        program, options = self.program, self._testopts if process else self._trainopts
        is_new = store.bound[process] is not patterns
        if is_new:
            program.check_patterns(patterns, self._pool)
        check_use(patterns, self._pool, program.name, process == TRAIN)
        program.check_run(process, patterns, self._pool, options)
        if is_new:
            store.bind(process, patterns)
        if process == TRAIN and program.repeats(options):
            store.engine.set_repeats(TRAIN, program.repeats(options))
        self._checked[process] = patterns

    def engine_now(self) -> Machine:
        """The engine, with the options and borrowed arrays as they are now. Hold the lock."""
        store = self.store
        if not self._configured:
            self._configure(store)
        if store.loans:
            self._note_assigned()
            store.take_in()
        return store.engine

    def contents(self) -> Contents:
        with self.lock:
            store = self.store
            self._note_assigned()
            return store.contents()

    def refill(self, contents: Contents) -> None:
        """Replace the engine with one that holds exactly these contents."""
        store = self._new_store()
        store.restore(contents)
        self._store, self._undrawn, self._configured = store, False, False

    @contextmanager
    def _rewiring(self) -> Iterator[None]:
        with self.lock:
            store = self._store
            if store is None:
                yield
                return
            contents = self.contents()
            yield
            store.end_loans()
            # The patterns may no longer fit, so passes start afresh.
            contents.passes = [(None, place, order) for _, place, order in contents.passes]
            self._store, self._parked, self._configured = None, contents, False
            self.restarts += 1

    # What pools and projections ask of their network.

    def lend(self, name: str, part: Pool | Projection) -> Floats:
        if isinstance(part, Projection) and not part.has_weights:
            return _NO_WEIGHTS
        with self.lock:
            return self.store.lend(name, part)

    def assign(self, name: str, part: Pool | Projection, values: ArrayLike) -> None:
        if isinstance(part, Pool) and part.type == "bias":
            raise NetworkError("The bias unit is fixed at 1.")
        if isinstance(part, Projection) and not part.has_weights:
            raise NetworkError(f"A copyback has no weights, and {part} is one.")
        with self.lock:
            self.store.assign(
                name, part, checked_array(values, part.shape, f"The {name} of {part}")
            )
            if name == "weight" and isinstance(part, Projection):
                self.assigned.update(self.sharing_with(part))

    def is_assigned(self, projection: Projection) -> bool:
        with self.lock:
            self._note_assigned()
            return projection in self.assigned

    def labels_of(self, pool: Pool) -> tuple[str, ...]:
        training, testing = (self.patterns_for(process) for process in range(2))
        return labels_for(pool, self._pool, training) or labels_for(pool, self._pool, testing)

    def set_lrate(self, projection: Projection, lrate: float) -> None:
        with self.lock:
            if projection.given_weight is not None:
                _ = self.store  # freezing keeps the weights as they are, even if not yet drawn
            for each in self.sharing_with(projection):
                each.given_lrate = lrate
            self._configured = False

    def _pool_types(self) -> tuple[str, ...]:
        return self.program.pool_types

    def _check_pool(self, pool: Pool) -> None:
        self.program.check_pool(pool)

    def begin_epoch(self, order: Sequence[int]) -> None:
        """Start an epoch that presents the sequences in this order, counted from 0."""
        with self.lock:
            engine = self.ready(TRAIN)
            patterns = self.patterns_for(TRAIN)
            if patterns is None or sorted(order) != list(range(len(patterns))):
                raise PatternError("The order must have each training sequence once, from 0.")
            engine.begin(TRAIN, np.array(order, np.int32))

    def place(self, process: int | None = None) -> Place:
        store = self.store
        process = store.engine.shown if process is None else process
        at = store.engine.place(process)
        counts = (at[name] for name in ("count", "position", "presented", "step"))
        patterns = store.bound[process]
        return Place(PROCESSES[process], patterns, at["under_way"], at["patno"] - 1, *counts)

    def weights(self) -> dict[Projection, Floats]:
        """To look at now. Hold the lock."""
        self._old_slices.check()
        return {each: self.store.peek("weight", each) for each in self.store.matrix_of}

    @property
    def cpname(self) -> str:
        shown = self.shown_patterns
        if isinstance(shown, Patterns):
            return shown.names[self.store.engine.patno - 1]
        return shown or ""
