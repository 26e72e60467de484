"""How many rows a study needs: from a population (`plan_rows`), or a table (`rows_needed`)."""

from collections.abc import Callable
from functools import cached_property
from math import ceil, inf, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pcastab._support import checks
from pcastab.diagnosis import rotation
from pcastab.diagnosis.evidence import Evidence, calibration
from pcastab.diagnosis.rotation import leading_loadings
from pcastab.diagnosis.theory import leverage, predict_stability, turn_covariance
from pcastab.eigen import Array, Seed, eigenpairs, sample_matrix, to_correlation
from pcastab.metrics import MIN_COSINE, angles, max_angle, to_angle
from pcastab.populations import Population, bartlett
from pcastab.simulation.choices import ARGUMENTS, Call, Function
from pcastab.structures import TIE_TOLERANCE, as_covariance, population_axes

CHANCE = 0.95
FEWEST_ROWS = 3
MAX_VARIABLES = 200
_MOST_DRAWN = 2000  # rows; a larger sample's noise is this one's, scaled by the square-root law
_MOST_SOUGHT = 1_000_000  # rows, where no theory says that some size will do
_GAP_ERRORS = np.array([NormalDist().inv_cdf(q) for q in np.arange(0.5, 40) / 40])  # equally likely
_RANGE_ERROR = NormalDist().inv_cdf(0.975)  # both in standard errors
_SIZES = np.geomspace(0.5, 500, 60)  # multiples of the size at which the mean turn is the bound
_SPARE_ROWS = 5  # the large-sample theory can ask for less than one row


def plan_rows(
    cov: ArrayLike,
    population: str | Callable[..., ArrayLike] = "normal",
    *,
    matrix: str = "covariance",
    component: int | None = None,
    n_components: int | None = None,
    rotate: str | None = None,
    chance: float = CHANCE,
    min_cosine: float = MIN_COSINE,
    skewness: float = 2,
    excess_kurtosis: float = 7,
    df: float = 7,
    replicates: int = 4000,
    rng: Seed = 0,
) -> float:
    """Find the sample size at which principal components are stable with a given chance.

    Samples are drawn at one size after another, until that share of them is stable.

    Parameters
    ----------
    cov : array_like of shape (p, p)
        Population covariance, with p at most 200. Its components are the true ones.
    population : {"normal", "vale-maurelli", "independent", "t"} or callable
        The distribution of the rows, as in `sample`; or a function `population(rng, cov, n)`
        that returns n × p rows. Bind its further parameters with `functools.partial`.
    matrix : {"covariance", "correlation"}
        The matrix that will be decomposed.
    component : int, optional
        Which axis, counting from 1. Default: the first.
    n_components : int, optional
        Plan for this many leading components, all stable in the same sample.
    rotate : {"varimax", "promax"}, optional
        Rotate the `n_components`. Each is then stable if its congruence with the population's
        matching rotated component reaches `min_cosine`.
    chance : float, default 0.95
        The share of samples that should be stable.
    min_cosine : float, default 0.95
        Smallest absolute cosine that counts as stable.
    skewness, excess_kurtosis, df : float
        A built-in distribution's shape, as in `sample`.
    replicates : int, default 4000
        Samples to draw at each size tried.
    rng : Generator or int, default 0
        Generator or seed. None uses fresh entropy.

    Returns
    -------
    int or inf
        The number of rows, at least 3; `inf` if a tie leaves a component undefined. With a
        rotation or a function, also `inf` if a million rows would not do.

    Examples
    --------
    >>> 100 < plan_rows([[1, 0.3], [0.3, 1]]) < 125
    True
    >>> plan_rows([[1, 0], [0, 1]])
    inf

    Two equally strong factors have no axes of their own, until they are rotated.

    >>> blocks = np.kron(np.eye(2), np.full((4, 4), 0.5)) + 0.5 * np.eye(8)
    >>> plan_rows(blocks, n_components=2)
    inf
    >>> 45 < plan_rows(blocks, n_components=2, rotate="varimax") < 75
    True
    """
    if np.ndim(cov) and len(np.asarray(cov)) > MAX_VARIABLES:
        raise ValueError(f"Planning is limited to {MAX_VARIABLES} variables.")
    cov = as_covariance(cov)
    p, truth = len(cov), population_axes(cov, matrix)
    wanted = _wanted(component, n_components, rotate, p)
    chance = checks.number("chance", chance, 0, 1)
    fewest_replicates = ceil(10 / (1 - chance))
    replicates = checks.whole("replicates", replicates, fewest_replicates, 1_000_000)
    cut_off = max_angle(min_cosine)
    if callable(population):
        function = Function(ARGUMENTS["population"], (), code=population)
        family: Population | Call = Call(function, {}, "`population`")
    else:
        family = Population.named(population, skewness, excess_kurtosis, df)
    sampler = Sampler(family, cov, np.random.default_rng(rng))

    # A rotation needs only the space of the components, and so only the gap after the last.
    after = truth.values[wanted.stop :]
    no_space = np.isclose(after[:1], truth.values[wanted[-1]], rtol=TIE_TOLERANCE, atol=0).any()
    undefined = no_space if rotate else not truth.identified[wanted].all()
    if undefined:
        return inf
    if rotate:
        true_loadings = rotation.rotate(leading_loadings(*truth[:2], len(wanted)), rotate)

    def worst_angles(n: int, count: int) -> Array:
        drawn = sampler.draw(n, count)
        values, vectors = eigenpairs(to_correlation(drawn) if matrix == "correlation" else drawn)
        if not rotate:
            return angles(vectors, truth.vectors)[:, wanted].max(axis=1)
        rotated = rotation.rotate_stack(leading_loadings(values, vectors, len(wanted)), rotate)
        return to_angle(rotation.matched(true_loadings, rotated)[1].min(axis=1))

    search = Search(worst_angles, p, wanted.stop, cut_off, chance)
    if rotate or callable(population):  # a rough search stands in for the theory
        guess = search.size(10 * p, fewest_replicates, most=_MOST_SOUGHT)
        return inf if guess == inf else search.size(guess, replicates, most=_MOST_SOUGHT)
    sizes = np.geomspace(10, 1e24, 1200)
    theory = [
        predict_stability(cov, sizes, component=k + 1, matrix=matrix, min_cosine=min_cosine)
        for k in wanted
    ]
    return search.size(sizes[np.argmax(np.prod(theory, axis=0) >= chance)], replicates)


