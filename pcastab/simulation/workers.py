"""Run numbered tasks on this machine's cores or on a Dask cluster. They finish in any order."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pcastab.simulation.engine import Measures, Task, run
from pcastab.simulation.store import fingerprint

TASKS_ON_A_CLUSTER = 2_000

Finished = Iterator[tuple[int, Measures]]


def on_this_machine(tasks: Iterable[tuple[int, Task]], n_jobs: int, code: object) -> Finished:
    """Workers are reused until `code` changes: they may hold old versions of a user's modules."""
    from joblib import Parallel, delayed

    pool = Parallel(
        n_jobs,
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=_end_with,
        initargs=(os.getpid(), code),
    )
    return pool(delayed(_run)(number, task) for number, task in tasks)


def on_cluster(tasks: Iterable[tuple[int, Task]], client: Any) -> Finished:
    from distributed import as_completed

    futures = (client.submit(_run_if_same, fingerprint(), *task, pure=False) for task in tasks)
    running = as_completed(islice(futures, TASKS_ON_A_CLUSTER), loop=client.loop)
    for future in running:
        yield future.result()
        running.update(list(islice(futures, 1)))


def _run(number: int, task: Task) -> tuple[int, Measures]:
    return number, run(task)


def _run_if_same(expected: str, number: int, task: Task) -> tuple[int, Measures]:
    if fingerprint() != expected:
        raise ValueError(
            "A worker's pcastab or NumPy gives other results than this machine's. "
            "Install the same versions on every machine."
        )
    return _run(number, task)


def _end_with(parent: int, _code: object) -> None:
    """Make this worker end with its parent, which cannot stop it if it is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Windows goes on naming a parent that has ended
        threading.Thread(target=watch, daemon=True).start()
