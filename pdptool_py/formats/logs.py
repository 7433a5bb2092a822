"""Log files: text with a row per event, or a MAT-file with a variable per object."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import ClassVar
from weakref import WeakValueDictionary

import numpy as np

from pdptool_py.errors import FileError, PDPWarning
from pdptool_py.files import naming_failures, number_rows, replacing
from pdptool_py.formats.matfile import read_mat, write_mat
from pdptool_py.model.values import Floats


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def set_aside(path: Path) -> Path | None:
    """Keep a file that is already there under a numbered name, and return that."""
    if path.is_dir():
        raise FileError(path, "this is a folder")
    if not path.is_file() or not path.stat().st_size:
        return None
    kept = _free_name(path)
    with naming_failures(path):
        path.rename(kept)
    warnings.warn(f"{path.name} was already there, and is now {kept.name}.", PDPWarning, 6)
    return kept


class LogOnDisk:
    """One log's file. When another log takes its name, it goes on under a numbered one."""

    _holders: ClassVar[WeakValueDictionary[Path, LogOnDisk]] = WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        kept = set_aside(path)
        if kept is not None and (earlier := self._holders.get(path)) is not None:
            earlier._hold(kept)
        self._hold(path)

    def _hold(self, path: Path) -> None:
        self._path, self._holders[path] = path, self

    def is_at(self, path: Path) -> bool:
        return self._holders.get(path) is self

    @property
    def path(self) -> Path:
        if not self.is_at(taken := self._path):  # it was still empty, so was not set aside
            self._hold(_free_name(taken))
            message = f"Another log now writes {taken.name}, so this one is {self._path.name}."
            warnings.warn(message, PDPWarning, 2)
        return self._path


class TextLog(LogOnDisk):
    buffer_values: float = 100_000

    def __init__(self, path: Path, widths: Mapping[str, int]) -> None:
        super().__init__(path)
        self.append(np.empty((0, 0)))

    def append(self, rows: Floats) -> None:
        with naming_failures(self.path), open(self.path, "ab") as file:
            file.write(number_rows(rows))

    def read(self) -> Floats:
        return np.loadtxt(self.path, ndmin=2)


class BinaryLog(LogOnDisk):
    """A MAT-file cannot be appended to, so each run rewrites it."""

    buffer_values = math.inf

    def __init__(self, path: Path, widths: Mapping[str, int]) -> None:
        super().__init__(path)
        self.widths = widths
        self._write(np.empty((0, sum(widths.values()))))

    def append(self, rows: Floats) -> None:
        self._write(np.vstack([self.read(), rows]) if self.path.exists() else rows)

    def read(self) -> Floats:
        saved = read_mat(self.path)
        if not saved.keys() >= self.widths.keys():
            raise FileError(self.path, "this log was replaced by another file while it was open")
        return np.hstack([saved[name].reshape(-1, width) for name, width in self.widths.items()])

    def _write(self, rows: Floats) -> None:
        parts = np.split(rows, np.cumsum(list(self.widths.values()))[:-1], axis=1)
        write_mat(self.path, dict(zip(self.widths, parts, strict=True)))


def plot_log(path: Path, rows: Floats, widths: Mapping[str, int]) -> None:
    """Draw a log's single numbers, against epochno if it has that, in a PNG beside it."""
    from matplotlib.figure import Figure

    starts = np.cumsum([0, *widths.values()])
    series = {
        name: rows[:, start]
        for name, start in zip(widths, starts, strict=False)
        if widths[name] == 1
    }
    epochs = series.pop("epochno", np.empty(0))
    by_epoch = len(np.unique(epochs)) == len(rows)
    axes = (figure := Figure(layout="constrained")).add_subplot()
    for name, values in series.items():
        axes.plot(epochs if by_epoch else np.arange(1, len(rows) + 1), values, label=name)
    axes.set(xlabel="epoch" if by_epoch else "row", ylabel=", ".join(series))
    if len(series) > 1:
        axes.legend()
    with replacing(path) as file:
        figure.savefig(file, format="png")
