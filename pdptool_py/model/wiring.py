"""Pools and projections."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, KeysView, Sequence
from dataclasses import replace
from typing import Any, NoReturn, Protocol, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from pdptool_py.errors import NetworkError, suggest
from pdptool_py.model.options import OPTIONS
from pdptool_py.model.values import Floats, Option

CONSTRAINT_TYPE = Option(
    "constraint_type",
    "choice",
    "random",
    "How the weights start, and what limits them",
    choices=("random", "prandom", "nrandom", "scalar", "linked", "copyback"),
)
_CONSTRAINT = Option("constraint", "number", 0.0, "A scalar's value, or a linked group's label")
_LRATE = replace(OPTIONS["lrate"], default=math.nan)


class Owner(Protocol):
    """What pools and projections need from their network."""

    def lend(self, name: str, part: Pool | Projection) -> Floats: ...
    def assign(self, name: str, part: Pool | Projection, values: ArrayLike) -> None: ...
    def is_assigned(self, projection: Projection) -> bool: ...
    def labels_of(self, pool: Pool) -> tuple[str, ...]: ...
    def set_lrate(self, projection: Projection, lrate: float) -> None: ...
    def constrain(self, projection: Projection, kind: str, constraint: float | str) -> None: ...


class Lent:
    """An array that lives in the engine.

    Reading it borrows a copy, and writes to that copy count. The next run takes it back and
    makes it read-only, so what was read keeps its values and a late write is an error.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, part: Pool | Projection, owner: type | None = None) -> Floats:
        return self if part is None else part.owner.lend(self.name, part)

    def __set__(self, part: Pool | Projection, values: ArrayLike) -> None:
        part.owner.assign(self.name, part, values)


