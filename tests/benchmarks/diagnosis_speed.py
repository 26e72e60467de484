"""The time of `diagnose` against plain NumPy loops, and its time and memory on large tables.

python tests/benchmarks/diagnosis_speed.py [small] [large]
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from timing import print_table, side_by_side

import pcastab

DRAWS = 1000


def table(n, p):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n, 3)) * [1, 0.6, 0.4]
    return factors @ rng.normal(size=(3, p)) + rng.normal(size=(n, p))


def plain_loops(rows):
    """A bootstrap of the axes and a parallel analysis, and nothing else."""
    rng, n = np.random.default_rng(0), len(rows)
    axes = np.linalg.eigh(np.corrcoef(rows, rowvar=False)).eigenvectors
    cosines, noise = [], []
    for _ in range(DRAWS):
        resample = np.corrcoef(rows[rng.integers(n, size=n)], rowvar=False)
        cosines.append((np.linalg.eigh(resample).eigenvectors * axes).sum(axis=0))
        noise.append(np.linalg.eigvalsh(np.corrcoef(rng.normal(size=rows.shape), rowvar=False)))
    return (np.abs(cosines) >= 0.95).mean(axis=0), np.quantile(noise, 0.95, axis=0)


def small():
    rows = table(200, 13)
    jobs = {"loops": lambda: plain_loops(rows), "diagnose": lambda: pcastab.diagnose(rows)}
    loops, ours = side_by_side(jobs, repeats=15).values()
    header = ["Plain loops (ms)", "diagnose (ms)", "Times as fast"]
    print_table("200 × 13, 1,000 draws", header, [[1000 * loops, 1000 * ours, loops / ours]])


def measure(n, p):
    rows = table(n, p)
    pcastab.diagnose(table(50, 5))  # pays for the imports
    start = time.perf_counter()
    pcastab.diagnose(rows)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [f"{n:,} × {p:,}", seconds, round(peak / (2**20 if sys.platform == "darwin" else 2**10))]


def large():
    shapes = [(25_000, 50), (100_000, 50), (100, 5_000), (100, 20_000)]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [pool.submit(measure, *shape).result() for shape in shapes]
    print_table("Large tables", ["Table", "Seconds", "Peak memory (MB)"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["small", "large"]:
        {"small": small, "large": large}[part]()
