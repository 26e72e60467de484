"""How many rows a study needs, worked out before there are any data."""

from collections.abc import Callable
from math import ceil, inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

from pcastab import checks
from pcastab.diagnosis.theory import predict_stability
from pcastab.eigen import Array, Seed, eigenpairs, sample_matrix, to_correlation
from pcastab.metrics import MIN_COSINE, angles, max_angle
from pcastab.populations import Population
from pcastab.structures import as_covariance, population_axes

CHANCE = 0.95
FEWEST_ROWS = 3
MAX_VARIABLES = 200
_MOST_DRAWN = 2000  # rows; a larger sample's noise is this one's, scaled by the square-root law


def plan_rows(
    cov: ArrayLike,
    population: str = "normal",
    *,
    matrix: str = "covariance",
    component: int = 1,
    chance: float = CHANCE,
    min_cosine: float = MIN_COSINE,
    skewness: float = 2,
    excess_kurtosis: float = 7,
    df: float = 7,
    replicates: int = 4000,
    rng: Seed = 0,
) -> float:
    """Find the sample size at which a principal component is stable with a given chance.

    First-order theory gives a first guess, and simulation corrects it.

    Parameters
    ----------
    cov : array_like of shape (p, p)
        Population covariance, with p at most 200.
    population : {"normal", "vale-maurelli", "independent", "t"}
        The distribution of the rows, as in `sample`.
    matrix : {"covariance", "correlation"}
        The matrix that will be decomposed.
    component : int, default 1
        Which axis, counting from 1.
    chance : float, default 0.95
        The share of samples that should be stable.
    min_cosine : float, default 0.95
        Smallest absolute cosine that counts as stable.
    skewness, excess_kurtosis, df : float
        The distribution's shape, as in `sample`.
    replicates : int, default 4000
        Samples to draw at each size tried.
    rng : Generator or int, default 0
        Generator or seed. None uses fresh entropy.

    Returns
    -------
    int or inf
        The number of rows, at least 3; `inf` if the component's eigenvalue is tied.

    Examples
    --------
    >>> 100 < plan_rows([[1, 0.3], [0.3, 1]]) < 125
    True
    >>> plan_rows([[1, 0], [0, 1]])
    inf
    """
    family = Population.named(population, skewness, excess_kurtosis, df)
    if np.ndim(cov) and len(np.asarray(cov)) > MAX_VARIABLES:
        raise ValueError(f"Planning is limited to {MAX_VARIABLES} variables.")
    cov = as_covariance(cov)
    p, mixing, truth = len(cov), family.mixing(cov), population_axes(cov, matrix)
    k = checks.whole("component", component, 1, p) - 1
    chance = checks.number("chance", chance, 0, 1)
    replicates = checks.whole("replicates", replicates, ceil(10 / (1 - chance)), 1_000_000)
    cut_off = max_angle(min_cosine)
    if not truth.identified[k]:
        return inf
    generator = np.random.default_rng(rng)

    def matrices(n: int, count: int) -> Array:
        drawn = min(n, _MOST_DRAWN)
        if drawn < n and family.df is not None and family.df <= 4:
            raise ValueError(
                f"This needs more than {_MOST_DRAWN:,} rows, and with `df` of 4 or less the t has "
                "no fourth moments from which to extrapolate."
            )
        found = sample_matrix(mixing.rows(family.sources((count, p, drawn), generator, generator)))
        found = cov + (found - cov) * sqrt(drawn / n)
        return to_correlation(found) if matrix == "correlation" else found

    sizes = np.geomspace(10, 1e24, 1200)
    theory = predict_stability(cov, sizes, component=k + 1, matrix=matrix, min_cosine=min_cosine)
    guess = sizes[np.argmax(theory >= chance)]
    return search(matrices, truth.vectors, k, guess, cut_off, chance, replicates)


def search(
    matrices: Callable[[int, int], Array],
    axes: Array,
    k: int,
    guess: float,
    cut_off: float,
    chance: float,
    replicates: int,
) -> int:
    """Find the n at which `matrices(n, count)` have axis k within `cut_off` degrees of the truth.

    The search stops when the share is within one Monte Carlo standard error of `chance`, or when
    it has closed in on the size from both sides.
    """
    too_few, enough, n = max(FEWEST_ROWS, k + 2) - 1, inf, guess
    while enough > max(too_few + 1, too_few * 1.02):
        # Staying clear of the bracket's ends makes it shrink, however rough the guess.
        margin = max((enough - too_few) / 5, 1) if enough < 2 * too_few else 1
        n = ceil(min(max(n, too_few * 1.01, too_few + margin), enough - int(margin)))
        step = max(2**19 // (len(axes) * max(min(n, _MOST_DRAWN), len(axes))), 1)
        counts = np.diff([*range(0, replicates, step), replicates])
        found = np.concatenate(
            [angles(eigenpairs(matrices(n, count)).vectors, axes)[:, k] for count in counts]
        )
        excess = np.mean(found <= cut_off) - chance
        if abs(excess) <= sqrt(chance * (1 - chance) / replicates):
            return n
        too_few, enough = (too_few, n) if excess > 0 else (n, enough)
        # Angles fall as 1 / √n, and faster near a tie; a swap of axes says nothing of how fast.
        n *= float(np.clip((np.quantile(found, chance) / cut_off) ** 1.6, 0.2, 3))
    return int(enough)
