"""Rules whose threshold is a formula. Each assumes that all columns have the same noise variance.

They take the min(n − 1, p) eigenvalues that can be non-zero, and the table's shape.
"""

from pcastab.eigen import Array
from pcastab.laws import MarchenkoPastur


def kaiser(values: Array, n: int, p: int) -> float:
    """The mean of all p eigenvalues, which is 1 for a correlation matrix."""
    return float(values.sum() / p)


def marchenko_pastur(values: Array, n: int, p: int) -> float:
    """The note's rule, σ²(1 + √(p/n))², where σ² is 1 for a correlation matrix."""
    return MarchenkoPastur(p / n, variance=kaiser(values, n, p)).edges[1]


def gavish_donoho(values: Array, n: int, p: int) -> float:
    """The hard threshold that denoises a table best, with the noise level read from the median."""
    shape = min(n - 1, p) / max(n - 1, p)  # centring uses up one row
    optimal = 2 * (shape + 1) + 8 * shape / (shape + 1 + (shape**2 + 14 * shape + 1) ** 0.5)
    median_root = (values[(len(values) - 1) // 2] ** 0.5 + values[len(values) // 2] ** 0.5) / 2
    return float(optimal * median_root**2 / MarchenkoPastur(shape).ppf(0.5))
