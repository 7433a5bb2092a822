"""NumPy for library functions, in ports. On a few elements the runtime's are quicker."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace

from pdptool_py.matlab.translate import operators, subscripts, types
from pdptool_py.matlab.translate.code import Binding, Code, Freshness, Style, as_int, call, infix
from pdptool_py.matlab.translate.results import SUBSCRIPT, is_filled
from pdptool_py.matlab.translate.types import BOOL, COUNT, ELEMENT, Type

Rule = Callable[..., Code | None]
RULES: dict[str, Rule] = {}
PORT = Style(kept=True)


def written(name: str, arguments: list[Code]) -> Code | None:
    """Each rule takes the function's name, and then its arguments."""
    try:
        inspect.signature(RULES[name]).bind(name, *arguments)
    except (KeyError, TypeError):
        return None
    return RULES[name](name, *arguments)


def _rule(*names: str) -> Callable[[Rule], Rule]:
    def enter(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return enter


def dimension(length: Code, style: Style = PORT) -> str:
    """A length for NumPy, which refuses a negative one where MATLAB takes it as 0."""
    number = as_int(length)
    if number.type.whole and (number.type.low >= 0 or (style.kept and number.text.isidentifier())):
        return number.text
    return f"max({number}, 0)" if number.type.whole else f"ml.dim({length})"


def _is_array(value: Code) -> bool:
    return value.type.kind == "numbers" and value.type.rank in (1, 2)


def _axis(value: Type, dimension: Code | None) -> int | None:
    """NumPy's axis of a row or a matrix. MATLAB's default is the first that is not of length 1."""
    if value.shape is None or value.rank not in (1, 2):
        return None
    if dimension is None:
        rows = value.shape[0]
        return 0 if value.is_vector or (isinstance(rows, int) and rows > 1) else None
    return {(1, 2): 0, (2, 1): 0, (2, 2): 1}.get((value.rank, dimension.type.constant or 0))


@_rule("sum", "nansum", "mean", "nanmean", "prod", "median", "any", "all")
def _reduced(
    name: str, value: Code, dimension: Code | None = None, *, extra: tuple[str, ...] = ()
) -> Code | None:
    given, axis = value.type, _axis(value.type, dimension)
    tests = name in ("any", "all")
    if (
        not given.numeric
        or (tests and not given.logical)
        or (given.logical and name in ("prod", "median"))
    ):
        return None
    counts = given.logical and name.endswith("sum")
    if (dimension is None and given.is_vector) or (
        axis == 0 and given.is_vector and not given.irregular
    ):
        if counts:
            return call("int", [call("np.sum", [value])], COUNT)
        is_float = given.floating or name not in ("sum", "nansum", "prod")
        result = BOOL if tests else ELEMENT if is_float else Type("number", planar=True)
        return (
            call(f"np.{name}", [value.turned or value, *extra], result)
            if is_float or tests
            else None
        )
    if axis is None or given.shape is None or given.rank == 1:
        return None
    shape = (given.shape[1],) if axis == 0 else (given.shape[0], 1)
    words = [f"axis={axis}", *["keepdims=True"] * axis, *["dtype=float"] * counts, *extra]
    result = types.array(*shape, kind="bools" if tests else "numbers")
    return call(f"np.{name}", [value, *words], replace(result, irregular=given.irregular))


@_rule("max", "min")
def _extreme(
    name: str, value: Code, other: Code | None = None, dimension: Code | None = None
) -> Code | None:
    if other is not None and (other.type.shape != (0, 0) or dimension is None):
        return None
    plain = _is_array(value) and is_filled(value.type, PORT)
    return (
        _reduced(name if value.type.bounded else f"nan{name}", value, dimension) if plain else None
    )


@_rule("std", "var")
def _spread(name: str, value: Code) -> Code | None:
    length = (value.type.shape or (None,))[0]
    plain = isinstance(length, int) and length > 1  # MATLAB gives 0 for one number
    return _reduced(name, value, extra=("ddof=1",)) if plain else None


@_rule("cumsum", "cumprod", "sort", "diff")
def _along(name: str, value: Code, dimension: Code | None = None) -> Code | None:
    given, axis = value.type, _axis(value.type, dimension)
    if (
        not _is_array(value)
        or axis is None
        or given.shape is None
        or (name == "diff" and dimension)
    ):
        return None
    shape = given.shape
    if name == "diff":
        if not (isinstance(shape[0], int) and shape[0] > 1):
            return None
        shape = (shape[0] - 1, *shape[1:])
    result = given if name == "sort" else replace(types.array(*shape), irregular=given.irregular)
    return call(f"np.{name}", [value, *[f"axis={axis}"] * (given.rank == 2)], result)


@_rule("numel", "length", "nnz")
def _count(name: str, value: Code) -> Code | None:
    given = value.type
    if not given.numeric:
        return None
    if name == "nnz":
        return call("int", [call("np.count_nonzero", [value])], COUNT)
    if name == "numel" or given.is_vector:
        return Code(f"{value.atom}.size", COUNT) if given.rank else call("np.size", [value], COUNT)
    lengths = [x for x in given.shape or () if isinstance(x, int) and x]
    if given.rank != len(lengths):
        return None
    return call("max", [f"{value.atom}.shape"], types.whole(max(lengths), max(lengths)))


@_rule("isempty")
def _is_empty(name: str, value: Code) -> Code | None:
    count = _count("numel", value)
    if count is None:
        return None
    none, some = (infix(count, x, Code("0"), Binding.COMPARISON, BOOL) for x in ("==", ">"))
    return replace(none, opposite=some)


@_rule("find")
def _found(name: str, value: Code) -> Code | None:
    given = value.type
    if given.shape is None or not (given.rank == 1 or (given.rank == 2 and given.is_column)):
        return None
    length = given.shape[0]
    limits = (
        replace(SUBSCRIPT, high=length)
        if isinstance(length, int)
        else replace(SUBSCRIPT, at_most=length)
    )
    result = replace(types.array(None, *given.shape[1:]), irregular=True)
    places = call("np.flatnonzero", [value]).text
    text = f"{places}{'[:, None]' * (given.rank == 2)} + 1.0"
    return Code(text, types.with_elements(result, limits), Binding.SUM)


@_rule("norm")
def _norm(name: str, value: Code) -> Code | None:
    return (
        call("np.linalg.norm", [value], ELEMENT)
        if _is_array(value) and value.type.is_vector
        else None
    )


@_rule("dot")
def _dot(name: str, a: Code, b: Code) -> Code | None:
    plain = all(_is_array(x) and x.type.is_vector for x in (a, b))
    return call("np.vdot", [a, b], ELEMENT) if plain else None


@_rule("eye")
def _identity(name: str, rows: Code, columns: Code | None = None) -> Code | None:
    given = [rows, columns] if columns else [rows]
    if not all(x.type.kind == "number" for x in given):
        return None
    return call(
        "np.eye", map(dimension, given), types.array(as_int(rows).size, as_int(given[-1]).size)
    )


@_rule("cell")
def _row_of_cells(name: str, rows: Code, columns: Code) -> Code | None:
    length = as_int(columns)
    if not (rows.literal == 1 and length.type.whole and length.type.low >= 1):
        return None  # an empty list is 0x0, not 1x0
    result = types.cell_list(length.size, types.ANY)
    return Code(f"[np.zeros((0, 0)) for _ in range({length})]", result)


@_rule("linspace")
def _spaced(name: str, start: Code, stop: Code, length: Code | None = None) -> Code | None:
    number = as_int(length or Code("100", types.whole(100, 100)))
    plain = start.type.kind == stop.type.kind == "number" and number.type.whole
    if not (plain and number.type.low > 1):
        return None
    return call("np.linspace", [start, stop, number], types.array(number.size))


@_rule("repmat")
def _tiled(name: str, value: Code, down: Code, across: Code) -> Code | None:
    given = value.type
    if not (given.rank in (1, 2) or (given.scalar and given.floating)) or not (
        down.type.kind == across.type.kind == "number"
    ):
        return None
    shape = [
        times
        if had == 1
        else had
        if times == 1
        else had * times
        if isinstance(had, int) and isinstance(times, int) and times > 0
        else None
        for had, times in zip(given.sizes, (as_int(down).size, as_int(across).size), strict=True)
    ]
    is_row = down.literal == 1 and given.rank != 2
    times = dimension(across) if is_row else f"({dimension(down)}, {dimension(across)})"
    result = types.array(*shape[is_row:], kind="bools" if given.logical else "numbers")
    result = replace(types.with_elements(result, given), irregular=given.irregular)
    return call("np.tile", [value, times], result)


@_rule("reshape")
def _reshaped(name: str, value: Code, rows: Code, columns: Code) -> Code | None:
    lengths = [Code("-1") if x.type.shape == (0, 0) else as_int(x) for x in (rows, columns)]
    if value.type.rank is None or not all(x.text == "-1" or x.type.whole for x in lengths):
        return None
    lengths = lengths[rows.literal == 1 :]
    result = types.array(*(x.size for x in lengths), kind=value.type.kind)
    result = replace(types.with_elements(result, value.type), irregular=value.type.irregular)
    code = call(f"{value.atom}.reshape", [*lengths, 'order="F"'], result)
    return code.sharing(Freshness.SHARED, value)


@_rule("fliplr", "flipud")
def _flipped(name: str, value: Code) -> Code | None:
    if value.type.rank not in ((1, 2) if name == "fliplr" else (2,)):
        return None
    function = "np.flip" if value.type.rank == 1 else f"np.{name}"
    return call(function, [value], value.type).sharing(Freshness.SHARED, value)


@_rule("diag")
def _diagonal(name: str, value: Code) -> Code | None:
    given = value.type
    if not _is_array(value) or given.shape is None:
        return None
    if given.is_vector and given.shape != (0, 0):
        vector = value if given.rank == 1 else value.turned or f"{value.atom}.ravel()"
        return call("np.diag", [vector], types.array(given.shape[0], given.shape[0]))
    rows, columns = given.shape
    if given.irregular or rows is None or rows != columns:
        return None
    return Code(f"np.diag({value})[:, None].copy()", types.array(rows, 1))


@_rule("circshift")
def _rolled(name: str, value: Code, steps: Code) -> Code | None:
    plain = value.type.rank and value.type.is_vector and as_int(steps).type.whole
    return call("np.roll", [value, as_int(steps)], value.type) if plain else None


@_rule("double")
def _double(name: str, value: Code) -> Code | None:
    given = value.type
    if given.kind == "bool":
        return call("int", [value], types.whole(0, 1))
    return operators.as_numbers(value) if given.rank or given.kind == "number" else None


@_rule("mod", "rem")
def _modulus(name: str, a: Code, b: Code) -> Code | None:
    if a.type.whole and b.type.whole and min(a.type.low, b.type.low) >= 0 < b.type.high:
        return infix(a, "%", b, Binding.PRODUCT, types.whole(0, b.type.high - 1))
    if name == "rem" and a.type.low < 0:
        return None
    if a.type.kind not in ("number", "numbers") or not (b.type.is_subscript and b.type.scalar):
        return None
    if not (a.type.scalar or a.type.rank):
        return None
    result = replace(
        types.combined("numbers", a.type), floating=a.type.floating, integral=a.type.integral
    )
    if a.type.bounded:
        result = replace(result, low=0, high=b.type.high - result.integral)
    return infix(a, "%", b, Binding.PRODUCT, result)


@_rule("horzcat", "vertcat")
def _joined(name: str, *parts: Code) -> Code | None:
    plain = len(parts) > 1 and any(x.type.rank for x in parts)
    return operators.stacked([*parts], int(name == "horzcat")) if plain else None


@_rule("isfield")
def _has_field(name: str, holder: Code, field: Code) -> Code | None:
    plain = holder.type.kind == "struct" and subscripts.is_attribute(field)
    return infix(field, "in", call("vars", [holder]), Binding.COMPARISON, BOOL) if plain else None
