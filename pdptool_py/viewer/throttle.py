"""Keeps a recurring job to a share of the time, by doing it less often the more it costs."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Throttle:
    """A job that took t seconds is due again after t / share, within `shortest` and `longest`.

    With `burst`, it may run early until the waits that it skipped add up to that many seconds.
    """

    def __init__(self, share: float, shortest: float, longest: float, burst: float = 0) -> None:
        self._share, self._shortest, self._longest, self._burst = share, shortest, longest, burst
        self._due_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() + self._burst >= self._due_at

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.thread_time()
        yield
        wait = (time.thread_time() - start) / self._share
        now = time.monotonic()
        skipped = min(max(self._due_at - now, 0), self._burst)
        self._due_at = now + skipped + min(max(wait, self._shortest), self._longest)

    def make_due(self) -> None:
        self._due_at = 0.0
