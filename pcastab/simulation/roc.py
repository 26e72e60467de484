"""How well the eq. 8 ratio tells stable axes from unstable ones (eqs. 9–13).

An axis passes if its ratio is below a threshold. As in the paper, a positive is an unstable axis.
Ratios are counted in bins at most 0.05% wide, so the memory needed does not grow with the number
of replicates. The value 1 is a bin edge.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcastab.eigen import Array
from pcastab.simulation.errors import batch_edges, jackknife, whole_then_left_out

# Positive floats sort as their bits do, so dropping the last bits bins them on a log scale.
DROPPED_BITS = 12
CODES_A_MERGE = 2_000_000
STATISTICS = (
    "auc",
    "threshold",
    "sensitivity",
    "specificity",
    "youden",
    "rule_sensitivity",
    "rule_specificity",
)


class Counts(NamedTuple):
    """Each occupied bin's upper edge, and the axes in it, with shape (batches, bins)."""

    edges: Array
    unstable: Array
    stable: Array


class Tally:
    """Counts of replicates by bin, class and batch, to which cells are added one at a time."""

    def __init__(self, replicates: int) -> None:
        sizes = np.diff(batch_edges(replicates))
        self._batches = len(sizes)
        self._batch = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self._waiting: list[NDArray[np.int32]] = []
        self._codes: NDArray[np.int32] = np.empty(0, np.int32)
        self._counts: NDArray[np.number] = np.empty(0)

    def add(self, ratio: NDArray[np.float32], stable: NDArray[np.bool_]) -> None:
        if len(self._waiting) * len(ratio) >= CODES_A_MERGE:
            self._merge()
        bins = np.minimum(ratio, np.float32(1e38)).view(np.int32) >> DROPPED_BITS
        codes = (2 * bins + stable) * self._batches + self._batch
        self._waiting.append(codes[~np.isnan(ratio)])

    def _merge(self) -> None:
        codes, counts = np.unique(np.concatenate(self._waiting), return_counts=True)
        if len(self._codes):
            codes, place = np.unique(np.append(self._codes, codes), return_inverse=True)
            counts = np.bincount(place, np.append(self._counts, counts))
        self._codes, self._counts, self._waiting = codes, counts, []

    def counts(self) -> Counts:
        self._merge()
        rest, batch = np.divmod(self._codes, self._batches)
        bins, place = np.unique(rest // 2, return_inverse=True)
        table = np.zeros((2, self._batches, len(bins)))
        table[rest % 2, batch, place] = self._counts
        return Counts(((bins + 1) << DROPPED_BITS).view(np.float32).astype(float), *table)


def _share_below(counts: Array) -> Array:
    """Return the share of each row's axes below each edge, or NaN if it has none."""
    running = counts.cumsum(axis=-1)
    return running / np.where(running[..., -1:] > 0, running[..., -1:], np.nan)


def curve(counts: Counts, points: int = 200) -> dict[str, Array]:
    """Return about `points` corners of the ROC curve, evenly spread along it."""
    cleared = np.append(0, _share_below(counts.stable.sum(axis=0)))
    missed = np.append(0, _share_below(counts.unstable.sum(axis=0)))
    kept = np.empty(0, int)
    if counts.stable.any() and counts.unstable.any():
        kept = np.unique(np.searchsorted(cleared + missed, np.linspace(0, 2, points)))
    return {
        "threshold": np.append(0, counts.edges)[kept],
        "sensitivity": 1 - missed[kept],
        "specificity": cleared[kept],
    }


def statistics(counts: Counts) -> dict[str, float]:
    """Return the class sizes and `STATISTICS` with their errors; NaN where a class is empty."""
    edges, unstable, stable = counts
    found: dict[str, float] = {"n_stable": int(stable.sum()), "n_unstable": int(unstable.sum())}
    found |= {name + part: np.nan for name in STATISTICS for part in ("", "_mcse")}
    if not len(edges):
        return found
    cleared, missed = (_share_below(whole_then_left_out(side)) for side in (stable, unstable))
    rule = np.searchsorted(edges, 1, side="right")
    samples = {
        "rule_specificity": cleared[:, rule - 1] * (rule > 0),
        "rule_sensitivity": 1 - missed[:, rule - 1] * (rule > 0),
    }
    if stable.any() and unstable.any():
        best = np.argmax(cleared[0] - missed[0])
        widths = np.diff(missed, prepend=0)
        samples["auc"] = (widths * (cleared - np.diff(cleared, prepend=0) / 2)).sum(axis=1)
        samples["sensitivity"], samples["specificity"] = 1 - missed[:, best], cleared[:, best]
        samples["youden"] = cleared[:, best] - missed[:, best]
        found["threshold"], found["threshold_mcse"] = edges[best], _threshold_error(counts)
    for name, values in samples.items():
        found[name], found[f"{name}_mcse"] = jackknife(values)
    return found


def _threshold_error(counts: Counts) -> float:
    """Scale down the spread of the batches' own thresholds.

    The position of a maximum settles as the cube root of the sample size, and is too rough a
    statistic for the jackknife.
    """
    youden = _share_below(counts.stable) - _share_below(counts.unstable)
    youden = youden[~np.isnan(youden[:, 0])]
    if len(youden) < 2:
        return np.nan
    # On a log scale, so that one batch's wild threshold does not swamp the rest.
    logs = np.log(counts.edges[youden.argmax(axis=1)])
    return float(np.exp(np.median(logs)) * logs.std(ddof=1) / len(counts.stable) ** (1 / 3))
