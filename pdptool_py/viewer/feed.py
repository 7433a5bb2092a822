"""What pages are told: named sections of JSON, each sent only when it changes."""

from __future__ import annotations

import base64
import math
import threading
from collections.abc import Generator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

HEARTBEAT = 2.0  # seconds; writing is how a follower learns that its page has gone
SENDING_SECONDS = 0.01  # that a publisher waits for a slow page


def packed(values: ArrayLike) -> str:
    """An array as base64 of float32, which is small and, unlike JSON, has NaN."""
    with np.errstate(over="ignore"):
        return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode()


def number(value: float) -> float | None:
    return value if math.isfinite(value) else None


class Feed:
    """Keeps only the latest of each section, so a slow page skips frames and delays nobody."""

    def __init__(self) -> None:
        self._sent: dict[object, int] = {}  # the version that each follower has passed on
        self._sections: dict[str, tuple[int, Any]] = {}
        self._version = 0
        self._changed = threading.Condition()
        self._closed = False

    @property
    def followers(self) -> int:
        return len(self._sent)

    def publish(self, sections: Mapping[str, Any]) -> None:
        """The sections must not be changed afterwards."""
        with self._changed:
            for name, content in sections.items():
                if name not in self._sections or self._sections[name][1] != content:
                    self._version += 1
                    self._sections[name] = (self._version, content)
                    self._changed.notify_all()

    def wait_until_sent(self) -> None:
        """Call this before long work, which would hold the followers' threads up."""
        with self._changed:
            self._changed.wait_for(
                lambda: all(sent == self._version for sent in self._sent.values()), SENDING_SECONDS
            )

    def since(self, version: int) -> tuple[dict[str, Any], int]:
        """The sections that have changed since that version, and the present version."""
        with self._changed:
            news = {name: new for name, (at, new) in self._sections.items() if at > version}
            return news, self._version

    def follow(self) -> Generator[dict[str, Any]]:
        """Everything, then each change as it comes, until the feed is closed."""
        follower, version = object(), 0
        try:
            while True:
                with self._changed:
                    self._sent[follower] = version
                    self._changed.notify_all()
                    self._changed.wait_for(
                        lambda: self._sent[follower] != self._version or self._closed, HEARTBEAT
                    )
                    if self._closed:
                        return
                    news, version = self.since(version)
                yield news
        finally:
            with self._changed:
                del self._sent[follower]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
