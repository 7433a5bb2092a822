"""The look of lines, areas and text: MATLAB's properties, in matplotlib's terms."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from pdptool_py.errors import PDPWarning
from pdptool_py.matlab.core.values import Value, holds, is_text, matrix, number, text, tidy
from pdptool_py.matlab.library.graphics.colours import colour

MARKERS = {"square": "s", "diamond": "D", "d": "D", "pentagram": "*", "p": "*", "*": (8, 2, 0)}
MARKERS |= {"sq": "s", "hexagram": (6, 1, 0), "h": (6, 1, 0)}
SPECIFIER = re.compile(
    r"\s*(?:(?P<linestyle>--|-\.|-|:)|(?P<color>red|green|blue|cyan|magenta|yellow|black|white)"
    r"|(?P<marker>square|sq|diamond|pentagram|hexagram|[o+*.xsd^v<>ph_|])|(?P<letter>[rgbcmykw]))\s*"
)
POINTS_HIGH = 300
HEIGHTS = {"middle": "center", "cap": "top"}
NOT_ONE_COLOUR = ("flat", "interp", "auto", "texturemap")


def line_spec(word: Value) -> dict[str, Value] | None:
    """The properties that a word such as 'r--o' gives, or None if it is no such word."""
    if not isinstance(word, str):
        return None
    matches = list(SPECIFIER.finditer(word.lower()))
    found = {str(x.lastgroup).replace("letter", "color"): x[0].strip() for x in matches}
    if len(found) < len(matches) or sum(len(x[0]) for x in matches) < len(word):
        return None
    if "color" in found:
        found["color"] = np.array(colour(found["color"]), float)  # type: ignore[assignment]
    return ({"linestyle": "none"} if "marker" in found else {}) | found


def marker(word: Value) -> Any:
    return MARKERS.get(text(word).lower(), text(word).lower())


def is_on(value: Value) -> bool:
    return text(value).lower() != "off" if is_text(value) else holds(value)


def font_size(value: Value) -> float:
    """In points. Under 1, it is a share of the height of the axes."""
    return number(value) * (POINTS_HIGH if number(value) < 1 else 1)


def _word(value: Value) -> str:
    return text(value).lower()


def _paint(value: Value) -> Any:
    return None if is_text(value) and _word(value) in NOT_ONE_COLOUR else colour(value)


def _family(value: Value) -> str:
    """A font of the same kind, since the one that is named may not be installed."""
    return (
        "serif"
        if "times" in _word(value)
        else "monospace"
        if re.search("courier|fixed", _word(value))
        else "sans-serif"
    )


def _side(*words: str) -> Callable[[Value], str]:
    return lambda value: HEIGHTS.get(
        side := next(x for x in words if x.startswith(_word(value))), side
    )


# matplotlib's name for each property, and its value there. None leaves it as it is.
STYLES: dict[str, tuple[str, Callable[[Value], Any]]] = {
    "color": ("color", _paint),
    "facecolor": ("facecolor", _paint),
    "edgecolor": ("edgecolor", _paint),
    "markerfacecolor": ("markerfacecolor", _paint),
    "markeredgecolor": ("markeredgecolor", _paint),
    "backgroundcolor": ("backgroundcolor", lambda x: None if colour(x) == "none" else colour(x)),
    "facealpha": ("alpha", lambda x: None if is_text(x) else number(x)),
    "alphadata": ("alpha", lambda x: tidy(np.clip(matrix(x), 0, 1))),
    "linewidth": ("linewidth", lambda x: max(number(x), 0.8)),
    "linestyle": ("linestyle", _word),
    "marker": ("marker", marker),
    "markersize": ("markersize", number),
    "fontsize": ("fontsize", font_size),
    "fontweight": ("fontweight", lambda x: "bold" if _word(x)[0] in "bd" else "normal"),
    "fontangle": ("fontstyle", lambda x: "normal" if _word(x)[0] == "n" else "italic"),
    "fontname": ("fontfamily", _family),
    "rotation": ("rotation", number),
    "horizontalalignment": ("horizontalalignment", _side("left", "center", "right")),
    "verticalalignment": ("verticalalignment", _side("top", "middle", "bottom", "baseline", "cap")),
    "clipping": ("clip_on", is_on),
    "visible": ("visible", is_on),
}


def style(artists: Iterable[Any], properties: Mapping[str, Value]) -> None:
    """Each artist takes those of the properties that it has."""
    for name in [name for name in STYLES if name in properties]:
        setter, convert = STYLES[name]
        with cosmetic(name):
            value = convert(properties[name])
            if name == "markersize" and properties.get("marker") == ".":
                value *= 2 / 3  # MATLAB's point is a third of the size, and matplotlib's a half
            for artist in artists if value is not None else ():
                getattr(artist, f"set_{setter}", lambda _: None)(value)


@contextmanager
def cosmetic(name: str) -> Iterator[None]:
    """How a figure looks changes no numbers, so a fault in it must not stop a run."""
    try:
        yield
    except Exception as error:
        note = f"the graphics setting {name!r} could not be used ({error})"
        warnings.warn(note, PDPWarning, stacklevel=1)
