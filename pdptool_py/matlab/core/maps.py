"""`containers.Map`. It is a handle, so every name for a map sees its changes."""

from __future__ import annotations

from typing import TypeAlias

from pdptool_py.matlab.core.strings import as_chars
from pdptool_py.matlab.core.values import (
    Handle,
    MatlabError,
    Value,
    copy,
    count,
    flat,
    grid,
    is_cell,
    is_char,
    number,
    objects,
    shape,
    text,
    tidy,
)

Key: TypeAlias = str | float


class Map(Handle):
    """Its public names are MATLAB's, since scripts write `m.Count` and `m.isKey(k)`."""

    class_name = "containers.Map"

    def __init__(self, key_type: str, value_type: str) -> None:
        self.KeyType, self.ValueType = key_type, value_type
        self._items: dict[Key, Value] = {}

    def _key(self, key: Value) -> Key:
        key = as_chars(key)
        if is_char(key) != (self.KeyType == "char"):
            raise MatlabError(f"this map's keys are of the class {self.KeyType}")
        return text(key) if is_char(key) else number(key)

    def _known(self, key: Value) -> Key:
        if (known := self._key(key)) not in self._items:
            raise MatlabError(f"the map has no key {key!r}", "MATLAB:Containers:Map:NoKey")
        return known

    def __getitem__(self, key: Value) -> Value:
        return copy(self._items[self._known(key)])

    def __setitem__(self, key: Value, value: Value) -> None:
        if self.ValueType == "char":
            value = text(value)
        elif self.ValueType != "any":
            value = bool(number(value)) if self.ValueType == "logical" else number(value)
        self._items[self._key(key)] = copy(value)

    def __len__(self) -> int:
        return len(self._items)

    @property
    def Count(self) -> int:
        return len(self)

    def length(self) -> int:
        return self.Count

    def keys(self) -> list[Value]:
        return sorted(self._items)

    def values(self, keys: Value = None) -> Value:
        if keys is None:
            return [self[key] for key in self.keys()]
        return tidy(objects([self[key] for key in flat(grid(keys))], shape(keys)))

    def isKey(self, key: Value) -> Value:
        key = as_chars(key)
        if is_cell(key):
            return tidy(objects([self.isKey(x) for x in flat(grid(key))], shape(key)).astype(bool))
        if is_char(key):
            return text(key) in self._items
        return count(key) == 1 and number(key) in self._items

    def remove(self, keys: Value) -> Map:
        for key in [self._known(x) for x in (flat(grid(keys)) if is_cell(keys) else [keys])]:
            self._items.pop(key, None)
        return self
