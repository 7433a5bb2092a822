"""Calls of library functions, as plain Python where that means the same and is as quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pdptool_py.matlab.core.printf import unescaped
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate import fstrings, numpy_idioms, subscripts, types
from pdptool_py.matlab.translate.code import (
    Binding,
    Code,
    Freshness,
    Style,
    as_int,
    attribute_name,
    call,
    infix,
    settled,
)
from pdptool_py.matlab.translate.results import result_types
from pdptool_py.matlab.translate.types import ANY, BOOL, FLOAT, Size, Type

CONSTANTS = {
    "true": Code("True", replace(BOOL, low=1), literal=True),
    "false": Code("False", replace(BOOL, high=0), literal=False),
    "pi": Code("np.pi", replace(FLOAT, low=math.pi, high=math.pi)),
    "nan": Code("np.nan", FLOAT),
    "NaN": Code("np.nan", FLOAT),
    "inf": Code("np.inf", FLOAT),
    "Inf": Code("np.inf", FLOAT),
}
FILLS = {"zeros": "np.zeros({})", "ones": "np.ones({})", "false": "np.zeros({}, dtype=bool)"}
FILLS |= {"nan": "np.full({}, np.nan)", "NaN": "np.full({}, np.nan)"}
FILLS |= {"inf": "np.full({}, np.inf)", "Inf": "np.full({}, np.inf)"}
FILLS |= {"true": "np.ones({}, dtype=bool)"}
ROUNDINGS: dict[str, Callable[[float], int]] = {"floor": math.floor, "ceil": math.ceil}
ROUNDINGS |= {"fix": math.trunc, "round": lambda x: math.trunc(x + math.copysign(0.5, x))}
UNIFORM = replace(FLOAT, low=2.0**-53, high=1 - 2.0**-53)


def library_call(name: str, arguments: list[Code], nargout: int, style: Style) -> Code:
    if name in ("fprintf", "sprintf") and arguments:
        write = fstrings.sprintf if name == "sprintf" else fstrings.fprintf
        if nargout <= (name == "sprintf") and (plain := write(*arguments)):
            return plain
        arguments = _with_plain_template(arguments)
    start = FUNCTIONS[name].sizes_from
    if (
        start == len(arguments) - 1
        and len(sizes := arguments[-1].items or ()) > 1
        and name != "repelem"
    ):
        arguments = [*arguments[:-1], *sizes]  # `zeros([m n])` is `zeros(m, n)`
    unpacked = any(argument.text.startswith("*") for argument in arguments)
    is_simple = nargout < 2 and not unpacked
    if is_simple and (plain := _idiom(name, arguments, style)):
        return plain
    entry, given = FUNCTIONS[name], [x.type for x in arguments] if not unpacked else [ANY] * 4
    silent = entry.result in ("nothing", "handle")
    counted = nargout > 1 or (nargout == 0 and silent and entry.counts_outputs)
    result = result_types(
        entry, given, 1, replace(style, real=True) if stays_real(name, given) else style
    )[0]
    code = call(
        f"ml.{attribute_name(name)}", [*arguments, *[f"nargout={nargout}"] * counted], result
    )
    if entry.result == "handle":
        return code
    if nargout < 2 and (result.numeric or result.immutable):
        return _measured(name, arguments, code, style) if is_simple else code
    return code.sharing(Freshness.NEW, *arguments, parts=entry.result == "same")


def stays_real(name: str, given: list[Type]) -> bool:
    return name in ("sqrt", "log", "log2", "log10") and all(x.numeric and x.low >= 0 for x in given)


def _measured(name: str, arguments: list[Code], code: Code, style: Style) -> Code:
    """The runtime's result, with the size and limits that follow from the arguments."""
    entry, given = FUNCTIONS[name], [x.type for x in arguments]
    elements = _elements(name, given) or code.type
    form = None
    start = entry.sizes_from
    if (
        entry.result in ("sized", "numbers")
        and start is not None
        and (name == "randi" or all(x.scalar for x in given[:start]))
    ):
        sizes = _sizes(arguments[start:]) if arguments[start:] else [1]
        form = FLOAT if sizes == [1] else types.array(*sizes) if sizes else None
    elif (
        entry.result.startswith("each")
        and code.type.numeric
        and all(x.scalar or x.rank for x in given)
    ):
        form = types.combined("bools" if code.type.logical else "numbers", *given)
    elif name == "inv" and code.type.numeric and given[0].rank == 2:
        form = types.array(*given[0].sizes)
    elif name == "randperm" and given[-1].scalar:
        form = types.array(arguments[-1].size)
    if form is None or form.scalar:
        return replace(code, type=types.with_elements(form or code.type, elements))
    return settled(code, types.with_elements(form, elements), style)


