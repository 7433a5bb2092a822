"""Checking a version 5 MAT-file's layout. SciPy's reader trusts it, and crashes if it is wrong.

The file is a list of tagged elements. An array is an element that holds its flags, its dimensions,
its name, and then parts that depend on its class. We walk them in the order that SciPy will.
"""

from __future__ import annotations

import io
import math
import struct
import zlib
from typing import Any

DATA_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
ARRAY, COMPRESSED = 14, 15
CELL, STRUCT, OBJECT, CHAR, SPARSE, FUNCTION, OPAQUE = 1, 2, 3, 4, 5, 16, 17
IS_COMPLEX = 0x800
DEEPEST = 100
MOST_WITHOUT_DATA = 10_000_000  # elements of a text or a struct array that stores nothing


def check_layout(content: bytes) -> None:
    order = "<" if content[126:128] == b"IM" else ">"
    file = _Elements(content, order)
    place = 128
    while place < len(content):
        file.seek(place)
        kind, size = file.unpack("2I")
        if kind == COMPRESSED:
            _Elements(zlib.decompressobj().decompress(file.read(size)), order).array(0)
        else:
            file.seek(place)
            file.array(0)
        place += 8 + size


class _Elements(io.BytesIO):
    def __init__(self, content: bytes, order: str) -> None:
        super().__init__(content)
        self.order, self.length = order, len(content)

    def unpack(self, layout: str) -> tuple[Any, ...]:
        if self.tell() + struct.calcsize(layout) > self.length:
            raise ValueError("it ends too soon")
        return struct.unpack(self.order + layout, self.read(struct.calcsize(layout)))

    def data(self) -> bytes:
        (kind,) = self.unpack("I")
        if kind >> 16:  # up to four bytes share the tag's eight
            kind, body = kind & 0xFFFF, self.read(4)[: kind >> 16]
        else:
            (size,) = self.unpack("I")
            (body,) = self.unpack(f"{size}s")
            self.seek(-size % 8, io.SEEK_CUR)
        if kind not in DATA_TYPES:
            raise ValueError(f"it has data of the unknown type {kind}")
        return body

    def numbers(self) -> tuple[int, ...]:
        body = self.data()
        return struct.unpack(f"{self.order}{len(body) // 4}I", body)

    def array(self, depth: int) -> None:
        tag, size = self.unpack("2I")
        if tag != ARRAY:
            raise ValueError("an array is missing")
        if depth > DEEPEST:
            raise ValueError(f"cells or structs are nested over {DEEPEST} deep")
        if not size:
            return
        flags = self.unpack("4I")[2]
        kind, sides = flags & 0xFF, 2 if flags & IS_COMPLEX else 1
        sizes = (1, 1) if kind == OPAQUE else self.numbers()
        count = math.prod(sizes)
        if len(sizes) < 2 or (kind != SPARSE and count > max(self.length, MOST_WITHOUT_DATA)):
            raise ValueError("an array's size does not fit its data")
        self.data()  # its name
        parts = {CELL: 0, STRUCT: 0, FUNCTION: 0, OBJECT: 1, CHAR: 1, OPAQUE: 2, SPARSE: 2 + sides}
        for _ in range(parts.get(kind, sides)):
            self.data()
        inner = {CELL: count, FUNCTION: 1, OPAQUE: 1}.get(kind, 0)
        if kind in (STRUCT, OBJECT):
            (name_length,) = self.numbers()
            inner = count * (len(self.data()) // name_length)
        for _ in range(inner):
            self.array(depth + 1)
