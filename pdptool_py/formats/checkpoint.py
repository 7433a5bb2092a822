"""Checkpoints: a NumPy .npz archive of plain arrays, one of which is a JSON header."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pdptool_py.errors import FileError, PDPError
from pdptool_py.files import FilePath, check_not_input, naming_failures, replacing
from pdptool_py.formats.pattern_arrays import load_patterns, store_patterns
from pdptool_py.model.design import check_memory
from pdptool_py.running.snapshot import Snapshot

FORMAT = "pdptool-py checkpoint"
VERSION = 1


def write_checkpoint(path: FilePath, snapshot: Snapshot) -> None:
    arrays: dict[str, Any] = dict(snapshot.arrays)
    sets = {
        name: store_patterns(patterns, f"patterns.{number}", arrays)
        for number, (name, patterns) in enumerate(snapshot.patterns.items())
    }
    header = {"format": FORMAT, "version": VERSION, "network": snapshot.facts, "patterns": sets}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    check_not_input(path)
    with replacing(path) as file:
        np.savez(file, **arrays)


def read_checkpoint(path: FilePath) -> Snapshot:
    with naming_failures(path), open(path, "rb") as file, blaming(path):
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_memory(size, "It", "Open it on a larger machine.")
        file.seek(0)
        arrays = dict(np.load(file, allow_pickle=False))
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] != FORMAT:
            raise ValueError("it is another program's")
        if header["version"] > VERSION:
            raise FileError(path, "a newer pdptool-py wrote this checkpoint: upgrade to open it")
        sets = {
            name: load_patterns(facts, f"patterns.{number}", arrays)
            for number, (name, facts) in enumerate(header["patterns"].items())
        }
        return Snapshot(header["network"], arrays, sets)


@contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Whatever goes wrong in making sense of a checkpoint is that file's fault."""
    try:
        yield
    except FileError:
        raise
    except Exception as error:
        cause = error if isinstance(error, PDPError | ValueError) else repr(error)
        raise FileError(path, f"this is not a checkpoint, or it is damaged ({cause})") from error
