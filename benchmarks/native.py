"""Compiling and loading the benchmark's C files."""

from __future__ import annotations

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

COMPILER = os.environ.get("CC", "cc")
C_TYPES = {"double": "double", "single": "float"}


@cache
def compiled(source: Path, flags: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "library.so")
        words = [
            *COMPILER.split(),
            *flags.split(),
            "-shared",
            "-fPIC",
            source,
            "-o",
            library,
            "-lm",
        ]
        subprocess.run(words, check=True)
        return ctypes.CDLL(str(library))


def aligned(values: np.ndarray) -> np.ndarray:
    """A copy of a vector that starts on a cache line."""
    room = np.empty(len(values) + 64, values.dtype)
    start = -room.ctypes.data % 64 // values.itemsize
    copy = room[start : start + len(values)]
    copy[:] = values
    return copy