def _elements(name: str, given: list[Type]) -> Type | None:
    """What is known of each element of the result."""
    first = given[0] if given else ANY
    if name == "rand":
        return UNIFORM
    if name in ("randi", "randperm") and first.scalar:
        return replace(types.whole(1, min(first.high, types.LARGEST_EXACT)), equals=first.equals)
    if name == "randi" and first.numeric:
        return replace(first, integral=True, at_most=None, equals=None)
    if name in ROUNDINGS and len(given) == 1 and first.numeric:
        if first.bounded:
            return types.whole(ROUNDINGS[name](first.low), ROUNDINGS[name](first.high))
        return replace(FLOAT, integral=True)
    if (
        name in ("mod", "rem")
        and all(x.integral and x.bounded for x in given)
        and given[-1].low > 0
    ):
        return types.whole(
            0 if name == "mod" or first.low >= 0 else -given[-1].high, given[-1].high - 1
        )
    return None


def _sizes(arguments: list[Code]) -> list[Size] | None:
    """NumPy's shape for the arguments of `zeros` and its kin."""
    if len(arguments) == 1 and arguments[0].sizes_of is not None:
        return [*(arguments[0].sizes_of.type.shape or [1])]
    if not all(x.type.kind in ("number", "any") for x in arguments) or len(arguments) > 6:
        return None
    if len(arguments) == 1 and arguments[0].type.kind == "number":
        arguments = arguments * 2
    if len(arguments) < 2 or (len(arguments) > 2 and arguments[-1].type.low < 2):
        return None
    lengths = arguments[1:] if len(arguments) == 2 and arguments[0].literal == 1 else arguments
    return [None if (as_int(x).type.constant or 0) < 0 else as_int(x).size for x in lengths]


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


def _idiom(name: str, arguments: list[Code], style: Style) -> Code | None:
    if name == "struct":
        return _struct(arguments)
    if not arguments:
        return CONSTANTS.get(name)
    if name in FILLS:
        return filled(name, arguments, style)
    rule = RULES.get((name, len(arguments)))
    plain = (rule and rule(*arguments)) or _each(name, arguments, style)
    return plain or (numpy_idioms.written(name, arguments) if style.kept else None)


def _each(name: str, arguments: list[Code], style: Style) -> Code | None:
    """A function of each element, for which NumPy has one of the same meaning."""
    entry, given = FUNCTIONS[name], [x.type for x in arguments]
    if entry.result == "extreme" and len(given) == 2:
        function = f"np.f{name[-3:]}"
    elif entry.python and entry.result.startswith("each") and len(given) == 1:
        function = entry.python.replace("np.absolute", "np.abs")
    else:
        return None
    if not all(x.kind in ("number", "numbers") and (x.planar or len(given) == 1) for x in given):
        return None
    if entry.result == "each complex" and (
        given[0].high < 0 or not (style.real or stays_real(name, given))
    ):
        return None
    keeps_ints = name in (*ROUNDINGS, "abs", "sign", "real") or len(given) == 2
    if keeps_ints and not any(x.rank or (x.floating and style.kept) for x in given):
        return None
    result = types.combined("bools" if entry.result == "each bool" else "numbers", *given)
    result = replace(result, numpy=True, floating=not result.logical)
    if elements := _elements(name, given):
        result = types.with_elements(result, elements)
    return call(function, arguments, result)


