"""Cutting a unit off from the units that it sends to, and healing it."""

from __future__ import annotations

from pdptool_py import Network, NetworkError
from pdptool_py.model.values import Floats
from pdptool_py.model.wiring import Pool, Projection
from pdptool_py.viewer.transcript import Transcript


def outlets(network: Network, pool: Pool) -> list[Projection]:
    """The weights that carry a pool's activity, also by way of the context pools that copy it."""
    projections = network.pool.projections()
    carriers = [pool]
    for carrier in carriers:
        carriers += [
            each.receiver
            for each in projections
            if each.sender is carrier and not each.has_weights and each.receiver not in carriers
        ]
    return [each for each in projections if each.sender in carriers and each.has_weights]


def _in_python(projection: Projection, unit: int) -> tuple[str, str]:
    receiver, sender = projection.receiver.name, projection.frompool
    return (
        f"net.pool[{receiver!r}].proj_from({sender!r}).weight[:, {unit}]",
        f"intact[{receiver!r}, {sender!r}, {unit}]",
    )


class Lesions:
    """A lesion lasts while its weights are 0: training, or new weights, end it."""

    def __init__(self, network: Network, transcript: Transcript) -> None:
        self._network, self._transcript = network, transcript
        self._intact: dict[tuple[Projection, int], Floats] = {}

    def _forget_regrown(self) -> None:
        weights = {each: self._network.peek(each, "weight") for each, _ in self._intact}
        self._intact = {
            (each, unit): column
            for (each, unit), column in self._intact.items()
            if not weights[each][:, unit].any()
        }

    def units(self) -> list[tuple[int, int]]:
        """Each unit that is cut off, as its pool's place and its own."""
        self._forget_regrown()
        cut = sorted({unit for _, unit in self._intact})
        return [
            (pool.index, unit)
            for pool in (self._network.pool[1:] if cut else ())
            if (ways_out := outlets(self._network, pool))
            for unit in cut
            if all((each, unit) in self._intact for each in ways_out)
        ]

    def cut(self, pool: Pool, unit: int) -> None:
        ways_out = outlets(self._network, pool)
        if not ways_out:
            raise NetworkError(f"Nothing receives from {pool}, so there is nothing to cut.")
        self._forget_regrown()
        fresh = [each for each in ways_out if (each, unit) not in self._intact]
        for projection in fresh:  # all are saved before any is cut, since they may be linked
            self._intact[projection, unit] = projection.weight[:, unit].copy()
        for projection in fresh:
            projection.weight[:, unit] = 0
        names = [_in_python(projection, unit) for projection in fresh]
        saving = [f"{saved} = {weights}.copy()" for weights, saved in names]
        self._transcript.open_with("intact = {}")
        self._transcript.add("\n".join([*saving, *(f"{weights} = 0" for weights, _ in names)]))

    def heal(self, pool: Pool, unit: int) -> None:
        self._forget_regrown()
        cut = [each for each in outlets(self._network, pool) if (each, unit) in self._intact]
        for projection in cut:
            projection.weight[:, unit] = self._intact.pop((projection, unit))
        self._transcript.add("\n".join(" = ".join(_in_python(each, unit)) for each in cut))
