"""A network's description: its pools, its projections, and the checks on changing them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from pdptool_py.errors import NetworkError
from pdptool_py.model.rows import frozen
from pdptool_py.model.values import Floats, Option
from pdptool_py.model.wiring import (
    CONSTRAINT_TYPE,
    Pool,
    Pools,
    Projection,
    checked_array,
    checked_constraint,
    checked_lrate,
)

MOST_POOLS = 1000
_NUNITS = Option("nunits", "integer", None, "Units in the pool", 1, 10**7)
_BYTES_PER_WEIGHT = 40  # weight, dweight and wed in the engine, and room to draw or read them
_BYTES_PER_UNIT = 4000  # a block of steps


class Design(ABC):
    """Pools and projections. A change that is refused leaves them as they were."""

    __slots__ = ("_pool",)

    def __init__(self) -> None:
        self._pool = Pools()
        self._pool.add(Pool(self, 0, "bias", "bias", 1))

    @property
    def pool(self) -> Pools:
        return self._pool

    @abstractmethod
    def lend(self, name: str, part: Pool | Projection) -> Floats: ...
    @abstractmethod
    def assign(self, name: str, part: Pool | Projection, values: ArrayLike) -> None: ...
    @abstractmethod
    def is_assigned(self, projection: Projection) -> bool: ...
    @abstractmethod
    def labels_of(self, pool: Pool) -> tuple[str, ...]: ...
    @abstractmethod
    def set_lrate(self, projection: Projection, lrate: float) -> None: ...

    @abstractmethod
    def _pool_types(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _check_pool(self, pool: Pool) -> None:
        """Refuse a pool, as now wired, that the program cannot run."""

    @abstractmethod
    @contextmanager
    def _rewiring(self) -> Iterator[None]:
        """Surrounds each change."""

    def add_pool(
        self, name: str, nunits: int, type: str = "hidden", unames: Iterable[str] | None = None
    ) -> Pool:
        """Add a pool after the others. Patterns fill input and output pools in this order."""
        if not isinstance(name, str) or not name.strip():
            raise NetworkError(f"A pool's name must be text, not {name!r}.")
        if name in self._pool.names:
            raise NetworkError(f"There is already a pool {name!r}.")
        if len(self._pool) >= MOST_POOLS:
            raise NetworkError(f"A network can have at most {MOST_POOLS} pools.")
        kind = Option("type", "choice", None, "", choices=self._pool_types()).checked(type)
        pool = Pool(self, len(self._pool), name, kind, _NUNITS.checked(nunits))
        pool.unames = unames
        self._check_memory(pool.nunits * _BYTES_PER_UNIT)
        with self._rewiring():
            self._pool.add(pool)
        return pool

    def connect(
        self,
        sender: str | int | Pool,
        receiver: str | int | Pool,
        constraint_type: str = "random",
        constraint: float | str = 0.0,
        lrate: float | None = math.nan,
        weight: ArrayLike | None = None,
    ) -> Projection:
        """Add a projection. `weight` gives starting weights, which `reset` returns to."""
        into = self._pool[receiver]
        projection = Projection(self, self._pool[sender], into)
        kind = CONSTRAINT_TYPE.checked(constraint_type)
        projection.rule = (kind, checked_constraint(kind, constraint))
        projection.given_lrate = checked_lrate(lrate)
        if any(other.sender is projection.sender for other in into.proj):
            raise NetworkError(f"There is already {projection}.")
        if into.type == "bias":
            raise NetworkError("The bias pool is fixed at 1, so it cannot receive a projection.")
        if projection.has_weights:
            self._check_memory(math.prod(projection.shape) * _BYTES_PER_WEIGHT)
        if weight is not None and projection.has_weights:
            given = checked_array(weight, projection.shape, f"The weight of {projection}")
            if not np.isfinite(given).all():
                raise NetworkError(f"The weight of {projection} includes NaN or infinity.")
            projection.given_weight = frozen(given)
        with self._rewiring():
            into.receive((*into.proj, projection))
            try:
                self._check(projection)
            except NetworkError:
                into.receive(into.proj[:-1])
                raise
        return projection

    def constrain(self, projection: Projection, kind: str, constraint: float | str) -> None:
        kind = CONSTRAINT_TYPE.checked(kind)
        rule = (kind, checked_constraint(kind, constraint))
        with self._rewiring():
            before, projection.rule = projection.rule, rule
            try:
                self._check(projection)
            except NetworkError:
                projection.rule = before
                raise

    def sharing_with(self, projection: Projection) -> list[Projection]:
        """The projections that use this one's matrix, itself included."""
        if projection.constraint_type != "linked":
            return [projection]
        return [other for other in self._pool.projections() if other.rule == projection.rule]

    def _check(self, projection: Projection) -> None:
        self._check_pool(projection.receiver)
        group = self.sharing_with(projection)
        rates = {other.lrate for other in group if not math.isnan(other.lrate)}
        for other in group:
            if other.shape != projection.shape:
                raise NetworkError(
                    f"Linked projections must have one shape, but {projection} is "
                    f"{projection.shape} and {other} is {other.shape}."
                )
        if len(rates) > 1:
            raise NetworkError(f"Linked projections have one lrate, but {projection} differs.")
        for other in group:
            other.given_lrate = max(rates, default=math.nan)

    def _check_memory(self, more: int) -> None:
        weights = (math.prod(each.shape) for each in self._pool.projections() if each.has_weights)
        units = sum(pool.nunits for pool in self._pool)
        needed = more + sum(weights) * _BYTES_PER_WEIGHT + units * _BYTES_PER_UNIT
        check_memory(needed, "This network", "Use smaller pools.")


def check_memory(needed: int, subject: str, remedy: str) -> None:
    """Refuse what cannot fit, since the system would otherwise kill the process part-way."""
    if needed < 2**28:
        return
    import psutil

    if needed > (memory := psutil.virtual_memory().total):
        raise NetworkError(
            f"{subject} would need about {needed / 1e9:,.0f} GB of memory, and the machine has "
            f"{memory / 1e9:,.0f} GB. {remedy}"
        )
