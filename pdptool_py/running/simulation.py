"""A description together with its state: seed, options, patterns and engine."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pdptool_py import kernels
from pdptool_py.errors import NetworkError, OptionError, PatternError, suggest
from pdptool_py.model.design import Design
from pdptool_py.model.fitting import check_use, labels_for
from pdptool_py.model.options import Options
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.records import Key, checked_array, checked_finite
from pdptool_py.model.stream import SEED, Stream, new_seed
from pdptool_py.model.values import Floats, Option
from pdptool_py.model.wiring import Pool, Projection, part_at
from pdptool_py.programs import PROGRAMS, program_named
from pdptool_py.programs.base import PROCESSES, TEST, TRAIN
from pdptool_py.running.loans import OldLoans
from pdptool_py.running.place import Place
from pdptool_py.running.store import Contents, Store

if TYPE_CHECKING:
    from pdptool_py._fast import Machine

INPUT_REPLACED = (
    "The test patterns would replace this input. To do without them, first call "
    "settestopts(testset='')."
)
_NO_WEIGHTS = np.empty((0, 0))
_SETS = ("trainset", "testset")
_NOT_FOR_THE_ENGINE = frozenset({"nepochs", "fastrun", "wrange", *_SETS})
# A callback may set these after each pattern, so they must not have the patterns checked again.
_NOT_ABOUT_PATTERNS = _NOT_FOR_THE_ENGINE | {"lrate", "momentum", "wdecay", "ecrit", "lflag"}
# Options and fields that starting weights depend on.
_REDRAWS = frozenset({"wrange", "optimizer", "precision", "actfunction", "mask", "density"})


def _set_options(ref: weakref.ref[Simulation], options: Options, changes: dict[str, Any]) -> None:
    """Options refer to their network weakly, so that it is freed as soon as it is dropped."""
    if (simulation := ref()) is None:
        options.given.update(changes)
    else:
        simulation.set_options(options, changes)


class Simulation(Design):
    """The engine is made when first needed, and again after the wiring changes.

    `lock` is held for each run and each access to the engine, so other threads wait their turn.
    """

    __slots__ = (
        "__weakref__",
        "_checked",
        "_configured",
        "_edits",
        "_edits_when_run",
        "_old_loans",
        "_seed",
        "_store",
        "_stream",
        "_testopts",
        "_trainopts",
        "assigned",
        "keeps_given_weights",
        "lock",
        "name",
        "next_contents",
        "patterns",
        "program",
        "restarts",
        "shown_patterns",
        "trained",
        "training_source",
        "undrawn",
    )

    def __init__(self, type: str, name: str, seed: int | None) -> None:
        super().__init__()
        self.name, self.program = str(name), program_named(type)
        self.lock = threading.RLock()
        self.patterns: dict[str, Patterns] = {}
        on_change = partial(_set_options, weakref.ref(self))
        self._trainopts = Options("settrainopts", self.program.train_options, on_change)
        self._testopts = Options(
            "settestopts", self.program.test_options, on_change, self._trainopts
        )
        self._stream: Stream | None = None
        self._store: Store | None = None
        self._old_loans = OldLoans()
        self.next_contents = Contents()  # what the next engine starts with
        self._checked: list[Patterns | None] = [None, None]  # against the present options
        self.assigned: set[Key] = set()
        self.keeps_given_weights = True
        self.training_source: str | None = None  # the file, or '', that the user loaded to train on
        self.restarts = self._edits = 0
        self._edits_when_run = [-1, -1]  # by process
        self.start(new_seed() if seed is None else seed)

    def start(self, seed: int) -> None:
        seed = SEED.checked(seed)
        with self.lock:
            self.drop_engine(self._lasting(), undrawn=True, seed=seed)
            self.assigned = set() if self.program.learns else self.assigned
            self.shown_patterns: Patterns | str | None = None  # or, if restored, just cpname
            self.trained = False

    def _lasting(self) -> Contents:
        """What a new start keeps. Without learning, weights and inputs are the user's own."""
        if self.program.learns:
            return Contents()
        held = self.contents(drawn=False)
        inputs = {key: values for key, values in held.vectors.items() if key[0] == "extinput"}
        return Contents(held.matrices, inputs)

    def drop_engine(self, contents: Contents, undrawn: bool, seed: int | None = None) -> None:
        """Give up the engine. The next starts with these contents, and draws what they lack."""
        if self._store is not None:
            self._store.end_loans()
        self._store, self.next_contents, self.undrawn, self._configured = (
            None,
            contents,
            undrawn,
            False,
        )
        self._seed: int = self._seed if seed is None else seed
        self.restarts += 1
        self._edits += 1

    @property
    def type(self) -> str:
        return self.program.name

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def stream(self) -> Stream:
        _ = self.store
        assert self._stream is not None
        return self._stream

    @property
    def edits(self) -> int:
        with self.lock:
            if self._store is not None:
                self._take_in(self._store, strictly=False)
            return self._edits

    # Options and patterns.

    @property
    def trainopts(self) -> Options:
        return self._trainopts

    @property
    def testopts(self) -> Options:
        return self._testopts

    def set_options(self, options: Options, changes: dict[str, Any]) -> None:
        for name in _SETS:
            if changes.get(name) and changes[name] not in self.patterns:
                wanted = changes[name]
                raise OptionError(
                    f"No patterns are named {wanted!r}. {suggest(wanted, self.patterns)}"
                )
        with self.lock:
            if changes.get("testset") and self._store is not None:
                self._take_in(self._store, strictly=False)  # inputs that were set before this
            if not _REDRAWS.isdisjoint(changes):
                self._redraw_if_untrained()
            if changes.get("precision", (old := options.get("precision"))) != old:
                if old == "single":
                    _ = self.store  # rounds the weights, even if nothing has run since
                restarts = self.restarts
                self.drop_engine(self.contents(drawn=False), self.undrawn or not self.trained)
                self.restarts = restarts
            if self.trained and self.program.resting_option in changes:
                _ = self.store  # a pool that was just added rests at the old level
            options.given.update(changes)
            self._edits += 1
            self._configured &= _NOT_FOR_THE_ENGINE.issuperset(changes)
            if not _NOT_ABOUT_PATTERNS.issuperset(changes):
                self._checked = [None, None]
            if (resting := self.program.resting_option) in changes and not self.trained:
                for pool in self.pool[1:]:
                    pool.activation = changes[resting]

    def patterns_for(self, process: int) -> Patterns | None:
        options = self._testopts if process else self._trainopts
        return self.patterns.get(options.given.get(_SETS[process], ""))

    # The engine.

    @property
    def store(self) -> Store:
        if self._store is None or self.undrawn:
            with self.lock:
                store = self._store or self._new_store()
                if self.undrawn:
                    self._draw_weights(store)
                    self._bring_to_rest(store)
                self._store, self.next_contents, self.undrawn = store, Contents(), False
        assert self._store is not None
        return self._store

    def _new_store(self) -> Store:
        pools, kernel = self.pool, kernels.load(self._trainopts.get("precision", "double"))
        self._stream = self._stream or Stream()
        engine = self.program.build(kernel, pools, self._stream)
        store = Store(self.program, engine, pools, self._old_loans)
        store.restore(self.next_contents)
        if self.next_contents.streams:
            self._stream.restore(self._seed, self.next_contents.streams)
        self._checked = [None, None]
        return store

    def _draw_weights(self, store: Store) -> None:
        """Until training, all weights come from the seed. After it only new projections draw."""
        assert self._stream is not None
        if not self.trained:
            self._stream.seed(self._seed)
        for key in store.leaders:
            if self.trained and ("weight", key) in self.next_contents.matrices:
                continue
            projection = Projection.of(self, key)
            weights = self.program.starting_weights(projection, self._stream, self._trainopts)
            if (given := self.given_weight_of(projection)) is not None:
                weights = given
            if key not in self.assigned:
                store.write_intact("weight", key, weights)

    def given_weight_of(self, projection: Projection) -> Floats | None:
        """The weights that it starts from in place of the seed's."""
        is_fixed = projection.lrate == 0 or not self.program.learns
        return projection.given_weight if self.keeps_given_weights or is_fixed else None

    def _redraw_if_untrained(self) -> None:
        if not self.trained:
            self.recall_loans()
            self.undrawn = True

    def _bring_to_rest(self, store: Store) -> None:
        if (resting := self.program.resting_option) is not None and self._store is None:
            for pool in self.pool[1:]:
                if ("activation", pool.index, TEST) not in self.next_contents.vectors:
                    level = np.full(pool.shape, self._testopts[resting])
                    store.write("activation", pool.key, level)

    def _take_in(self, store: Store, strictly: bool = True) -> None:
        """Bring in what was written to borrowed arrays. If not `strictly`, bad values just wait."""
        for field in [field for field, loan in store.loans.items() if loan.is_written]:
            part = part_at(self, field[1])
            if self._would_replace(field[0]):
                if not strictly:
                    continue
                store.loans.pop(field).array.flags.writeable = False  # the write is undone
                raise OptionError(INPUT_REPLACED)
            try:
                if not store.engine.diverged:
                    _check_values(field[0], part, store.loans[field].array)
            except NetworkError:
                if strictly:
                    raise
            else:
                store.take_in(field)
                self._note_written(field[0], part)

    def _would_replace(self, name: str) -> bool:
        """Whether the next cycle starts a pattern, which brings its own external input."""
        if name != "extinput" or self.patterns_for(TEST) is None:
            return False
        at = self.place(TEST)
        return not (at.under_way and at.step and at.patterns is self.patterns_for(TEST))

    def _note_written(self, name: str, part: Pool | Projection) -> None:
        self._edits += 1
        if name == "weight" and isinstance(part, Projection):
            self.assigned.update(each.key for each in self.sharing_with(part))

    def recall_loans(self) -> None:
        if self._store is not None:
            self._take_in(self._store)
            self._store.end_loans()

    def _check_old_loans(self, thoroughly: bool = False) -> None:
        if self._old_loans and (field := self._old_loans.written(thoroughly)):
            name, part = field[0], part_at(self, field[1])
            raise NetworkError(
                f"You wrote to an old slice of the {name} of {part}, which did not change "
                f"the network. After a run, read .{name} again and write to that."
            )

    def ready(self, process: int, patterns: Patterns | None = None) -> Machine:
        """The engine, up to date with the description and ready to run. Hold the lock."""
        store = self._checked_store(process, patterns)
        if store.written and process == TRAIN:  # a test takes them once it has begun
            store.carry_writes(TRAIN)
        return store.engine

    def _checked_store(self, process: int, patterns: Patterns | None) -> Store:
        if patterns is None:
            patterns = self.patterns_for(process)
        if patterns is None:
            patterns = self.program.own_input
        store = self.up_to_date()
        if patterns is None:
            kind = PROCESSES[process]
            raise PatternError(
                f"There are no patterns to {kind} on: use loadpattern(..., usefor={kind!r})."
            )
        if self._checked[process] is not patterns:
            self._bind(store, process, patterns)
        return store

    def up_to_date(self) -> Store:
        """With the present options, and with all that was borrowed taken back. Hold the lock."""
        store = self.store
        if not self._configured:
            self._configure(store)
        if self._old_loans:
            self._check_old_loans()
        if store.loans:
            self.recall_loans()
        return store

    def _configure(self, store: Store) -> None:
        pools = self.pool
        self.program.check_network(pools)
        self.check_unit_fields()
        self.program.configure(store.engine, pools, self._trainopts, self._testopts)
        self._configured = True

    def _bind(self, store: Store, process: int, patterns: Patterns) -> None:
        program, options = self.program, self._testopts if process else self._trainopts
        pools, is_new = self.pool, store.bound[process] is not patterns
        if is_new:
            program.check_patterns(patterns, pools)
        check_use(patterns, pools, program.name, process == TRAIN)
        program.check_run(process, patterns, pools, options)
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
        self._take_in(store)
        return store.engine

    def contents(self, drawn: bool = True) -> Contents:
        """Unless they must be `drawn`, no engine is made just for this."""
        with self.lock:
            self._check_old_loans(thoroughly=drawn)
            if self._store is None and not (drawn and self.undrawn):
                return self.next_contents
            store = self.store
            self._take_in(store)
            return replace(store.contents(), streams=self.stream.states())

    def prepare(self, process: int) -> Place:
        with self.lock:
            self._checked_store(process, None)
            return self.place(process)

    def begin_epoch(self, order: Sequence[int]) -> None:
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
        counts = [at[name] for name in ("count", "position", "presented", "step")]
        counts.append(self._edits_when_run[process])
        patterns = store.bound[process]
        return Place(PROCESSES[process], patterns, at["under_way"], at["patno"] - 1, *counts)

    @property
    def cpname(self) -> str:
        shown = self.shown_patterns
        if isinstance(shown, Patterns):
            return shown.names[self.store.engine.patno - 1]
        return shown or ""

    def set_epochno(self, epochno: int) -> None:
        """For weights that were trained elsewhere."""
        with self.lock:
            self.store.engine.epochno = Option("epochno", "integer", 0, "", low=0).checked(epochno)
            self.trained |= epochno > 0
            self._edits += 1

    # All the weights at once.

    def weights(self, intact: bool) -> dict[Projection, Floats]:
        """Copies. If `intact`, links that lesions have cut show what healing would put back."""
        with self.lock:
            store, weights = self.store, {}
            self._check_old_loans(thoroughly=not intact)
            self._take_in(store, strictly=intact)
            for key in store.matrix_of:
                projection = Projection.of(self, key)
                values = (store.read_intact if intact else store.peek)("weight", key)
                mask = projection.mask
                weights[projection] = values.copy() if mask is None else np.where(mask, values, 0)
            return weights

    def set_weights(self, weights: Mapping[Projection, ArrayLike], clears_momentum: bool) -> None:
        """They go beneath any lesion. If one does not fit, nothing changes."""
        checked = {x: checked_finite(y, x.shape, f"The weight of {x}") for x, y in weights.items()}
        others = set(self.program.matrices + self.program.private_matrices) - {"weight", "last_wed"}
        with self.lock:
            store = self.store
            for projection, values in checked.items():
                cleared = dict.fromkeys(others if clears_momentum else (), np.zeros(values.shape))
                for name, matrix in ({"weight": values} | cleared).items():
                    store.write_intact(name, projection.key, matrix)
                    store.end_loans([store.field(name, projection.key)])
                self._note_written("weight", projection)

    # What pools and projections ask of their network.

    def _check_field(self, name: str, part: Pool | Projection) -> None:
        if name not in (self.program.vectors if isinstance(part, Pool) else self.program.matrices):
            raise AttributeError(f"In {self.program.name}, {part} has no {name}.")

    def lend(self, name: str, part: Pool | Projection) -> Floats:
        if isinstance(part, Projection) and not part.has_weights:
            return _NO_WEIGHTS
        self._check_field(name, part)
        with self.lock:
            if self._old_loans and (name, part.key) not in self.store.loans:
                self._check_old_loans()
            return self.store.lend(name, part.key)

    def peek(self, name: str, part: Pool | Projection) -> Floats:
        if isinstance(part, Projection) and not part.has_weights:
            return _NO_WEIGHTS
        self._check_field(name, part)
        with self.lock:
            return self.store.peek(name, part.key)

    def assign(self, name: str, part: Pool | Projection, values: ArrayLike) -> None:
        if isinstance(part, Pool) and part.type == "bias":
            raise NetworkError("The bias unit is fixed at 1.")
        if isinstance(part, Projection) and not part.has_weights:
            raise NetworkError(f"A copyback has no weights, and {part} is one.")
        self._check_field(name, part)
        array = checked_array(values, part.shape, f"The {name} of {part}")
        _check_values(name, part, array)
        with self.lock:
            if self._would_replace(name) and not np.array_equal(array, self.peek(name, part)):
                raise OptionError(INPUT_REPLACED)
            is_building = self._store is None and self.undrawn and not self.trained
            if (
                is_building
                and name == "weight"
                and isinstance(part, Projection)
                and not self.lesions
            ):
                # Making an engine for each new projection would take quadratic time.
                given = {(name, each.key): array for each in self.sharing_with(part)}
                self.next_contents = replace(
                    self.next_contents, matrices=self.next_contents.matrices | given
                )
            else:
                self.store.assign(name, part.key, array)
            self._note_written(name, part)

    def is_assigned(self, projection: Projection) -> bool:
        with self.lock:
            if self._store is not None:
                self._take_in(self._store, strictly=False)
            return projection.key in self.assigned

    def labels_of(self, pool: Pool) -> tuple[str, ...]:
        labels = labels_for(pool, self.pool, self.patterns_for(TRAIN))
        return labels or labels_for(pool, self.pool, self.patterns_for(TEST))

    def _pool_types(self) -> tuple[str, ...]:
        return self.program.pool_types

    def _check_pool(self, pool: Pool) -> None:
        self.program.check_pool(pool)

    def _require(self, feature: str, what: str) -> None:
        if feature not in self.program.features:
            others = [name for name, each in PROGRAMS.items() if feature in each.features]
            hint = f" These do: {', '.join(others)}." if others else ""
            if feature in self.program.train_options:
                hint = f" It has the option {feature}: set that with settrainopts."
            raise NetworkError(f"{self.type} does not have {what}.{hint}")

    @contextmanager
    def _rewiring(self) -> Iterator[None]:
        with self.lock:
            contents = self.contents(drawn=False)
            yield
            # The patterns may no longer fit, so passes start afresh.
            if passes := contents.passes:
                contents = replace(contents, passes=[(None, *each[1:]) for each in passes])
            self.drop_engine(contents, undrawn=True)

    @contextmanager
    def _changing(self, field: str, part: Pool | Projection) -> Iterator[None]:
        with self.lock:
            projection = part if isinstance(part, Projection) else None
            if projection is not None and field != "lrate":
                self.recall_loans()
            elif projection is not None and projection.given_weight is not None:
                _ = self.store  # freezing keeps the weights as they are, even if not yet drawn
            if field in _REDRAWS:
                self._redraw_if_untrained()
            # Where activations are the state, a lesion zeroes them now, and not at the next look.
            silences = field == "lesions" and projection is None and not self.program.learns
            if silences:
                self.up_to_date()  # which also ends the loans that would hide the zeros
            yield
            if projection is not None and field != "lrate" and self._store is not None:
                self._store.set_live(projection.key, projection.live)
            self._edits += 1
            self._configured &= field == "unames"
            if field == "actfunction":
                self._checked = [None, None]
            if silences:
                self.engine_now()


def _check_values(name: str, part: Pool | Projection, values: Floats) -> None:
    if values.shape != part.shape:
        raise NetworkError(f"The {name} of {part} must keep its shape, {part.shape}.")
    if name != "target" and not np.isfinite(values).all():
        raise NetworkError(f"The {name} of {part} cannot be NaN or infinite.")
