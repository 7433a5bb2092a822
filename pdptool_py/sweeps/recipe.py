"""How a sweep makes and measures the network of one run."""

from __future__ import annotations

import inspect
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from pdptool_py.errors import OptionError, PDPWarning, suggest
from pdptool_py.model.names import ours
from pdptool_py.model.stream import shared
from pdptool_py.network import Network, Session
from pdptool_py.sweeps.grid import Condition

Measure: TypeAlias = Callable[[Network], Mapping[str, Any]]

_TEST_TOTALS = ("tss", "tce", "goodness")
_users_code = threading.RLock()  # a Dask worker's threads share the current network and stream


@contextmanager
def _apart(current: Network | None, *seeds: int) -> Iterator[None]:
    """Give a user's function a current network and random stream that are its run's alone."""
    with _users_code:
        network, state = Session.current, shared().get_state()
        Session.current = current
        shared().seed(seeds)
        try:
            yield
        finally:
            Session.current = network
            shared().set_state(state)


def _parameters_of(build: Callable[..., Network], names: Iterable[str]) -> tuple[str, ...]:
    """The names in the grid that the function takes. With `**keywords` it takes them all."""
    signature = inspect.signature(build)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    taken = tuple(name for name in names if takes_any or name in signature.parameters)
    try:
        signature.bind(seed=1, **dict.fromkeys(taken))
    except TypeError as error:
        raise OptionError(
            "A sweep calls your function with `seed` and names from the grid, as in "
            f"`def build(seed, hidden)`, and that does not fit {signature}: {error}."
        ) from None
    return taken


def frozen_copy(network: Network) -> Callable[[], Network]:
    """Makes the network as it is now. As plain data it is small, and cheap to send and keep."""
    rebuild, data = network.__reduce__()
    return partial(rebuild, *data)


class _Template:
    """A network to start again from any seed."""

    def __init__(self, network: Network) -> None:
        network = network.copy()
        projections = network.pool.projections()
        given = {k: each.weight.copy() for k, each in enumerate(projections) if each.assigned}
        self._kept = {k: weight for k, weight in given.items() if projections[k].lrate == 0}
        network.setseed(network.seed)
        self._copy = frozen_copy(network)
        if any((projections[k].weight != given[k]).any() for k in given.keys() - self._kept):
            warnings.warn(
                "Each seed draws its own weights, in place of those that were loaded or assigned. "
                "To start from yours, give the sweep a function that builds the network.",
                PDPWarning,
                stacklevel=4,
            )

    def started(self, seed: int) -> Network:
        network = self._copy()
        network.setseed(seed)
        for index, weight in self._kept.items():
            network.pool.projections()[index].weight = weight
        return network


@dataclass(frozen=True)
class Recipe:
    source: _Template | Callable[..., Network]
    parameters: tuple[str, ...]
    options: dict[str, Any]
    test_at: tuple[int, ...]
    measure: Measure | None

    @classmethod
    def checked(
        cls,
        source: Network | Callable[..., Network],
        names: Iterable[str],
        options: dict[str, Any],
        test_at: tuple[int, ...],
        measure: Measure | None,
    ) -> Recipe:
        if measure is not None and not callable(measure):
            raise OptionError(f"measure must be a function of a network, not {measure!r:.40}.")
        if not isinstance(source, Network):
            if not callable(source):
                raise OptionError(
                    f"A sweep needs a network or a function that builds one, not {source!r:.40}."
                )
            return cls(source, _parameters_of(source, names), options, test_at, measure)
        return cls(_Template(source), (), options, test_at, measure)

    def network(self, condition: Condition, seed: int) -> Network:
        if isinstance(self.source, _Template):
            network = self.source.started(seed)
        else:
            with _apart(None, seed, 0):
                taken = {name: condition.values[name] for name in self.parameters}
                built = self.source(seed=seed, **taken)
                if not isinstance(built, Network):
                    raise OptionError(f"Your function must return a network, not {built!r:.40}.")
                network = built.copy()  # it may return one network more than once
        rest = [item for item in condition.values.items() if item[0] not in self.parameters]
        for name, value in (*self.options.items(), *rest):
            self._set_option(network, name, value)
        return network

    def _set_option(self, network: Network, name: str, value: Any) -> None:
        for options in (network.trainopts, network.testopts):
            if ours("option", name) in options.table:
                options[name] = value
                return
        raise OptionError(
            f"{network.type} has no option {name!r}. "
            f"{suggest(name, [*network.trainopts, *network.testopts])} To vary anything else, "
            "give the sweep a function that takes it as a parameter and builds the network."
        )

    def measured(self, network: Network, seed: int, epoch: int) -> dict[str, float]:
        if self.measure is None:
            learns = network.program.learns
            if learns and network.patterns_for("test") is None and not self.test_at:
                return {}
            network.test(record=(), progress=False)
            totals = [name for name in _TEST_TOTALS if name in network.program.quantities]
            return {f"test_{name}": float(getattr(network, name)) for name in totals}
        spare = network.copy()  # so that a measure may lesion it, or train it further
        with _apart(spare, seed, 1 + epoch):
            values = self.measure(spare)
        if isinstance(values, Mapping) and all(
            isinstance(name, str) and isinstance(value, Real | np.bool_)
            for name, value in values.items()
        ):
            return {name: float(value) for name, value in values.items()}
        raise OptionError(
            f"measure must return numbers by name, as in {{'accuracy': 0.9}}, not {values!r:.60}."
        )
