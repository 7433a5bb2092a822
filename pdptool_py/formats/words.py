"""Text files as lines of words, however a person or a spreadsheet separated them."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np

from pdptool_py.errors import FileError
from pdptool_py.files import FilePath, check_utf8, read_text

MOST_BYTES = 10**9
_Result = TypeVar("_Result")
_SHORTHAND = {"+": 1.0, "-": -1.0, ".": 0.0}
_LINE = re.compile(r"^.*", re.MULTILINE)
_NEEDS_CARE = re.compile(r"[^ !$&(-+\-.0-:<-~]")  # all but spaces and the letters of plain words
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")
_HELD = "\udfff"  # stands for a quoted word while its line is split; no file decodes to it
_QUOTED = r"""(?<![^\s,;])"(?P<cell>(?:[^"]|"")*)"(?![^\s,;])|^\s*'(?P<name>[^' ]+ [^']*)'"""
_HASH = r"#(?!N/A|[A-Z/0]+[!?])"  # but not a spreadsheet's error, such as #DIV/0!
_QUOTE_OR_COMMENT = {  # by whether a '#' may be a symbol
    False: re.compile(rf"{_QUOTED}|(?:%|(?<!\S)(?://|{_HASH})).*"),
    True: re.compile(rf"{_QUOTED}|(?:%|(?<!\S)//|^\s*{_HASH}).*"),
}
_DECIMAL = re.compile(r"(?<![^\s;])([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)(?![^\s;])")
_QUOTED_NAME = re.compile(r'"[^",]+"[\s,;]+[^\s",;][^"]*')
_JOINED_SEMICOLON = re.compile(r"\S;|;\S")


class Line(NamedTuple):
    number: int
    words: list[str]
    text: str  # as it is in the file
    cells: list[str] | None = None  # if some cells are empty: the words, with "" for each of those


Lines = Iterable[Line]


@dataclass(frozen=True)
class TextFile:
    path: FilePath
    text: str
    decimal_commas: bool = False

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(map(re.Match.group, _LINE.finditer(self.text)), 1)

    def lines(self, symbols: bool = False) -> Iterator[Line]:
        """Each line that has words. Among `symbols`, a lone '#' or ';' may be one."""
        for number, text in self.raw_lines():
            if (line := self.split(number, text, symbols)).words:
                yield line

    def split(self, number: int, text: str, symbols: bool) -> Line:
        if not _NEEDS_CARE.search(text):
            return Line(number, text.split(), text)
        bare, quoted = self._without_comment(number, text, symbols)
        has_semicolons = ";" in bare and (not symbols or _JOINED_SEMICOLON.search(bare))
        if "," in bare and (has_semicolons or self.decimal_commas):
            bare = _DECIMAL.sub(r"\1.\2", bare)
        if has_semicolons:
            bare = bare.replace(";", ",")
        if "," not in bare and " " not in bare.strip():
            bare = bare.replace("\t", ",")
        cells = bare.replace(",", " ").split()
        if "," in bare and _has_empty_cell(bare):
            cells = [word for cell in bare.split(",") for word in cell.split() or [""]]
        if not symbols:
            cells = _with_name_whole(bare, cells)
        if quoted:
            quoted.reverse()
            cells = [quoted.pop() if cell == _HELD else cell for cell in cells]
        if "" in cells:
            return Line(number, [cell for cell in cells if cell], text, cells)
        return Line(number, cells, text)

    def _without_comment(self, number: int, text: str, symbols: bool) -> tuple[str, list[str]]:
        """The line with a placeholder for each quoted word, and those words."""
        quoted = []

        def held(match: re.Match[str]) -> str:
            if match.lastgroup is None:
                return ""
            word = match[match.lastgroup].replace('""', '"')
            quoted.append(_DECIMAL.sub(r"\1.\2", word) if _DECIMAL.fullmatch(word) else word)
            return f" {_HELD} " if match.lastgroup == "name" else _HELD

        if any(mark in text for mark in "\"'%#/"):
            text = _QUOTE_OR_COMMENT[symbols].sub(held, text)
        check_utf8(kept := text + "".join(quoted), self.path, number)
        if control := _CONTROL.search(kept):
            raise self.error(number, f"{control[0]!r} is a control character, and not text")
        return text, quoted

    def first_decimal_comma(self) -> tuple[int, str] | None:
        """The first word, such as 0,5, that could be one number or two, and its line."""
        if "," in self.text and _DECIMAL.search(self.text):
            for number, text in self.raw_lines():
                bare, _ = self._without_comment(number, text, False)
                if ";" not in bare and (match := _DECIMAL.search(bare)):
                    return number, match[0]
        return None

    def error(self, line: int | None, cause: str) -> FileError:
        return FileError(self.path, cause, line)


