"""Horn's parallel analysis: compare each eigenvalue with the same-ranked one of pure noise."""

from contextlib import closing

import numpy as np

from pcastab.eigen import Array
from pcastab.selection import noise
from pcastab.selection.montecarlo import Comparison, Sampler, compare

LEVEL = 0.05


def parallel_analysis(
    centred: Array, values: Array, *, series: bool, draws: int, rng: np.random.Generator
) -> Comparison:
    """Take the 95th percentiles of noise whose columns have the variances of `centred`."""
    n, p = centred.shape
    variances = np.einsum("ij,ij->j", centred, centred) / (n - 1)
    unit = variances.max()
    if series:
        waves, removed = noise.flippable(centred / (unit * (n - 1)) ** 0.5, series=True)
        null, cells = noise.flipped(waves, removed, np.empty((p, 0)), rng), n * p
    else:
        null, cells = noise.normal(n, variances / unit, rng), min(n, p) * p
    with closing(Sampler(cells)) as sample:
        return compare(values, unit * sample(null, draws), LEVEL)
