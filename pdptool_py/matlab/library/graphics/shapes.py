"""Things that are drawn from their properties."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pdptool_py.matlab.core.values import (
    Value,
    copy,
)
from pdptool_py.matlab.library.graphics.axes import Axes
from pdptool_py.matlab.library.graphics.nodes import Node
from pdptool_py.matlab.library.graphics.styles import STYLES, cosmetic, style

Painter = Callable[[Any, dict[str, Value]], Sequence[Any]]  # of the parent and the properties


class Shape(Node):
    """Something drawn from its properties. When one changes, it is drawn again."""

    parent: Node

    def __init__(
        self,
        kind: str,
        parent: Node,
        paint: Painter,
        own: Mapping[str, Value],
        given: Mapping[str, Value],
        is_part: bool = False,
    ) -> None:
        """`own` has every property that `paint` reads, and `given` has the script's settings."""
        super().__init__(kind, parent)
        self.paint, self.artists, self.own = paint, list[Any](), (*own, *STYLES)
        self.properties = {name: copy(value) for name, value in own.items()}
        if is_part:
            parent.parts[kind] = self
        else:
            parent.children.append(self)
        self.set({"visible": "on"} | self.inherited() | dict(given))

    def effective(self) -> Collection[str]:
        return self.own

    def _erase(self) -> None:
        while self.artists:
            with suppress(ValueError, KeyError, NotImplementedError):  # its axes have gone
                self.artists.pop().remove()

    def changed(self, names: Collection[str]) -> None:
        if not names:
            return
        was_drawn = bool(self.artists)
        self._erase()
        if was_drawn and self.kind == "line" and isinstance(self.parent, Axes):
            self.parent.fit_lines()
        if (
            was_drawn
            and isinstance(self.parent, Axes)
            and "cdata" in names
            and len(self.parent.children) == 1
        ):
            self.parent.span = (math.inf, -math.inf)
        with cosmetic(self.kind):
            self.artists = list(self.paint(self.parent, self.properties))
        for artist in self.artists:
            artist.matlab = self
            artist.set_zorder(5 if self.kind == "legend" else 1.9 + self.order * 1e-9)
        style(
            self.artists,
            {
                x: y
                for x, y in self.properties.items()
                if x not in getattr(self.paint, "styles", ())
            },
        )

    def delete(self) -> None:
        self._erase()
        super().delete()
        if isinstance(self.parent, Axes) and self.parent.children and self.kind == "line":
            self.parent.fit_lines()


def styling(*names: str) -> Callable[[Painter], Painter]:
    """Marks the properties of `STYLES` that a painter applies in its own way."""

    def mark(paint: Painter) -> Painter:
        vars(paint)["styles"] = names
        return paint

    return mark