def _has_empty_cell(text: str) -> bool:
    return ",," in f",{''.join(text.split())},"


def _with_name_whole(text: str, cells: list[str]) -> list[str]:
    """A spreadsheet does not quote the name in `big dog,0,1`."""
    first, *rest = re.split(r"[,\t]", text, maxsplit=1)
    name = first.split()
    if not (rest and 1 < len(name) < len(cells)) or value_of(cells[len(name)]) is None:
        return cells
    if any(word == _HELD or "=" in word or value_of(word) is not None for word in name):
        return cells
    return [" ".join(name), *cells[len(name) :]]


def read_words(path: FilePath, read: Callable[[TextFile], _Result]) -> _Result:
    """What `read` makes of the file. Commas such as 0,5 are read in the one way that it accepts."""
    file = TextFile(path, read_text(path, MOST_BYTES).rstrip("\x1a\n"))
    if (comma := file.first_decimal_comma()) is None:
        return read(file)
    results, errors = [], []
    for decimal_commas in (False, True):
        try:
            results.append(read(replace(file, decimal_commas=decimal_commas)))
        except FileError as error:
            errors.append(error)
    line, word = comma
    if len(results) == 2:
        raise file.error(
            line,
            f"{word!r} could be two numbers, or one with a decimal comma. "
            f"Write {word.replace(',', ' ')} or {word.replace(',', '.')}",
        )
    if not results:
        raise max(errors, key=lambda error: error.line or 0)  # the reading that got further
    return results[0]


def value_of(word: str) -> float | None:
    """The number that a word in a pattern file stands for, if any."""
    try:
        return _SHORTHAND[word] if word in _SHORTHAND else float(word)
    except ValueError:
        return None


def has_numbers(words: Iterable[str]) -> bool:
    return any(value_of(word) is not None for word in words)


def split_title(lines: Lines) -> tuple[Line | None, Iterator[Line]]:
    """The last of any opening lines that have no number and are not a name; and the lines after."""
    title, lines = None, iter(lines)
    head = list(islice(lines, 2))
    while len(head) == 2 and not has_numbers(head[0].words):
        name, *more = head[0].words
        is_name = not more or (len(more) == 1 and "=" in more[0] and "=" not in name)
        if is_name and (has_numbers(head[1].words[:1]) or head[1].words[0].lower() == "end"):
            break
        title, head = head[0], [head[1], *islice(lines, 1)]
    return title, chain(head, lines)


class Numbers:
    """A file's words in one array of `values`. `texts` has those that are not numbers."""

    def __init__(self, lines: Lines) -> None:
        values = array("d")
        self.texts: dict[int, str] = {}
        self.first_words: dict[int, str] = {}
        self.lines_with_gaps: set[int] = set()
        self.starts, self._lines = array("q"), array("q")
        for line, words, text, cells in lines:
            start = len(values)
            self.first_words[start] = words[0]
            self.starts.append(start)
            self._lines.append(line)
            if cells:
                self.lines_with_gaps.add(line)
            numbers = map(float, map(_SHORTHAND.get, words, words))
            while len(values) - start < len(words):
                try:
                    values.extend(numbers)
                except ValueError:
                    self.texts[len(values)] = words[len(values) - start]
                    values.append(0)
            if text[0] == '"' and _QUOTED_NAME.fullmatch(text):  # even if it is a number
                self.texts[start] = words[0]
        self.values = np.asarray(values)

    def word(self, at: int) -> str:
        return self.texts.get(at) or self.first_words.get(at) or f"{self.values[at]:g}"

    def line(self, at: int) -> int:
        return self._lines[bisect_right(self.starts, at) - 1]
