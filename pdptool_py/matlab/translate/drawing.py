"""pyplot's own calls for simple drawing, in ports.

MATLAB's `plot` clears the axes unless they are held, and its `subplot` removes the axes that it
overlaps. pyplot's do neither, so they are written only where the facts below are known to hold.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from pdptool_py.matlab.library.graphics.tex import tex
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate import types
from pdptool_py.matlab.translate.code import Code, as_int, call, quoted
from pdptool_py.matlab.translate.writer import Writer
from pdptool_py.matlab_parser import tree

FACTS = "drawing facts"  # kept among the variables, so that they follow branches and loops
BARE = "the figure has no axes"
HELD = "the axes are held"
ADDS = "the axes are empty or held"
PLAIN = "the axes are flat, and their directions are the usual ones"
LABELS = ("title", "xlabel", "ylabel")
FLAT = {*LABELS, "plot", "text", "legend", "bar", "errorbar", "scatter", "line", "hist", "stem"}
FLAT |= {"xlim", "ylim", "grid", "box", "semilogx", "semilogy", "loglog", "xline", "yline"}
MOVING = {"axes", "cla", "clf", "close", "figure", "hold", "newplot", "nexttile", "plotyy"}
MOVING |= {"subplot", "tiledlayout", "yyaxis", "delete", "reset"}
LINE_STYLE = re.compile(
    r"(?!.*[rgbcmykw].*[rgbcmykw])[rgbcmykwo+*.xsd^v<>]*(--|-\.|-|:)?[rgbcmykwo+*xsd^v<>]*"
)
LINE_NUMBERS = ("linewidth", "markersize")
LINE_COLOURS = ("color", "markerfacecolor", "markeredgecolor")
OF_AXES = {
    "fontsize": "plt.tick_params(labelsize={})",
    "linewidth": "plt.gca().spines[:].set_linewidth({})",
}


def draws(name: str) -> bool:
    is_drawing = name in FUNCTIONS and FUNCTIONS[name].result == "handle"
    return name not in ("gca", "gcf") and (is_drawing or name in (*MOVING, *FLAT, "axis", "set"))


def forget(writer: Writer) -> None:
    writer.variables.pop(FACTS, None)


def begin(writer: Writer) -> None:
    """There is no figure yet."""
    numbers = {_spelt(x) for x in _calls(writer, "figure")}
    _know(writer, {*_of_bare_figure(writer), *(f"figure {x} is new" for x in numbers)})


def follow(writer: Writer, name: str, arguments: list[Code]) -> None:
    """Note what a call of the library's does to the figure."""
    if not (writer.style.kept and draws(name)):
        return
    known, words = _known(writer), [x.literal for x in arguments]
    new = {x for x in known if x.startswith("figure")}
    if name == "close" and words == ["all"]:
        begin(writer)
    elif name == "clf" and not words:
        _know(writer, _of_bare_figure(writer) | (set() if BARE in known else new))
    elif name == "figure" and (not words or isinstance(words[0], str)):
        _know(writer, _of_bare_figure(writer))
    elif name == "figure" and (fact := f"figure {arguments[0]} is new") in known and words[0]:
        _know(writer, _of_bare_figure(writer) | new - {fact})
    elif name == "subplot" and (place := _place(arguments)):
        grid, fact = f"grid {place[0]} {place[1]}", f"grid {' '.join(map(str, place))} is empty"
        kept = {x for x in known if x == grid or (x.startswith(f"{grid} ") and place[2].literal)}
        _know(writer, (kept - {fact}) | new | ({ADDS, PLAIN} if fact in known else set()))
    elif name in MOVING and name != "hold":
        forget(writer)
    else:
        # Drawing in a bare figure makes axes that fill it.
        known = {
            x for x in known if not (BARE in known and x.startswith(("grid", BARE, "figure 1 ")))
        }
        if name == "hold":
            known = known | {HELD, ADDS} if words in (["on"], ["all"]) else known - {HELD, ADDS}
        turns = any(
            isinstance(x, str) and re.search("dir|ij|view|nextplot", x.lower()) for x in words
        )
        is_flat = name in (*FLAT, "hold", "axis", "set") and not turns
        _know(
            writer,
            known - ({ADDS} if HELD not in known else set()) - (set() if is_flat else {PLAIN}),
        )


def _known(writer: Writer) -> set[str]:
    facts = writer.variables.get(FACTS, types.MAYBE)
    return set() if facts.unset else {fact for fact, _ in facts.fields}


def _know(writer: Writer, facts: Iterable[str]) -> None:
    writer.bind(FACTS, replace(types.STRUCT, fields=tuple((x, types.BOOL) for x in sorted(facts))))


def _calls(writer: Writer, name: str) -> list[list[tree.Expression]]:
    return writer.file.project.source(writer.file.path).calls.get(name, [])


def _spelt(nodes: list[tree.Expression]) -> str:
    words = (
        x.name
        if isinstance(x, tree.Name)
        else f"{x.value:g}"
        if isinstance(x, tree.Number)
        else "?"
        for x in nodes
    )
    return " ".join(words)


def _of_bare_figure(writer: Writer) -> set[str]:
    facts = {BARE, ADDS, PLAIN}
    for given in _calls(writer, "subplot"):
        place = list(_spelt(given)) if len(given) == 1 else _spelt(given).split()
        facts |= {f"grid {' '.join(place[:2])}", f"grid {' '.join(place)} is empty"}
    return facts


def _place(arguments: list[Code]) -> list[Code] | None:
    """The rows, the columns and the place of a subplot."""
    if len(arguments) == 1 and re.fullmatch("[1-9]{3}", arguments[0].text):
        return [Code(x, types.whole(1, 9), literal=int(x)) for x in arguments[0].text]
    place = list(map(as_int, arguments))
    return place if len(place) == 3 and all(x.type.whole for x in place) else None


