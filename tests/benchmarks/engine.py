"""CPU time of Table 1 on one core: the engine, its floor, and three plainer ways.

All five take turns at each p, three times over at fewer replicates, and are scaled up to 5,000.
"""

import shutil
import subprocess
from collections import Counter
from pathlib import Path
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits
from timing import print_table

import pcastab
from pcastab.simulation.design import DEFAULTS, Design

BATCHED, LOOPED, ROUNDS = 500, 50, 3
ENGINE, FLOOR = "pcastab.simulate", "The stacked eigh calls alone"
rng = np.random.default_rng(0)


def conditions(p):
    design = Design.checked({"p": p})
    for population, structure, _, rho, n in design.cells:
        cov = pcastab.covariance(structure, p, rho)
        cubic = design.family(population).cubic
        normal_cov = cubic.intermediate_correlation(cov) if cubic else cov
        yield normal_cov, cubic, np.linalg.eigh(cov)[1], n


def bend(z, cubic):
    return z if cubic is None else -cubic.c + z * (cubic.b + z * (cubic.c + z * cubic.d))


def measures(values, vectors, true, n):
    cosines = np.abs((vectors * true).sum(axis=-2))
    ratios = values[..., -2:] * (2 / n) ** 0.5 / np.diff(values[..., -3:])
    return cosines[..., -2:], ratios, (cosines**2).sum(axis=-1)


def batched(p):
    """Return the time spent in `eigh`."""
    floor = 0
    for cov, cubic, true, n in conditions(p):
        rows = bend(rng.standard_normal((BATCHED, n, p)) @ np.linalg.cholesky(cov).T, cubic)
        rows -= rows.mean(axis=1, keepdims=True)
        matrices = rows.mT @ rows / (n - 1)
        floor -= process_time()
        pairs = np.linalg.eigh(matrices)
        floor += process_time()
        measures(*pairs, true, n)
    return floor


def loop(p):
    for cov, cubic, true, n in conditions(p):
        for _ in range(LOOPED):
            rows = bend(rng.multivariate_normal(np.zeros(p), cov, n), cubic)
            measures(*np.linalg.eigh(np.cov(rows.T)), true, n)


def in_r(p):
    lines = [
        " ".join(map(str, [n, *(cubic or (1, 0, 0)), *cov.ravel(), *true[:, ::-1].T.ravel()]))
        for cov, cubic, true, n in conditions(p)
    ]
    command = ["Rscript", Path(__file__).with_suffix(".R"), str(p), str(LOOPED)]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    return float(done.stdout) if done.returncode == 0 else np.nan


def timed(job, *arguments, **options):
    start = process_time()
    result = job(*arguments, **options)
    return process_time() - start, result


if __name__ == "__main__":
    threadpool_limits(1)
    pcastab.simulate(p=3, replicates=2)
    seconds = Counter()
    for p in DEFAULTS["p"] * ROUNDS:
        seconds[ENGINE] += timed(pcastab.simulate, p=p, replicates=BATCHED, n_jobs=1)[0] / BATCHED
        whole, floor = timed(batched, p)
        seconds[FLOOR] += floor / BATCHED
        seconds["Batched NumPy"] += whole / BATCHED
        seconds["One replicate at a time"] += timed(loop, p)[0] / LOOPED
        if shutil.which("Rscript"):
            seconds["R: rmvnorm, cov, eigen"] += in_r(p) / LOOPED
    rows = [
        (
            name,
            f"{each * 5000 / ROUNDS:,.0f}",
            f"{each / seconds[FLOOR]:.2f}",
            f"{each / seconds[ENGINE]:.2f}",
        )
        for name, each in seconds.items()
    ]
    print_table("Table 1 on one core", ["Way", "CPU s", "× the floor", "× ours"], rows)
