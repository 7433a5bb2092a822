"""Pattern files of numbers: named patterns, sequences that close with `end`, or a bare matrix."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pdptool_py.errors import FileError
from pdptool_py.formats.frequencies import Frequencies
from pdptool_py.formats.tables import Table
from pdptool_py.formats.words import Numbers, TextFile
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.rows import input_rows, target_rows
from pdptool_py.model.wiring import Pools

Span = tuple[int, int]  # where a pattern's values start and end among the words


def read_pairs(file: TextFile, pools: Pools, ninputs: int, ntargets: int) -> Patterns:
    return _PairReader(file, pools, ninputs, ntargets).read()


class _PairReader:
    def __init__(self, file: TextFile, pools: Pools, ninputs: int, ntargets: int) -> None:
        self.file, self.pools, self.ninputs, self.width = file, pools, ninputs, ninputs + ntargets
        self.pair = f"{ninputs} inputs and {ntargets} targets"
        self.frequencies = Frequencies(file)
        self.table = Table(file, self.frequencies, ninputs, ntargets)
        self.words = Numbers(self.table.lines)
        self.count = len(self.words.values)
        self.is_text = np.zeros(self.count, bool)
        self.is_text[list(self.words.texts)] = True
        self.line_lengths = np.diff(self.words.starts, append=self.count)

    def read(self) -> Patterns:
        words = self.words
        if not self.count:
            raise self.file.error(None, "there are no patterns in this file")
        is_bare = not words.texts and (self.line_lengths == self.width).all()
        spans = self._bare_rows() if is_bare else self._named_spans()
        firsts = [start if is_bare else start - 1 for start, _ in spans]
        is_value = np.zeros(self.count, bool)
        for start, end in spans:
            is_value[start:end] = True
        order = self.table.column_order(self.pools)
        table = words.values[is_value].reshape(-1, self.width)
        wrong = np.isinf(table) | (np.isnan(table) & (np.argsort(order) < self.ninputs))
        if wrong.any():
            at = int(np.flatnonzero(is_value)[wrong.argmax()])
            raise self._error(at, f"{words.word(at)!r} is no use here: only a target can be NaN")
        is_total = len(table) > 2 and words.word(firsts[-1]).lower() in ("total", "sum")
        if is_total and np.allclose(table[:-1].sum(axis=0), table[-1]):
            raise self._error(firsts[-1], "this row is the total of the others: delete it")
        return Patterns.from_rows(
            input_rows(table[:, order[: self.ninputs]]),
            target_rows(table[:, order[self.ninputs :]]),
            [(end - start) // self.width for start, end in spans],
            None if is_bare else list(map(words.word, firsts)),
            frequency=self.frequencies.of(list(map(words.line, firsts))),
        )

    def _bare_rows(self) -> list[Span]:
        first = self.words.values[:: self.width]
        if any(pool.is_context for pool in self.pools):
            raise self._error(
                0,
                "rows with no names could be one sequence or several. "
                "Put a name before each sequence, and 'end' after it",
            )
        if len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all():
            raise self._error(
                0,
                "the first column numbers the rows, and then each row is one value short of "
                f"{self.pair}. If that column is an input, put a name before each row",
            )
        return [(start, start + self.width) for start in self.words.starts]

    def _named_spans(self) -> list[Span]:
        words, is_text = self.words, self.is_text
        ends = [at for at, word in words.texts.items() if word.lower() == "end"]
        # A plain pattern may be named end: it is then in a name's place, with numbers after it.
        in_sequences = any(at % (self.width + 1) or is_text[at + 1 : at + 2].all() for at in ends)
        spans = list(self._sequences(ends) if in_sequences else self._patterns())
        try:
            self._check(spans, in_sequences)
        except FileError:
            if not in_sequences:
                self._check_as_bare_rows()
            raise
        if not words.texts:
            self._check_numbers_as_names()
        return spans

    def _patterns(self) -> Iterator[Span]:
        for start in range(1, self.count + 1, self.width + 1):
            yield start, min(start + self.width, self.count)

    def _sequences(self, ends: list[int]) -> Iterator[Span]:
        names = [0, *(end + 1 for end in ends)]
        yield from ((name + 1, end) for name, end in zip(names, ends, strict=False))
        if names[-1] < self.count:
            name = self.words.word(names[-1])
            raise self._error(names[-1], f"sequence {name!r:.40} has no 'end'")

    def _check(self, spans: list[Span], sequences: bool) -> None:
        """Report the first fault in the file, since it puts all that follows out of step."""
        words = self.words
        for start, end in spans:
            name_at, count = start - 1, max(end - start, 0)
            name = f"{words.word(name_at)!r:.40}"
            if name_at not in words.texts and name_at not in words.first_words:
                # Without this, rows that lack a name, or have a value too many, could still add up.
                raise self._error(
                    name_at, f"{name} is where a name should be. A pattern is a name, {self.pair}"
                )
            if self.is_text[start:end].any():
                stray = start + int(self.is_text[start:end].argmax())
                raise self._error(
                    stray,
                    f"{words.word(stray)!r:.40} is not a number. {name}, on line "
                    f"{words.line(name_at)}, has {stray - start} values before it, and "
                    f"needs {self.pair}{' per step and then end' if sequences else ''} "
                    "(a comment starts with %)",
                    name_at,
                )
            if count == 0 or count % self.width:
                steps = " per step" if sequences else ""
                raise self._error(
                    name_at, f"{name} has {count} values, but needs {self.pair}{steps}"
                )

    def _check_as_bare_rows(self) -> None:
        """Where most lines are rows with no name, the fault is in a line that is not."""
        starts = np.asarray(self.words.starts)
        has_text = np.logical_or.reduceat(self.is_text, starts)
        is_row = ~has_text & (self.line_lengths == self.width)
        if has_text.sum() > is_row.sum() / 2 or 2 * is_row.sum() < len(starts):
            return
        start, length = (int(each[is_row.argmin()]) for each in (starts, self.line_lengths))
        cause = f"this row has {length} values"
        for at in np.flatnonzero(self.is_text[start : start + length])[:1]:
            cause = f"{self.words.word(start + int(at))!r:.40} is not a number"
        raise self._error(start, f"{cause}. The other rows have no name, and {self.pair}")

    def _check_numbers_as_names(self) -> None:
        """A bare matrix of another width can add up to names and values by chance."""
        names, length = self.words.values[:: self.width + 1], self.line_lengths[0]
        like_values = (abs(names) <= 1).all() or (names != names.round()).any()
        is_narrow = length < self.width and (self.line_lengths == length).all()
        if is_narrow or (like_values and len(np.unique(names)) < len(names)):
            raise self._error(
                0,
                f"the first column looks like values, not names, and then each row has {length} "
                f"values for {self.pair}. If they are names, start them with a letter",
            )

    def _error(self, at: int, cause: str, name_at: int | None = None) -> FileError:
        line = self.words.line(at if name_at is None else name_at)
        if line in self.words.lines_with_gaps:
            cause += f". Line {line} has an empty cell: write 0, or NaN for a don't-care target"
        return self.file.error(self.words.line(at), cause)
