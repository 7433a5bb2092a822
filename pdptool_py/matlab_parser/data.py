"""The values that a file of MATLAB assignments makes. Nothing is called, so nothing can run."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdptool_py.errors import FileError
from pdptool_py.files import FilePath
from pdptool_py.matlab_parser import tree

MOST_NUMBERS = 20_000_000  # in all the values that a file makes
MOST_RECORDS = 200_000
MOST_LEVELS = 8

CONSTANTS = {"true": 1.0, "false": 0.0, "pi": math.pi}
CONSTANTS |= {name: float(name) for name in ("NaN", "nan", "Inf", "inf")}
ELEMENTWISE = {"+": operator.add, "-": operator.sub, ".*": operator.mul, "./": operator.truediv}
ELEMENTWISE |= {".^": operator.pow}
MAKERS: dict[str, Callable[..., Any]] = {
    "zeros": np.zeros,
    "ones": np.ones,
    "eye": lambda shape: np.eye(*shape),
}


@dataclass
class Record:
    """A struct, with the line that set each field."""

    line: int
    values: dict[str, Data] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


# A number is a float, a cell array a tuple, a struct array a list, and `[]` is None.
Data: TypeAlias = "float | str | NDArray[Any] | tuple[Data, ...] | list[Record] | None"


class DataReader:
    def __init__(self, path: FilePath) -> None:
        self.path, self.line = path, 1
        self.variables = Record(1)
        self.unread: set[str] = set()
        self._numbers = self._records = self._end = 0

    def refuse(self, cause: str) -> FileError:
        return FileError(self.path, cause, self.line)

    def assignment(self, node: tree.Assign) -> None:
        self.line = node.line
        root, steps = tree.chain(node.targets[0])
        if len(node.targets) > 1 or not isinstance(root, tree.Name):
            raise self.refuse("this file can assign only to one variable at a time")
        first = tree.Field(node.line, root, tree.Text(node.line, root.name))
        self._assigned([self.variables], [first, *steps], self._value(node.value))
        self.unread.add(root.name)

    def _assigned(self, old: Data, steps: list[tree.Index | tree.Field], value: Data) -> Data:
        if not steps:
            return value
        step, *rest = steps
        if isinstance(step, tree.Index) and (step.braces or isinstance(old, np.ndarray)):
            return self._with_element(old, step, None if rest else value)
        if not (old is None or isinstance(old, list)):
            raise self.refuse("only a struct has fields")
        records = old or []
        place = self._position(step, len(records)) if isinstance(step, tree.Index) else 0
        self._spend(0, max(place + 1 - len(records), 0))
        records += [Record(self.line) for _ in range(place + 1 - len(records))]
        if isinstance(step, tree.Index):
            new = self._assigned([records[place]], rest, value)
            if not (isinstance(new, list) and len(new) == 1):
                raise self.refuse("one struct is needed here, as struct('name', ...) makes")
            records[place] = new[0]
        elif len(records) > 1:
            raise self.refuse("say which one is meant, as in pool(2).name")
        else:
            name = self._text(step.name)
            records[0].values[name] = self._assigned(records[0].values.get(name), rest, value)
            if not rest or name not in records[0].lines:
                records[0].lines[name] = self.line
        return records

    def _with_element(self, old: Data, step: tree.Index, value: Data) -> Data:
        if step.braces and value is not None and (old is None or isinstance(old, tuple)):
            cells = old or ()
            place = self._position(step, len(cells))
            if place <= len(cells):
                self._spend(len(cells) // 100, 0)
                return (*cells[:place], value, *cells[place + 1 :])
        elif isinstance(old, np.ndarray) and isinstance(value, float) and len(step.arguments) == 2:
            row, column = (self._whole(x) - 1 for x in step.arguments)
            if 0 <= row < len(old) and 0 <= column < old.shape[1]:
                old[row, column] = value
                return old
        raise self.refuse("this file cannot assign to these elements; give the whole value")

    def _position(self, step: tree.Index, length: int) -> int:
        self._end = length
        place = self._whole(step.arguments[0]) if len(step.arguments) == 1 else 0
        if place < 1:
            raise self.refuse("one subscript is needed here, from 1 up")
        return place - 1

    def _spend(self, numbers: int, records: int) -> None:
        self._numbers, self._records = self._numbers + numbers, self._records + records
        if self._numbers > MOST_NUMBERS or self._records > MOST_RECORDS:
            limits = f"{MOST_NUMBERS:,} numbers and {MOST_RECORDS:,} structs"
            raise self.refuse(f"the file is over the limit of {limits}")

    def _whole(self, node: tree.Expression) -> int:
        value = self._value(node)
        if not (isinstance(value, float) and value.is_integer()):
            raise self.refuse("a whole number is needed here")
        return int(value)

    def _text(self, node: tree.Expression) -> str:
        value = self._value(node)
        if not isinstance(value, str):
            raise self.refuse("a field's name is needed here, in quotes")
        return value

    def _array(self, node: tree.Expression) -> NDArray[Any]:
        value = self._value(node)
        if not isinstance(value, float | np.ndarray):
            raise self.refuse("numbers are needed here")
        return np.atleast_2d(value)

    def _value(self, node: tree.Expression) -> Data:
        match node:
            case tree.Number() | tree.Text():
                return node.value
            case tree.End():
                return float(self._end)
            case tree.Name(name=name) if name in CONSTANTS and name not in self.variables.values:
                return CONSTANTS[name]
            case tree.Table():
                return self._made(np.array(node.rows))
            case tree.Matrix():
                return self._matrix(node)
            case tree.Unary(operator="-", operand=tree.Number(value=number)):
                return -number
            case tree.Unary(operator="-" | "+" | "'" | ".'" as sign):
                operand = self._array(node.operand)
                return self._made(
                    operand.T if "'" in sign else -operand if sign == "-" else operand
                )
            case tree.Binary():
                return self._arithmetic(node)
            case tree.Index(base=tree.Name(name="struct")):
                return self._struct(node.arguments)
            case tree.Index(base=tree.Name(name=name)) if name in MAKERS and len(
                node.arguments
            ) in (1, 2):
                shape = [max(self._whole(size), 0) for size in (node.arguments * 2)[:2]]
                self._spend(max(math.prod(shape), *shape), 0)
                return self._made(MAKERS[name](shape))
            case tree.Name() | tree.Index() | tree.Field():
                return self._copied(self._lookup(node))
        raise self.refuse("this file is read as data, so it cannot hold this expression")

    def _lookup(self, node: tree.Expression) -> Data:
        if isinstance(node, tree.Name):
            if node.name not in self.variables.values:
                raise self.refuse(
                    f"{node.name} has no value. Text needs quotes, and this file is read as data, "
                    f"so it can use no functions but struct, {', '.join(MAKERS)}"
                )
            self.unread.discard(node.name)
            return self.variables.values[node.name]
        base = self._lookup(node.base) if isinstance(node, tree.Index | tree.Field) else None
        if isinstance(base, list) and isinstance(node, tree.Index):
            if (place := self._position(node, len(base))) < len(base):
                return [base[place]]
        elif isinstance(base, list) and isinstance(node, tree.Field):
            name = self._text(node.name)
            if len(base) == 1 and name in base[0].values:
                return base[0].values[name]
        raise self.refuse("this refers to something that has not been set")

    def _copied(self, value: Data, depth: int = 0) -> Data:
        if depth > MOST_LEVELS:
            raise self.refuse(f"structs and cells are nested more than {MOST_LEVELS} deep")
        if isinstance(value, list):
            self._spend(sum(20 * len(x.values) for x in value), len(value))
            return [
                Record(
                    x.line,
                    {k: self._copied(v, depth + 1) for k, v in x.values.items()},
                    dict(x.lines),
                )
                for x in value
            ]
        if isinstance(value, tuple):
            self._spend(20 * len(value), 0)
            return tuple(self._copied(x, depth + 1) for x in value)
        self._spend(len(value) if isinstance(value, str) else getattr(value, "size", 1), 0)
        return value.copy() if isinstance(value, np.ndarray) else value

    def _made(self, array: NDArray[Any]) -> Data:
        self._spend(array.size, 0)
        return float(array.item()) if array.size == 1 else array

    def _arithmetic(self, node: tree.Binary) -> Data:
        left, right = self._array(node.left), self._array(node.right)
        sizes = (left.size, right.size)
        scalar = {"*": 1 in sizes, "/": right.size == 1, "^": sizes == (1, 1)}
        rule = ELEMENTWISE.get(f".{node.operator}" if scalar.get(node.operator) else node.operator)
        if rule is None or (left.shape != right.shape and 1 not in sizes):
            raise self.refuse(f"this file cannot use {node.operator} on these values")
        with np.errstate(all="ignore"):
            return self._made(rule(left, right))

    def _matrix(self, node: tree.Matrix) -> Data:
        rows = [[self._value(item) for item in row] for row in node.rows]
        items = [item for row in rows for item in row if item is not None]
        if node.braces or not items:
            return tuple(items) or None
        if all(isinstance(item, str) for item in items) and len(rows) == 1:
            return "".join(map(str, items))
        if all(isinstance(item, list) for item in items):
            return [record for item in items if isinstance(item, list) for record in item]
        try:
            if all(isinstance(item, float) for item in items):
                return self._made(np.array(rows, float))
            if all(isinstance(item, float | np.ndarray) for item in items):
                return self._made(
                    np.block([[np.array(x, float, ndmin=2) for x in row] for row in rows])
                )
        except ValueError:
            pass
        raise self.refuse("the parts in these brackets do not fit together")

    def _struct(self, pairs: list[tree.Expression]) -> Data:
        if len(pairs) % 2:
            raise self.refuse("struct needs a value after each name")
        given = {
            self._text(x): self._value(y) for x, y in zip(pairs[::2], pairs[1::2], strict=True)
        }
        lines = {self._text(name): name.line for name in pairs[::2]}
        # As in MATLAB, a cell array gives each struct of an array one of its values.
        lengths = {len(x) for x in given.values() if isinstance(x, tuple)} - {1} or {1}
        if len(lengths) > 1:
            raise self.refuse("the cell arrays given to struct must be of one size")

        def record(place: int) -> Record:
            chosen = {x: y[place % len(y)] if isinstance(y, tuple) else y for x, y in given.items()}
            return Record(self.line, chosen, lines)

        length = lengths.pop()
        self._spend(20 * length * len(given), length)
        return self._copied([record(place) for place in range(length)])