def _wanted(component: int | None, n_components: int | None, rotate: str | None, p: int) -> range:
    """Return the components that must be stable, counting from 0."""
    if rotate is not None:
        checks.one_of("rotate", rotate, rotation.ROTATIONS)
        if n_components is None:
            raise ValueError("`rotate` needs `n_components`: how many components will be rotated.")
    if n_components is None:
        last = checks.whole("component", 1 if component is None else component, 1, p)
        return range(last - 1, last)
    if component is not None:
        raise ValueError("Give `component` for one axis or `n_components` for several, not both.")
    most = min(p, rotation.MOST_COMPONENTS) if rotate else p
    return range(checks.whole("n_components", n_components, 1, most))


class Sampler:
    """Draws sample covariance matrices from a built-in population, or from a user's function."""

    def __init__(self, family: Any, cov: Array, rng: np.random.Generator):
        self.family, self.cov, self.rng = family, cov, rng
        self.mixing = family.mixing(cov) if isinstance(family, Population) else None

    def draw(self, n: int, count: int) -> Array:
        p, rng = len(self.cov), self.rng
        if n > _MOST_DRAWN:
            noise = self.draw(_MOST_DRAWN, count) - self._limit
            return self._limit + noise * sqrt(_MOST_DRAWN / n)
        if self.mixing is None:
            samples = (self.family(rng, self.cov.copy(), n, shape=(n, p)) for _ in range(count))
            rows = np.fromiter(samples, (float, (n, p)), count)
            if not np.isfinite(rows).all():
                raise ValueError("`population` returned a missing or infinite value.")
            return sample_matrix(rows)
        if self.family.name == "normal" and n > p:  # its matrices can be drawn without rows
            roots = self.mixing.factor @ bartlett(count, p, n, rng, rng)
            return roots @ roots.mT / (n - 1)
        return sample_matrix(self.mixing.rows(self.family.sources((count, p, n), rng, rng)))

    @cached_property
    def _limit(self) -> Array:
        """The covariance of endless rows. That of a user's function need not be `cov`."""
        if self.mixing is None:
            count = 4 * _MOST_SOUGHT // _MOST_DRAWN  # more rows than any plan may ask for
            return sum((self.draw(_MOST_DRAWN, 1) for _ in range(count)), 0 * self.cov) / count
        if self.family.df is not None and self.family.df <= 4:
            raise ValueError(
                f"This needs more than {_MOST_DRAWN:,} rows, and with `df` of 4 or less the t has "
                "no fourth moments from which to extrapolate."
            )
        return self.cov


