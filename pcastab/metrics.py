"""How far sample axes lie from population axes, and the paper's warning sign.

Axes are unit columns of (..., p, k) arrays, matched by position. Angles are in degrees.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcastab import checks
from pcastab.eigen import Array

MIN_COSINE = 0.95


def cosines(sample_axes: ArrayLike, true_axes: ArrayLike) -> Array:
    """Return the absolute cosine between each sample axis and its population axis (eq. 2).

    Examples
    --------
    >>> cosines([[-0.6], [0.8]], [[1], [0]])
    array([0.6])
    """
    products = np.einsum("...ij,...ij->...j", np.asarray(sample_axes), np.asarray(true_axes))
    return np.minimum(np.abs(products), 1.0)


def to_angle(cosine: ArrayLike) -> Array:
    return np.degrees(np.arccos(cosine))


def angles(sample_axes: ArrayLike, true_axes: ArrayLike) -> Array:
    """Return the angle, from 0° to 90°, between each sample axis and its population axis."""
    return to_angle(cosines(sample_axes, true_axes))


def max_angle(min_cosine: float = MIN_COSINE) -> float:
    """Return the largest angle that counts as stable: 18.19° for a cosine of 0.95."""
    return float(to_angle(checks.number("min_cosine", min_cosine, 0, 1)))


def is_stable(angle: ArrayLike, min_cosine: float = MIN_COSINE) -> NDArray[np.bool_]:
    return np.asarray(angle) <= max_angle(min_cosine)


def global_stability(sample_axes: ArrayLike, true_axes: ArrayLike) -> Array:
    """Return G₁, G₂, ...: the running sum of matched squared cosines (eq. 3).

    Examples
    --------
    Two axes that swap score zero, though their plane has not moved.

    >>> global_stability([[0, 1], [1, 0]], [[1, 0], [0, 1]])
    array([0., 0.])
    """
    return np.cumsum(cosines(sample_axes, true_axes) ** 2, axis=-1)


def principal_angles(sample_axes: ArrayLike, true_axes: ArrayLike) -> Array:
    """Return the ascending angles between the spaces that two sets of orthonormal axes span.

    Examples
    --------
    >>> principal_angles([[0, 1], [1, 0]], [[1, 0], [0, 1]])
    array([0., 0.])
    """
    overlap = np.asarray(true_axes, dtype=float).mT @ np.asarray(sample_axes, dtype=float)
    return to_angle(np.minimum(_singular_values(overlap), 1.0))


def _singular_values(matrices: Array) -> Array:
    if matrices.shape[-2:] != (2, 2):
        return np.linalg.svd(matrices, compute_uv=False)
    # The simulation needs millions of planes, and LAPACK takes 20 times as long over each.
    a, b, c, d = (matrices[..., i, j] for i in (0, 1) for j in (0, 1))
    turn, flip = np.hypot(a + d, b - c), np.hypot(a - d, b + c)
    return np.stack([turn + flip, np.abs(turn - flip)], axis=-1) / 2


def ratios(eigenvalues: ArrayLike, n: int) -> Array:
    """Divide each eigenvalue's standard error by the gap below it (eq. 8).

    The standard error, ℓ√(2/n), is that of a covariance matrix of normal data. An exact tie
    gives infinity. The last eigenvalue has no gap below it and gives NaN.

    Examples
    --------
    >>> ratios([4, 2, 1], n=50)
    array([0.4, 0.4, nan])
    """
    values = np.asarray(eigenvalues, dtype=float)
    result = np.full(values.shape, np.nan)
    upper, lower = values[..., :-1], values[..., 1:]
    error = upper * np.sqrt(2 / checks.whole("n", n, 2))
    result[..., :-1] = np.inf
    np.divide(error, upper - lower, out=result[..., :-1], where=upper != lower)
    return result
