"""Tables as dictionaries of columns, which pandas, Polars and seaborn all take as they are."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdptool_py.files import FilePath, check_not_input, replacing

Table: TypeAlias = dict[str, NDArray[Any]]

_ROWS_AT_A_TIME = 50_000


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def _names(parts: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in part))


def _column(values: list[Any]) -> NDArray[Any]:
    has_text = any(isinstance(value, str) for value in values)
    return np.array(values, object if has_text else None)


def from_rows(rows: Sequence[Mapping[str, Any]]) -> Table:
    """A value that a row lacks is NaN."""
    return {name: _column([row.get(name, np.nan) for row in rows]) for name in _names(rows)}


def stacked(tables: Sequence[Table], keys: Sequence[Mapping[str, Any]] = ()) -> Table:
    """One table under another. Each one's `keys` become columns in front of its own."""
    lengths = [length(table) for table in tables]
    front = {name: np.repeat(column, lengths) for name, column in from_rows(keys).items()}
    return front | {
        name: np.concatenate(
            [table[name] if name in table else np.full(length(table), np.nan) for table in tables]
        )
        for name in _names(tables)
    }


def _cell(value: Any) -> Any:
    """NaN is an empty cell, and text that a spreadsheet would run as a formula stays text."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ")[:1] in tuple("=+-@\t\r") else value
    return value if value == value else ""


def write_csv(path: FilePath, table: Table) -> None:
    check_not_input(path)
    with replacing(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(map(_cell, table))
        for start in range(0, length(table), _ROWS_AT_A_TIME):
            parts = [column[start : start + _ROWS_AT_A_TIME].tolist() for column in table.values()]
            writer.writerows(zip(*(map(_cell, part) for part in parts), strict=True))
