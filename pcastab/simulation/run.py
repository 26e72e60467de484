"""Run a study: find what is missing, share it among workers, and store what comes back."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import ceil
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pcastab._support import checks
from pcastab._support.progress import progress_bar
from pcastab._support.threads import blas
from pcastab.simulation import engine, shipping, workers
from pcastab.simulation.choices import Call
from pcastab.simulation.design import Cell, Design
from pcastab.simulation.engine import BLOCK, PIECE_VALUES, Task
from pcastab.simulation.settings import DEFAULTS
from pcastab.simulation.store import FolderStore, Span, Store
from pcastab.simulation.study import Study

if TYPE_CHECKING:
    from distributed import Client

WORTH_WORKERS = 1.5e6  # microseconds; starting processes takes about half a second
LONGEST_OWN_TASK = 1e6  # microseconds; so that slow functions keep every worker busy to the end
TIMED_REPLICATES = 10
KEPT_BYTES = 200_000_000  # of the cells last read, as a chapter goes over its study many times
MAX_CELLS_A_TASK = 64


class Job(NamedTuple):
    task: Task
    cells: list[Cell]
    microseconds: float


def simulate(
    population: Any = DEFAULTS["population"],
    structure: Any = DEFAULTS["structure"],
    p: Any = DEFAULTS["p"],
    rho: Any = DEFAULTS["rho"],
    n: Any = DEFAULTS["n"],
    *,
    replicates: int = DEFAULTS["replicates"],
    matrix: Any = DEFAULTS["matrix"],
    factors: dict[str, Any] | None = None,
    components: int = DEFAULTS["components"],
    skewness: Any = DEFAULTS["skewness"],
    excess_kurtosis: Any = DEFAULTS["excess_kurtosis"],
    df: Any = DEFAULTS["df"],
    min_cosine: float = DEFAULTS["min_cosine"],
    seed: int = DEFAULTS["seed"],
    n_jobs: int = -1,
    cache: str | os.PathLike[str] | None = None,
    client: "Client | None" = None,
) -> Study:
    """Measure how far sample axes stray from population axes, over a grid of conditions.

    Each factor takes a value or a list, in which names, functions and matrices mix. A function's
    level is its name, or its key in a dict; it may be written "my_study.py:outliers". The defaults
    are the paper's Table 1. A cell's result is the same alone or in any grid, on any workers.

    Parameters
    ----------
    population : {"normal", "vale-maurelli", "independent", "t"} or function
        See `sample`. A function ``(rng, cov, n)`` returns n × p rows, drawn from `rng`.
    structure : {"cs", "ar1", "toeplitz"}, function, matrix, or the file of a matrix
        A function ``(p, rho)`` returns a p × p covariance matrix. Where a structure takes no `p`
        or no `rho`, the results give its size or its mean correlation in their place.
    p, rho, n : number or list
        Variables (from 2), correlation (between −1 and 1) and rows (from 3).
    replicates : int
        Samples a cell.
    matrix : {"covariance", "correlation"} or function
        The estimator. A function ``(rows)`` returns a p × p matrix. If that has ones on its
        diagonal, the true axes are those of the structure's correlation matrix, and otherwise of
        its covariance matrix. All estimators see the same samples.
    factors : dict, optional
        More factors, with their levels. Each is passed to every function with a parameter of its
        name.
    components : int
        How many axes to follow.
    skewness, excess_kurtosis, df : float or list
        See `sample`. With a list, or in `factors`, each is a factor.
    min_cosine : float
        An axis is stable if its absolute cosine with the population axis is at least this.
    seed : int
        Cells with the same seed, population, p and n share their random numbers.
    n_jobs : int
        Processes to use; −1 is one for each core.
    cache : path, optional
        A folder that keeps finished replicates. A later call computes only what it lacks.
        None writes nothing.
    client : distributed.Client, optional
        Run on this Dask cluster. Results come back here, so it needs no shared disk.

    Examples
    --------
    >>> study = simulate("normal", "ar1", p=6, rho=0.5, n=[30, 500], replicates=2000)
    >>> first = study.summary().query("component == 1")
    >>> (first.p_stable > 0.9).tolist()
    [False, True]
    """
    given = locals()
    design = Design.checked({name: given[name] for name in DEFAULTS})
    if checks.whole("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("`n_jobs` must be a number of processes, or -1 for all cores; got 0.")
    if any(function.code is None for function in design.functions):
        raise ValueError("A study file holds no code. Pass the functions themselves.")
    store = Store(design) if cache is None else FolderStore(design, cache)
    store.require_room()
    distinct = list(dict.fromkeys(map(design.twin, design.cells)))
    _complete(store, distinct, int(n_jobs), client)

    @lru_cache(KEPT_BYTES // (design.replicates * design.replicate_bytes))
    def read(cell: Cell) -> engine.Measures:
        # Checking every file beforehand would read the cache twice, so damage is mended here.
        cell = design.twin(cell)
        for _ in range(3):
            if (measures := store.read(cell)) is not None:
                measures.flags.writeable = False  # the next caller gets the same array
                return measures
            if any(one.digest != shipping.digest(one.code) for one in design.functions):
                raise ValueError("The cache lost results and a function has changed. Run it again.")
            _complete(store, [cell])
        raise OSError(f"The cache in {cache} keeps losing the results for {cell}.")

    may_fail = design.cells if design.functions else []
    if lost := sum(np.isnan(read(cell)[:, 0]).sum() for cell in may_fail):
        warnings.warn(
            f"{lost:,} of {len(design.cells) * design.replicates:,} replicates have no defined "
            "result, as with a constant column. `summary()` counts them in `undefined`, and its "
            "other figures are of the rest.",
            stacklevel=3,  # past the wrapper that reads a structure's file
        )
    return Study(design, read)


def _complete(store: Store, wanted: list[Cell], n_jobs: int = 1, client: Any = None) -> None:
    """Compute and store what the `wanted` cells lack."""
    with blas().limit(limits=1):
        jobs = _plan(store, wanted)
    cost = sum(job.microseconds for job in jobs)
    tasks = enumerate(job.task for job in jobs)
    if client is not None:
        finished = workers.on_cluster(tasks, client)
    elif cost > WORTH_WORKERS and n_jobs != 1:
        digests = [function.digest for function in store.design.functions]
        finished = workers.on_this_machine(tasks, n_jobs, digests)
    else:
        finished = ((number, engine.run(task)) for number, task in tasks)
    with progress_bar("Simulating", "microseconds", ceil(cost) + 1) as bar:
        bar.bar_format = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        for number, results in finished:
            job = jobs[number]
            for cell, measures in zip(job.cells, results, strict=True):
                store.write(cell, job.task.start, measures)
            bar.update(job.microseconds)


def _plan(store: Store, wanted: list[Cell]) -> list[Job]:
    """List the work that `store` lacks, longest first. Any refusal comes here, before the run."""
    jobs: list[Job] = []
    slowness: dict[str, float] = {}  # of the user's functions against the rough cost, by population
    for cells, spans in _groups(store, wanted):
        task = Task.of(store.design, cells, 0, TIMED_REPLICATES)
        cost = task.microseconds / TIMED_REPLICATES  # of one replicate
        step = BLOCK
        if not task.built_in:
            if (population := cells[0].population) not in slowness:
                began = perf_counter()
                engine.run(task)
                slowness[population] = 1e6 * (perf_counter() - began) / task.microseconds
            cost *= slowness[population]
            step = max(TIMED_REPLICATES, int(LONGEST_OWN_TASK / cost))
        for start, stop in spans:
            for first in range(start, stop, step):
                part = replace(task, start=first, stop=min(first + step, stop))
                jobs.append(Job(part, cells, cost * (part.stop - first)))
    return sorted(jobs, key=lambda job: -job.microseconds)


def _groups(store: Store, wanted: list[Cell]) -> Iterator[tuple[list[Cell], tuple[Span, ...]]]:
    """Yield cells that one task can serve, with the replicates that they all lack."""
    sharing: dict[Any, list[Cell]] = defaultdict(list)
    for cell in wanted:
        if spans := tuple(store.missing(cell)):
            sharing[_shared_work(store.design, cell), spans].append(cell)
    for (_, spans), cells in sharing.items():
        size = min(MAX_CELLS_A_TASK, PIECE_VALUES // cells[0].p ** 2)
        for first in range(0, len(cells), size):
            yield cells[first : first + size], spans


def _shared_work(design: Design, cell: Cell) -> tuple[Any, ...]:
    """Return a value that is equal for the cells that one task can serve."""
    family, estimator = design.family(**cell._asdict()), design.estimator(cell)
    if isinstance(family, Call):
        return cell.population, str(family.by_name), design.structure_key(cell), cell.p, cell.n
    if isinstance(estimator, Call):
        return family, design.structure_key(cell), cell.p, cell.n
    return family, estimator, cell.p, cell.n
