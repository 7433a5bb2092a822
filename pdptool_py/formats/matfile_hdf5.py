"""Version 7.3 MAT-files, which are HDF5 files with the dimensions in reverse order.

The HDF5 library can crash or spin on a damaged file, so it runs in a process of its own.
"""

from __future__ import annotations

import io
import pickle
import subprocess
import sys
from typing import Any

import numpy as np

NUMBERS = {"double": "f8", "single": "f4", "logical": "?", "canonical empty": "f8"}
NUMBERS |= {f"{u}int{bits}": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
SECONDS, SECONDS_A_MEGABYTE = 60, 10


def read_apart(content: bytes) -> dict[str, Any]:
    limit = SECONDS + SECONDS_A_MEGABYTE * len(content) / 1e6
    command = [sys.executable, "-P", __file__]
    done = subprocess.run(command, input=content, capture_output=True, timeout=limit)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(complaint or "HDF5 could not read it")
    variables: dict[str, Any] = pickle.loads(done.stdout)  # the arrays that `_main` made
    return variables


def _value(node: Any) -> Any:
    """As `scipy.io.loadmat` would give it. An object or a function handle is just its class."""
    kind = node.attrs.get("MATLAB_class", b"").decode()
    if kind not in (*NUMBERS, "char", "cell", "struct"):
        return kind
    if "MATLAB_sparse" in node.attrs:
        return _full(node, kind)
    if node.attrs.get("MATLAB_empty"):
        sizes = [int(n) for n in node[()].ravel()]
        if kind == "struct":
            return np.empty(sizes, [(name, object) for name in _fields(node)] or object)
        return np.zeros(0, "U1") if kind == "char" else np.zeros(sizes, NUMBERS.get(kind, object))
    if kind == "struct":
        return _structs(node)
    if kind == "cell":
        return _followed(node)
    stored = node[()].T
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
    return _numbers(stored, kind)


def _numbers(stored: Any, kind: str) -> Any:
    return (
        stored["real"] + 1j * stored["imag"] if stored.dtype.names else stored.astype(NUMBERS[kind])
    )


def _full(node: Any, kind: str) -> Any:
    starts = node["jc"][()].astype(int)
    values = _numbers(node["data"][()] if "data" in node else np.zeros(0), kind)
    full = np.zeros((int(node.attrs["MATLAB_sparse"]), len(starts) - 1), values.dtype)
    if values.size:
        full[node["ir"][()], np.repeat(np.arange(len(starts) - 1), np.diff(starts))] = values
    return full


def _followed(node: Any) -> Any:
    references = node[()].T
    cells = np.empty(references.shape, object)
    for place in np.ndindex(cells.shape):
        cells[place] = _value(node.file[references[place]])
    return cells


def _fields(node: Any) -> list[str]:
    return [name.tobytes().decode() for name in node.attrs.get("MATLAB_fields", ())]


def _structs(node: Any) -> Any:
    """In a struct array, each field is an array of references that has no class."""
    names = _fields(node) or list(node)
    if not names:
        return None
    single = "MATLAB_class" in node[names[0]].attrs
    records = np.empty(
        (1, 1) if single else node[names[0]].shape[::-1], [(x, object) for x in names]
    )
    for name in names:
        if single:
            records[name][0, 0] = _value(node[name])
        else:
            records[name] = _followed(node[name])
    return records


def _main() -> None:
    import h5py  # type: ignore[import-untyped]

    with h5py.File(io.BytesIO(sys.stdin.buffer.read())) as file:
        variables = {name: _value(file[name]) for name in file if not name.startswith("#")}
    pickle.dump(variables, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
