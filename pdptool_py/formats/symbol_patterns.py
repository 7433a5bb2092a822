"""Pattern files in which each symbol predicts the next: SeqLocal, and plain text."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

import numpy as np

from pdptool_py.errors import suggest
from pdptool_py.files import check_utf8
from pdptool_py.formats.frequencies import Frequencies
from pdptool_py.formats.words import Line, TextFile
from pdptool_py.model.fitting import unit_names
from pdptool_py.model.pattern_text import FREQUENCY
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.symbols import CONTINUE, Places
from pdptool_py.model.wiring import Pools


class _Sequences:
    """Collects sequences of labels, each of which may run over several lines."""

    def __init__(self, file: TextFile, places: Places, unknown: str) -> None:
        self.file, self.places, self.unknown = file, places, unknown
        self.numbers, self.lengths, self.lines = array("i"), array("i"), array("q")
        self.frequencies = Frequencies(file)

    def start(self, line: int) -> None:
        self.lengths.append(0)
        self.lines.append(line)

    def add(self, line: int, symbols: list[str]) -> None:
        if CONTINUE in symbols[0 if self.lengths[-1] else 1 :]:
            raise self.file.error(line, "'#' can only be a sequence's first label")
        try:
            self.numbers.extend(map(self.places.__getitem__, symbols))
        except KeyError as error:
            hint = suggest(symbol := error.args[0], self.places.labels)
            raise self.file.error(line, f"{symbol!r:.40} {self.unknown}. {hint}") from None
        self.lengths[-1] += len(symbols)

    def patterns(self, names: list[str] | None) -> Patterns:
        for line, length in zip(self.lines, self.lengths, strict=True):
            if length < 2:
                needs = "a name and at least two labels, all spaced" if names else "two symbols"
                raise self.file.error(line, f"a sequence needs {needs}")
        numbers, lengths = np.asarray(self.numbers), np.asarray(self.lengths)
        frequency = self.frequencies.of(self.lines)
        return Patterns.from_numbers(numbers, lengths, self.places.labels, names, frequency)


def _refuse_unclear_hash(file: TextFile, number: int, text: str, places: Places) -> None:
    first, *rest = text.split()
    if first == CONTINUE and rest and all(map(places.knows, rest)):
        raise file.error(
            number,
            "put a name before '#', in a SeqLocal file, if this sequence carries on from the "
            "last. If it is a comment, start it with %",
        )


def read_seqlocal(file: TextFile, header: int) -> Patterns:
    raw = (each for each in file.raw_lines() if each[0] >= header)
    labels = file.split(*next(raw), symbols=True).words[1:]
    if not labels:
        raise file.error(header, "list the labels after SeqLocal, on the same line")
    for label, times in Counter(labels).items():
        if times > 1 or label == CONTINUE:
            cause = f"{label!r} is listed twice" if times > 1 else "'#' cannot be a label"
            raise file.error(header, cause)
    places = Places(labels)

    def lines() -> Iterator[Line]:
        for number, text in raw:
            if (line := file.split(number, text, symbols=True)).words:
                yield line
            elif CONTINUE in text:
                _refuse_unclear_hash(file, number, text, places)

    sequences = _Sequences(file, places, "is not on the SeqLocal line")
    names, margin, unclear = list[str](), 0, None
    for line in sequences.frequencies.taken_from(lines()):
        name, indent = line.words[0], len(line.text) - len(line.text.lstrip(" \t,;"))
        is_label = places.knows(name)
        if is_label and names and indent > margin:
            sequences.add(line.number, line.words)
            continue
        if is_label and line.text[indent] != '"':
            unclear = unclear or line
        names.append(name)
        margin = indent
        sequences.start(line.number)
        sequences.add(line.number, line.words[1:])
    if unclear and not _number_the_lines(names):
        raise file.error(
            unclear.number,
            f"{unclear.words[0]!r:.40} is a label, in a name's place: put a name before each "
            "sequence, indent a line that carries one on, or quote a name that is also a label",
        )
    return sequences.patterns(names)


def _number_the_lines(names: list[str]) -> bool:
    numbers = all(name.isdecimal() and len(name) < 20 for name in names)
    return numbers and all(a < b for a, b in pairwise(map(int, names)))


class PlainText:
    """A sentence, or a string of letters, on each line. The symbols are the units' names."""

    def __init__(self, file: TextFile, pools: Pools, widths: tuple[int, int]) -> None:
        self.file = file
        self.places = Places(unit_names(pools) if widths[0] == widths[1] else ())
        self.are_letters = all(len(label) == 1 for label in self.places.labels)
        self.commas_separate = not any("," in label for label in self.places.labels)

    def _symbols(self, text: str) -> list[str]:
        words = (text.replace(",", " ") if self.commas_separate else text).split()
        if any(mark in text for mark in "%#/"):
            if words[0].startswith("#"):
                return []
            words = list(takewhile(self._is_no_comment, words))
        start = int(bool(words) and words[0].lower().startswith(FREQUENCY))
        return (
            [*words[:start], *words[-1]] if self.are_letters and len(words) == start + 1 else words
        )

    def _is_no_comment(self, word: str) -> bool:
        return not word.startswith(("%", "//")) or self.places.knows(word)

    def spells(self, text: str) -> bool:
        symbols = [each for each in self._symbols(text) if not each.lower().startswith(FREQUENCY)]
        return len(symbols) > 1 and all(map(self.places.knows, symbols))

    def _lines(self) -> Iterator[Line]:
        for number, text in self.file.raw_lines():
            if symbols := self._symbols(text):
                check_utf8("".join(symbols), self.file.path, number)
                yield Line(number, symbols, text)
            elif CONTINUE in text:
                _refuse_unclear_hash(self.file, number, text, self.places)

    def read(self, first_line: int) -> Patterns:
        if not self.places.labels:
            raise self.file.error(
                first_line,
                "there are no numbers here. To read sentences or strings, the network needs an "
                "input and an output unit named for each symbol, as in pdp.srn(symbols, 20); or "
                "else list the symbols on a first line that starts with SeqLocal",
            )
        unknown = "is no unit's name (plain text has no names, and a title starts with %)"
        sequences = _Sequences(self.file, self.places, unknown)
        for line in sequences.frequencies.taken_from(self._lines()):
            sequences.start(line.number)
            sequences.add(line.number, line.words)
        return sequences.patterns(None)