def filled(name: str, arguments: list[Code], style: Style) -> Code | None:
    sizes = _sizes(arguments)
    if sizes is None or (len(arguments) == 1 and sizes[0] is None and not arguments[0].sizes_of):
        return None  # the one size would have to be worked out twice
    if model := arguments[0].sizes_of:
        shape = f"{model.atom}.shape" if model.type.rank else "1"
    else:
        texts = [numpy_idioms.dimension(x, style) for x in (arguments * 2)[-len(sizes) :]]
        shape = texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
    result = types.array(*sizes, kind="bools" if name in ("true", "false") else "numbers")
    if name in ("zeros", "ones"):
        result = types.with_elements(result, types.whole(name == "ones", name == "ones"))
    irregular = 0 in sizes or bool(model and model.type.irregular)
    return Code(FILLS[name].format(shape), replace(result, irregular=irregular))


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
    known = value.type
    if known.kind == "text":
        return call("len", [value], types.COUNT)
    is_long = len(known.shape or ()) == 1 or (known.rank == 2 and known.is_column)
    return subscripts.length_of(value, 0) if is_long else None


def _size(value: Code, dimension: Code) -> Code | None:
    axis, rank = dimension.literal, value.type.rank
    if type(axis) is not int or axis < 1:
        return None
    if rank is not None and 0 <= (place := axis - 1 - (rank == 1)) < rank:
        return subscripts.length_of(value, place)
    return call("int", [call("ml.size", [value, dimension])], types.COUNT)


def _all_sizes(value: Code) -> Code | None:
    known = value.type
    if known.rank is None:
        return None
    result = types.with_elements(types.array(len(known.sizes)), types.COUNT)
    return replace(call("ml.size", [value], result), sizes_of=value)


def _is_empty(value: Code) -> Code | None:
    if value.type.kind in ("text", "list"):
        return Code(f"not {value.within(Binding.SUM)}", BOOL, Binding.NOT)
    return None


def _same_text(a: Code, b: Code) -> Code | None:
    both = a.type.kind == b.type.kind == "text"
    return infix(a, "==", b, Binding.COMPARISON, BOOL) if both else None


def _mod(name: str, a: Code, b: Code) -> Code | None:
    if a.type.whole and b.type.whole and b.type.low > 0 and (name == "mod" or a.type.low >= 0):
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
    """Python's own would not pass over a NaN."""
    if not all(x.kind == "number" and (x.whole or x.bounded) for x in (a.type, b.type)):
        return None
    pick, result = max if name == "max" else min, types.either(a.type, b.type)
    limit = a.type.equals or a.type.at_most, b.type.equals or b.type.at_most
    at_most = limit[1] or limit[0] if name == "min" else None
    low, high = pick(a.type.low, b.type.low), pick(a.type.high, b.type.high)
    return call(name, [a, b], replace(result, low=low, high=high, equals=None, at_most=at_most))


RULES: dict[tuple[str, int], Callable[..., Code | None]] = {
    ("abs", 1): _abs,
    ("disp", 1): fstrings.disp,
    ("int2str", 1): fstrings.digits,
    ("num2str", 1): fstrings.digits,
    ("isempty", 1): _is_empty,
    ("length", 1): _length,
    ("max", 2): partial(_extreme, "max"),
    ("min", 2): partial(_extreme, "min"),
    ("mod", 2): partial(_mod, "mod"),
    ("numel", 1): _length,
    ("rem", 2): partial(_mod, "rem"),
    ("size", 1): _all_sizes,
    ("size", 2): _size,
    ("strcmp", 2): _same_text,
    ("sum", 1): _sum,
}