def checked_array(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    """A new array of this shape. One number fills it; a row may stand for a column."""
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "biuf":
            raise TypeError
    except (TypeError, ValueError):
        raise NetworkError(f"{what} must be real numbers.") from None
    if given.size == 1:
        return np.full(shape, given.item(), float)
    is_vector = max(shape) == math.prod(shape) == given.size == max(given.shape)
    if given.shape != shape and not is_vector:
        order = " (receivers x senders)" if len(shape) == 2 else ""
        raise NetworkError(f"{what} must have shape {shape}{order}, not {given.shape}.")
    return given.reshape(shape).astype(float, order="C")  # also drops loadmat's byte-order mark


def checked_lrate(lrate: Any) -> float:
    follows_network = lrate is None or (np.size(lrate) == 1 and lrate != lrate)
    return math.nan if follows_network else float(_LRATE.checked(lrate))


def checked_constraint(kind: str, constraint: Any) -> float | str:
    if kind == "linked" and isinstance(constraint, str):
        return constraint
    return float(_CONSTRAINT.checked(constraint))


class Pool:
    """A layer of units. `proj` lists the projections that it receives."""

    __slots__ = ("_index", "_name", "_nunits", "_proj", "_type", "given_unames", "owner")

    activation = Lent()
    netinput = Lent()
    error = Lent()
    delta = Lent()
    target = Lent()
    extinput = Lent()
    excitation = Lent()
    inhibition = Lent()

    def __init__(self, owner: Owner, index: int, name: str, type: str, nunits: int) -> None:
        self.owner = owner
        self.given_unames: tuple[str, ...] = ()
        self._index, self._name, self._type, self._nunits = index, name, type, nunits
        self._proj: tuple[Projection, ...] = ()

    @property
    def index(self) -> int:
        return self._index

    @property
    def name(self) -> str:
        return self._name

    @property
    def type(self) -> str:
        return self._type

    @property
    def nunits(self) -> int:
        return self._nunits

    @property
    def proj(self) -> tuple[Projection, ...]:
        return self._proj

    @property
    def shape(self) -> tuple[int]:
        return (self._nunits,)

    @property
    def unames(self) -> tuple[str, ...]:
        """The units' names: those given, or else the patterns' labels, or else none."""
        return self.given_unames or self.owner.labels_of(self)

    @unames.setter
    def unames(self, names: Iterable[str] | None) -> None:
        given = tuple(map(str, names.split() if isinstance(names, str) else _or_none(names)))
        if given and len(given) != self._nunits:
            raise NetworkError(f"{self} has {self._nunits} units, but {len(given)} unit names.")
        self.given_unames = given

    @property
    def is_context(self) -> bool:
        return bool(self._proj) and self._proj[0].constraint_type == "copyback"

    def proj_from(self, sender: str | Pool) -> Projection:
        """The projection that comes from this pool."""
        name = sender.name if isinstance(sender, Pool) else sender
        by_sender = {projection.frompool: projection for projection in self._proj}
        if name not in by_sender:
            raise NetworkError(f"{self} receives nothing from {name!r}. {suggest(name, by_sender)}")
        return by_sender[name]

    def receive(self, projections: Iterable[Projection]) -> None:
        self._proj = tuple(projections)

    def __str__(self) -> str:
        return f"pool {self._name!r}"

    def __repr__(self) -> str:
        senders = ", ".join(projection.frompool for projection in self._proj)
        source = f", {'copies' if self.is_context else 'from'} {senders}" if senders else ""
        units = "1 unit" if self._nunits == 1 else f"{self._nunits} units"
        return f"<Pool {self._name!r}: {self._type}, {units}{source}>"


def _or_none(names: Iterable[str] | None) -> Iterable[str]:
    return () if names is None else names


class Projection:
    """The weights from one pool to another, as receivers by senders."""

    __slots__ = ("given_lrate", "given_weight", "owner", "receiver", "rule", "sender")

    weight = Lent()
    wed = Lent()
    dweight = Lent()

    def __init__(self, owner: Owner, sender: Pool, receiver: Pool) -> None:
        self.owner, self.sender, self.receiver = owner, sender, receiver
        self.rule: tuple[str, float | str] = ("random", 0.0)
        self.given_lrate = math.nan
        self.given_weight: Floats | None = None  # starting weights that are part of the design

    @property
    def frompool(self) -> str:
        return self.sender.name

    @property
    def shape(self) -> tuple[int, int]:
        return (self.receiver.nunits, self.sender.nunits)

    @property
    def has_weights(self) -> bool:
        return self.rule[0] != "copyback"

    @property
    def assigned(self) -> bool:
        """Whether its weights were loaded or written, and not drawn from the seed."""
        return self.owner.is_assigned(self)

    @property
    def constraint_type(self) -> str:
        return self.rule[0]

    @constraint_type.setter
    def constraint_type(self, kind: str) -> None:
        self.owner.constrain(self, kind, self.rule[1])

    @property
    def constraint(self) -> float | str:
        return self.rule[1]

    @constraint.setter
    def constraint(self, constraint: float | str) -> None:
        self.owner.constrain(self, self.rule[0], constraint)

    @property
    def lrate(self) -> float:
        """NaN follows the network's lrate; 0 freezes the weights."""
        return self.given_lrate

    @lrate.setter
    def lrate(self, lrate: float | None) -> None:
        self.owner.set_lrate(self, checked_lrate(lrate))

    def __str__(self) -> str:
        return f"the projection from {self.sender.name!r} to {self.receiver.name!r}"

    def __repr__(self) -> str:
        kind, constraint = self.rule
        details = f"{self.shape[0]} x {self.shape[1]}, {kind}" if self.has_weights else kind
        details += f" {constraint}" if kind in ("scalar", "linked") else ""
        details += "" if math.isnan(self.lrate) else f", lrate {self.lrate:g}"
        return f"<Projection {self.sender.name} -> {self.receiver.name}: {details}>"


class NoSuchPool(NetworkError, IndexError, KeyError):
    __str__ = NetworkError.__str__


class Pools(Sequence[Pool]):
    """A network's pools, by position from 0 or by name."""

    def __init__(self) -> None:
        self._pools: list[Pool] = []
        self._by_name: dict[str, Pool] = {}

    def add(self, pool: Pool) -> None:
        self._pools.append(pool)
        self._by_name[pool.name] = pool

    @overload
    def __getitem__(self, key: SupportsIndex | str | Pool) -> Pool: ...
    @overload
    def __getitem__(self, key: slice) -> list[Pool]: ...
    def __getitem__(self, key: SupportsIndex | str | Pool | slice) -> Pool | list[Pool]:
        if isinstance(key, str | Pool):
            name = key if isinstance(key, str) else key.name
            if name not in self._by_name:
                raise NoSuchPool(f"There is no pool {name!r}. {suggest(name, self._by_name)}")
            return self._by_name[name]
        try:
            return self._pools[key]
        except IndexError:
            raise NoSuchPool(
                f"There is no pool[{key}]: Python counts the {len(self)} pools from 0, "
                "so MATLAB's net.pool(5) is net.pool[4]."
            ) from None
        except TypeError:
            raise NoSuchPool(f"A pool is known by its name or number, not {key!r:.40}.") from None

    def __call__(self, *_: object) -> NoReturn:
        raise NoSuchPool("MATLAB's net.pool(5) is net.pool[4] in Python, which counts from 0.")

    def __iter__(self) -> Iterator[Pool]:
        return iter(self._pools)

    def __contains__(self, key: object) -> bool:
        return key in self._by_name or key in self._pools

    def __len__(self) -> int:
        return len(self._pools)

    @property
    def names(self) -> KeysView[str]:
        return self._by_name.keys()

    def of_type(self, type: str) -> list[Pool]:
        return [pool for pool in self._pools if pool.type == type]

    def width(self, type: str) -> int:
        """The units in all pools of this type: the columns that a pattern has for them."""
        return sum(pool.nunits for pool in self.of_type(type))

    def projections(self) -> list[Projection]:
        return [projection for pool in self._pools for projection in pool.proj]

    def weight_groups(self) -> list[list[Projection]]:
        """The projections that use each matrix. Only linked ones share."""
        groups: dict[object, list[Projection]] = {}
        for projection in self.projections():
            if projection.has_weights:
                key = projection.rule if projection.constraint_type == "linked" else projection
                groups.setdefault(key, []).append(projection)
        return list(groups.values())

    def __repr__(self) -> str:
        return "\n".join(f"pool[{pool.index}] {pool!r}" for pool in self._pools)
