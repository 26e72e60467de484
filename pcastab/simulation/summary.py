"""Reduce one cell's replicates to means and medians, with their Monte Carlo errors."""

from typing import NamedTuple

import numpy as np

from pcastab.eigen import Array
from pcastab.metrics import is_stable
from pcastab.simulation.engine import Measures
from pcastab.simulation.errors import batch_edges

MEANS = ("p_stable", "mean_angle", "p_pass", "p_plane_stable", "mean_g2", "mean_gp")
MEDIANS = ("median_angle", "median_ratio")


class Digest(NamedTuple):
    """Arrays whose last two axes are the component and the statistic."""

    values: Array
    errors: Array
    batch_totals: Array


def digest(measures: Measures, min_cosine: float) -> Digest:
    count = len(measures)
    columns = np.ascontiguousarray(measures.T)
    angle, plane, ratio, g2, gp = columns[:2], columns[2], columns[3:5], columns[5], columns[6]
    passes = np.where(np.isnan(ratio), np.nan, ratio < 1)
    averaged = (is_stable(angle, min_cosine), angle, passes, is_stable(plane, min_cosine), g2, gp)
    totals, spreads = [], []
    for values in averaged:
        values = np.broadcast_to(values, (2, count)).astype(float)
        totals.append(np.add.reduceat(values, batch_edges(count)[:-1], axis=1))
        spreads.append(values.std(axis=1))
    batch_totals = np.transpose(totals)

    # The rank of the true median is binomial, with deviation √count / 2.
    reach = round(np.sqrt(count))
    ranks = np.array([count // 2 - reach, (count - 1) // 2, count // 2, count // 2 + reach])
    low, *middle, high = np.sort([angle, ratio])[..., ranks.clip(0, count - 1)].astype(float).T
    return Digest(
        np.hstack([batch_totals.sum(axis=0) / count, np.mean(middle, axis=0)]),
        np.hstack([np.transpose(spreads) / np.sqrt(count), (high - low) / 4]),
        batch_totals,
    )
