"""rbp: back-propagation through time, in a network with any connections."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pdptool_py.errors import NetworkError, PatternError, suggest
from pdptool_py.model.design import check_memory
from pdptool_py.model.events import KINDS, Events, ticks_of
from pdptool_py.model.options import OPTIONS, Options, options_named
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.stream import Stream
from pdptool_py.model.values import Floats, Ints, Option, table
from pdptool_py.model.wiring import Pool, Pools
from pdptool_py.programs.base import TRAIN, Program
from pdptool_py.programs.graph import ROLES, laid_out, learning_of, lrates_of, rules_of

if TYPE_CHECKING:
    from pdptool_py._fast import Machine, Recurrent

_CLOCK = table(
    Option("nintervals", "integer", 7, "Intervals that a pattern lasts", 1, 10000),
    Option("nticks", "integer", 4, "Ticks in an interval", 1, 1000),
)
_BYTES_PER_UNIT_AND_TICK = 32


def _role(pool: Pool) -> int:
    return ROLES.index("hidden" if pool.proj else "input" if pool.index else "bias")


def _timed_targets(
    events: Events, sizes: dict[str, int], nticks: int, ticks: int, order: Ints
) -> Floats:
    """A row per tick, with these pools side by side; NaN where there is no target."""
    ends = dict(zip(sizes, np.cumsum(list(sizes.values())), strict=True))
    targets = np.full((len(order), ticks, sum(sizes.values())), np.nan)
    for rows, pattern in zip(targets, events.in_patterns(order), strict=True):
        for kind, pool, start, duration, values in pattern:
            if kind == "target" and pool in sizes:
                first, end = map(int, ticks_of(start, duration, nticks))
                rows[first:end, ends[pool] - sizes[pool] : ends[pool]] = values
    return targets.reshape(len(order) * ticks, -1)


@dataclass(frozen=True)
class ThroughTime(Program):
    def check_pool(self, pool: Pool) -> None:
        self.allow_only(pool, "random", "prandom", "nrandom", "scalar", "linked")

    def check_network(self, pools: Pools) -> None:
        if not pools.projections():
            raise NetworkError("The network has no projections. Connect its pools first.")

    def patterns_from(self, given: Any, pools: Pools) -> Patterns:
        return Patterns.from_events(given)

    def check_patterns(self, patterns: Patterns, pools: Pools) -> None:
        if (events := patterns.events) is None:
            raise PatternError("rbp's patterns are timed: make them with Patterns.from_events.")
        known = [pool.name for pool in pools[1:]]
        for place, (name, size) in enumerate(zip(events.pool_names, events.sizes, strict=True)):
            if name not in known:
                raise PatternError(f"There is no pool {name!r} to clamp. {suggest(name, known)}")
            pool = pools[name]
            if size != pool.nunits:
                raise PatternError(f"An event has {size} values, but {pool} has {pool.nunits}.")
            if not pool.proj and events.kinds[events.pools == place].any():
                raise PatternError(f"Nothing projects to {pool}, so it can only be hard-clamped.")

    def check_run(self, process: int, patterns: Patterns, pools: Pools, options: Options) -> None:
        ticks, events = self.repeats(options), patterns.events
        units = sum(pool.nunits + 8 for pool in pools)
        check_memory(ticks * units * _BYTES_PER_UNIT_AND_TICK, "One pattern", "Use fewer ticks.")
        assert events is not None
        first, end = ticks_of(events.times[:, 0], events.times[:, 1], options["nticks"])
        if process == TRAIN and (idle := first >= np.minimum(end, ticks)).any():
            at = int(idle.argmax())
            name = patterns.names[np.searchsorted(events.bounds, at, side="right") - 1]
            raise PatternError(
                f"In pattern {name!r}, the {KINDS[events.kinds[at]]} event that starts at "
                f"{events.times[at, 0]:g} and lasts {events.times[at, 1]:g} covers no tick, with "
                f"nintervals {options['nintervals']} and nticks {options['nticks']}."
            )

    def repeats(self, options: Options) -> int:
        return int(options["nintervals"] * options["nticks"])

    def computed(self, pools: Pools) -> list[Pool]:
        return pools[1:]

    def targets(
        self, patterns: Patterns, pools: Pools, options: Options
    ) -> Callable[[Ints], Floats] | None:
        sizes = {pool.name: pool.nunits for pool in self.outputs(pools)}
        assert patterns.events is not None
        clock = (options["nticks"], self.repeats(options))
        return partial(_timed_targets, patterns.events, sizes, *clock)

    def build(self, kernel: Any, pools: Pools, stream: Stream) -> Machine:
        plan = laid_out(
            pools,
            [(_role(pool), pool.nunits, pool.index, False) for pool in pools],
            [pool for pool in pools if pool.proj],
        )
        numbers = {pool.name: pool.index for pool in pools}
        engine: Machine = kernel.Recurrent(stream.bits, plan, numbers)
        return engine

    def configure(self, engine: Recurrent, pools: Pools, train: Options, test: Options) -> None:
        engine.set_lrates(*lrates_of(pools, train))
        engine.set_rules(rules_of(train, train), rules_of(test, train), learning_of(train))
        engine.set_nticks(train["nticks"], test["nticks"])
        engine.set_schedule(train["trainmode"] == "ptrain", train["ecrit"])


RBP = ThroughTime(
    "rbp",
    options_named("nepochs trainmode lrate momentum wdecay wrange", lrate=0.05)
    | _CLOCK
    | table(replace(OPTIONS["lgrain"], choices=("pattern", "epoch")))
    | options_named("lgrainsize ecrit tmax errmeas errmargin lflag follow fastrun trainset"),
    _CLOCK | options_named("tmax errmeas errmargin testset"),
    pool_types=(*Program.pool_types, "inout"),
    units=("tick", "pattern", "epoch"),
    pattern_layout="events",
    vectors=("activation", "netinput", "error", "target"),
    quantities=(*Program.quantities, "tickno"),
    private_matrices=("last_wed",),
    counters=(*Program.counters, "since_update", "tickno", "last_repeats"),
)
