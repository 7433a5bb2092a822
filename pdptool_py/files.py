"""Reading and writing whole files, with errors that name the file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeAlias

from pdptool_py.errors import FileError

FilePath: TypeAlias = str | os.PathLike[str]
_PIECE = 2**20
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@contextmanager
def naming_failures(path: FilePath) -> Iterator[None]:
    """Turn the operating system's complaints about `path` into a FileError."""
    try:
        yield
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def read_text(path: FilePath, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes, with any line ends as newlines.

    A byte that is not UTF-8 becomes a lone surrogate, which is harmless in a comment. A reader
    calls `check_utf8` on the text that matters. DOS's end-of-file mark is dropped.
    """
    with (
        naming_failures(path),
        open(path, encoding="utf-8-sig", errors="surrogateescape") as file,
    ):
        pieces, size = list[str](), os.fstat(file.fileno()).st_size
        # In pieces, since read(limit) allocates the whole limit and a pipe has no size.
        while max(size, (len(pieces) - 1) * _PIECE) <= limit:
            pieces.append(file.read(_PIECE))
            if not pieces[-1]:
                return "".join(pieces).rstrip("\x1a")
        raise FileError(path, f"the file is over the limit of {limit / 1e6:g} MB")


def check_utf8(text: str, path: FilePath, line: int = 1) -> None:
    """Refuse a byte that was not UTF-8 in this part of `read_text`, which starts on `line`."""
    if not text.isascii() and (stray := _STRAY_BYTE.search(text)):
        line += text.count("\n", 0, stray.start())
        raise FileError(path, "this is not UTF-8 text; save it as UTF-8", line)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    final = os.path.realpath(path)
    draft = f"{final}.{os.urandom(4).hex()}.part"
    with naming_failures(path):
        try:
            with open(draft, "xb") as file:
                yield file
            if os.path.isfile(final):
                os.chmod(draft, os.stat(final).st_mode)
            os.replace(draft, final)
        finally:
            if os.path.exists(draft):
                os.remove(draft)
