"""Words in figures: titles, text, legends, colour bars and annotations."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pdptool_py.errors import require
from pdptool_py.matlab.core.arguments import filled_out
from pdptool_py.matlab.core.values import (
    Struct,
    Value,
    class_of,
    count,
    empty,
    flat,
    grid,
    integer,
    is_cell,
    is_char,
    text,
    vector,
)
from pdptool_py.matlab.library.graphics.axes import (
    Axes,
    Label,
    Shape,
    numbers_and_settings,
    styling,
    target,
)
from pdptool_py.matlab.library.graphics.colours import colour
from pdptool_py.matlab.library.graphics.nodes import Node, handles, known_node, node_of, settings_in
from pdptool_py.matlab.library.graphics.styles import STYLES, is_on, style
from pdptool_py.matlab.library.graphics.tex import caption, lines_of, tex
from pdptool_py.matlab.library.graphics.windows import Figure, chosen_figure, nodes_of
from pdptool_py.matlab.library.registry import FUNCTIONS, PLAIN, function

SIDES = {"north": "upper", "south": "lower", "east": "right", "west": "left"}
OLD_PLACES = {
    -1: "northeastoutside",
    0: "best",
    1: "northeast",
    2: "northwest",
    3: "southwest",
    4: "southeast",
}
OUTSIDE = {
    "north": ("lower center", (0.5, 1.08)),
    "south": ("upper center", (0.5, -0.15)),
    "west": ("center right", (-0.15, 0.5)),
    "east": ("center left", (1.02, 0.5)),
}
LEGEND = {
    "location": "best",
    "orientation": "vertical",
    "box": "on",
    "numcolumns": 1.0,
    "position": None,
    "textcolor": "k",
}


def _figure_label(figure: Figure, name: str, words: Value, pairs: Sequence[Value]) -> Value:
    figure.parts[name] = made = Label(figure, getattr(figure.drawn, f"sup{name}")(""))
    made.set({"string": words} | settings_in(pairs))
    return made.handle


def _labeller(name: str) -> None:
    def label(*arguments: Value) -> Value:
        owner = known_node(arguments[0]) if len(arguments) > 1 else None
        if owner and owner.kind == "tiledlayout":
            return _figure_label(owner.parent, name, arguments[1], arguments[2:])
        owner, (words, *pairs) = (
            (owner, arguments[1:]) if owner and owner.kind == "legend" else target(arguments)
        )
        if len(pairs) % 2 and not isinstance(pairs[0], Struct):  # a subtitle
            words = [*lines_of(words), *lines_of(pairs.pop(0))]
        made = node_of(owner.get(name))
        made.set({"string": words} | settings_in(pairs))
        return made.handle

    function("handle", name, **PLAIN)(label)


for _name in ("title", "xlabel", "ylabel", "zlabel"):
    _labeller(_name)


@function("handle", **PLAIN)
def subtitle(*arguments: Value) -> Value:
    axes, (words, *_) = target(arguments)
    return FUNCTIONS["title"].call(axes.handle, node_of(axes.get("title")).get("string"), words)


@function("handle", "sgtitle", "suptitle", **PLAIN)
def sgtitle(*arguments: Value) -> Value:
    figure, (words, *pairs) = chosen_figure(arguments)
    return _figure_label(figure, "title", words, pairs)


def _words(properties: Mapping[str, Value]) -> str:
    return caption(properties["string"], properties.get("interpreter", "tex"))


def _text(axes: Axes, properties: dict[str, Value]) -> list[Any]:
    x, y, z = np.append(vector(properties["position"]), 0)[:3]
    if properties["units"].lower().startswith("n"):
        write = axes.drawn.text2D if axes.is_3d else axes.drawn.text
        made = write(x, y, _words(properties), transform=axes.drawn.transAxes)
    else:
        made = axes.drawn.text(*(x, y, z)[: 2 + axes.is_3d], _words(properties))
    made.set(in_layout=False, verticalalignment="center", rotation_mode="anchor")
    if "edgecolor" in properties:
        made.set_bbox({"facecolor": "none", "edgecolor": colour(properties["edgecolor"])})
    return [made]


@function("handle", "text", **PLAIN)
def place_text(*arguments: Value) -> Value:
    axes, rest = target(arguments)
    n = 0 if is_char(rest[0]) else 3 if len(rest) % 2 == 0 and class_of(rest[2]) == "double" else 2
    places = np.column_stack(np.broadcast_arrays(*map(vector, rest[:n]), *[0.0] * (3 - n)))
    words, settings = rest[n] if n else "", settings_in(rest[n + bool(n) :])
    lines = flat(grid(words)).tolist() if is_cell(words) else lines_of(words)
    each = lines if len(lines) == len(places) > 1 else [words] * len(places)
    return handles(
        [
            Shape(
                "text", axes, _text, {"position": place, "string": line, "units": "data"}, settings
            )
            for place, line in zip(places, each, strict=True)
        ]
    )


def _listed(axes: Axes) -> list[Any]:
    children: list[Any] = [*axes.children, *(axes.twin.children if axes.twin else ())]
    shown = [x for x in children if x.kind not in ("text", "image", "rectangle") and x.artists]
    return sorted(
        (x for x in shown if x.properties.get("handlevisibility") != "off"), key=lambda x: x.order
    )


def _place(properties: Mapping[str, Value], figure: Any) -> dict[str, Any]:
    where = properties["position"] if properties["position"] is not None else properties["location"]
    if not is_char(where):
        return {
            "loc": "center",
            "bbox_to_anchor": tuple(vector(where)),
            "bbox_transform": figure.transFigure,
        }
    word = where.lower()
    word = {"ne": "northeast", "nw": "northwest", "se": "southeast", "sw": "southwest"}.get(
        word, word
    )
    if "outside" in word:
        loc, anchor = OUTSIDE.get(word.removesuffix("outside"), ("upper left", (1.02, 1)))
        return {"loc": loc, "bbox_to_anchor": anchor}
    words = [side for compass, side in SIDES.items() if compass in word]
    if len(words) == 1:
        words.insert(words[0] in ("upper", "lower"), "center")
    return {"loc": " ".join(words) or "best"}


@styling(*STYLES.keys() - {"visible"})
def _legend(axes: Axes, properties: dict[str, Value]) -> list[Any]:
    entries = zip(properties["entries"], lines_of(properties["string"]), strict=False)
    shown = [
        (x.artists[0], tex(name, properties.get("interpreter", "tex").lower()))
        for x, name in entries
        if x.artists and name
    ]
    if not shown:
        return []
    columns = (
        len(shown)
        if properties["orientation"].lower().startswith("h")
        else integer(properties["numcolumns"])
    )
    made = axes.drawn.legend(
        *zip(*shown, strict=True),
        ncols=columns,
        frameon=is_on(properties["box"]),
        fontsize=properties.get("fontsize", 0.9 * axes.get("fontsize")),
        **_place(properties, axes.parent.drawn),
    )
    style(
        made.get_texts(),
        {x: y for x, y in properties.items() if x.startswith("font")}
        | {"color": properties["textcolor"]},
    )
    style(
        [made.get_frame()],
        {"facecolor": properties.get("color", "w"), "edgecolor": properties.get("edgecolor", "k")},
    )
    return [made]


class _Legend(Shape):
    def part(self, name: str) -> Node:
        for made in self.artists:
            made.set_title(" ")
        return Label(self, self.artists[0].get_title() if self.artists else None)


@function("handle", **PLAIN)
def legend(*arguments: Value) -> Value:
    axes, rest = target(arguments)
    entries, old = _listed(axes), axes.parts.get("legend")
    if (
        rest
        and class_of(rest[0]) == "double"
        and count(rest[0])
        and all(map(known_node, vector(rest[0]).tolist()))
    ):
        entries = [x for x in nodes_of(rest.pop(0)) if isinstance(x, Shape)]
        axes = entries[0].parent if entries else axes
    names = {*LEGEND, *STYLES, "interpreter", "autoupdate", "units", "loc", "itemtokensize"}
    start = next(
        (
            k
            for k, x in enumerate(rest[:-1])
            if isinstance(x, str) and x.lower() in names and (len(rest) - k) % 2 == 0
        ),
        len(rest),
    )
    labels, settings = rest[:start], settings_in(rest[start:])
    if len(labels) > 1 and class_of(labels[-1]) == "double" and count(labels[-1]) == 1:
        settings["location"] = OLD_PLACES.get(integer(labels.pop()), "best")
    words = [line for item in labels for line in lines_of(item)]
    command = {
        "off": {"visible": "off"},
        "hide": {"visible": "off"},
        "show": {},
        "on": {},
        "toggle": {},
        "boxoff": {"box": "off"},
        "boxon": {"box": "on"},
    }.get(words[0] if len(words) == 1 and isinstance(labels[0], str) else "")
    if isinstance(old, _Legend) and (command is not None or not words):
        old.set({"visible": "on"} | (command or {}) | settings)
        return old.handle
    if command is not None or not words:
        words = [x.get("displayname") or f"data{k}" for k, x in enumerate(entries, 1)]
    if old:
        old.delete()
    own = LEGEND | {"entries": tuple(entries), "string": words}
    return _Legend("legend", axes, _legend, own, (command or {}) | settings, is_part=True).handle


BARS = {
    "east": (1.03, 0, 0.04, 1),
    "west": (-0.2, 0, 0.04, 1),
    "south": (0, -0.22, 1, 0.05),
    "north": (0, 1.15, 1, 0.05),
}


class _ColourBar(Axes):
    def __init__(self, axes: Axes, side: str) -> None:
        self.side, self.owner = "y" if side in ("east", "west") else "x", axes
        inset = axes.drawn.inset_axes(BARS[side])
        axes.scale.set_cmap(axes.colour_map())
        self.bar = axes.parent.drawn.colorbar(
            axes.scale, inset, orientation="vertical" if self.side == "y" else "horizontal"
        )
        super().__init__(inset, axes.parent, "colorbar")
        axes.parts["colorbar"] = self

    def _full_name(self, name: Value) -> str:
        names = {
            "ticks": "tick",
            "ticklabels": "ticklabel",
            "limits": "lim",
            "label": "label",
            "direction": "dir",
        }
        return (
            self.side + names[word]
            if (word := text(name).lower()) in names
            else super()._full_name(word)
        )

    def changed(self, names: Collection[str]) -> None:
        super().changed([name for name in names if name != "position"])

    def delete(self) -> None:
        Node.delete(self)
        self.owner.parts.pop("colorbar", None)
        self.owner.scale.callbacks.disconnect(self.owner.scale.colorbar_cid)
        if self.drawn in self.owner.drawn.child_axes:
            self.drawn.remove()


@function("handle", **PLAIN)
def colorbar(*arguments: Value) -> Value:
    axes, rest = target(arguments[1:] if arguments[:1] == ("peer",) else arguments)
    word = text(rest.pop(0)).lower() if len(rest) % 2 else ""
    settings = settings_in(rest)
    word = settings.pop("location", word).lower().replace("horiz", "south")
    if old := axes.parts.get("colorbar"):
        old.delete()
    if word in ("off", "hide", "delete"):
        return empty()
    made = _ColourBar(axes, next((side for side in BARS if side in word), "east"))
    made.set(settings)
    return made.handle


@styling("color", "edgecolor", "facecolor", "backgroundcolor")
def _arrow(figure: Figure, properties: dict[str, Value]) -> list[Any]:
    x, y, paint = (
        vector(properties["x"]),
        vector(properties["y"]),
        colour(properties.get("color", "k")),
    )
    look = {
        "arrowstyle": properties["heads"],
        "color": paint,
        "linewidth": properties.get("linewidth", 0.8),
        "shrinkA": 0,
        "shrinkB": 0,
    }
    made = require("matplotlib.text", "plot").Annotation(
        _words(properties),
        (x[1], y[1]),
        (x[0], y[0]),
        figure.drawn.transFigure,
        arrowprops=look,
        color=paint,
        ha="right" if x[0] < x[1] else "left",
        va="center",
    )
    return [figure.drawn.add_artist(made)]


@styling(
    "color", "edgecolor", "facecolor", "backgroundcolor", "horizontalalignment", "verticalalignment"
)
def _framed(figure: Figure, properties: dict[str, Value]) -> list[Any]:
    left, bottom, width, height = vector(properties["position"])
    patches, is_box = require("matplotlib.patches", "plot"), properties["form"] == "textbox"
    edge = properties.get("edgecolor", "k") if is_box else properties.get("color", "k")
    look = {
        "edgecolor": colour(edge) if properties.get("linestyle") != "none" else "none",
        "facecolor": colour(properties.get("backgroundcolor", properties.get("facecolor", "none"))),
    }
    if is_box:
        across = STYLES["horizontalalignment"][1](properties.get("horizontalalignment", "left"))
        down = STYLES["verticalalignment"][1](properties.get("verticalalignment", "top"))
        x, y = (
            left + width * {"left": 0, "center": 0.5}.get(across, 1),
            bottom + height * {"top": 1, "center": 0.5}.get(down, 0),
        )
        return [
            figure.drawn.text(
                x,
                y,
                _words(properties),
                ha=across,
                va=down,
                color=colour(properties.get("color", "k")),
                bbox=look,
            )
        ]
    make = (
        partial(patches.Rectangle, (left, bottom))
        if properties["form"] == "rectangle"
        else partial(patches.Ellipse, (left + width / 2, bottom + height / 2))
    )
    return [
        figure.drawn.add_artist(make(width, height, transform=figure.drawn.transFigure, **look))
    ]


HEADS = {"line": "-", "arrow": "-|>", "textarrow": "-|>", "doublearrow": "<|-|>"}


@function("handle", **PLAIN)
def annotation(*arguments: Value) -> Value:
    figure, (kind, *rest) = chosen_figure(arguments)
    numbers, _, settings = numbers_and_settings(rest)
    figure.place_by_hand()
    if (form := text(kind).lower()) in HEADS:
        x, y = filled_out(numbers, np.array([0.3, 0.4]), np.array([0.3, 0.4]))
        own = {"x": x, "y": y, "string": "", "heads": HEADS[form]}
    else:
        own = {
            "position": filled_out(numbers, np.array([0.3, 0.3, 0.1, 0.1]))[0],
            "string": "",
            "form": form,
            "fitboxtotext": "on",
        }
    return Shape(f"{form}shape", figure, _arrow if form in HEADS else _framed, own, settings).handle
