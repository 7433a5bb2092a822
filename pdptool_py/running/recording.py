"""Sets up the arrays in which the engine records a test."""

from __future__ import annotations

import numpy as np

from pdptool_py.errors import OptionError
from pdptool_py.model.design import check_memory
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.values import Ints
from pdptool_py.running.results import Recording
from pdptool_py.running.simulation import Simulation

DEFAULT_BYTES = 10**9


def start_recording(
    network: Simulation,
    patterns: Patterns,
    order: Ints,
    first_step: int,
    repeats: int,
    names: tuple[str, ...] | None,
) -> Recording:
    """With no names, every pool that the network computes is recorded, if they fit."""
    program, pools = network.program, network.pool
    computed, outputs = program.computed(pools), program.outputs(pools)
    chosen = computed if names is None else [pools[name] for name in names]
    for pool in set(chosen) - set(computed):
        raise OptionError(f"A test does not record {pool}: the patterns' inputs have its values.")
    judged = [pool for pool in outputs if pool in chosen and "error" in program.vectors]
    rows = int(patterns.starts[order[-1] + 1] - patterns.starts[order[0]])
    steps = 0 if names == () else rows * (repeats or 1)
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
    network.store.engine.record(
        steps,
        list(measures.values()),
        {pool.index: values for pool, values in activations.items()},
        {pool.index: values for pool, values in errors.items()},
    )
    return Recording(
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
    )
