"""The past of a network's training: its error curve, and its weights at some earlier epochs."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdptool_py import History, Network, OptionError
from pdptool_py.model.values import Floats
from pdptool_py.viewer.feed import packed
from pdptool_py.viewer.throttle import Throttle

MOST_POINTS = 1500
MOST_KEPT = 24
MOST_KEPT_BYTES = 200e6
KEEPING_SHARE = 0.01  # of the time, for copying weights


def weights_of(network: Network) -> list[Floats]:
    return [network.peek(first, "weight").copy() for first, *_ in network.pool.weight_groups()]


def set_weights(network: Network, weights: list[Floats]) -> None:
    for (projection, *_), weight in zip(network.pool.weight_groups(), weights, strict=True):
        projection.weight = weight


class Curve:
    """tss by epoch. A long run keeps every second epoch, then every fourth, and so on."""

    def __init__(self) -> None:
        self._points = np.empty((0, 2))
        self._waiting: list[History] = []
        self._stride = 1

    def add(self, history: History) -> None:
        self._waiting.append(history)
        if len(self._waiting) >= 100:
            self._take_in()

    def _take_in(self) -> None:
        history, self._waiting = sum(self._waiting[1:], self._waiting[0]), []
        points = np.vstack([self._points, np.column_stack([history.epoch, history.tss])])
        while (points[-1, 0] - points[0, 0]) / self._stride > MOST_POINTS:
            self._stride *= 2
        kept = points[:, 0] % self._stride == 0
        kept[[0, -1]] = True
        self._points = points[kept]

    def section(self) -> dict[str, Any]:
        if self._waiting:
            self._take_in()
        epochs, tss = self._points.T
        lines = [{"name": "tss", "values": packed(tss)}]
        return {"unit": "epoch", "measure": "tss", "times": epochs.tolist(), "lines": lines}


@dataclass(eq=False)
class Kept:
    weights: list[Floats]
    ended_run: bool


class Timeline:
    """Every method but `epochs` needs the network's lock."""

    def __init__(self, network: Network) -> None:
        self._curve = Curve()
        self.gone_back_to: int | None = None
        self._network = network
        self._restarts = -1
        self._kept: dict[int, Kept] = {}
        self._start_wrange: float | None = None  # set while epoch 0's weights may yet change
        self._unkept = False
        self._last_kept = 0.0
        self._keeping = Throttle(KEEPING_SHARE, 0, longest=60, burst=5)

    @property
    def epochs(self) -> list[int]:
        return sorted(self._kept)

    def _notice_restart(self, epochs_since: int) -> None:
        network = self._network
        if network.restarts != self._restarts:
            self._restarts, self._kept, self.gone_back_to = network.restarts, {}, None
            if network.epochno == epochs_since:
                self._curve = Curve()

    def section(self) -> dict[str, Any]:
        self._notice_restart(0)
        return self._curve.section()

    def hear(self, history: History) -> None:
        """Epochs have been trained."""
        network = self._network
        self._notice_restart(len(history))
        if self._start_wrange is not None:
            is_assigned = any(each.assigned for each in network.pool.projections())
            if is_assigned or network.trainopts.get("wrange", 0) != self._start_wrange:
                self._kept.pop(0, None)  # Python may have changed them since they were seen
            self._start_wrange = None
        self._curve.add(history)
        self._unkept, self.gone_back_to = True, None
        if time.monotonic() > self._last_kept + 1:
            self._keep_if_cheap(ended_run=False)

    def run_ended(self) -> None:
        if self._unkept:
            self._keep_if_cheap(ended_run=True)

    def catch_up(self, about_to_train: bool = False) -> None:
        """Nothing is running: see what Python has done meanwhile."""
        network = self._network
        self._notice_restart(0)
        if not network.program.learns:
            return
        if not network.trained:
            self.keep()
            self._start_wrange = None if about_to_train else network.trainopts.get("wrange", 0)
        elif self._unkept or not self._kept:
            self.keep()

    def _keep_if_cheap(self, ended_run: bool) -> None:
        if self._keeping.is_due:
            with self._keeping.timing():
                self.keep(ended_run)

    def keep(self, ended_run: bool = True) -> None:
        self._unkept, self._last_kept = not ended_run, time.monotonic()
        if self._network.diverged:
            return
        weights = weights_of(self._network)
        kept = self._kept | {self._network.epochno: Kept(weights, ended_run)}
        size = sum(weight.nbytes for weight in weights)
        while len(kept) > max(2, min(MOST_KEPT, MOST_KEPT_BYTES // (size or 1))):
            del kept[_least_missed(kept)]
        self._kept = kept

    def kept_at(self, epoch: int) -> Kept:
        self._notice_restart(0)
        if epoch not in self._kept:
            kept = ", ".join(map(str, self.epochs)) or "none"
            raise OptionError(f"The weights of epoch {epoch} were not kept. Kept: {kept}.")
        return self._kept[epoch]

    def network_at(self, epoch: int) -> Network:
        weights, twin = self.kept_at(epoch).weights, self._network.copy()
        set_weights(twin, weights)
        return twin

    def go_back(self, epoch: int) -> None:
        wanted = self.kept_at(epoch)
        if self.gone_back_to is None and epoch != self._network.epochno:
            self.keep()  # so that one can come back
        set_weights(self._network, wanted.weights)
        self.gone_back_to = None if epoch == self._network.epochno else epoch


def _least_missed(kept: dict[int, Kept]) -> int:
    """Learning slows as it goes, so gaps are ratios. Where a run ended is worth more."""
    epochs = sorted(kept)
    loss = {
        epoch: math.log((after + 1) / (before + 1)) * (1000 if kept[epoch].ended_run else 1)
        for before, epoch, after in zip(epochs, epochs[1:], epochs[2:], strict=False)
    }
    return min(loss, key=loss.__getitem__)
