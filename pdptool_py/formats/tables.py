"""What a spreadsheet adds to a file of patterns: column headings and empty cells."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from pdptool_py.formats.frequencies import Frequencies
from pdptool_py.formats.words import Line, Lines, TextFile, has_numbers, split_title, value_of
from pdptool_py.model.pattern_text import NAME_HEADINGS
from pdptool_py.model.symbols import folded
from pdptool_py.model.wiring import Pools

_ROWS_THAT_TELL = 100


class Table:
    """`lines` has the file's names and values, without its headings and frequencies."""

    def __init__(
        self, file: TextFile, frequencies: Frequencies, ninputs: int, ntargets: int
    ) -> None:
        self.file, self.frequencies = file, frequencies
        self.ninputs, self.ntargets, self.width = ninputs, ntargets, ninputs + ntargets
        title, lines = split_title(file.lines())
        rows = list(islice(lines, _ROWS_THAT_TELL))
        if self._numbers_the_columns(rows):
            rows.pop(0)
        self.headings = list(map(folded, title.words)) if title else []
        lines = chain(rows, lines)
        if self._has_frequency_column(rows):
            from_end = self.headings.index("frequency") - len(self.headings)
            lines = self._without_column(lines, from_end, len(rows[0].words))
            del self.headings[from_end]
        self.lines = self._with_cells_filled(frequencies.taken_from(lines))

    def _numbers_the_columns(self, rows: list[Line]) -> bool:
        """Whether the first row is headings such as 0,1,2, which pandas writes by default."""
        if len(rows) < 2 or len(rows[0].words) - self.width not in (0, 1):
            return False
        first, second = rows[:2]
        numberings = [
            [str(number) for size in sizes for number in range(base, base + size)]
            for sizes in ((self.width,), (self.ninputs, self.ntargets))
            for base in (0, 1)
        ]
        if (values := first.words[-self.width :]) not in numberings:
            return False
        starts_empty = [bool(row.cells and not row.cells[0]) for row in (first, second)]
        if first.words[0].lower() in NAME_HEADINGS or starts_empty == [True, False]:
            return True
        if max(map(int, values)) < 2:
            return False
        others = (value_of(word) or 0 for row in rows[1:] for word in row.words[-self.width :])
        if max(others) > 1:
            raise self.file.error(
                first.number,
                "this could be a pattern, or column numbers. Start headings with %, or write a "
                f"pattern's first value as {values[0]}.0",
            )
        return True

    def _has_frequency_column(self, rows: list[Line]) -> bool:
        if "frequency" not in self.headings[-self.width - 1 :] or len(self.headings) <= self.width:
            return False
        if len(self.headings) > self.width + 2:
            return False
        # With one heading more than the values, the first may head the names instead.
        is_bare = has_numbers(rows[0].words[:1]) and self.headings[0] not in NAME_HEADINGS
        length = len(rows[0].words)
        return len(self.headings) > self.width + 1 or length > self.width + 1 or is_bare

    def _without_column(self, lines: Lines, from_end: int, length: int) -> Iterator[Line]:
        for line in lines:
            if len(line.words) != length or length - self.width not in (1, 2):
                cause = (
                    f"with a frequency column, each row needs a frequency and {self.width} values"
                )
                raise self.file.error(line.number, cause)
            self.frequencies.note(line.number, line.words.pop(from_end))
            yield line._replace(cells=None)

    def column_order(self, pools: Pools) -> list[int]:
        """The column of each input and target: by the headings, if they are the units' names."""
        inputs, outputs = (
            [folded(name) for pool in pools.of_type(kind) for name in pool.unames]
            for kind in ("input", "output")
        )
        headings, order = self.headings[-self.width :], list(range(self.width))
        parts = ((0, inputs), (self.ninputs, outputs), (0, inputs + outputs))
        for start, names in parts if len(headings) == self.width else ():
            column = {name: at for at, name in enumerate(headings[start:][: len(names)], start)}
            if len(column) == len(names) and column.keys() == set(names):
                order[start : start + len(names)] = [column[name] for name in names]
        return order

    @cached_property
    def _has_sequences(self) -> bool:
        return any(line.words[-1].lower() == "end" for line in self.file.lines())

    def _with_cells_filled(self, lines: Lines) -> Iterator[Line]:
        """In a sequence nothing else would show that an empty cell had shifted the values."""
        starts_sequence = True
        for line in lines:
            ends = line.words[-1].lower() == "end"
            if line.cells and self._has_sequences:
                yield self._filled(line, line.cells, starts_sequence, ends)
            else:
                yield line
            starts_sequence = ends

    def _filled(self, line: Line, cells: list[str], has_name: bool, ends: bool) -> Line:
        name, end = line.words[:has_name], line.words[len(line.words) - ends :]
        values = line.words[has_name : len(line.words) - ends]
        if not values or not all(has_numbers([word]) for word in values):
            return line
        first = cells.index(line.words[0])
        body = cells[first + has_name : cells.index(end[0], first + has_name) if ends else None]
        filled = self._with_empty_targets(body)
        has_gaps = (first > 1 and not has_name) or "" in body[:-1]
        are_spacers = len(values) % self.width == 0
        if filled is not None and not are_spacers:
            return Line(line.number, [*name, *filled, *end], line.text)
        if filled is None and (are_spacers or not has_gaps):
            return line._replace(cells=None)
        raise self.file.error(
            line.number,
            "it is not clear what the empty cells stand for. Write 0, or NaN for a don't-care "
            f"target. A step is {self.ninputs} inputs and {self.ntargets} targets",
        )

    def _with_empty_targets(self, cells: list[str]) -> list[str] | None:
        """The values, if the only empty cells are all the targets of some steps."""
        values: list[str] = []
        last = max(at for at, cell in enumerate(cells) if cell)
        for start in range(0, last + 1, self.width):
            step = cells[start : start + self.width]
            inputs, targets = step[: self.ninputs], step[self.ninputs :]
            if len(step) < self.width or not all(inputs) or any(targets) != all(targets):
                return None
            values += [cell or "NaN" for cell in step]
        return values if len(values) > sum(map(bool, cells)) else None