class Search(NamedTuple):
    """A search for the size at which a share `chance` of samples is within `cut_off` degrees."""

    angles: Callable[[int, int], Array]  # to the truth, in each of `count` samples of n rows
    p: int
    last_component: int
    cut_off: float
    chance: float

    def size(self, guess: float, replicates: int, most: float = inf) -> float:
        """Return the size, or `inf` if it is over `most`.

        The search stops when the share is within one Monte Carlo standard error of `chance`, or
        when it has closed in on the size from both sides.
        """
        too_few, enough, n = max(FEWEST_ROWS - 1, self.last_component), inf, guess
        while enough > max(too_few + 1, too_few * 1.02):
            if too_few >= most:
                return inf
            # Staying clear of the bracket's ends makes it shrink, however rough the guess.
            inset = max((enough - too_few) / 5, 1) if enough < 2 * too_few else 1
            n = max(n, too_few * 1.01, too_few + inset)
            n = ceil(min(n, enough - int(inset), most))
            step = max(2**19 // (self.p * max(min(n, _MOST_DRAWN), self.p)), 1)
            counts = np.diff([*range(0, replicates, step), replicates])
            found = np.concatenate([self.angles(n, count) for count in counts])
            excess = np.mean(found <= self.cut_off) - self.chance
            if abs(excess) <= sqrt(self.chance * (1 - self.chance) / replicates):
                return n
            too_few, enough = (too_few, n) if excess > 0 else (n, enough)
            # Angles fall as 1 / √n, and faster near a tie; a swap of axes says nothing of how fast.
            n *= float(np.clip((np.quantile(found, self.chance) / self.cut_off) ** 1.6, 0.2, 3))
        return int(enough)


class Forecast:
    """Axis k's chance of stability in a new sample, by first-order theory.

    The table leaves the gaps uncertain, so a chance is averaged over some `gap_errors`, in standard
    errors. Those of the default are equally likely.
    """

    def __init__(self, evidence: Evidence, k: int):
        values, self.n = evidence.influence.values, evidence.units.count
        terms, others = evidence.influence.turns(k), np.arange(len(values)) != k
        moments = (terms.T @ terms).astype(float) / len(terms)
        self.turning = moments.diagonal()[others]
        logs = evidence.log_value_terms
        spread = np.sqrt(((logs - logs[:, [k]]) ** 2).mean(axis=0)).clip(1e-9)
        self.spread = np.pad(spread, (0, len(values) - len(spread)), "edge")[others]
        # Noise across two axes pushes their eigenvalues apart: it adds four times its own square to
        # that of their difference. Both are here in units of √(λⱼλₖ), which may be nearly zero.
        squared_differences = leverage(np.log(values[k] / values[others])) ** -2
        differences = np.sqrt(np.maximum(squared_differences - 4 * self.turning / self.n, 0))
        self.gaps = 2 * np.arcsinh(differences / 2)
        # sin θ cos θ, in place of sin θ, makes the theory exact for two close eigenvalues.
        squared_cosine = max(evidence.options.min_cosine**2, 0.5)
        self.bound = (1 - squared_cosine) * squared_cosine
        self.chance_within = _pearson(turn_covariance(moments, values, k))

    def curve(self, gap_errors: ArrayLike = _GAP_ERRORS) -> tuple[Array, Array]:
        """Return sizes, and the chance at each."""
        from scipy.special import ndtr

        errors = np.outer(np.asarray(gap_errors), self.spread) / np.sqrt(self.n)
        plausible = np.maximum(self.gaps + errors, 1e-9)
        mean_turn = leverage(plausible) ** 2 @ self.turning + 1e-12
        # An axis that hardly turns can still swap places with its neighbour.
        clearance = (plausible / self.spread).min(axis=1)
        sizes = _SIZES * np.median(np.maximum(mean_turn / self.bound, 1 / clearance**2))
        within = self.chance_within(np.outer(self.bound / mean_turn, sizes))
        in_place = ndtr(np.outer(clearance, np.sqrt(sizes)))
        return sizes, np.minimum(within, in_place).mean(axis=0)

    def size(self, gap_errors: ArrayLike = _GAP_ERRORS) -> float:
        """Return the number of units at which the chance is 95%."""
        if not len(self.gaps):  # a lone axis has nowhere to turn
            return FEWEST_ROWS
        sizes, chances = self.curve(gap_errors)
        size = np.exp(np.interp(CHANCE, chances, np.log(sizes), right=inf))
        return float(size + _SPARE_ROWS) if size < 1e15 else inf


def _pearson(turns: Array) -> Callable[[Array], Array]:
    """Approximate `theory.chance_below` by the χ² with the same three moments, for a mean of 1.

    It is close in the upper tail, and quick enough for thousands of bounds.
    """
    from scipy.special import gammainc

    if turns.trace() <= 0:
        return np.ones_like
    shape = turns / turns.trace()
    second, third = (shape**2).sum(), (shape @ shape.T * shape).sum()
    df = second**3 / third**2
    return lambda bound: gammainc(df / 2, np.maximum(df + (bound - 1) * second / third, 0) / 2)


def margin(n: int, allowance: Array | float) -> Array:
    """Return the factor for a short table's optimism.

    It tends to understate fourth moments, and its gaps pass as clear only when they are lucky.
    Both errors fade as a standard error does.
    """
    return 1 + allowance / np.sqrt(n)


def rows_needed(evidence: Evidence, k: int, rng: np.random.Generator, *, alone: bool) -> Array:
    """Return the rows that give axis k a 95% chance of stability, and a range's two ends.

    For an axis that is not `alone` in its group, a tie is plausible: only the low end is finite.
    With clusters, these are numbers of clusters like the table's.
    """
    if evidence.units.too_few or evidence.units.persistent:
        return np.full(3, np.nan)
    rows, influence, options = evidence.rows, evidence.influence, evidence.options
    n, p = evidence.units.count, len(influence.vectors)
    gap_errors: list[ArrayLike] = [_GAP_ERRORS, 0, _RANGE_ERROR, -_RANGE_ERROR]
    assured, exact, low, high = map(Forecast(evidence, k).size, gap_errors)
    factor = margin(n, calibration()["allowance"])
    widen = 1.1 * factor  # a tenth more, for the error of the method itself
    sizes = np.array([assured * factor, min(low, assured) / widen, max(high, assured) * widen])
    affordable = p <= 64 and exact <= min(max(300, n / 10), 20_000 / p)
    if not alone:
        sizes[[0, 2]] = inf
    elif n >= 1000 and affordable and evidence.units.kind == "rows" and evidence.complete:
        # A long table is precise enough for the theory's own error to matter, and can stand in
        # for its population in a simulation.
        def turns(size: int, count: int) -> Array:
            drawn = sample_matrix(rows[rng.integers(n, size=(count, size))], options.matrix)
            return angles(eigenpairs(drawn).vectors, influence.vectors)[:, k]

        search = Search(turns, p, k + 1, max_angle(options.min_cosine), CHANCE)
        sizes *= search.size(exact, 2000) / exact
    # The theory counts a stretch shorter than a series' memory as a fraction of an observation.
    fewest = max(FEWEST_ROWS, k + 2) * n / evidence.units.effective_count
    return np.ceil(np.maximum(sizes, fewest))
