"""What the programs share whose weights are in the engine's Graph: bp, srn, rbp, pa and cl."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pdptool_py.errors import NetworkError, OptionError
from pdptool_py.model.cores import threads_for
from pdptool_py.model.options import OPTIONS, TRAINMODE_WITH_RTRAIN, UNITS, Options
from pdptool_py.model.records import ACTFUNCTION, Flags
from pdptool_py.model.wiring import Pool, Pools

if TYPE_CHECKING:
    from pdptool_py._fast import GraphEngine

ROLES = ("bias", "input", "context", "hidden", "output")
# What a program that calls `configure_graph` honours, and what its checkpoints must hold.
FEATURES = frozenset({"actfunction", "noise", "silenced", "live"})
PRIVATE_MATRICES = ("last_wed", "first_moment", "second_moment", "gain_offset")
COUNTERS = ("since_update", "adam_updates", "tests_begun")
_Result = TypeVar("_Result")
_SIGNS = {"prandom": 1, "nrandom": -1}


class Plan(NamedTuple):
    """A network in the engine's terms."""

    pools: list[tuple[int, int, int, bool]]  # role, units, the pool it copies, feeds a context
    matrices: list[tuple[int, int, int]]  # receivers, senders, sign
    links: list[tuple[int, list[tuple[int, int]]]]  # receiver, [(sender, matrix)]; senders first


def per_description(function: Callable[[Pools], _Result]) -> Callable[[Pools], _Result]:
    """Remember the last result, which must not depend on the seed or hold a pool.

    Copies of a network share its records, which never change. So a sweep works this out once, and
    so does a schedule that sets lrate after every pattern.
    """
    last: list[tuple[object, object, _Result]] = []

    @wraps(function)
    def remembering(pools: Pools) -> _Result:
        design = pools.owner
        for records, lesions, result in last.copy():
            if records is design.records and lesions is design.lesions:
                return result
        last[:] = [(design.records, design.lesions, result := function(pools))]
        return result

    return remembering


def laid_out(pools: Pools, roles: list[tuple[int, int, int, bool]], order: list[Pool]) -> Plan:
    """The plan for pools in these roles, of which those in `order` are computed."""
    groups = pools.weight_groups()
    matrix_of = {projection: index for index, group in enumerate(groups) for projection in group}
    return Plan(
        roles,
        [(*group[0].shape, _SIGNS.get(group[0].constraint_type, 0)) for group in groups],
        [
            (pool.index, [(each.sender.index, matrix_of[each]) for each in pool.proj])
            for pool in order
        ],
    )


def learning_of(train: Options) -> dict[str, Any]:
    return {
        "lflag": train["lflag"],
        "follow": train["follow"],
        "idle_updates": train.get("idleupdate", True),
        "through_time": train.get("bptt", False),
        "grain": UNITS.index(train["lgrain"]),
        "grain_size": train["lgrainsize"],
    }


@per_description
def _own_lrates(pools: Pools) -> list[float]:
    return [group[0].lrate for group in pools.weight_groups()]


def lrates_of(pools: Pools, train: Options) -> tuple[list[float], list[bool]]:
    """Each matrix's learning rate, and whether it is frozen."""
    own = _own_lrates(pools)
    lrates = [train["lrate"] if math.isnan(lrate) else lrate for lrate in own]
    return lrates, [lrate == 0 for lrate in own]


def rules_of(options: Options, train: Options) -> dict[str, Any]:
    clearval = options.get("clearval", 0.5)
    return {
        "tmax": options["tmax"],
        "errmargin": options["errmargin"],
        "cross_entropy": options["errmeas"] == "cee",
        "mu": options.get("mu", 0.0),
        "resets": clearval >= 0,
        "first_context": clearval if clearval >= 0 else 0.5,
        "momentum": train["momentum"],
        "wdecay": train["wdecay"],
    }


def configure_graph(engine: GraphEngine, pools: Pools, train: Options, test: Options) -> None:
    """Apply the options, unit types, noise and lesions of a network that back-propagates."""
    check_outputs([pool for pool in pools if pool.type in ("output", "inout")], train, test)
    if train["optimizer"] == "adam" and train["momentum"] == 1:
        raise OptionError("With optimizer 'adam', momentum is beta 1, and must be under 1.")
    engine.seed = engine.stream.last_seed
    engine.set_lrates(*lrates_of(pools, train))
    engine.set_rules(rules_of(train, train), rules_of(test, train), learning_of(train))
    engine.set_schedule(TRAINMODE_WITH_RTRAIN.choices.index(train["trainmode"]), train["ecrit"])
    engine.set_optimizer(OPTIONS["optimizer"].choices.index(train["optimizer"]))
    engine.set_threads(threads_for(train["threads"]))
    configure_units(engine, pools)


@per_description
def _units_of(pools: Pools) -> list[tuple[int, Flags | None, tuple[float, ...]]]:
    return [
        (
            ACTFUNCTION.choices.index(record.actfunction),
            pool.silenced,
            (record.netnoise, record.actnoise, record.testnetnoise, record.testactnoise),
        )
        for pool in pools
        for record in [pool.record]
    ]


@per_description
def _matrices_with_cuts(pools: Pools) -> list[bool]:
    return [group[0].has_cuts for group in pools.weight_groups()]


def configure_units(engine: GraphEngine, pools: Pools) -> None:
    """Apply the unit types, noise, masks and lesions."""
    for index, settings in enumerate(_units_of(pools)):
        engine.set_units(index, *settings)
    has_cuts = _matrices_with_cuts(pools)
    groups = pools.weight_groups() if any(has_cuts) else []
    for index, is_cut in enumerate(has_cuts):
        engine.set_live(index, groups[index][0].live if is_cut else None)


def check_outputs(outputs: list[Pool], train: Options, test: Options) -> None:
    """Refuse ways of scoring that have no meaning for these pools."""
    for options, noise in ((train, "actnoise"), (test, "testactnoise")):
        if outputs and all(x.actfunction != "logistic" for x in outputs) and options["tmax"] != 1:
            raise OptionError("tmax is for logistic outputs, and there is none. Set it to 1.")
        for pool in outputs:
            kind = pool.actfunction
            if kind not in ("logistic", "softmax") and options["errmeas"] == "cee":
                raise OptionError(
                    f"errmeas 'cee' needs outputs from 0 to 1, but {pool} is {kind}. Use 'sse'."
                )
            if kind == "softmax" and options["errmargin"]:
                raise OptionError(
                    f"errmargin must be 0, since {pool} is softmax and its units share one error."
                )
            if getattr(pool, noise) and (kind == "softmax" or options["errmeas"] == "cee"):
                raise NetworkError(
                    f"{noise} could take {pool} outside 0 to 1, where it has no cross-entropy. "
                    f"Use {noise.replace('act', 'net')}."
                )
            if kind == "softmax" and pool.silenced is not None:
                raise NetworkError(
                    f"Units of {pool} cannot be silenced, since a softmax sums to 1. "
                    "Cut the links into them."
                )
