"""The types of a library function's results, from its entry and its arguments' types."""

from __future__ import annotations

from pdptool_py.matlab.library.registry import Entry, Result
from pdptool_py.matlab.translate import types
from pdptool_py.matlab.translate.types import ANY, BOOL, FLOAT, TEXT, Type

FIXED = {"number": FLOAT, "count": types.COUNT, "bool": BOOL, "text": TEXT, "map": types.MAP}
FIXED |= {"words": types.cell_list(None, TEXT)}
ALWAYS_REAL = ("count", "size", "subscripts", "sized")


def result_types(entry: Entry, given: list[Type], nargout: int, real: bool) -> list[Type]:
    """Unless the program is `real`, a result that may be complex or a string has no known type."""
    first = _typed(entry.result, entry, given)
    later = (
        FLOAT if entry.result == "extreme" and first == FLOAT else _typed(entry.later, entry, given)
    )
    if not real:
        first, later = (
            _cautious(first, entry.result, entry, given),
            _cautious(later, entry.later, entry, given),
        )
    return [first, *[later] * (nargout - 1)]


def _cautious(known: Type, result: Result, entry: Entry, given: list[Type]) -> Type:
    unsure = any(x.kind == "any" for x in given)
    if known.kind in ("number", "numbers") and result not in ALWAYS_REAL:
        return ANY if unsure or result.endswith("complex") else known
    is_string = entry.strings == "returned" and bool(given) and given[0].kind == "any"
    return ANY if is_string else known


def _typed(result: Result, entry: Entry, given: list[Type]) -> Type:
    first = given[0] if given else ANY
    planar = _is_planar(entry, given)
    match result:
        case "numbers" | "complex" | "subscripts":
            return Type("numbers", planar=planar)
        case "each number" | "each complex":
            return types.loosened(types.combined("numbers", *given))
        case "each bool":
            return types.loosened(types.combined("bools", *given))
        case "size":
            return FLOAT if len(given) == 2 and given[1].scalar else types.array(None)
        case "extreme":
            return _extreme(given)
        case "sum" | "all" if len(given) == 1 and _is_vector(first):
            return FLOAT if result == "sum" else BOOL
        case "sized" | "sized bools" if len(given) == entry.sizes_from:
            return FLOAT if result == "sized" else BOOL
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


def _is_vector(value: Type) -> bool:
    return value.scalar or value.rank == 1 or types.loosened(value).column


def _extreme(given: list[Type]) -> Type:
    compared = given if len(given) == 2 else given[:1]
    if all(x.logical or x.kind == "any" for x in compared):
        return ANY  # the maximum of logical values is logical
    if len(given) == 2:
        return types.loosened(types.combined("numbers", *given))
    first = given[0]
    filled = first.scalar or (first.shape and first.shape[0] and isinstance(first.shape[0], int))
    # The maximum of nothing is empty.
    return (
        FLOAT
        if filled and len(given) == 1 and _is_vector(first)
        else Type("numbers", planar=first.planar)
    )
