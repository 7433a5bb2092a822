"""Text files as lines of words: `%` starts a comment, and commas count as spaces."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from pdptool_py.files import FilePath, check_utf8, read_text
from pdptool_py.model.values import Floats

Lines = Iterable[tuple[int, list[str]]]
MOST_BYTES = 10**9
_SHORTHAND = {"+": 1.0, "-": -1.0, ".": 0.0}
_LINE = re.compile(r"^([^%\n]*)", re.MULTILINE)
_QUOTED = re.compile(r'(?<![^\s,])"([^\s,"]+)"(?![^\s,])')  # as R and spreadsheets write cells


def lines_of_words(path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """Each line that has words, with its number."""
    for number, line in enumerate(_LINE.finditer(read_text(path, MOST_BYTES)), 1):
        check_utf8(line[1], path, number)
        text = _QUOTED.sub(r"\1", line[1]) if '"' in line[1] else line[1]
        if words := text.replace(",", " ").split():
            yield number, words


def number_rows(rows: Floats) -> bytes:
    """Text that MATLAB's `load` and NumPy's `loadtxt` read back without loss."""
    text = "".join([" ".join(map(repr, row)) + " \n" for row in rows.tolist()])
    text = text.replace(".0 ", " ").replace(" \n", "\n")
    return text.replace("nan", "NaN").replace("inf", "Inf").encode()


def value_of(word: str) -> float | None:
    """The number that a word in a pattern file stands for, if any."""
    try:
        return _SHORTHAND[word] if word in _SHORTHAND else float(word)
    except ValueError:
        return None


def without_title(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Drops a first line that has no number in it, unless it could be a pattern's name."""
    lines = iter(lines)
    head = list(islice(lines, 2))
    if len(head) == 2:
        (_, title), (_, second) = head
        is_name = len(title) == 1 and value_of(second[0]) is not None
        is_text = all(value_of(word) is None for word in title)
        if second[0].lower() == "seqlocal" or (is_text and not is_name):
            head = head[title[0].lower() != "seqlocal" :]
    return chain(head, lines)


class Numbers:
    """A file's words in one array of `values`. `texts` has those that are not numbers."""

    def __init__(self, lines: Lines) -> None:
        values = array("d")
        self.texts: dict[int, str] = {}
        self.first_words: dict[int, str] = {}
        self._starts, self._lines = array("q"), array("q")
        for line, words in lines:
            start = len(values)
            self.first_words[start] = words[0]
            self._starts.append(start)
            self._lines.append(line)
            numbers = map(float, map(_SHORTHAND.get, words, words))
            while len(values) - start < len(words):
                try:
                    values.extend(numbers)
                except ValueError:
                    self.texts[len(values)] = words[len(values) - start]
                    values.append(0)
        self.values = np.asarray(values)

    def word(self, at: int) -> str:
        return self.texts.get(at) or self.first_words.get(at) or f"{self.values[at]:g}"

    def line(self, at: int) -> int:
        return self._lines[bisect_right(self._starts, at) - 1]
