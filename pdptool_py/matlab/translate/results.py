"""The types of a library function's results, from its entry and its arguments' types."""

from __future__ import annotations

from dataclasses import replace

from pdptool_py.matlab.library.registry import Entry, Result
from pdptool_py.matlab.translate import types
from pdptool_py.matlab.translate.code import Style
from pdptool_py.matlab.translate.types import ANY, BOOL, FLOAT, TEXT, Type

FIXED = {"number": FLOAT, "count": types.COUNT, "bool": BOOL, "text": TEXT, "map": types.MAP}
FIXED |= {"words": types.cell_list(None, TEXT)}
ALWAYS_REAL = ("count", "size", "subscripts", "sized")
SUBSCRIPT = replace(FLOAT, integral=True, low=1, high=types.LARGEST_SIZE)


def result_types(entry: Entry, given: list[Type], nargout: int, style: Style) -> list[Type]:
    first, later = (_typed(x, entry, given, style) for x in (entry.result, entry.later))
    if entry.result == "extreme" and first.scalar and len(given) == 1:
        longest = given[0].sizes[not given[0].is_column]
        later = (
            replace(SUBSCRIPT, high=longest)
            if isinstance(longest, int)
            else replace(SUBSCRIPT, at_most=longest)
        )
    return [first, *[later] * (nargout - 1)]


def _typed(result: Result, entry: Entry, given: list[Type], style: Style) -> Type:
    """Known numbers are real, so a result that may be complex, or a string, has no known type."""
    known, unsure = _if_real(result, entry, given, style), any(x.kind == "any" for x in given)
    if result == "complex":
        return ANY
    if style.real:
        return known
    if known.kind in ("number", "numbers") and result not in ALWAYS_REAL:
        return ANY if unsure or result == "each complex" else known
    return ANY if entry.strings == "returned" and unsure else known


def _if_real(result: Result, entry: Entry, given: list[Type], style: Style) -> Type:
    first = given[0] if given else ANY
    planar = _is_planar(entry, given)
    match result:
        case "numbers":
            return Type("numbers", planar=planar)
        case "subscripts":
            return types.with_elements(Type("numbers", planar=planar), SUBSCRIPT)
        case "each number" | "each complex":
            return types.loosened(types.combined("numbers", *given))
        case "each bool":
            return types.loosened(types.combined("bools", *given))
        case "size":
            return FLOAT if len(given) == 2 and given[1].scalar else types.array(None)
        case "extreme":
            return _extreme(given, style)
        case "sum" | "all" if len(given) == 1 and first.is_vector:
            return FLOAT if result == "sum" else BOOL
        case "sized" | "sized bools" if len(given) == entry.sizes_from:
            return FLOAT if result == "sized" else BOOL
        case "sum" if len(given) == 1:
            return Type("numbers", planar=planar, row=planar)
        case "sum" | "sized":
            return Type("numbers", planar=planar)
        case "test" if all(x.kind in ("text", "struct", "map") or x.numeric for x in given):
            return BOOL
        case "bools" | "all" | "sized bools" | "test":
            return Type("bools", planar=planar)
        case "same" if first.numeric:
            return Type("bools" if first.logical else "numbers", planar=planar)
        case "edited" if first.kind == "text":
            return TEXT
        case "spelt" if all(x.kind == "text" or x.scalar for x in given):
            return TEXT
    return FIXED.get(result, ANY)


def _is_planar(entry: Entry, given: list[Type]) -> bool:
    if entry.sizes_from is None:
        return entry.planar and all(x.planar for x in given)
    others, sizes = given[: entry.sizes_from], given[entry.sizes_from :]
    few = len(sizes) in (0, 2) or (len(sizes) == 1 and sizes[0].scalar)
    return few and all(x.planar for x in others)


def _extreme(given: list[Type], style: Style) -> Type:
    compared = given if len(given) == 2 else given[:1]
    if all(x.logical or x.kind == "any" for x in compared):
        return ANY  # the maximum of logical values is logical
    if len(given) == 2:
        return types.loosened(types.combined("numbers", *given))
    first = given[0]
    if len(given) == 1 and first.is_vector and is_filled(first, style):
        return FLOAT
    return Type("numbers", planar=first.planar, irregular=True)  # the maximum of nothing is empty


def is_filled(value: Type, style: Style) -> bool:
    """Whether an array has elements. A port takes it that one has, unless it is a selection."""
    if value.scalar or (value.shape and all(isinstance(n, int) and n for n in value.shape)):
        return True
    return style.kept and value.rank is not None and not value.irregular and 0 not in value.sizes
