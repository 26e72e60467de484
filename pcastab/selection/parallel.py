"""Horn's parallel analysis: compare each eigenvalue with the same-ranked one of pure noise."""

from contextlib import closing

import numpy as np

from pcastab.eigen import Array
from pcastab.selection import noise
from pcastab.selection.factors import fit_factors
from pcastab.selection.montecarlo import Comparison, Sampler, compare

LEVEL = 0.05


def parallel_analysis(
    centred: Array, values: Array, *, series: bool, draws: int, rng: np.random.Generator
) -> Comparison:
    """Take the 95th percentiles of noise whose columns have the variances of `centred`.

    A series is compared with the noise of the first sequential test, and in its units.
    """
    n, p = centred.shape
    if series:
        fit = fit_factors(*noise.flippable(centred, series=True), k=0)
        observed = fit.values[: len(values)].clip(1e-12)
        null, cells = noise.flipped(fit.residuals, fit.scores, fit.axes, rng), n * p
    else:
        observed, variances = values, np.einsum("ij,ij->j", centred, centred) / (n - 1)
        null, cells = noise.normal(n, variances, rng), min(n, p) * p
    with closing(Sampler(cells, draws)) as sample:
        limits, close = compare(observed, sample(null, draws), LEVEL)
    return Comparison(limits * (values / observed), close)
