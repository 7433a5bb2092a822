"""Divides runs among workers: this process, local ones through joblib, or a Dask cluster's."""

from __future__ import annotations

import os
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, chdir
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from typing import Any

from pdptool_py.errors import PDPError, require
from pdptool_py.sweeps.experiment import Experiment
from pdptool_py.sweeps.grid import Condition
from pdptool_py.sweeps.results import Run
from pdptool_py.sweeps.training import Task, train_runs

SIDE_BY_SIDE = 16
_LEAST_SECONDS_FOR_WORKERS = 1.5  # starting processes takes a good part of one
_MOST_TASKS_QUEUED = 1000
_LOST_WORKERS = (
    "The sweep lost its workers, perhaps for want of memory. Try fewer of them. "
    "If the sweep has a folder, its finished runs are there, and it will resume."
)


@dataclass(frozen=True)
class PendingRun:
    condition: Condition
    seed: int
    seconds: float  # a rough guess
    is_small: bool


def finished_runs(
    experiment: Experiment, pending: Sequence[PendingRun], workers: int | None, cluster: Any
) -> Generator[Run, None, None]:
    """Each run as it comes, in any order."""
    is_brief = len(pending) < 2 or sum(run.seconds for run in pending) < _LEAST_SECONDS_FOR_WORKERS
    if pending and cluster is not None:
        yield from _on_cluster(experiment, pending, cluster)
    elif not pending or workers == 1 or (workers is None and is_brief):
        for task in _tasks(pending, 1):
            yield from train_runs(experiment, task, None)
    else:
        yield from _in_processes(experiment, pending, workers)


def _tasks(pending: Sequence[PendingRun], workers: int) -> list[Task]:
    """Small networks go in groups. A large one goes alone, to be saved as soon as it is done."""
    tasks = []
    for is_small, alike in groupby(pending, lambda run: run.is_small):
        runs = [(run.condition, run.seed) for run in alike]
        size = min(SIDE_BY_SIDE, -(-len(runs) // workers)) if is_small else 1
        tasks += [runs[start : start + size] for start in range(0, len(runs), size)]
    return tasks


def _train_in(folder: str, experiment: Experiment, task: Task, threads: int) -> list[Run]:
    with chdir(folder):  # a process that joblib reuses is still where it was started
        return train_runs(experiment, task, threads)


def _in_processes(
    experiment: Experiment, pending: Sequence[PendingRun], workers: int | None
) -> Iterator[Run]:
    import joblib

    cores = joblib.cpu_count()
    tasks = _tasks(pending, workers or cores)
    processes = min(workers or cores, len(tasks))
    train = joblib.delayed(partial(_train_in, os.getcwd(), experiment))
    parallel = joblib.Parallel(
        processes, return_as="generator_unordered", batch_size=1, max_nbytes=None
    )
    arriving = parallel(train(task, max(1, cores // processes)) for task in tasks)
    try:
        for runs in arriving:
            yield from runs
    except BrokenExecutor as error:
        raise PDPError(_LOST_WORKERS) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # that unfinished tasks are cancelled
            arriving.close()


def _on_cluster(
    experiment: Experiment, pending: Sequence[PendingRun], cluster: Any
) -> Iterator[Run]:
    distributed = require("distributed", "dask")
    with ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            try:
                if isinstance(cluster, str):  # a Client takes a minute to give up on a bad form
                    distributed.comm.resolve_address(cluster)
                client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
            except (OSError, TypeError, ValueError) as error:
                raise PDPError(f"Cannot use the Dask cluster {cluster!r}: {error}") from error
        slots = max(2, sum(client.nthreads().values()))
        # As a task's result it is sent once. Scattered data would be lost with its worker.
        shared = client.submit(lambda: experiment, pure=False)
        stack.callback(shared.cancel)  # and with it every task that is not yet done
        futures = (
            client.submit(partial(train_runs, task=task, threads=1), shared, pure=False)
            for task in _tasks(pending, slots)
        )
        queued = list(islice(futures, _MOST_TASKS_QUEUED + slots))
        arriving = distributed.as_completed(queued, loop=client.loop)
        queued.clear()  # a worker frees a result once no future refers to it
        try:
            for future in arriving:
                arriving.update(list(islice(futures, 1)))
                yield from future.result()
        except distributed.KilledWorker as error:
            raise PDPError(_LOST_WORKERS) from error
