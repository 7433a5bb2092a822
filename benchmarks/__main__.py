"""Times pdptool-py beside its peers, and prints Markdown. docs/speed.md has the method."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import time
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import costs, machine
from benchmarks.contestants import ARCHITECTURES, PDPTOOL, PEERS, optimised_c
from benchmarks.race import DisagreementError, Pace, Row, check, race
from benchmarks.report import Line, brief, markdown, refresh, timed_line
from benchmarks.tables import IN_FULL, UNTIMED, tables
from benchmarks.workers import Workers

PAGE = machine.ROOT / "docs" / "speed.md"


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="tables or rows, such as W3 or 'W1*' (default: all)",
    )
    add("--list", action="store_true", help="name the tables and their rows")
    add("--peers", nargs="+", choices=PEERS, default=list(PEERS), help="time only these")
    add("--quick", action="store_true", help="for tuning: C alone; W1 to W5 unless NAME is given")
    add("--kernel", choices=machine.kernels(), help="this variant, and C -O3 built to match it")
    add("--rounds", type=int, default=Pace.rounds, help="turns that each contestant takes")
    add("--check", action="store_true", help="compare what each one learns, and time nothing")
    add("--seed", type=int, default=1, help="draws the random shapes")
    add("--write", action="store_true", help="put the tables into docs/speed.md")
    default = machine.ROOT / ".venv-peers"
    add("--environment", type=Path, default=default, help="where Numba, JAX and PyTorch go")
    parser.set_defaults(kernel=os.environ.get("PDPTOOL_KERNEL") or None)
    arguments = parser.parse_args(argv)
    if arguments.quick:
        arguments.peers, arguments.names = ["c-O2", "c-O3"], arguments.names or ["W?"]
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    narrowed = set(arguments.peers) != set(PEERS) or arguments.kernel or arguments.check
    if arguments.write and (narrowed or set(arguments.names) - {*tables(1), "costs"}):
        parser.error("--write takes whole tables, with every peer and the default kernel")
    return arguments


def chosen(everything: dict[str, list], names: list[str]) -> dict[str, list]:
    def matching(name: str) -> set[str]:
        found = {
            row.name
            for table, rows in everything.items()
            for row in rows
            if name == table or fnmatchcase(row.name, name)
        }
        if not found:
            raise SystemExit(f"No table or row is called {name}. --list names them.")
        return found

    wanted = set().union(*map(matching, names or ["*"]))
    return {table: [r for r in rows if r.name in wanted] for table, rows in everything.items()}


def narrowed(row: Row, arguments: argparse.Namespace) -> Row:
    labels = tuple(PEERS[name].label for name in arguments.peers)
    peers = [peer for peer in row.peers if peer.label.startswith(labels) or not peer.is_peer]
    if arguments.kernel and row.ours.kernel is None:
        matched = {PEERS["c-O3"]: optimised_c(ARCHITECTURES[arguments.kernel])}
        peers = [matched.get(peer, peer) for peer in peers]
        peers = [peer if peer.is_peer else replace(peer, kernel=arguments.kernel) for peer in peers]
        row = replace(row, ours=replace(row.ours, kernel=arguments.kernel))
    return replace(row, peers=tuple(peers))


def measured(row: Row, workers: Workers, pace: Pace | None) -> Line:
    line = {"Row": row.name, "Network": row.about}
    gap = check(row, workers)
    if pace:
        times = race(row, workers, pace)
        remarks = workers[row.ours].call(row.remarks, row.job) if row.remarks else {}
        line |= timed_line(row, times, remarks)
    return line | {"Difference": f"{gap:.0e}" if gap else "0"}


def setting(workers: Workers, kernel: str | None) -> str:
    used = {each.module: worker for each, worker in workers.started.items()}
    versions = [worker.call(machine.version_of, module) for module, worker in used.items()]
    words = f"{machine.description()}. Kernel variant {kernel or machine.kernels()[0]}"
    if kernel:
        words += f"; C -O3 is for `-march={ARCHITECTURES[kernel]}`, other peers are not held back"
    return ". ".join([words, "; ".join(versions)]).strip(". ") + "."


def main(argv: list[str] | None = None) -> int:
    arguments = parse(argv)
    selection = chosen(tables(arguments.seed) | {"costs": costs.COSTS}, arguments.names)
    if arguments.list:
        for table, rows in selection.items():
            print(f"{table}: {' '.join(row.name for row in rows)}")
        return 0
    overheads = selection.pop("costs")
    plan = {table: [narrowed(row, arguments) for row in rows] for table, rows in selection.items()}
    needs_octave = any(PEERS["octave"] in row.peers for rows in plan.values() for row in rows)
    if needs_octave and not shutil.which("octave-cli"):
        raise SystemExit("Install Octave (sudo apt-get install octave), or choose --peers.")

    began, parts, disagreements = time.perf_counter(), {}, []
    pace = Pace(arguments.rounds)

    def publish(table: str, lines: list[Line]) -> None:
        if lines:
            parts[table] = markdown(lines if table in IN_FULL else [*map(brief, lines)])
            print(f"## {table}\n\n{markdown(lines)}\n", flush=True)

    with closing(Workers(arguments.environment)) as workers:
        for table, rows in plan.items():
            lines, timed = [], not arguments.check and table not in UNTIMED
            for row in (row for row in rows if row.peers):
                try:
                    lines.append(measured(row, workers, pace if timed else None))
                except DisagreementError as error:
                    disagreements.append(error)
            publish(table, lines)
        if not arguments.check:
            ours = replace(PDPTOOL, kernel=arguments.kernel)
            publish("costs", [cost.measured(ours, pace) for cost in overheads])
        parts["machine"] = setting(workers, arguments.kernel)
    print(parts["machine"])
    print(f"The run took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
    for error in disagreements:
        print(error, file=sys.stderr)
    if disagreements:
        return 1
    if len(parts) == 1:
        raise SystemExit("Nothing was compared: none of these peers takes part in these rows.")
    if arguments.write:
        if arguments.names:
            del parts["machine"]  # it lists only the peers that ran
        refresh(PAGE, parts)
    return 0


if __name__ == "__main__":
    sys.exit(main())
