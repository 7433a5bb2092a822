"""Figures and axes on matplotlib: making, labelling, adjusting and saving them.

A figure's handle is its number. Every other handle is a number that is not whole.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pdptool_py.errors import require
from pdptool_py.files import replacing
from pdptool_py.matlab.core.arguments import choice
from pdptool_py.matlab.core.values import (
    MatlabError,
    Value,
    count,
    integer,
    is_cell,
    is_char,
    matrix,
    number,
    text,
    texts,
    vector,
)
from pdptool_py.matlab.library.conversions import num2str
from pdptool_py.matlab.library.registry import PLAIN, function
from pdptool_py.matlab.library.styles import apply, colour_map, legend_place, note_ignored, tex
from pdptool_py.matlab.session import session

_handles: weakref.WeakValueDictionary[float, Any] = weakref.WeakValueDictionary()
_held: weakref.WeakSet[Any] = weakref.WeakSet()
_saved: weakref.WeakSet[Any] = weakref.WeakSet()
FILE_TYPES = {"jpeg": "jpg", "epsc": "eps", "epsc2": "eps", "tiff": "tif", "fig": "png", "": "png"}


def pyplot() -> Any:
    module = require("matplotlib.pyplot", "plot")
    if "figures" not in session().endings:
        earlier, folder, name = set(module.get_fignums()), Path.cwd(), session().name
        session().endings["figures"] = lambda: _show_or_save(module, earlier, folder / name)
    return module


def _show_or_save(plt: Any, earlier: set[int], stem: Path) -> None:
    numbers = [k for k in plt.get_fignums() if k not in earlier]
    if numbers and plt.get_backend().lower() != "agg":
        plt.show()
        return
    for k in numbers:
        if plt.figure(k).axes and plt.figure(k) not in _saved:
            _save(plt.figure(k), f"{stem}_figure{k}.png")
            print(f"Figure {k} is saved as {stem}_figure{k}.png", file=sys.stderr)
        plt.close(k)


def handles(artists: Sequence[Any]) -> Value:
    keys = []
    for artist in artists:
        if isinstance(artist, tuple):  # a series of bars, which its first bar must stand for
            artist[0].series, artist = artist, artist[0]
        keys.append([id(artist) + 0.5])
        _handles[id(artist) + 0.5] = artist
    return np.array(keys)


def _artist(handle: float) -> Any:
    if handle in _handles:
        return getattr(_handles[handle], "series", _handles[handle])
    if handle in pyplot().get_fignums():
        current = pyplot().gcf()
        figure = pyplot().figure(int(handle))
        pyplot().figure(current)
        return figure
    raise MatlabError("this is not the handle of anything in an open figure")


def target(arguments: Sequence[Value]) -> tuple[Any, Sequence[Value]]:
    """The axes that the first argument names, or else the current ones, and the other arguments."""
    if arguments and isinstance(arguments[0], float) and arguments[0] in _handles:
        return _handles[arguments[0]], arguments[1:]
    return _current_figure().gca(), arguments


def canvas(arguments: Sequence[Value]) -> tuple[Any, Sequence[Value]]:
    """As `target`, with the axes cleared unless `hold` is on."""
    axes, rest = target(arguments)
    if axes not in _held:
        axes.clear()
    return axes, rest


def _current_figure() -> Any:
    return pyplot().gcf() if pyplot().get_fignums() else pyplot().figure(layout="constrained")


@function("handle", **PLAIN)
def figure(*arguments: Value) -> Value:
    chosen = integer(arguments[0]) if len(arguments) % 2 else None
    plt = pyplot()
    made = (
        plt.figure(chosen)
        if chosen in plt.get_fignums()
        else plt.figure(chosen, layout="constrained")
    )
    apply(made, arguments[len(arguments) % 2 :])
    return made.number


function("handle", "gcf", **PLAIN)(lambda: _current_figure().number)
function("handle", "gca", **PLAIN)(lambda: handles([target(())[0]]))
function("nothing", "clf", **PLAIN)(lambda *_: _current_figure().clear())
function("nothing", "cla", **PLAIN)(lambda *arguments: target(arguments)[0].clear())


@function("nothing", **PLAIN)
def close(*which: Value) -> None:
    if "matplotlib.pyplot" in sys.modules:
        pyplot().close(
            "all" if which and is_char(which[0]) else integer(which[0]) if which else None
        )


@function("handle", **PLAIN)
def subplot(*place: Value) -> Value:
    rows, columns, cells = map(int, str(integer(place[0]))) if len(place) == 1 else place
    span = (int(vector(cells).min()), int(vector(cells).max()))
    _current_figure()
    return handles([pyplot().subplot(integer(rows), integer(columns), span)])


def _switched(words: Sequence[Value], before: bool) -> bool:
    return words[0] != "off" if words else not before


@function("nothing", **PLAIN)
def hold(*arguments: Value) -> None:
    axes, words = target(arguments)
    (_held.add if _switched(words, axes in _held) else _held.discard)(axes)


@function("nothing", **PLAIN)
def grid(*arguments: Value) -> None:
    axes, words = target(arguments)
    axes.grid(words[0] != "off" if words else None)


@function("nothing", **PLAIN)
def box(*arguments: Value) -> None:
    axes, words = target(arguments)
    axes.spines[["top", "right"]].set_visible(_switched(words, axes.spines["top"].get_visible()))


def _caption(value: Value) -> str:
    return "\n".join(map(tex, texts(value if is_cell(value) else num2str(value))))


def _labeller(name: str, method: str) -> None:
    def label(*arguments: Value) -> Value:
        axes, (words, *pairs) = target(arguments)
        made = getattr(axes.figure if method == "suptitle" else axes, method)(_caption(words))
        apply(made, pairs)
        return handles([made])

    function("handle", name, **PLAIN)(label)


def _axis_setting(name: str, method: str) -> None:
    def setting(*arguments: Value) -> Value:
        axes, values = target(arguments)
        if values and not (is_char(values[0]) and values[0] in ("auto", "manual")):
            apply(axes, [method, values[0]])
        return get(handles([axes]), method) if method in ("xlim", "ylim") else None

    function("nothing", name, **PLAIN)(setting)


_labeller("title", "set_title")
_labeller("sgtitle", "suptitle")
_axis_setting("caxis", "clim")
_axis_setting("clim", "clim")
for _side in "xy":
    _labeller(f"{_side}label", f"set_{_side}label")
    _axis_setting(f"{_side}lim", f"{_side}lim")
    _axis_setting(f"{_side}ticks", f"{_side}tick")
    _axis_setting(f"{_side}ticklabels", f"{_side}ticklabel")
    _axis_setting(f"{_side}tickangle", f"{_side}ticklabelrotation")


@function("handle", "text", **PLAIN)
def place_text(*arguments: Value) -> Value:
    axes, (x, y, words, *pairs) = target(arguments)
    captions = (
        [_caption(words)] * count(x)
        if count(x) == 1 or isinstance(words, str)
        else map(tex, texts(words))
    )
    made = [
        axes.text(*item, va="center") for item in zip(vector(x), vector(y), captions, strict=True)
    ]
    for item in made:
        apply(item, pairs)
    return handles(made)


@function("nothing", **PLAIN)
def axis(*arguments: Value) -> Value:
    axes, settings = target(arguments)
    for setting in settings:
        if not is_char(setting):
            apply(axes, ["xlim", vector(setting)[:2], "ylim", vector(setting)[2:4]])
        elif setting == "square":
            axes.set_box_aspect(1)
        elif setting in ("ij", "xy"):
            axes.yaxis.set_inverted(setting == "ij")
        else:
            axes.axis(setting)
    return np.array(axes.axis())


@function("handle", **PLAIN)
def legend(*arguments: Value) -> Value:
    axes, rest = target(arguments)
    if hasattr(axes, "get_legend"):
        chosen = [*axes.containers, *axes.lines, *axes.collections]
    else:
        axes, rest, chosen = axes.axes, arguments, []
    if rest and not (is_char(rest[0]) or is_cell(rest[0])):
        chosen, rest = [_artist(handle) for handle in vector(rest[0])], rest[1:]
    names = ("location", "orientation", "fontsize", "interpreter", "box")
    start = next(
        (k for k, x in enumerate(rest) if isinstance(x, str) and x.lower() in names), len(rest)
    )
    labels = [tex(label) for item in rest[:start] for label in texts(item)]
    if labels in (["off"], ["boxoff"]):
        if axes.get_legend():
            axes.get_legend().set(visible=labels != ["off"], frame_on=False)
        return None
    parts = {id(part) for group in axes.containers for part in group.get_children()}
    chosen = [item for item in chosen if id(item) not in parts]
    labelled = (
        (chosen[: len(labels)], labels[: len(chosen)]) if labels not in ([], ["show"]) else ()
    )
    return handles([axes.legend(*labelled, **legend_place(rest[start:]))])


@function("handle", **PLAIN)
def colorbar(*arguments: Value) -> Value:
    axes, rest = target(arguments)
    for option in rest[:1]:
        note_ignored(option)
    shown = [*axes.images, *axes.collections]
    return handles([axes.figure.colorbar(shown[-1], ax=axes).ax]) if shown else None


@function("nothing", **PLAIN)
def colormap(*arguments: Value) -> None:
    axes, (chosen,) = target(arguments)
    for each in axes.figure.axes if len(arguments) == 1 else [axes]:
        each.chosen_colours = colour_map(chosen)
        for shown in (*each.images, *each.collections):
            shown.set_cmap(each.chosen_colours)


def _colour_table(name: str) -> None:
    function("numbers", name, **PLAIN)(
        lambda n=256: colour_map(name).resampled(integer(n))(range(integer(n)))[:, :3]
    )


for _name in ("gray", "jet", "hot", "cool", "bone", "copper", "hsv", "parula"):
    _colour_table(_name)


@function("nothing", "set", **PLAIN)
def set_(chosen: Value, *pairs: Value) -> None:
    for handle in vector(chosen):
        if handle:
            apply(_artist(handle), pairs)
        else:
            note_ignored(pairs[0])


@function(**PLAIN)
def get(handle: Value, name: Value) -> Value:
    word = choice(name, "xlim", "ylim", "xtick", "ytick", "xdata", "ydata")
    method = f"get_{word}s" if word.endswith("tick") else f"get_{word}"
    values = matrix(np.array(getattr(_artist(number(handle)), method)(), float))
    return np.sort(values) if word.endswith("lim") else values


def _save(chosen: Any, name: str, kind: str = "", dpi: int = 150) -> None:
    path = Path(name)
    asked = kind or path.suffix[1:].lower()
    kind = FILE_TYPES.get(asked, asked)
    if not path.suffix or path.suffix == ".fig":
        path = path.with_suffix(f".{kind}")
    if asked == "fig":
        print(f".fig files need MATLAB, so the figure is saved as {path}", file=sys.stderr)
    with replacing(path) as file:
        chosen.savefig(file, format=kind, dpi=dpi)
    _saved.add(chosen.figure)


@function("nothing", "saveas", "exportgraphics", **PLAIN)
def saveas(handle: Value, name: Value, kind: Value = "") -> None:
    _save(_artist(number(handle)).figure, text(name), text(kind))


@function("nothing", **PLAIN)
def savefig(*arguments: Value) -> None:
    saveas(arguments[0] if len(arguments) > 1 else _current_figure().number, arguments[-1], "fig")


@function("nothing", **PLAIN)
def print_(*arguments: Value) -> None:
    words = [text(x) for x in arguments if is_char(x)]
    chosen = next((_artist(number(x)) for x in arguments if not is_char(x)), None)
    flags = {word[1]: word[2:] for word in words if word[0] == "-"}
    names = [word for word in words if word[0] != "-"]
    if not names:
        raise MatlabError("print needs the name of a file")
    _save(chosen or _current_figure(), names[0], flags.get("d", ""), int(flags.get("r", 0)) or 150)