def in_pyplot(writer: Writer, name: str, arguments: list[Code]) -> list[str] | None:
    """The lines for a statement that calls the library, if pyplot's mean the same here."""
    if "plt" in writer.style.taken or any(x.text.startswith("*") for x in arguments):
        return None
    known = _known(writer)
    if name == "set" and arguments and arguments[0].text == "ml.gca()" and len(arguments) % 2:
        lines = [_of_axes(*x, known) for x in zip(arguments[1::2], arguments[2::2], strict=True)]
        return [x for x in lines if x] if all(lines) else None
    given = _arguments(writer, name, arguments, known)
    return None if given is None else [str(call(f"plt.{name}", given))]


def _arguments(
    writer: Writer, name: str, arguments: list[Code], known: set[str]
) -> list[str] | None:
    """pyplot's, for its function of the same name."""
    match name, arguments:
        case "figure" | "clf", []:
            return []
        case "figure", [number] if as_int(number).type.whole:
            return [as_int(number).text]
        case "close", [Code(literal="all")] if "figure" in writer.scope.mentioned:
            return ['"all"']
        case "subplot", _ if (
            place := _place(arguments)
        ) and f"grid {place[0]} {place[1]}" in known:
            return list(map(str, place))
        case "title" | "xlabel" | "ylabel", [words, *pairs]:
            return _all([_words(words)], _keywords(pairs, "fontsize"))
        case "text", [x, y, words, *pairs] if PLAIN in known and x.type.scalar and y.type.scalar:
            return _all(
                [x.text, y.text, _words(words), 'va="center"'], _keywords(pairs, "fontsize")
            )
        case "xlim" | "ylim" | "axis", [limits] if PLAIN in known:
            return _all([_limits(limits, 4 if name == "axis" else 2)])
        case "plot", _ if ADDS in known:
            return _plotted(arguments)
    return None


def _all(*groups: list[str | None] | list[str] | None) -> list[str] | None:
    items = [x for group in groups for x in (group if group is not None else [None])]
    return [x for x in items if x] if all(items) else None


def _words(words: Code) -> str | None:
    if isinstance(words.literal, str):
        return quoted(tex(words.literal.rstrip()))
    is_plain = words.type.kind == "text" and not re.search(r"\\[a-mo-zA-Z]|[$^]", words.text)
    return words.text if is_plain else None


def _limits(limits: Code, count: int) -> str | None:
    """matplotlib refuses the Inf with which MATLAB leaves a limit free."""
    if (
        limits.type.shape != (count,)
        or "np.inf" in limits.text
        or not (limits.listed or limits.type.bounded)
    ):
        return None
    return limits.listed or limits.text


def _of_axes(name: Code, value: Code, known: set[str]) -> str | None:
    word = str(name.literal).lower()
    if word in ("xlim", "ylim") and PLAIN in known and (limits := _limits(value, 2)):
        return f"plt.{word}({limits})"
    return OF_AXES[word].format(value) if word in OF_AXES and value.type.kind == "number" else None


def _keywords(pairs: list[Code], *numbers: str) -> list[str] | None:
    if len(pairs) % 2:
        return None
    given = {}
    for name, value in zip(pairs[::2], pairs[1::2], strict=True):
        word, setting = str(name.literal).lower(), value.literal
        if word in numbers and value.type.kind == "number":
            given[word] = value.text
        elif word in (LINE_COLOURS if numbers == LINE_NUMBERS else ("color",)):
            is_mixed = value.type.shape == (3,) and 0 <= value.type.low <= value.type.high <= 1
            if not (is_mixed or setting in tuple("rgbcmykw")):
                return None
            given[word] = value.listed or value.text
        elif word == "fontweight" and "fontsize" in numbers and setting in ("bold", "normal"):
            given[word] = value.text
        else:
            return None
    return [f"{x}={y}" for x, y in given.items()]


def _plotted(arguments: list[Code]) -> list[str] | None:
    """Groups of x, y and a line style, and then properties."""
    texts: list[str] = []
    rest = list(arguments)
    while rest and rest[0].type.numeric:
        data = [rest.pop(0) for _ in range(1 + (len(rest) > 1 and rest[1].type.numeric))]
        if (pair := _series(*data)) is None:
            return None
        texts += pair
        if rest and isinstance(style := rest[0].literal, str) and _is_line_style(style):
            texts.append(rest.pop(0).text)
    settings = _keywords(rest, *LINE_NUMBERS)
    return _all(texts, settings) if texts else None


def _is_line_style(word: str) -> bool:
    markers = re.sub(r"--|-\.|-|:|[rgbcmykw]", "", word)
    return bool(word and LINE_STYLE.fullmatch(word)) and len(markers) < 2


def _series(first: Code, second: Code | None = None) -> list[str] | None:
    x, y = first.type, (second or first).type
    if second is None:
        is_simple = first.text.isidentifier() and y.rank is not None and y.is_vector
        return [f"range(1, len({first}) + 1)", first.text] if is_simple else None
    if x.is_vector and y.is_vector and x.scalar == y.scalar and (0, 0) not in (x.shape, y.shape):
        return [(z.turned or z).bare or (z.turned or z).text for z in (first, second)]
    if not (x.shape and x.is_vector and y.shape and y.rank == 2 and isinstance(x.shape[0], int)):
        return None
    if x.shape[0] == y.shape[0]:
        return [first.text, second.text]
    across = isinstance(y.shape[0], int) and x.shape[0] == y.shape[1]
    return [first.text, f"{second.atom}.T"] if across else None
