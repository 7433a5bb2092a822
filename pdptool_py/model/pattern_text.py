"""A pattern set as the text of a pattern file that reads back exactly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pdptool_py.errors import PatternError
from pdptool_py.files import number_lines
from pdptool_py.model.events import Events
from pdptool_py.model.symbols import CONTINUE, Places, Symbols

if TYPE_CHECKING:
    from pdptool_py.model.patterns import Patterns

FREQUENCY = "frequency="
NAME_HEADINGS = ("name", "names", "id", "index", "item", "label", "pattern")
_PLAIN = re.compile(r"""(?![#']|//)[^\s,;%"]+""")
_NUMBER = re.compile(r"[-+.\d]\S*|nan|inf|infinity", re.IGNORECASE)
_UNWRITABLE = re.compile(rf"[\x00-\x1f]|^$|^(?:end$|seqlocal$|{FREQUENCY})", re.IGNORECASE)


def lines_of(patterns: Patterns) -> Iterator[str]:
    if patterns.events is not None:
        return _timed(patterns, patterns.events)
    if patterns.symbols is not None and patterns.labels:
        return _seqlocal(patterns, patterns.symbols)
    return _pairs(patterns)


def _word(text: str, quote: bool = False) -> str:
    if re.search(r"[\x00-\x1f]|^$", text):
        raise PatternError(f"A pattern file cannot hold the name {text!r:.40}.")
    return text if _PLAIN.fullmatch(text) and not quote else '"' + text.replace('"', '""') + '"'


def _heads(patterns: Patterns) -> Iterator[str]:
    """Each name, with its frequency."""
    labels, frequency = Places(patterns.labels), patterns.frequency
    for at, name in enumerate(patterns.names):
        if _UNWRITABLE.search(name):
            raise PatternError(f"A pattern file cannot hold the name {name!r:.40}.")
        head = _word(name, labels.knows(name) or bool(_NUMBER.fullmatch(name)))
        yield head if frequency is None else f"{head} {FREQUENCY}{frequency[at].item()!r}"


def _pairs(patterns: Patterns) -> Iterator[str]:
    are_sequences = patterns.nsteps > len(patterns)
    bounds = pairwise(patterns.starts.tolist())
    for head, (start, end) in zip(_heads(patterns), bounds, strict=True):
        steps = np.arange(start, end)
        inputs, targets = patterns.input_rows.dense(steps), patterns.target_rows.dense(steps)
        pairs = zip(number_lines(inputs), number_lines(targets), strict=True)
        rows = ["  ".join(pair).rstrip() for pair in pairs]
        largest = np.nanmax([*inputs[0], *targets[0], 0]) if start == 0 else 0
        if largest >= 2 or (start == 0 and patterns.names[0].lower() in NAME_HEADINGS):
            rows[0] = re.sub(r"^(\d+) ", r"\1.0 ", rows[0])  # or 0 1 2 would be column numbers
        if are_sequences:
            yield from (head, *(f"  {row}" for row in rows), "end")
        else:
            yield f"{head}  {rows[0]}"


def _seqlocal(patterns: Patterns, symbols: Symbols) -> Iterator[str]:
    labels = [*map(_word, symbols.labels), CONTINUE]
    yield " ".join(["SeqLocal", *labels[:-1]])
    for head, (start, end) in zip(_heads(patterns), pairwise(patterns.starts), strict=True):
        places = [symbols.inputs[start], *symbols.targets[start:end].tolist()]
        yield " ".join([head, *(labels[place] for place in places)])


def _timed(patterns: Patterns, events: Events) -> Iterator[str]:
    each_pattern = events.in_patterns(range(len(patterns)))
    for head, pattern in zip(_heads(patterns), each_pattern, strict=True):
        yield head
        for kind, pool, start, duration, values in pattern:
            times, numbers = (number_lines(np.array([x]))[0] for x in ([start, duration], values))
            yield f"  {kind} {_word(pool)} {times}  {numbers}"
        yield "end"
