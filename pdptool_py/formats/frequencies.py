"""The word `frequency=2.5` after a name, in a pattern file of any layout."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from pdptool_py.formats.words import Line, Lines, TextFile, value_of
from pdptool_py.model.pattern_text import FREQUENCY


class Frequencies:
    """Takes the frequencies out of a file's lines, and keeps them by line number."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._by_line: dict[int, float] = {}

    def taken_from(self, lines: Lines) -> Iterator[Line]:
        for line in lines:
            if "=" in line.text:
                for word in line.words[:2]:
                    if word.lower().startswith(FREQUENCY):
                        self.note(line.number, word[len(FREQUENCY) :])
                        line.words.remove(word)
                        if line.cells:
                            line.cells.remove(word)
            if line.words:
                yield line

    def note(self, line: int, word: str) -> None:
        value = value_of(word)
        if value is None or not 0 <= value < math.inf or line in self._by_line:
            cause = f"a pattern has one frequency, a number that is 0 or more, not {word!r:.40}"
            raise self._file.error(line, cause)
        self._by_line[line] = value

    def of(self, first_lines: Sequence[int]) -> list[float] | None:
        """For the patterns that start on these lines. One that has none counts once."""
        if not self._by_line:
            return None
        waiting = dict(self._by_line)
        frequencies = [waiting.pop(line, 1.0) for line in first_lines]
        for line in waiting:
            raise self._file.error(line, "a frequency goes straight after its pattern's name")
        return frequencies
