"""Values to and from JSON."""

from __future__ import annotations

import json
import math

from pdptool_py.matlab.core.joining import joined
from pdptool_py.matlab.core.values import (
    STRUCTS,
    Struct,
    Value,
    class_of,
    count,
    empty,
    field_names,
    flat,
    grid,
    is_cell,
    is_char,
    is_text,
    is_vector,
    number,
    objects,
    rearranged,
    shape,
    text,
    tidy,
)
from pdptool_py.matlab.library.registry import FUNCTIONS, function


def _plain(value: Value) -> Value:
    """As `json` takes it."""
    array = grid(value)
    if is_text(value):
        return text(value)
    if isinstance(value, Struct):
        return {name: _plain(getattr(value, name)) for name in field_names(value)}
    if array.dtype == object:
        return [_plain(item) for item in flat(array)]
    if array.size != 1:
        return [_plain(x) for x in (flat(array) if is_vector(array) else array)]
    x = array.item()
    return (
        x
        if isinstance(x, bool)
        else None
        if not math.isfinite(number(x))
        else int(x)
        if x % 1 == 0
        else x
    )


def _decoded(item: Value) -> Value:
    if isinstance(item, dict):
        valid = FUNCTIONS["makeValidName"].call
        return Struct(**{valid(name): _decoded(value) for name, value in item.items()})
    if not isinstance(item, list):
        return empty() if item is None else item
    numbers = any(type(x) is float for x in item)
    parts = [math.nan if x is None and numbers else _decoded(x) for x in item]
    kinds = {
        (class_of(x), shape(x), *(field_names(x) if isinstance(x, STRUCTS) else ())) for x in parts
    }
    if len(kinds) > 1 or any(is_char(x) or is_cell(x) or not count(x) for x in parts):
        return tidy(objects(parts, (-1, 1)))
    return joined([rearranged(x, lambda array: array[None]) for x in parts], 0)


function("text", "jsonencode")(
    lambda value: json.dumps(_plain(value), separators=(",", ":"), ensure_ascii=False)
)
function("any", "jsondecode", pure=True)(
    lambda source: _decoded(json.loads(text(source), parse_int=float))
)
