"""Each contestant runs in a pinned process of its own, which sleeps between its turns.

Apart, they cannot change each other's floating-point mode, thread pools or memory.
"""

from __future__ import annotations

import importlib
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import machine
from benchmarks.contestants import Contestant


class Worker:
    def __init__(self, contestant: Contestant, python: Path | str) -> None:
        self.label = contestant.label
        self.process = subprocess.Popen(
            [python, "-c", f"from benchmarks.workers import serve; serve({contestant.cores})"],
            cwd=machine.ROOT,
            env=machine.variables_for(contestant),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def call(self, function: Callable, *arguments: object) -> Any:
        pickle.dump((function, arguments), self.process.stdin)
        self.process.stdin.flush()
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            raise SystemExit(f"{self.label} failed; its error is above.") from None

    def close(self) -> None:
        self.process.communicate()  # it ends when its input does, and takes its own children along


class Workers:
    """Starts each contestant's process when it is first needed."""

    def __init__(self, environment: Path) -> None:
        self.environment = environment
        self.started: dict[Contestant, Worker] = {}

    def __getitem__(self, contestant: Contestant) -> Worker:
        if contestant not in self.started:
            python = machine.peers_python(self.environment) if contestant.heavy else sys.executable
            self.started[contestant] = Worker(contestant, python)
        return self.started[contestant]

    def close(self) -> None:
        while self.started:
            self.started.popitem()[1].close()


def serve(cores: int) -> None:
    machine.pin(cores)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the replies
    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), replies)
        replies.flush()


_runner: Any = None


def begin(module: str, job: object, settings: dict, repeats: int) -> list:
    """In a worker: take up a job, and give its outcome after `repeats`."""
    global _runner
    _runner = importlib.import_module(module).start(job, **settings)
    _runner.run(repeats)
    return _runner.outcome()


def seconds_for(repeats: int) -> float:
    """In a worker: go on with the job."""
    start = time.perf_counter()
    _runner.run(repeats)
    return time.perf_counter() - start
