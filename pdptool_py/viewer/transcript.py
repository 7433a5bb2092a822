"""What has been clicked, as a program that runs in a new process."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent
from typing import Any

from pdptool_py import Network
from pdptool_py.viewer.files import stem_of


def call(method: str, *values: Any, **keywords: Any) -> str:
    """A call on `net`. `repr` keeps users' names and text from becoming code."""
    given = [*map(repr, values), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"net.{method}({', '.join(given)})"


@dataclass(eq=False)
class Variable:
    """A value that a later click may need. Its line is left out until one does."""

    stem: str
    value: str
    name: str = ""


@dataclass
class Epochs:
    """Training by one press of Run or Step. Its parts are joined unless a line comes between."""

    count: int
    run: object


Entry = str | Variable | Epochs


class Transcript:
    """The program opens with lines that make the network, or else loads a checkpoint of it."""

    def __init__(self, network: Network, opening: list[str] | None) -> None:
        self._network = network
        self._opening = opening or []
        self._entries: list[Entry] = []
        self._superseded: list[str] = []
        self._written: list[str] | None = None
        self._checkpoint: Network | None = None
        self.checkpoint_name: str | None = None
        if opening is None:
            self.start_again()

    def start_again(self) -> None:
        """The network has changed in a way that no line here repeats."""
        self._superseded += self._clicks()
        self._entries = []
        if self.checkpoint_name is None or self._checkpoint is not None:
            self.checkpoint_name = f"{stem_of(self._network.name)}-start-{secrets.token_hex(2)}.npz"
            self._opening = [f"net = pdp.load_checkpoint({self.checkpoint_name!r})"]
            self._checkpoint = self._written = None

    def checkpoint(self) -> Network | None:
        """The network that the program loads. Call this before a click changes it."""
        if self.checkpoint_name is not None and self._checkpoint is None:
            self._checkpoint = self._network.copy()
        return self._checkpoint

    def add(self, *entries: Entry) -> None:
        if entries:
            self._entries += entries
            self._written = None

    def offer(self, stem: str, value: str) -> Variable:
        self._entries.append(variable := Variable(stem, value))
        return variable

    def add_using(self, method: str, variable: Variable | None) -> None:
        """A call that has just been made, with a value that the program may not have."""
        if variable is None or variable not in self._entries:
            self.start_again()
            return
        names = {each.name for each in self._entries if isinstance(each, Variable)}
        choices = [variable.stem, *(f"{variable.stem}_{n + 2}" for n in range(len(names)))]
        variable.name = variable.name or next(name for name in choices if name not in names)
        self.add(f"net.{method}({variable.name})")

    def _clicks(self) -> list[str]:
        joined: list[Entry] = []
        for entry in self._entries:
            last = joined[-1] if joined else None
            if isinstance(entry, Epochs) and isinstance(last, Epochs) and entry.run is last.run:
                joined[-1] = Epochs(last.count + entry.count, entry.run)
            elif not isinstance(entry, Variable) or entry.name:
                joined.append(entry)
        repeats = [(text, len(list(same))) for text, same in groupby(map(_text, joined))]
        return [_repeated(text, times) for text, times in repeats]

    def entries(self) -> list[str]:
        """The opening, and then the lines of each click."""
        if self._written is None:
            old = indent("\n".join(self._superseded), "# ")
            earlier = [f"\n# Clicked before the checkpoint:\n{old}\n"] if old else []
            opening = "\n".join(["import pdptool_py as pdp", *earlier, *self._opening])
            self._written = [opening, *self._clicks()]
        return self._written


def _repeated(text: str, times: int) -> str:
    is_once = times == 1 or text.startswith("#")
    return text if is_once else f"for _ in range({times}):\n{indent(text, '    ')}"


def _text(entry: Entry) -> str:
    if isinstance(entry, Epochs):
        return call("train", entry.count)
    return f"{entry.name} = {entry.value}" if isinstance(entry, Variable) else entry


def printing(quantities: list[str]) -> str:
    """A line that prints these quantities."""
    fields = [
        f"{name[:-2]} {{net.{name}}}" if name.endswith("no") else f"{name} {{net.{name}:.4f}}"
        for name in quantities
    ]
    return f'print(f"{"  ".join(fields)}")'


def ending(quantities: list[str], has_activations: bool) -> str:
    """The lines that print what the page shows."""
    pools = "for pool in net.pool[1:]:\n    print(pool.name, pool.activation.round(2))\n"
    return f"\n# What the page shows now:\n{pools if has_activations else ''}{printing(quantities)}"
