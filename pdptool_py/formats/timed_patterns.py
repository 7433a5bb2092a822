"""rbp's pattern files: each pattern is a name, its timed clamps and targets, and `end`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pdptool_py.errors import PatternError, suggest
from pdptool_py.formats.frequencies import Frequencies
from pdptool_py.formats.words import Lines, TextFile, value_of
from pdptool_py.model.events import KINDS, Event, checked_event
from pdptool_py.model.patterns import Patterns
from pdptool_py.model.units import UnitNames
from pdptool_py.model.wiring import Pools

_FORM = "an event is hard, soft or target, a pool, a start, a duration and the values"


def _statements(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Lines of words, with each event's further lines of values joined to it."""
    line, event = 0, list[str]()
    for number, words, *_ in lines:
        ends = words[-1].lower() == "end"
        words = words[:-1] if ends else words
        if event and words and value_of(words[0]) is not None:
            event += words
        elif words:
            if event:
                yield line, event
            line, event = number, words if words[0].lower() in KINDS and words[1:] else []
            if not event:
                yield number, words
        if ends:
            if event:
                yield line, event
            event = []
            yield number, []
    if event:
        yield line, event


class _EventReader:
    def __init__(self, pools: Pools) -> None:
        self.pools = {pool.name: pool for pool in pools[1:]}
        self.folded = {name.lower(): pool for name, pool in self.pools.items()}
        self.names = {name: UnitNames({name: pool.unames}) for name, pool in self.pools.items()}

    def read(self, words: list[str]) -> Event:
        if len(words) < 5 or words[0].lower() not in KINDS:
            raise PatternError(f"{_FORM}, and a pattern finishes with 'end'")
        kind, name, start, duration, *given = words
        pool = self.pools.get(name) or self.folded.get(name.lower())
        if pool is None:
            raise PatternError(f"there is no pool {name!r:.40}. {suggest(name, self.pools)}")
        numbers = list(map(value_of, given))
        if numbers[0] is None and pool.unames:
            values = np.zeros(pool.nunits)
            values[[self.names[pool.name].find(unit)[1] for unit in given]] = 1
        elif None in numbers:
            raise PatternError(f"{given[numbers.index(None)]!r:.40} is not a number")
        elif len(numbers) != pool.nunits:
            raise PatternError(f"{pool} needs {pool.nunits} values, not {len(numbers)}: {_FORM}")
        else:
            values = np.array(numbers)
        times = [word if value_of(word) is None else value_of(word) for word in (start, duration)]
        return checked_event((kind, pool.name, *times, values))


def read_timed_patterns(file: TextFile, pools: Pools) -> Patterns:
    reader, names, patterns = _EventReader(pools), list[str](), list[list[Event]]()
    frequencies, first_lines = Frequencies(file), []
    opened = None  # the line of the pattern in hand
    for line, words in _statements(frequencies.taken_from(file.lines(symbols=True))):
        if opened is None:
            if len(words) != 1:
                cause = "a pattern starts with its name, alone on a line (a title starts with %)"
                raise file.error(line, cause)
            opened = line
            names += words
            first_lines.append(line)
            patterns.append([])
        elif not words:
            opened = None
        else:
            try:
                patterns[-1].append(reader.read(words))
            except PatternError as error:
                raise file.error(line, str(error)) from None
    if opened is not None:
        raise file.error(opened, f"pattern {names[-1]!r:.40} has no 'end'")
    return Patterns.from_events(patterns, names, frequencies.of(first_lines))
