"""Figures as Markdown, and their place in the manual."""

from __future__ import annotations

import re
from pathlib import Path

from benchmarks.contestants import PEERS, Contestant
from benchmarks.race import Row

Line = dict[str, str]


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    digits = 2 - int(f"{value:.2e}".partition("e")[2])
    return f"{round(value, digits):,.{max(digits, 0)}f}"


def verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, **missed**"


def timed_line(row: Row, times: dict[Contestant, float], remarks: dict[str, float]) -> Line:
    """A lead is over the fastest peer. With no peer, it is a gain over our other settings."""
    line = {each.label: figure(time) for each, time in times.items()}
    ours, fastest = times[row.ours], min(times.keys() - {row.ours}, key=times.get)
    ratio = times[fastest] / ours
    line[fastest.label] = f"**{line[fastest.label]}**"
    line["Lead" if fastest.is_peer else "Gain"] = f"{ratio:.2f}x"
    if row.ours.cores > 1:  # Amdahl's law: 1 / gain = serial + (1 - serial) / cores
        line["Serial share"] = f"{(row.ours.cores / ratio - 1) / (row.ours.cores - 1):.0%}"
    line |= {label: figure(value) for label, value in remarks.items()}
    if row.target_of_limit:
        share = remarks["Arithmetic limit"] / ours
        line["Of the limit"] = f"{share:.0%}"
        met = ratio >= row.target or share >= row.target_of_limit
        line["Target"] = verdict(f"{row.target:g}x or {row.target_of_limit:.0%}", met)
    elif row.target:
        line["Target"] = verdict(f"{row.target:g}x", ratio >= row.target)
    return line


def brief(line: Line) -> Line:
    """The line with the fastest peer's column alone."""
    labels, short = {peer.label for peer in PEERS.values()}, {}
    for column, cell in line.items():
        if column not in labels:
            short[column] = cell
        elif cell.startswith("**"):
            short["Fastest peer"] = f"{cell.strip('*')} ({column})"
    return short


def markdown(lines: list[Line]) -> str:
    columns = list(dict.fromkeys(column for line in lines for column in line))
    cells = [columns, ["---"] * len(columns)]
    cells += [[line.get(column, "") for column in columns] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, each, widths))} |" for each in cells)


def refresh(page: Path, parts: dict[str, str]) -> None:
    """Put each part between `<!-- NAME -->` and the next `<!-- end -->`."""
    text = page.read_text(encoding="utf-8")
    for name, part in parts.items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if place is None:
            raise SystemExit(f"{page} has no <!-- {name} --> marker.")
        text = f"{text[: place.start(1)]}\n{part}\n\n{text[place.end(1) :]}"
    page.write_text(text, encoding="utf-8")
