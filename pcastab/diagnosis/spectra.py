"""Random populations, whose true axes are known, on which the verdict is calibrated."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pcastab.eigen import Array, to_correlation
from pcastab.populations import Population

_SKEWED = ((1, 2), (2, 7), (3, 21))  # skewness and excess kurtosis


class Trial(NamedTuple):
    """A sample, the kind of PCA to run on it, and the covariance of its population."""

    rows: Array
    matrix: str
    cov: Array


def random_trial(rng: np.random.Generator) -> Trial:
    """Draw a population and one sample of it: 20 to 1,000 rows, one table in seven wide."""
    if rng.random() < 1 / 7:
        n = round(_log_uniform(rng, 20, 100))
        p = round(n * _log_uniform(rng, 0.7, 6))
    else:
        n, p = round(_log_uniform(rng, 20, 1000)), round(_log_uniform(rng, 2.3, 36))
    values = _spectrum(n, p, rng)
    axes = np.linalg.qr(rng.normal(size=(p, p))).Q
    cov = axes * values @ axes.T
    matrix = str(rng.choice(["covariance", "correlation"]))
    if matrix == "correlation" and rng.random() < 0.6:
        # Merely standardising would part the ties a little; this keeps them exact.
        from scipy.stats import random_correlation

        cov = random_correlation.rvs(values / values.mean(), rng, tol=1e-8, diag_tol=1e-6)
    elif matrix == "correlation":
        cov = to_correlation(cov)
    return Trial(_rows(cov, n, rng), matrix, cov)


def _spectrum(n: int, p: int, rng: np.random.Generator) -> Array:
    """Draw spikes above a floor, a steady decay or scattered values; then tie some neighbours."""
    kind = rng.choice(3, p=[0.8, 0.15, 0.05] if p > 36 else [0.35, 0.35, 0.3])
    if kind == 0:
        values = np.exp(rng.choice([0, 0, 0.3, 0.6]) * rng.normal(size=p))
        spikes = min(rng.integers(1, 6), p - 1)
        strongest = _log_uniform(rng, 3, 40) * max(1, 3 * p / n)
        values[:spikes] += strongest * np.exp(-rng.uniform(0, 3, spikes))
    elif kind == 1:
        steps = rng.gamma(2, _log_uniform(rng, 0.08, 0.6), p)
        values = np.exp(-steps.cumsum()) + _log_uniform(rng, 0.001, 0.05)
    else:
        values = np.exp(rng.uniform(0.4, 1.8) * rng.normal(size=p))
    values = np.sort(values)[::-1]
    for k in np.flatnonzero(rng.random(min(p - 1, 6)) < 0.12):
        values[k + 1] = values[k]
    return values


def _rows(cov: Array, n: int, rng: np.random.Generator) -> Array:
    """Draw normal, skewed or heavy-tailed rows, a third each."""
    name = str(rng.choice(["normal", "t", "independent", "vale-maurelli"], p=np.r_[2, 2, 1, 1] / 6))
    family = Population.named(name, *_SKEWED[rng.integers(3)], df=rng.uniform(4.5, 9))
    sources = family.sources((len(cov), n), rng, rng)
    if name == "vale-maurelli":
        with suppress(ValueError):  # out of the method's reach: the rows stay normal
            return family.mixing(cov).rows(sources)
    values, axes = np.linalg.eigh(cov)
    root = axes * np.sqrt(values)
    # Skewed sources lie along the axes, or nearly along the variables.
    return sources.T @ (root if rng.random() < 0.5 else root @ axes.T).T


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
