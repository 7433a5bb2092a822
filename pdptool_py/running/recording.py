"""Sets up the arrays in which the engine records a test."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pdptool_py.errors import OptionError
from pdptool_py.model.design import check_memory
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.values import Floats, Ints
from pdptool_py.programs.base import TEST
from pdptool_py.running.request import Request
from pdptool_py.running.results import Recording
from pdptool_py.running.simulation import Simulation

if TYPE_CHECKING:
    from pdptool_py._fast import Machine

DEFAULT_BYTES = 10**9
_WINDOW_BYTES = 2**23


def start_recording(
    network: Simulation,
    patterns: Patterns,
    order: Ints,
    first_step: int,
    repeats: int,
    request: Request,
) -> tuple[Recording, Window | None]:
    """Unless the request names pools, all that the network computes are recorded, if they fit."""
    program, pools, names = network.program, network.pool, request.record
    computed, outputs = program.computed(pools), program.outputs(pools)
    chosen = computed if names is None else [pools[name] for name in names]
    for pool in set(chosen).difference(computed):
        raise OptionError(f"A test does not record {pool}: the patterns' inputs have its values.")
    judged = [pool for pool in outputs if pool in chosen and "error" in program.vectors]
    rows = patterns.starts.item(order.item(-1) + 1) - patterns.starts.item(order.item(0))
    steps = 0 if names == () else len(order) if request.last_only else rows * (repeats or 1)
    for_measures = 8 * steps * len(program.measures)
    for_pools = 8 * steps * sum(pool.nunits for pool in chosen + judged)
    if names is None and for_pools + for_measures > DEFAULT_BYTES:
        chosen, judged, steps = [], [], steps if for_measures <= DEFAULT_BYTES else 0
    else:
        remedy = "Record fewer pools, or test a range."
        check_memory(for_pools + for_measures, "Recording this test", remedy)
    measures = {name: np.zeros(steps) for name in program.measures}
    activations = {pool: np.empty((steps, pool.nunits)) for pool in chosen}
    errors = {pool: np.empty((steps, pool.nunits)) for pool in judged}
    arrays = (
        list(measures.values()),
        {pool.index: values for pool, values in activations.items()},
        {pool.index: values for pool, values in errors.items()},
    )
    recording = Recording(
        patterns,
        order,
        first_step,
        repeats,
        {pool.name: pool.unames if pool in activations else () for pool in pools},
        [pool.name for pool in outputs],
        measures if steps else dict.fromkeys(measures),
        {pool.name: values for pool, values in activations.items()},
        {pool.name: values for pool, values in errors.items()},
        program.targets(patterns, pools, network.testopts),
        [pool.name for pool in computed],
        [pool.nunits for pool in outputs],
        [pool.actfunction if "tmax" in program.test_options else "linear" for pool in outputs],
        request.last_only,
    )
    if request.last_only and steps:
        return recording, Window(network.store.engine, recording.ends, *arrays)
    network.store.engine.record(steps, *arrays)
    return recording, None


class Window:
    """The engine records a few sequences at a time here, and only their last steps are kept."""

    def __init__(
        self,
        engine: Machine,
        ends: NDArray[np.int64],
        measures: list[Floats],
        activations: dict[int, Floats],
        errors: dict[int, Floats],
    ) -> None:
        self._engine, self._ends = engine, ends
        self._kept = [*measures, *activations.values(), *errors.values()]
        longest, row_bytes = (
            int(np.diff(ends, prepend=0).max()),
            sum(x[0].nbytes for x in self._kept),
        )
        self.sequences = max(1, min(len(ends), _WINDOW_BYTES // (longest * row_bytes)))
        self._rows = (self.sequences + 1) * longest
        check_memory(self._rows * row_bytes, "Recording one sequence", "Record fewer pools.")
        self._recorded = [np.zeros((self._rows, *each.shape[1:])) for each in self._kept]
        fresh = iter(self._recorded)
        self._arrays = (
            [next(fresh) for _ in measures],
            {pool: next(fresh) for pool in activations},
            {pool: next(fresh) for pool in errors},
        )
        self._first: int | None = None  # the step in the first row

    def move_on(self, *_: object) -> None:
        """Keep the last steps that it holds, and go on from the start of the current sequence."""
        ended = int(self._ends.searchsorted(self._engine.place(TEST)["presented"], "right"))
        if self._first is not None:
            since = int(self._ends.searchsorted(self._first, "right"))
            for kept, recorded in zip(self._kept, self._recorded, strict=True):
                kept[since:ended] = recorded[self._ends[since:ended] - 1 - self._first]
        self._first = int(self._ends[ended - 1]) if ended else 0
        for measure in self._arrays[0]:
            measure[:] = 0  # the engine adds to these
        self._engine.record(self._rows, *self._arrays, self._first)
