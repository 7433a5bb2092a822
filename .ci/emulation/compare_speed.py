"""Times W1 to W5 in the Python of each command given, in turns, and prints their best times.

It fails if a later one takes over 15% longer than the first.
"""

import shlex
import sys
import time
from subprocess import PIPE, Popen

from benchmarks.backprop.rows import WORKLOADS
from benchmarks.backprop.with_pdptool import start

ROUNDS = 15
EPOCHS = {"W1": 300, "W2": 40, "W3": 12, "W4": 1, "W5": 15}  # about 20 ms each


def serve():
    """Answers a workload's name with its microseconds a pattern."""
    runners = {name: start(job) for name, job in WORKLOADS.items()}
    for name in map(str.strip, sys.stdin):
        began = time.perf_counter()
        runners[name].run(EPOCHS[name])
        seconds = time.perf_counter() - began
        print(1e6 * seconds / EPOCHS[name] / WORKLOADS[name].npatterns, flush=True)


def ask(python, name):
    print(name, file=python.stdin, flush=True)
    return float(python.stdout.readline())


def compare(commands):
    pythons = [
        Popen(
            [*shlex.split(command), "compare_speed.py"],
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            text=True,
        )
        for command in commands
    ]
    worst = 0
    for name in WORKLOADS:
        rounds = [[ask(python, name) for python in pythons] for _ in range(ROUNDS)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        print(name, *(f"{micro:8.3g} us ({micro / best[0]:.2f})" for micro in best))
        worst = max(worst, max(best) / best[0])
    for python in pythons:
        python.communicate()
    return worst > 1.15


sys.exit(compare(sys.argv[1:]) if sys.argv[1:] else serve())
