"""bp and srn: back-propagation in a feed-forward network, for srn with context pools."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdptool_py.errors import NetworkError, PatternError
from pdptool_py.model.cores import threads_for
from pdptool_py.model.options import UNITS, Options, options_named
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.rows import Rows, holds_numbers
from pdptool_py.model.stream import Stream
from pdptool_py.model.wiring import Pool, Pools
from pdptool_py.programs.base import Program

if TYPE_CHECKING:
    from pdptool_py._fast import Backprop, Machine

ROLES = ("bias", "input", "context", "hidden", "output")
_SIGNS = {"prandom": 1, "nrandom": -1}


class Plan(NamedTuple):
    """A network in the engine's terms."""

    pools: list[tuple[int, int, int, bool]]  # role, units, the pool it copies, feeds a context
    matrices: list[tuple[int, int, int]]  # receivers, senders, sign
    links: list[tuple[int, list[tuple[int, int]]]]  # receiver, [(sender, matrix)]; senders first


def _senders(pool: Pool) -> list[Pool]:
    return [projection.sender for projection in pool.proj if projection.has_weights]


def _upstream(pools: Iterable[Pool]) -> set[Pool]:
    """These pools, and all that reach them through weights."""
    found = set(pools)
    frontier = list(found)
    while frontier:
        new = set(_senders(frontier.pop())) - found
        found |= new
        frontier += new
    return found


def _role(pool: Pool) -> int:
    return ROLES.index("context" if pool.is_context else pool.type)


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


def plan(pools: Pools) -> Plan:
    source = {pool: pool.proj[0].sender for pool in pools if pool.is_context}
    looped = _upstream(source.values())
    in_order = TopologicalSorter({pool: _senders(pool) for pool in pools}).static_order()
    return laid_out(
        pools,
        [
            (_role(pool), pool.nunits, source.get(pool, pool).index, pool in looped)
            for pool in pools
        ],
        [pool for pool in in_order if _role(pool) >= ROLES.index("hidden")],
    )


def learning_of(train: Options) -> dict[str, Any]:
    return {
        "lflag": train["lflag"],
        "follow": train["follow"],
        "idle_updates": train.get("idleupdate", True),
        "grain": UNITS.index(train["lgrain"]),
        "grain_size": train["lgrainsize"],
    }


def lrates_of(pools: Pools, train: Options) -> tuple[list[float], list[bool]]:
    """Each matrix's learning rate, and whether it is frozen."""
    own = [group[0].lrate for group in pools.weight_groups()]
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


@dataclass(frozen=True)
class FeedForward(Program):
    private_matrices: tuple[str, ...] = ("last_wed",)
    counters: tuple[str, ...] = (*Program.counters, "holds_wed", "since_update")

    def check_pool(self, pool: Pool) -> None:
        if pool.type == "input":
            raise NetworkError(f"Patterns set input {pool}, so it cannot receive a projection.")
        if pool in _upstream(_senders(pool)):
            raise NetworkError(
                f"The projections into {pool} would make a cycle. In {self.name} activation "
                "flows one way: to feed it back, use srn and a context pool with copyback."
            )
        for projection in pool.proj:
            if projection.has_weights:
                continue
            if "clearval" not in self.train_options:
                raise NetworkError(f"{self.name} has no copyback. Make the network's type 'srn'.")
            if pool.type != "hidden" or len(pool.proj) > 1:
                raise NetworkError(
                    f"A copyback makes {pool} a context pool, so it must be of type hidden "
                    "and have no other projection."
                )
            if projection.sender.nunits != pool.nunits:
                raise NetworkError(
                    f"A copyback needs pools of one size, but {projection.sender} has "
                    f"{projection.sender.nunits} units and {pool} has {pool.nunits}."
                )

    def check_network(self, pools: Pools) -> None:
        for kind in ("input", "output"):
            if not pools.of_type(kind):
                raise NetworkError(f"The network has no {kind} pool.")
        for pool in pools:
            if pool.type in ("hidden", "output") and not pool.proj:
                raise NetworkError(f"Nothing projects to {pool}. Connect it first.")

    def patterns_from(self, given: Any, pools: Pools) -> Patterns:
        if self.name == "srn" and isinstance(given, list):  # its symbols may be numbers
            return Patterns.from_symbols(given)
        if self.name == "srn" and holds_numbers(given):
            raise PatternError(
                "An array could be one sequence or several. "
                "Use Patterns.from_sequences([(inputs, targets)])."
            )
        return super().patterns_from(given, pools)

    def for_testing(self, patterns: Patterns, pools: Pools) -> Patterns:
        if patterns.target_rows.width or patterns.events is not None:
            return patterns
        none = Rows(patterns.nsteps, pools.width("output"), np.full(patterns.nsteps, -1, np.int32))
        return Patterns.from_rows(patterns.input_rows, none, patterns.lengths, patterns.names)

    def build(self, kernel: Any, pools: Pools, stream: Stream) -> Machine:
        engine: Machine = kernel.Backprop(stream.bits, plan(pools))
        return engine

    def configure(self, engine: Backprop, pools: Pools, train: Options, test: Options) -> None:
        threads = threads_for(train["threads"])
        rules = (rules_of(train, train), rules_of(test, train), learning_of(train))
        engine.configure(*rules, *lrates_of(pools, train), threads)
        engine.set_schedule(train["trainmode"] == "ptrain", train["ecrit"])


_TRAIN = (
    "nepochs trainmode lrate momentum wdecay wrange lgrain lgrainsize idleupdate ecrit tmax "
    "errmeas errmargin lflag follow fastrun threads trainset"
)
_TEST = "tmax errmeas errmargin testset"

BP = FeedForward("bp", options_named(_TRAIN), options_named(_TEST))
SRN = FeedForward(
    "srn", options_named(f"{_TRAIN} mu clearval"), options_named(f"{_TEST} mu clearval")
)
