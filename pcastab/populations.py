"""Populations with mean zero and a given covariance matrix.

A sample is made in two steps. The *sources* are uncorrelated variables that do not depend on
the covariance, so a simulation can reuse them. *Mixing* then gives them the covariance.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from pcastab._support import checks
from pcastab.eigen import Array, Seed, to_correlation
from pcastab.fleishman import Cubic, fleishman
from pcastab.structures import as_covariance

SHAPE_PARAMETERS: dict[str, tuple[str, ...]] = {
    "normal": (),
    "vale-maurelli": ("skewness", "excess_kurtosis"),
    "independent": ("skewness", "excess_kurtosis"),
    "t": ("df",),
}
POPULATIONS = tuple(SHAPE_PARAMETERS)


class Mixing(NamedTuple):
    """The map from sources z to variables: scale × cubic(factor @ z), or factor @ z alone."""

    factor: Array
    cubic: Cubic | None = None
    scale: Array | None = None

    def rows(self, sources: Array) -> Array:
        """Turn (..., p, n) sources into (..., n, p) rows."""
        rows: Array = (self.factor @ sources).mT
        if self.cubic is not None:
            rows = self.cubic.apply(rows)
            rows -= self.cubic.c
        return rows if self.scale is None else rows * self.scale


@dataclass(frozen=True)
class Population:
    """A family of distributions, holding only the shape parameters that it uses."""

    name: str
    cubic: Cubic | None = None
    df: float | None = None

    @classmethod
    def named(
        cls, name: str, skewness: float = 2, excess_kurtosis: float = 7, df: float = 7
    ) -> Self:
        name = checks.one_of("population", name, POPULATIONS)
        skewness = checks.number("skewness", skewness)
        excess_kurtosis = checks.number("excess_kurtosis", excess_kurtosis)
        df = checks.number("df", df, above=2)
        if name in ("vale-maurelli", "independent"):
            return cls(name, cubic=fleishman(skewness, excess_kurtosis))
        return cls(name, df=df if name == "t" else None)

    @property
    def linear(self) -> bool:
        """Whether mixing is a matrix product alone."""
        return self.name != "vale-maurelli"

    def sources(
        self, shape: tuple[int, ...], normals: np.random.Generator, scales: np.random.Generator
    ) -> Array:
        """Draw (..., p, n) sources.

        With a generator of their own for the t's scales, a stack of samples is the same
        whether it is drawn at once or in pieces.
        """
        z: Array = normals.standard_normal(shape)
        if self.df is not None:
            z *= np.sqrt((self.df - 2) / scales.chisquare(self.df, (*shape[:-2], 1, shape[-1])))
        elif self.cubic is not None and self.linear:
            z = self.cubic.apply(z) - self.cubic.c
        return z

    def mixing(self, cov: Array) -> Mixing:
        if self.cubic is None or self.linear:
            return Mixing(np.linalg.cholesky(cov))
        try:
            factor = np.linalg.cholesky(self.cubic.intermediate_correlation(to_correlation(cov)))
        except np.linalg.LinAlgError:
            raise ValueError(
                "Vale–Maurelli cannot give this covariance this skewness and kurtosis: the "
                "intermediate correlation matrix is not positive definite. "
                "Lower the skewness, or use the 'independent' population."
            ) from None
        deviations = np.sqrt(cov.diagonal())
        return Mixing(factor, self.cubic, None if (deviations == 1).all() else deviations)


def bartlett(
    count: int, p: int, n: int, normals: np.random.Generator, scales: np.random.Generator
) -> Array:
    """Draw triangular T, with TTᵀ distributed as the scatter of n > p standard normal rows."""
    root = np.zeros((count, p, p))
    rows, columns = np.tril_indices(p, -1)
    root[:, rows, columns] = normals.standard_normal((count, len(rows)))
    root[:, range(p), range(p)] = np.sqrt(scales.chisquare(n - 1 - np.arange(p), (count, p)))
    return root


def normals_with_root(roots: Array, n: int, rng: np.random.Generator) -> Array:
    """Draw (count, p, n) standard normals whose scatter matrices have these `bartlett` roots.

    The mean of normal data, and their directions about it, are independent of their scatter. So
    any fresh sample can lend both.
    """
    fresh = rng.standard_normal((*roots.shape[:2], n))
    means = fresh.mean(axis=-1, keepdims=True)
    fresh -= means
    own_roots = np.linalg.cholesky(fresh @ fresh.mT)
    return roots @ np.linalg.inv(own_roots) @ fresh + means


def sample(
    population: str,
    cov: ArrayLike,
    n: int,
    *,
    rng: Seed = None,
    skewness: float = 2,
    excess_kurtosis: float = 7,
    df: float = 7,
    size: int | None = None,
) -> Array:
    """Draw rows with mean zero and covariance `cov`.

    Parameters
    ----------
    population : {"normal", "vale-maurelli", "independent", "t"}
        "vale-maurelli" bends correlated normals with Fleishman's cubic, so every margin has
        the moments asked for. "independent" bends independent normals and then mixes them by
        the Cholesky factor of `cov`, so the margins are nearer to normal. "t" is the
        multivariate t, rescaled to have covariance `cov`.
    cov : array_like of shape (p, p)
        A positive definite matrix.
    n : int
        Number of rows.
    rng : Generator or int, optional
        Generator or seed. None uses fresh entropy.
    skewness, excess_kurtosis : float, default 2 and 7
        Moments of the cubic.
    df : float, default 7
        Degrees of freedom of the t, above 2.
    size : int, optional
        Draw this many samples, as a stack of shape (size, n, p).

    Examples
    --------
    >>> sample("vale-maurelli", [[1, 0.5], [0.5, 1]], n=100, rng=0).shape
    (100, 2)
    """
    family = Population.named(population, skewness, excess_kurtosis, df)
    cov = as_covariance(cov)
    mixing = family.mixing(cov)
    stack = () if size is None else (checks.whole("size", size, 1),)
    rng = np.random.default_rng(rng)
    return mixing.rows(family.sources((*stack, len(cov), checks.whole("n", n, 1)), rng, rng))
