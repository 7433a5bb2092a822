"""Tells the layout of a pattern file, and reads it."""

from __future__ import annotations

from functools import partial
from itertools import islice

from pdptool_py.errors import FileError, PatternError
from pdptool_py.files import FilePath, note_input
from pdptool_py.formats.pair_patterns import read_pairs
from pdptool_py.formats.symbol_patterns import PlainText, read_seqlocal
from pdptool_py.formats.timed_patterns import read_timed_patterns
from pdptool_py.formats.unit_patterns import read_unit_patterns
from pdptool_py.formats.words import TextFile, has_numbers, read_words
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.wiring import Pools

_LINES_THAT_TELL = 20


def read_patterns(path: FilePath, layout: str, pools: Pools, widths: tuple[int, int]) -> Patterns:
    """`layout` is the program's: "events", "units", or "pairs" of inputs and targets."""
    readers = {"events": read_timed_patterns, "units": read_unit_patterns}
    reader = readers.get(layout, partial(_read_pairs_or_symbols, widths=widths))

    def read(file: TextFile) -> Patterns:
        try:
            return reader(file, pools)
        except PatternError as error:
            raise FileError(path, str(error)) from None

    note_input(path)
    return read_words(path, read)


def _read_pairs_or_symbols(file: TextFile, pools: Pools, widths: tuple[int, int]) -> Patterns:
    head = list(islice(file.lines(), _LINES_THAT_TELL))
    if not head:
        raise file.error(None, "there are no patterns in this file (%, # and // start comments)")
    for place, line in enumerate(head):
        if line.words[0].lower() == "seqlocal":
            if place > 1:
                raise file.error(head[1].number, "before SeqLocal, start each title with %")
            return read_seqlocal(file, line.number)
    text = PlainText(file, pools, widths)
    spelled = [line.words for line in head[:2] if text.spells(line.text)]
    # Where units are named by numbers, a row of numbers is first read as values.
    is_text = len(spelled) == 2 and any(
        len(words) == 1 or not all(has_numbers([word]) for word in words) for words in spelled
    )
    if is_text or not any(has_numbers(line.words) for line in head):
        return text.read(head[0].number)
    try:
        return read_pairs(file, pools, *widths)
    except FileError:
        if not spelled:
            raise
    return text.read(head[0].number)
