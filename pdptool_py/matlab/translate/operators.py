"""Operators, ranges and brackets: Python's own where the types allow, else the runtime's."""

from __future__ import annotations

import math
from dataclasses import replace

from pdptool_py.matlab.translate import fstrings, types
from pdptool_py.matlab.translate.code import Binding, Code, Freshness, call, infix, shifted
from pdptool_py.matlab.translate.types import ANY, BOOL, FLOAT, TEXT, Type

ARITHMETIC = {"+": "plus", "-": "minus", ".*": "times", "./": "rdivide", ".^": "power"}
ARITHMETIC |= {".\\": "ldivide"}
ALGEBRA = {"*": "mtimes", "/": "mrdivide", "\\": "mldivide", "^": "mpower"}
COMPARISONS = {"==": "eq", "~=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def binary(operator: str, left: Code, right: Code) -> Code:
    a, b = left.type, right.type
    if operator in ("&&", "||"):
        return short_circuit(operator, truth(left), truth(right))
    if operator in ALGEBRA:
        one, other = (
            x.scalar or (x.rank is not None and set(x.shape or ()) == {1}) for x in (a, b)
        )
        elementwise = {"*": one or other, "/": other, "^": one and other}
        if not elementwise.get(operator):
            return _algebra(operator, left, right)
        operator = f".{operator}"
    result = types.combined("numbers" if operator in ARITHMETIC else "bools", a, b)
    alike = a.numeric and b.numeric and (a.scalar or b.scalar or (a.planar and b.planar))
    if operator in ARITHMETIC:
        plain = _arithmetic(operator, left, right, result) if alike else None
        return plain or call(f"ml.{ARITHMETIC[operator]}", [left, right], types.loosened(result))
    if operator in COMPARISONS:
        if left.test and left.type.whole and operator == "==" and right.literal in (0, 1):
            return left.test if right.literal else negation(left.test)
        if alike or (a.kind == b.kind == "text" and a.low == a.high == b.low == b.high == 1):
            result = result if alike else BOOL
            return infix(left, operator.replace("~", "!"), right, Binding.COMPARISON, result)
        return call(f"ml.{COMPARISONS[operator]}", [left, right], types.loosened(result))
    if alike and a.logical and b.logical:
        binding = Binding.BIT_AND if operator == "&" else Binding.BIT_OR
        return infix(left, operator, right, binding, result)
    return call("ml.and_" if operator == "&" else "ml.or_", [left, right], types.loosened(result))


def may_be_complex(base: Type, exponent: Type) -> bool:
    return not (base.low >= 0 or exponent.whole)


def short_circuit(operator: str, left: Code, right: Code) -> Code:
    word, binding = ("and", Binding.AND) if operator[0] == "&" else ("or", Binding.OR)
    if binding == Binding.OR:  # brackets round an `and` inside an `or` help the reader
        left, right = (_bracketed(x) if x.binding == Binding.AND else x for x in (left, right))
    loose = infix(left.test or left, word, right.test or right, binding, BOOL)
    return replace(infix(left, word, right, binding, BOOL), test=loose)


def _bracketed(code: Code) -> Code:
    return replace(code, binding=Binding.LAMBDA, test=code.test and _bracketed(code.test))


def truth(code: Code) -> Code:
    if code.type.kind == "bool":
        return code
    return replace(call("ml.truth", [code], BOOL), test=code.test)


def _arithmetic(operator: str, left: Code, right: Code, result: Type) -> Code | None:
    a, b = left.type, right.type
    # NumPy adds logical values as `or`, and makes integer arrays of them.
    if (a.logical and b.logical) or any(
        x.kind == "bools" and not y.floating for x, y in ((a, b), (b, a))
    ):
        return None
    if any(x.numpy and not x.logical for x in (a, b)):
        result = replace(result, numpy=True, floating=True)
    if operator == "./":
        safe = result.numpy or b.low > 0 or b.high < 0  # Python's own numbers refuse to divide by 0
        return infix(left, "/", right, Binding.PRODUCT, result) if safe else None
    if operator == ".^":
        if a.whole and b.whole and b.low >= 0 and b.high * math.log2(max(-a.low, a.high, 2)) < 53:
            limit = max(-a.low, a.high, 1) ** b.high
            limits = (a.low**b.low, limit) if a.low >= 1 else (-limit if a.low < 0 else 0, limit)
            return infix(left, "**", right, Binding.POWER, types.whole(*limits))
        real = a.numpy and not a.logical and b.whole
        return infix(left, "**", right, Binding.POWER, result) if real else None
    if operator == ".\\":
        return None
    if result.scalar and not (a.floating or b.floating):
        low, high = _interval(operator, a, b)
        if low >= -types.LARGEST_EXACT and high <= types.LARGEST_EXACT:
            exact = all(x.whole or x.logical for x in (a, b))
            result = replace(types.whole(low, high), whole=exact)
        else:
            left = call("float", [left], FLOAT)
    binding = Binding.PRODUCT if operator == ".*" else Binding.SUM
    code = infix(left, operator[-1], right, binding, result)
    if result.whole and a.whole and operator != ".*" and type(right.literal) is int:
        step = right.literal if operator == "+" else -right.literal
        base, before = left.offset or (left, 0)
        return replace(
            code,
            type=replace(result, at_most=a.at_most or a.equals if step <= 0 else None),
            offset=(base, before + step),
            from_end=None if left.from_end is None else left.from_end - step,
        )
    return code


def _interval(operator: str, a: Type, b: Type) -> tuple[float, float]:
    if operator == "+":
        return a.low + b.low, a.high + b.high
    if operator == "-":
        return a.low - b.high, a.high - b.low
    corners = [x * y if x and y else 0 for x in (a.low, a.high) for y in (b.low, b.high)]
    return min(corners), max(corners)


def _algebra(operator: str, left: Code, right: Code) -> Code:
    a, b = left.type, right.type
    if operator == "*" and a.kind == b.kind == "numbers" and a.planar and b.rank == 2:
        assert b.shape is not None
        if a.shape and a.shape[-1] is not None and a.shape[-1] == b.shape[0]:
            return infix(left, "@", right, Binding.PRODUCT, types.array(*a.shape[:-1], b.shape[1]))
    if (
        operator == "*"
        and a.kind == b.kind == "numbers"
        and b.rank == 1
        and (a.shape or ())[1:] == (1,)
    ):
        return binary(".*", left, right)  # a column times a row
    result = Type("numbers", planar=a.planar and b.planar)
    return call(f"ml.{ALGEBRA[operator]}", [left, right], result)


def unary(operator: str, operand: Code) -> Code:
    given = operand.type
    if operator in ("'", ".'"):
        return _transposed(operand, operator == "'")
    if operator == "~":
        if given.never_nan:
            return negation(operand.test or operand)
        if given.kind == "bools" and given.rank is not None:
            return Code(f"~{operand.within(Binding.SIGN)}", given, Binding.SIGN)
        return call("ml.not_", [operand], types.loosened(types.combined("bools", given)))
    if given.kind not in ("number", "numbers"):
        name = "ml.uminus" if operator == "-" else "ml.uplus"
        return call(name, [operand], types.loosened(types.combined("numbers", given)))
    if operator == "+":
        return operand
    result = replace(given, low=-given.high, high=-given.low, equals=None, at_most=None)
    literal = -operand.literal if isinstance(operand.literal, int | float) else None
    return Code(f"-{operand.within(Binding.POWER)}", result, Binding.SIGN, literal=literal)


def negation(test: Code) -> Code:
    if test.binding == Binding.COMPARISON and test.text.endswith(" is not None"):
        return Code(test.text.replace(" is not None", " is None"), BOOL, Binding.COMPARISON)
    if test.binding == Binding.NOT:
        inner = Code(test.text.removeprefix("not "), BOOL, Binding.SUM)
        return replace(call("bool", [inner], BOOL), test=inner)
    return Code(f"not {test.within(Binding.SUM)}", BOOL, Binding.NOT)


def _transposed(operand: Code, conjugates: bool) -> Code:
    given = operand.type
    if given.scalar:
        return operand
    if given.shape is not None and given.rank in (1, 2):
        text, shape = (
            (".T", given.shape[::-1]) if given.rank == 2 else ("[:, None]", (*given.shape, 1))
        )
        if given.rank == 2 and given.shape[1] == 1:
            text, shape = ".ravel()", given.shape[:1]
        return Code(operand.atom + text, replace(given, shape=shape, column=False)).sharing(
            Freshness.SHARED, operand
        )
    if given.numeric:
        return call("ml.transpose", [operand], Type(given.kind, planar=True))
    name = "ml.ctranspose" if conjugates else "ml.transpose"
    return call(name, [operand]).sharing(Freshness.NEW, operand, parts=True)


def python_range(limits: list[Code]) -> tuple[list[str], Type] | None:
    """The arguments of `range`, and its values' type, if the limits are known to be ints."""
    start, stop = limits[0], limits[-1]
    step = limits[1].type if len(limits) == 3 else types.whole(1, 1)
    if not all(x.type.whole for x in limits) or step.low <= 0 <= step.high:
        return None
    rising = step.low > 0
    first, last = (start.type, stop.type) if rising else (stop.type, start.type)
    counter = replace(
        types.whole(first.low, max(first.low, last.high)), at_most=last.equals or last.at_most
    )
    return [start.text, shifted(stop, 1 if rising else -1), *map(str, limits[1:-1])], counter


def colon(limits: list[Code]) -> Code:
    span = (limits[0], limits[1]) if len(limits) == 2 else None
    if plain := python_range(limits):
        first, last = limits[0].type.constant, limits[-1].type.constant
        length = limits[1].size if span and first == 1 and limits[1].type.low >= 0 else None
        if span and first is not None and last is not None:
            length = max(last + 1 - first, 0)
        return replace(
            call("np.arange", [*plain[0], "dtype=float"], types.array(length)), span=span
        )
    numeric = limits[0].type.numeric or limits[-1].type.numeric
    return replace(
        call("ml.colon", limits, Type("numbers", planar=True) if numeric else ANY), span=span
    )


def brackets(rows: list[list[Code]]) -> Code:
    """`[a, b; c, d]`."""
    items = [item for row in rows for item in row]
    if not items:
        return Code("ml.empty()", types.array(0, 0))
    if len(items) == 1 and items[0].type.kind != "any":
        return items[0]
    kinds = {item.type.kind for item in items}
    if kinds <= {"number", "bool"} and len(set(map(len, rows))) == 1:
        lists = [f"[{', '.join(map(str, row))}]" for row in rows]
        text, shape = (
            (lists[0], [len(items)])
            if len(rows) == 1
            else (f"[{', '.join(lists)}]", [len(rows), len(rows[0])])
        )
        typed = kinds == {"bool"} or any(item.type.floating for item in items)
        result = types.array(*shape, kind="bools" if kinds == {"bool"} else "numbers")
        return call("np.array", [text] if typed else [text, "dtype=float"], result)
    if len(rows) == 1 and kinds == {"text"}:
        text = " + ".join(item.within(Binding.SUM) for item in items)
        return fstrings.joined(items) or Code(text, TEXT, Binding.SUM)
    if len(rows) == 1:
        code = call("ml.horzcat", items)
    else:
        code = call("ml.vertcat", [row[0] if len(row) == 1 else brackets([row]) for row in rows])
    planar = all(item.type.planar for item in items)
    if all(item.type.numeric for item in items):
        logical = {item.type.logical for item in items}
        return replace(code, type=Type("bools" if logical == {True} else "numbers", planar=planar))
    # Beside a cell array, any other value is wrapped whole in a cell of the result.
    containers = sum(item.type.kind in ("any", "list", "struct") for item in items)
    wraps = containers > 1 or any(item.holds and item.type.numeric for item in items)
    return code.sharing(Freshness.NEW, *items, parts=not wraps) if containers else code


def table(rows: tuple[tuple[float, ...], ...]) -> Code:
    if len(rows) == 1:
        return call("np.array", [list(rows[0])], types.array(len(rows[0])))
    return call("np.array", [[*map(list, rows)]], types.array(len(rows), len(rows[0])))


def braces(rows: list[list[Code]]) -> Code:
    """`{a, b; c, d}`."""
    items = [item for row in rows for item in row]
    lists = [f"[{', '.join(map(str, row))}]" for row in rows] or ["[]"]
    if len(rows) > 1 or any(
        item.type.kind == "any" and not item.text.isidentifier() for item in items
    ):
        code = call("ml.cells", lists, types.cell_list(None, ANY) if len(rows) == 1 else ANY)
    else:
        item = items[0].type if items else None
        for other in items:
            item = item and types.either(item, other.type)
        code = Code(lists[0], types.cell_list(len(items), item))
    new = all(item.type.immutable or item.freshness == Freshness.ALL_NEW for item in items)
    return code if new else code.sharing(Freshness.NEW, *items)
