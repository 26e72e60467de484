"""The default rule: remove the components found so far, and test whether the rest is noise."""

from contextlib import closing

import numpy as np

from pcastab.eigen import Array
from pcastab.selection import noise
from pcastab.selection.factors import Fit, fit_factors
from pcastab.selection.montecarlo import Comparison, Sampler, compare, fewest_draws

LEVEL = 0.02
GLANCE = 6  # noise tables that settle an overwhelming case, where each is costly


def sequential_test(
    standardised: Array, values: Array, *, series: bool, draws: int, rng: np.random.Generator
) -> tuple[Comparison, Fit]:
    """Test for a first component, then for a second, and so on until a test fails.

    Each test has units of its own. Its threshold is put on the scale of the eigenvalues `values`
    by keeping the ratio of threshold to statistic. Also returns the last fit.
    """
    table, constant = noise.flippable(standardised, series=series)
    ratios, close = np.ones(len(values)), np.zeros(len(values), dtype=bool)
    # The last dimension has no other to stand out from, so it is never retained.
    dimensions = min(len(standardised) - 1, standardised.shape[1])
    fit = fit_factors(table, constant, 0)
    with closing(Sampler(table.size)) as sample:
        for k in range(min(len(values), dimensions - 1)):
            fit = fit_factors(table, constant, k, fit.row_weights) if k else fit
            observed = fit.values[: len(values) - k]
            null = noise.flipped(fit.residuals, fit.scores, fit.axes, rng)
            limits, close[k:] = _draw_until_clear(observed, null, sample, draws)
            ratios[k:] = limits / observed.clip(1e-12 * observed[0])
            if ratios[k] >= 1:
                break
    ratios[dimensions - 1 :], close[dimensions - 1 :] = ratios[dimensions - 1 :].clip(1), False
    return Comparison(values * ratios, close), fit


def _draw_until_clear(observed: Array, null: noise.Noise, sample: Sampler, most: int) -> Comparison:
    """Double the number of noise tables until the call on the largest eigenvalue is clear."""
    first = min(max(fewest_draws(LEVEL), min(2 * sample.batch, 200)), most)
    draws = sample(null, GLANCE if sample.batch == 1 else first)
    if len(draws) < first:
        highest = draws[:, : len(observed)].max(axis=0)
        if observed[0] > 1.25 * highest[0] + 20 * np.ptp(draws[:, 0]):
            return Comparison(highest, np.zeros(len(observed), dtype=bool))
        draws = np.concatenate([draws, sample(null, first - GLANCE)])
    while (found := compare(observed, draws, LEVEL)).close[0] and len(draws) < most:
        draws = np.concatenate([draws, sample(null, min(len(draws), most - len(draws)))])
    return found


def mostly_noise(fit: Fit, standardised: Array, scores: Array) -> list[int]:
    """Number the columns of (n, k) principal `scores` that the fitted factors hardly explain."""
    factors = np.linalg.qr(standardised @ (fit.axes / fit.noise_shares[:, None] ** 0.5)).Q
    explained = ((factors.T @ scores) ** 2).sum(axis=0) / (scores**2).sum(axis=0)
    return [int(k) + 1 for k in np.flatnonzero(explained < 0.5)]
