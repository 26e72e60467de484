"""Find the evidence that rows depend on each other: as clusters, as copies or as a series."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcastab.eigen import Array, reciprocal_root
from pcastab.tables.table import Decomposition
from pcastab.tables.units import Codes, Units

LEVEL = 0.001  # a table may have dozens of labels
FEWEST_GROUPS = 5  # fewer, such as two sexes or three species, are no sample of groups
MANY_GROUPS = 15  # more than a list of fixed classes usually has
# However few, these are a sample of units and not a set of fixed classes.
_INDIVIDUAL = re.compile(
    r"(?i)id|(subj(ect)?|participant|patient|person|respondent|individual|animal|mouse|donor"
    r"|firm|company)s?([\W_]?(id|no|nr|num|number|code|name))?"
)
LEAST_SHARE = 0.02  # of the rows; fewer copies change no answer
FINE = 0.1  # two rows share a cell of a finely measured column with less than this chance
_COLUMNS_TRIED = 30
SHARED = 0.05  # a mean product of lag-1 correlations that inflates variances by a tenth
STRONG = 0.5  # a lag-1 correlation that matters even if only two columns have it
LATER = 0.25  # a lag-1 correlation of the later components that sorting seldom gives


def as_clusters(label: pd.Series, design_effect: float = 1) -> Units:
    """Make each group a cluster. A row with no label is a cluster by itself."""
    codes, groups = pd.factorize(label)
    unlabelled = codes < 0
    codes[unlabelled] = len(groups) + np.arange(unlabelled.sum())
    return Units(codes, "clusters", name=str(label.name), design_effect=design_effect)


def look_sampled(label: pd.Series, fewest: int = MANY_GROUPS) -> bool:
    """Whether a label has so many groups, or else a header that names individuals."""
    shares = label.value_counts(normalize=True).to_numpy()
    # A few large groups stay few, however many tiny ones there are beside them.
    many = label.nunique() >= fewest and shares @ shares <= 3 / fewest
    return bool(many or _INDIVIDUAL.fullmatch(str(label.name)))


def explaining_labels(table: Decomposition, labels: dict) -> Iterator[tuple[str, float]]:
    """Yield each label that explains the columns beyond chance, with its design effect."""
    for name, label in labels.items():
        if not (2 <= label.nunique() < label.count() and look_sampled(label, FEWEST_GROUPS)):
            continue
        units, values = as_clusters(label), table.eigenpairs("correlation").values
        columns = _less_trend(table.standardised, label)
        scores = _less_trend(table.leading_scores, label)
        correlation, by_column = anova(columns, units, values.sum() ** 2 / (values @ values))
        # The components show groups that differ only in what a dominant component leaves.
        by_component = anova(scores, units, scores.shape[1])[1]
        if 2 * min(by_column, by_component) < LEVEL:
            sizes = np.bincount(units.codes)
            yield name, 1 + (sizes @ sizes / len(label) - 1) * correlation**2


def _less_trend(centred: Array, label: pd.Series) -> Array:
    """Remove what follows a number smoothly: an age explains that way, and a subject's does not."""
    if label.dtype.kind not in "fiu" or _INDIVIDUAL.fullmatch(str(label.name)):
        return centred
    ranks = label.rank(pct=True).fillna(0.5).to_numpy(float)
    curves = np.linalg.qr(np.vander(ranks, 3)).Q
    return centred - curves @ (curves.T @ centred)


def anova(standardised: Array, units: Units, dimensions: float) -> tuple[float, float]:
    """Return the typical intraclass correlation, and the p-value of a pooled F test."""
    from scipy.special import fdtrc

    table = standardised.clip(-2.5, 2.5)  # else one outlier sets its group apart
    table -= table.mean(axis=0)
    n, sizes = len(table), np.bincount(units.codes)
    df_between, df_within = units.count - 1, n - units.count
    explained = (1 / sizes) @ units.sums(table) ** 2
    between = explained / df_between
    within = ((table**2).sum(axis=0) - explained).clip(1e-12) / df_within
    size = (n - sizes @ sizes / n) / df_between
    correlations = ((between - within) / (between + (size - 1) * within)).clip(0)
    p_value = fdtrc(dimensions * df_between, dimensions * df_within, between.sum() / within.sum())
    return float(np.sqrt(np.mean(correlations**2))), float(p_value)


def find_copies(values: Array) -> Units:
    """Give copies of a row one unit, if rows repeat more often than chance explains."""
    n, p = values.shape
    if len(pd.unique(values[:, 0])) == n:
        return Units.rows(n)
    # A sum of the cells' hashes, each under its column's multiplier, can leave any column out.
    cells = pd.util.hash_array((values + 0.0).ravel(), categorize=False).reshape(n, -1)
    cells *= np.random.default_rng(0).integers(2**63, size=p, dtype=np.uint64) * 2 + 1
    codes = pd.factorize(cells.sum(axis=1))[0]
    # Copies may differ in one column that numbers them, as stacked imputations do.
    if not _repeat_often(n, _fewest_distinct(cells, 1, range(min(p, _COLUMNS_TRIED)))):
        return Units.rows(n)
    near = _near_copies(cells[:, :_COLUMNS_TRIED])
    if near.max() < codes.max() or not _without_near_misses(cells, codes):
        codes = near
    if not _repeat_often(n, codes.max() + 1):
        return Units.rows(n)
    return Units(codes, "copies", design_effect=np.bincount(codes)[codes].mean())


