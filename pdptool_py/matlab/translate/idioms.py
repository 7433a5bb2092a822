"""Calls of library functions: their types, and plain Python for those that have it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pdptool_py.matlab.core.printf import unescaped
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate import fstrings, subscripts, types
from pdptool_py.matlab.translate.code import Binding, Code, Freshness, attribute_name, call, infix
from pdptool_py.matlab.translate.results import result_types
from pdptool_py.matlab.translate.types import ANY, BOOL, FLOAT, Size

CONSTANTS = {
    "true": Code("True", BOOL, literal=True),
    "false": Code("False", BOOL, literal=False),
    "pi": Code("np.pi", replace(FLOAT, low=3, high=4)),
    "nan": Code("np.nan", FLOAT),
    "NaN": Code("np.nan", FLOAT),
    "inf": Code("np.inf", FLOAT),
    "Inf": Code("np.inf", FLOAT),
}
FILLS = {"zeros": "np.zeros({})", "ones": "np.ones({})", "false": "np.zeros({}, dtype=bool)"}
FILLS |= {"nan": "np.full({}, np.nan)", "NaN": "np.full({}, np.nan)"}
FILLS |= {"true": "np.ones({}, dtype=bool)"}


def library_call(name: str, arguments: list[Code], nargout: int, real: bool) -> Code:
    if name in ("fprintf", "sprintf") and arguments:
        write = fstrings.sprintf if name == "sprintf" else fstrings.fprintf
        if nargout <= (name == "sprintf") and (plain := write(*arguments)):
            return plain
        arguments = _with_plain_template(arguments)
    unpacked = any(argument.text.startswith("*") for argument in arguments)
    if nargout < 2 and not unpacked and (plain := _idiom(name, arguments)):
        return plain
    entry = FUNCTIONS[name]
    silent = entry.result in ("nothing", "handle")
    counted = nargout > 1 or (nargout == 0 and silent and entry.counts_outputs)
    result = result_types(
        entry, [x.type for x in arguments] if not unpacked else [ANY] * 4, 1, real
    )[0]
    code = call(
        f"ml.{attribute_name(name)}", [*arguments, *[f"nargout={nargout}"] * counted], result
    )
    if nargout < 2 and (result.numeric or result.immutable):
        return code
    return code.sharing(Freshness.NEW, *arguments, parts=entry.result == "same")


def _with_plain_template(arguments: list[Code]) -> list[Code]:
    """Let Python read the `\\n` in a template, so that it need not be a raw string."""
    place = int(bool(arguments) and arguments[0].type.numeric)
    if len(arguments) > 1 and arguments[0].type.kind == "any":
        return arguments
    template = arguments[place].literal if place < len(arguments) else None
    if not isinstance(template, str):
        return arguments
    plain = unescaped(template)
    if "\\" in plain or plain.count("%") != template.count("%"):
        return arguments
    return [*arguments[:place], subscripts.literal_text(plain), *arguments[place + 1 :]]


def _idiom(name: str, arguments: list[Code]) -> Code | None:
    if not arguments:
        return CONSTANTS.get(name)
    if name in FILLS:
        return _filled(name, arguments)
    entry = FUNCTIONS[name]
    is_each = (
        entry.python and len(arguments) == 1 and entry.result in ("each number", "each bool")
    ) or (entry.result == "extreme" and len(arguments) == 2)
    if is_each and (plain := _in_numpy(name, arguments)):
        return plain
    if name == "struct":
        return _struct(arguments)
    rule = RULES.get((name, len(arguments)))
    return rule(*arguments) if rule else None


def _in_numpy(name: str, arguments: list[Code]) -> Code | None:
    given = [x.type for x in arguments]
    if not all(x.kind in ("number", "numbers") and (x.planar or len(given) == 1) for x in given):
        return None
    keeps_ints = name in ("abs", "floor", "ceil", "fix", "sign") or len(given) == 2
    if keeps_ints and not any(x.rank for x in given):
        return None
    result = replace(
        types.combined("bools" if FUNCTIONS[name].result == "each bool" else "numbers", *given),
        numpy=True,
    )
    function = f"np.f{name[-3:]}" if len(given) == 2 else str(FUNCTIONS[name].python)
    return call(function, arguments, replace(result, floating=not result.logical))


def _filled(name: str, arguments: list[Code]) -> Code | None:
    if not all(x.type.kind in ("number", "any") for x in arguments) or len(arguments) > 3:
        return None
    if len(arguments) == 1 and arguments[0].type.kind == "number" and arguments[0].size is not None:
        arguments = arguments * 2
    if len(arguments) == 1 or (len(arguments) == 3 and arguments[2].type.low < 2):
        return None
    lengths = arguments[1:] if len(arguments) == 2 and arguments[0].literal == 1 else arguments
    texts = [x.text if x.type.whole and x.type.low >= 0 else f"ml.dim({x})" for x in lengths]
    sizes: list[Size] = [None if (x.type.constant or 0) < 0 else x.size for x in lengths]
    result = types.array(*sizes, kind="bools" if name in ("true", "false") else "numbers")
    return Code(
        FILLS[name].format(texts[0] if len(texts) == 1 else f"({', '.join(texts)})"), result
    )


def _struct(arguments: list[Code]) -> Code | None:
    names, values = arguments[::2], arguments[1::2]
    if len({x.literal for x in names}) != len(values) or len(names) != len(values):
        return None
    if not all(map(subscripts.is_attribute, names)) or any(
        x.type.kind in ("any", "list") for x in values
    ):
        return None
    result = types.STRUCT
    for name, value in zip(names, values, strict=True):
        result = result.with_field(str(name.literal), value.type)
    code = call(
        "ml.Struct", [f"{x.literal}={y}" for x, y in zip(names, values, strict=True)], result
    )
    shared = [x for x in values if not x.type.immutable and x.freshness != Freshness.ALL_NEW]
    return code.sharing(Freshness.NEW, *shared) if shared else code


def _length(value: Code) -> Code | None:
    if value.type.kind == "text":
        return call("len", [value], types.COUNT)
    return subscripts.length_of(value, 0) if len(value.type.shape or ()) == 1 else None


def _size(value: Code, dimension: Code) -> Code | None:
    axis, rank = dimension.literal, value.type.rank
    if type(axis) is not int or axis < 1:
        return None
    if rank is not None and 0 <= (place := axis - 1 - (rank == 1)) < rank:
        return subscripts.length_of(value, place)
    return call("int", [call("ml.size", [value, dimension])], types.COUNT)


def _is_empty(value: Code) -> Code | None:
    if value.type.kind in ("text", "list"):
        return Code(f"not {value.within(Binding.SUM)}", BOOL, Binding.NOT)
    return None


def _same_text(a: Code, b: Code) -> Code | None:
    both = a.type.kind == b.type.kind == "text"
    return infix(a, "==", b, Binding.COMPARISON, BOOL) if both else None


def _mod(a: Code, b: Code) -> Code | None:
    if a.type.whole and b.type.whole and b.type.low > 0:
        return infix(a, "%", b, Binding.PRODUCT, types.whole(0, b.type.high - 1))
    return None


def _sum(value: Code) -> Code | None:
    plain = value.type.kind == "numbers" and value.type.rank == 1
    return call("np.sum", [value], types.ELEMENT) if plain else None


def _abs(value: Code) -> Code | None:
    given = value.type
    result = replace(given, low=0, high=max(-given.low, given.high), equals=None, at_most=None)
    return call("abs", [value], result) if given.kind == "number" else None


def _extreme(name: str, a: Code, b: Code) -> Code | None:
    if not (a.type.whole and b.type.whole):
        return None
    pick = max if name == "max" else min
    return call(
        name, [a, b], types.whole(pick(a.type.low, b.type.low), pick(a.type.high, b.type.high))
    )


RULES: dict[tuple[str, int], Callable[..., Code | None]] = {
    ("abs", 1): _abs,
    ("disp", 1): fstrings.disp,
    ("int2str", 1): fstrings.digits,
    ("num2str", 1): fstrings.digits,
    ("isempty", 1): _is_empty,
    ("length", 1): _length,
    ("max", 2): partial(_extreme, "max"),
    ("min", 2): partial(_extreme, "min"),
    ("mod", 2): _mod,
    ("numel", 1): _length,
    ("size", 2): _size,
    ("strcmp", 2): _same_text,
    ("sum", 1): _sum,
}
