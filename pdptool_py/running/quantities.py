"""The numbers that describe a network's last step, as its attributes."""

from __future__ import annotations

from typing import Any, Generic, TypeVar, cast

_Number = TypeVar("_Number", bound=float)


class Quantity(Generic[_Number]):
    """Read from the engine, in the programs that have it.

    One that is `live` also follows what the user has changed since the last run.
    """

    def __init__(self, meaning: str, live: bool = False) -> None:
        self.__doc__, self.live = meaning, live

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, network: Any, owner: type | None = None) -> _Number:
        if network is None:
            return self  # type: ignore[return-value]
        simulation = network._simulation
        if self.name not in simulation.program.quantities:
            known = ", ".join(simulation.program.quantities)
            raise AttributeError(f"{network.type} has no {self.name}. It has {known}.")
        if not self.live:
            return cast("_Number", getattr(simulation.store.engine, self.name))
        with simulation.lock:
            return cast("_Number", getattr(simulation.engine_now(), self.name))

    def __set__(self, network: Any, value: object) -> None:
        raise AttributeError(f"{self.name} is worked out by the network, and cannot be set.")
