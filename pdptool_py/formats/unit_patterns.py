"""Pattern files of iac and cs: each line is a name and its external inputs."""

from __future__ import annotations

import math

from pdptool_py.errors import PatternError, PDPError
from pdptool_py.formats.words import TextFile, value_of
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.units import InputRow
from pdptool_py.model.wiring import Pools


def _entries(words: list[str], row: InputRow) -> dict[int, float]:
    numbers = [value for value in map(value_of, words) if value is not None]
    if len(numbers) == len(words) == row.width:
        if not all(map(math.isfinite, numbers)):
            raise PatternError("an input cannot be NaN or infinite")
        return {column: value for column, value in enumerate(numbers) if value}
    values = list(map(value_of, words[1::2]))
    if len(words) % 2 or None in values or (words and len(numbers) == len(words)):
        raise PatternError(
            "a pattern is a name and then pairs of a unit and its input, or else a number for "
            f"each of the {row.width} units (a title starts with %)"
        )
    return row.entries(zip(words[::2], values, strict=True))


def read_unit_patterns(file: TextFile, pools: Pools) -> Patterns:
    row, names, entries = InputRow(pools), list[str](), []
    for line, (name, *words), *_ in file.lines(symbols=True):
        if not (names or words):
            cause = f"{name!r:.40} could be a title, which starts with %. Or give it an input of 0"
            raise file.error(line, cause)
        try:
            entries.append(_entries(words, row))
        except PDPError as error:
            raise file.error(line, str(error)) from None
        names.append(name)
    return Patterns.from_entries(entries, row.width, names)
