"""Fleishman's cubic, which turns a normal variable into one of given skewness and kurtosis."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from pcastab.eigen import Array

# The equations have several roots, so the search starts from all over the unit-variance surface.
_STARTS = list(product((0.1, 0.6, 1.2), (-0.4, 0.05, 0.4), (-0.3, -0.1, 0.1, 0.25)))


class Cubic(NamedTuple):
    """The polynomial −c + bz + cz² + dz³ of a standard normal z, with mean 0 and variance 1."""

    b: float
    c: float
    d: float

    @property
    def monotone(self) -> bool:
        return self.c**2 <= 3 * self.b * self.d + 1e-12

    def apply(self, z: Array) -> Array:
        """Evaluate the cubic without its constant, which no covariance depends on."""
        result = z * self.d
        for coefficient in (self.c, self.b):  # Horner's rule, in place: the arrays are large
            result += coefficient
            result *= z
        return result

    def intermediate_correlation(self, target: Array) -> Array:
        """Find the correlations of normals whose cubics have the `target` correlations."""
        b, c, d = self
        after = np.polynomial.Polynomial([0, (b + 3 * d) ** 2, 2 * c**2, 6 * d**2])
        slope = after.deriv()
        grid = np.linspace(-1, 1, 2001)
        rising = grid[grid > grid[slope(grid) <= 0].max(initial=-2)]
        if target.min() < after(rising[0]):
            raise ValueError(
                f"With this skewness and kurtosis, Vale–Maurelli cannot reach a correlation "
                f"below {after(rising[0]):.3f}; got {target.min():.3f}. "
                f"Lower the skewness, or use the 'independent' population."
            )
        before = np.interp(target, after(rising), rising)
        for _ in range(4):
            before -= (after(before) - target) / slope(before)
        return before


def _moments(coefficients: Array) -> Array:
    """Return variance, skewness and excess kurtosis; the last two hold at variance 1."""
    b, c, d = coefficients
    variance = b**2 + 6 * b * d + 2 * c**2 + 15 * d**2
    skewness = 2 * c * (b**2 + 24 * b * d + 105 * d**2 + 2)
    fourth = b * d + c**2 * (1 + b**2 + 28 * b * d)
    fourth += d**2 * (12 + 48 * b * d + 141 * c**2 + 225 * d**2)
    return np.array([variance, skewness, 24 * fourth])


@cache
def fleishman(skewness: float, excess_kurtosis: float) -> Cubic:
    """Solve for the cubic with b > 0: a monotone one if possible, else that nearest to z.

    Examples
    --------
    >>> round(fleishman(3, 21).b, 5)
    0.41861
    """
    from scipy.optimize import root

    target = np.array([1, skewness, excess_kurtosis])
    cubics = []
    for start in [(1, 0, 0), *_STARTS]:
        found = root(lambda x: _moments(x) - target, start, tol=1e-13)
        if np.abs(found.fun).max() < 1e-9:
            b, c, d = found.x.tolist()
            # z and −z have one distribution.
            cubics.append(Cubic(b, c, d) if b > 0 else Cubic(-b, c, -d))
    if not cubics:
        raise ValueError(
            f"Fleishman's cubic cannot reach skewness {skewness:g} with excess kurtosis "
            f"{excess_kurtosis:g}. {_what_is_reachable(skewness)}"
        )
    return min(cubics, key=lambda x: (not x.monotone, (x.b - 1) ** 2 + x.c**2 + x.d**2))


def _what_is_reachable(skewness: float) -> str:
    from scipy.optimize import minimize

    def kurtosis(coefficients: Array, sign: int) -> float:
        return sign * _moments(coefficients)[2] / 24

    constraint = {"type": "eq", "fun": lambda x: _moments(x)[:2] - [1, skewness]}
    bounds, extremes = [(-2, 2), (-1, 1), (-1, 1)], []
    for start, sign in product(_STARTS, (1, -1)):
        found = minimize(kurtosis, start, (sign,), bounds=bounds, constraints=constraint)
        if found.success:
            extremes.append(_moments(found.x)[2])
    if not extremes:
        return "No kurtosis works with so large a `skewness`."
    least, most = np.ceil(min(extremes) * 100) / 100, np.floor(max(extremes) * 100) / 100
    return f"The smallest `excess_kurtosis` that works is {least:g}, and the largest {most:g}."
