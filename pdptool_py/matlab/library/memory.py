"""What the library's functions remember from call to call, until the session ends."""

from __future__ import annotations

from typing import Any

from pdptool_py.matlab.session import session


class _Memory(dict[str, Any]):
    def __call__(self) -> None:
        self.clear()


def remembered() -> dict[str, Any]:
    memory = session().endings.setdefault("library", _Memory())
    assert isinstance(memory, _Memory)
    return memory