def first_rows(codes: Codes) -> Codes:
    """Return the position at which each code first occurs."""
    return np.unique(codes, return_index=True)[1]


def _repeat_often(rows: int, distinct: int) -> bool:
    return rows - distinct >= max(2, LEAST_SHARE * rows)


def _fewest_distinct(cells: Array, width: int, starts: Iterable[int]) -> int:
    """Leave out `width` columns from each start in turn, and count the rows that still differ."""
    totals = cells.sum(axis=1)
    return min(len(pd.unique(totals - cells[:, j : j + width].sum(axis=1))) for j in starts)


def _without_near_misses(cells: Array, codes: Codes) -> bool:
    """Where chance makes rows equal, it makes many more that are equal but for a few columns."""
    cells, p = cells[first_rows(codes)], cells.shape[1]
    # Leaving out several also finds near misses where one column is a total or a dummy of others.
    width = min(1 + p // 4, 3)
    starts = np.unique(np.linspace(0, p - width, _COLUMNS_TRIED).astype(int))
    near_misses = len(cells) - _fewest_distinct(cells, width, starts)
    return int(np.count_nonzero(np.bincount(codes) > 1)) > 2 * near_misses


def _near_copies(cells: Array) -> Codes:
    """Join rows that share half their cells beyond all chance, as imputations of one row do."""
    n = len(cells)
    levels = [pd.factorize(column)[0] for column in cells.T]
    chances = np.array([np.mean(np.bincount(level)[level]) / n for level in levels])
    surprise = np.where(chances < FINE, -np.log(chances), 0)
    original = np.arange(n)
    for j in np.flatnonzero(surprise):
        earlier = first_rows(levels[j])[levels[j]]
        same = cells == cells[earlier]
        copied = (same.mean(axis=1) >= 0.5) & (same @ surprise > 3 * np.log(n))
        original[copied] = np.minimum(original, original[earlier])[copied]
    return pd.factorize(original)[0]


class Memory(NamedTuple):
    """Each column's lag-1 correlation, and whether they are both large and beyond chance."""

    lag_one: Array
    matters: bool

    @property
    def typical(self) -> float:
        """The correlations' size, weighted by itself so that short memories hide no long one."""
        squares = self.lag_one**2
        return min(float(squares @ squares / max(squares.sum(), 1e-12)) ** 0.5, 0.99)


def memory(table: Decomposition) -> Memory:
    """Test the columns, then the components, as a strong one can hide a series in the others.

    By Bartlett's formula, serial dependence inflates the variance of the correlation between two
    columns through the product of their autocorrelations. So it matters only if columns share it.
    """
    columns = _lag_one(table.standardised)
    if columns.matters:
        return columns
    components = _lag_one(table.leading_scores)
    return components if components.matters else columns


def runs_deep(table: Decomposition, found: Memory) -> bool:
    """Whether the later components share the memory `found`. Sorting lines up only the first."""
    # In a wide table, components past a quarter of the rows are left to hold the fastest changes.
    axes = table.eigenpairs("correlation").vectors[:, : min(len(table.values) // 4 + 1, 40)]
    later = table.standardised @ axes[:, axes.shape[1] // 2 :]
    remembered = abs(float(np.median(_lag_one(later).lag_one)))
    return found.matters and remembered > min(LATER, found.typical / 2)


def _lag_one(centred: Array) -> Memory:
    """Test sums of products against the root of their own squares.

    That keeps the level under heavy tails and correlated columns, whatever the table's shape.
    """
    n, p = centred.shape
    products = centred[1:] * centred[:-1]
    products *= reciprocal_root(np.einsum("ij,ij->j", centred, centred)) ** 2
    products += 1 / (n * (n - 1))  # centring makes the rows negatively correlated: add that back
    lag_one = products.sum(axis=0)

    shared = (lag_one.sum() ** 2 - lag_one @ lag_one) / max(p * (p - 1), 1)
    by_row = products.sum(axis=1)
    if shared > SHARED and abs(by_row.sum()) > 3 * np.linalg.norm(by_row):
        return Memory(lag_one, True)
    strong = np.abs(lag_one) > STRONG
    chance = np.sqrt(2 * np.log(100 * p)) * np.linalg.norm(products[:, strong], axis=0)
    return Memory(lag_one, bool((np.abs(lag_one[strong]) > chance).sum() >= 2))
