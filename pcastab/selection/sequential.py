"""The default rule: remove the components found so far, and test whether the rest is noise."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from pcastab.eigen import Array, eigenpairs, reciprocal_root
from pcastab.selection import noise
from pcastab.selection.montecarlo import Comparison, Sampler, compare, fewest_draws

LEVEL = 0.02
LEAST_NOISE = 1e-8  # of a column's variance; a column that others determine would have none


class Fit(NamedTuple):
    """A table, with each column in units of its own noise, split into k components and a rest."""

    noise_shares: Array  # (p,) of each column's variance
    scores: Array  # (n, k), orthonormal
    axes: Array  # (p, k), orthonormal
    residuals: Array  # (n, p)
    values: Array  # eigenvalues of the residuals' cross-products


def sequential_test(
    standardised: Array, values: Array, *, series: bool, draws: int, rng: np.random.Generator
) -> tuple[Comparison, Array]:
    """Test for a first component, then for a second, and so on until a test fails.

    Each test has a scale of its own, so a threshold is put on the scale of `values` by keeping
    the ratio of statistic to threshold. Also returns the last fit's share of noise by column.
    """
    n, p = standardised.shape
    table, centring = noise.exchangeable_signs(standardised / (n - 1) ** 0.5, series=series)
    thresholds, close = values.copy(), np.zeros(len(values), dtype=bool)
    shares = np.ones(p)
    products = table.T @ table if p < len(table) else None
    with closing(Sampler(n * p)) as sample:
        for k in range(len(values) - 1):  # a last component has nothing to stand out from
            fit = fit_components(table, products, k, shares)
            shares, observed = fit.noise_shares, fit.values[: len(values) - k]
            null = noise.flipped(fit.residuals, np.hstack([centring, fit.scores]), fit.axes, rng)
            limits, close[k:] = _draw_until_clear(observed, null, sample, draws)
            thresholds[k:] = values[k:] * limits / observed.clip(1e-12 * observed[0])
            if observed[0] <= limits[0]:
                break
        else:
            thresholds[-1], close[-1] = values[-1], False
    return Comparison(thresholds, close), shares


def fit_components(table: Array, products: Array | None, k: int, shares: Array) -> Fit:
    """Fit k common components and a noise variance for each column, by maximum likelihood.

    The columns of `table` have length 1; `products` holds their cross-products if it is tall.
    At the solution, each column keeps as much residual variance as noise of variance 1 would.
    """
    tolerance = 0.05 / len(table) ** 0.5  # far below the sampling error of a variance
    for rounds_left in reversed(range(200)):
        weights = shares**-0.5
        if products is not None:
            values, axes = eigenpairs(products * weights * weights[:, None])
            axes = axes[:, :k]
        else:
            weighted = table * weights
            values, scores = eigenpairs(weighted @ weighted.T)
            axes = weighted.T @ (scores[:, :k] * reciprocal_root(values[:k]))
        room = (1 - (axes**2).sum(axis=1)).clip(1e-12)
        excess = (1 / shares - axes**2 @ values[:k]) / room
        updated = (shares * excess).clip(LEAST_NOISE, 1)
        if not rounds_left or (np.abs(updated / shares - 1) * room).max() < tolerance:
            break
        shares = updated
    projections = table @ (axes * weights[:, None])
    residuals = table * weights
    residuals -= projections @ axes.T
    return Fit(shares, projections * reciprocal_root(values[:k]), axes, residuals, values[k:])


def _draw_until_clear(observed: Array, null: noise.Noise, sample: Sampler, most: int) -> Comparison:
    """Double the number of noise tables until the call on the largest eigenvalue is clear."""
    draws = sample(null, min(max(fewest_draws(LEVEL), min(2 * sample.batch, 200)), most))
    while (found := compare(observed, draws, LEVEL)).close[0] and len(draws) < most:
        draws = np.concatenate([draws, sample(null, min(len(draws), most - len(draws)))])
    return found
