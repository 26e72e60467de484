"""Mardia's and Henze and Zirkler's tests of multivariate normality."""

from collections.abc import Iterator
from math import erfc, log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from pcastab.eigen import Array, standardise

BLOCK_ROWS = 128


class Mardia(NamedTuple):
    """Multivariate skewness b₁ and kurtosis b₂, with the p-value of each under normality."""

    skewness: float
    kurtosis: float
    p_skewness: float
    p_kurtosis: float


def mardia(table: ArrayLike, *, small_sample: bool = False) -> Mardia:
    """Test a table for multivariate normality by its skewness and kurtosis.

    With zᵢ the rows after centring and whitening (covariance with divisor n), the skewness b₁
    is the mean of (zᵢ·zⱼ)³ over all pairs and the kurtosis b₂ is the mean of (zᵢ·zᵢ)². For
    normal data n b₁/6 tends to χ² on p(p + 1)(p + 2)/6 degrees of freedom, and b₂ to a normal
    law with mean p(p + 2) and variance 8p(p + 2)/n. The test of kurtosis is two-sided.

    Parameters
    ----------
    table : array_like or DataFrame of shape (n, p)
        Finite numbers, with at least p + 2 rows and no column that the others determine.
    small_sample : bool
        Use the exact mean of b₁ and the exact mean and variance of b₂, not their limits.

    Returns
    -------
    Mardia
        `skewness`, `kurtosis`, `p_skewness` and `p_kurtosis`.

    Examples
    --------
    >>> result = mardia([[1, 0], [-1, 0], [0, 1], [0, -1]])
    >>> round(result.skewness, 6), round(result.kurtosis, 6)
    (0.0, 4.0)
    """
    z = _whiten(_numbers(table))
    n, p = z.shape
    skewness = _sum_of_cubed_products(z) / n**2
    kurtosis = float(np.mean(np.einsum("ij,ij->i", z, z) ** 2))

    chi_square, mean, variance = n * skewness / 6, float(p * (p + 2)), 8 * p * (p + 2) / n
    if small_sample:
        chi_square *= (p + 1) * (n + 1) * (n + 3) / (n * ((n + 1) * (p + 1) - 6))
        mean *= (n - 1) / (n + 1)
        variance *= n * (n - 3) * (n - p - 1) * (n - p + 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    p_skewness = float(chdtrc(p * (p + 1) * (p + 2) / 6, chi_square))
    return Mardia(skewness, kurtosis, p_skewness, erfc(abs(kurtosis - mean) / sqrt(2 * variance)))


def henze_zirkler(table: ArrayLike) -> tuple[float, float]:
    """Return the Henze–Zirkler statistic of a table, and its log-normal p-value.

    The statistic is a weighted squared distance between the characteristic function of the
    whitened rows and that of the standard normal law. It takes time in proportion to n².

    Examples
    --------
    >>> rows = np.random.default_rng(0).exponential(size=(100, 3))
    >>> henze_zirkler(rows)[1] < 0.001
    True
    """
    z = _whiten(_numbers(table))
    n, p = z.shape
    b = (n * (2 * p + 1) / 4) ** (2 / (p + 4)) / 2  # the squared smoothing parameter
    squares = np.einsum("ij,ij->i", z, z)
    between = sum(
        np.exp(b * (products - (squares[block, None] + squares) / 2)).sum()
        for block, products in _row_products(z)
    )
    to_centre = np.exp(-b * squares / (2 + 2 * b)).sum() * (1 + b) ** (-p / 2)
    statistic = float(between / n - 2 * to_centre + n * (1 + 2 * b) ** (-p / 2))

    # Its limiting mean and variance under normality.
    a, w, pairs = 1 + 2 * b, (1 + b) * (1 + 3 * b), p * (p + 2)
    mean = 1 - a ** (-p / 2) * (1 + p * b / a + pairs * b**2 / (2 * a**2))
    variance = (
        2 * (1 + 4 * b) ** (-p / 2)
        + 2 * a**-p * (1 + 2 * p * b**2 / a**2 + 3 * pairs * b**4 / (4 * a**4))
        - 4 * w ** (-p / 2) * (1 + 3 * p * b**2 / (2 * w) + pairs * b**4 / (2 * w**2))
    )
    spread = log1p(variance / mean**2)
    return statistic, erfc((log(statistic / mean) + spread / 2) / sqrt(2 * spread)) / 2


def _numbers(table: ArrayLike) -> Array:
    try:
        rows = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"A normality test needs a table of numbers only ({error}).") from None
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(f"A normality test needs rows and columns; got shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise ValueError("The table holds a missing or infinite value. Drop those rows first.")
    n, p = rows.shape
    # With p + 1 rows every table whitens to the same simplex, so there is nothing to test.
    if n < (least := max(p + 2, 4)):
        raise ValueError(
            f"A normality test needs at least {least} rows for {p} column(s); got {n}."
        )
    return rows


def _whiten(rows: Array) -> Array:
    scores, lengths, _ = np.linalg.svd(standardise(rows, "correlation"), full_matrices=False)
    if lengths[-1] <= 1e-8 * lengths[0]:
        raise ValueError(
            "The covariance matrix is singular: a column is constant or a combination of others."
        )
    return scores * sqrt(len(rows))


def _sum_of_cubed_products(z: Array) -> float:
    """Sum (zᵢ·zⱼ)³ over all pairs of rows by the cheaper route, in memory linear in n."""
    n, p = z.shape
    if p * p < n:  # the same number is the sum of the squared third moments
        return float(sum(np.square((z.T * column) @ z).sum() for column in z.T))
    return float(sum(np.vdot(products**2, products) for _, products in _row_products(z)))


def _row_products(z: Array) -> Iterator[tuple[slice, Array]]:
    """Yield the n × n matrix of zᵢ·zⱼ a few rows at a time."""
    for start in range(0, len(z), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        yield block, z[block] @ z.T
