"""Who hears of a run, and how often."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pdptool_py.network import Network
    from pdptool_py.running.history import History

PATTERN, SEQUENCE, EPOCH = range(3)


@dataclass(eq=False)
class Observer:
    """What `Network.observe` returns. It lasts until `close()`, or its `with` block ends."""

    process: int
    unit: int
    count: int
    callback: Callable[[Network], object] | None
    on_progress: Callable[[Network, History], object] | None = None
    on_end: Callable[[Network], object] | None = None
    report: str | None = None  # its name, if fast mode limits it to once per epoch
    closed: bool = field(default=False, init=False)

    def close(self) -> None:
        self.closed = True
        self.callback = self.on_progress = self.on_end = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
