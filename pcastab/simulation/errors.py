"""Monte Carlo errors of figures pooled over cells.

Cells share their random numbers, so they are correlated. Batches of replicates are not.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcastab.eigen import Array

BATCHES = 20


class Estimate(NamedTuple):
    """A simulated value and its Monte Carlo standard error."""

    value: Any
    mcse: Any


def batch_edges(replicates: int) -> NDArray[np.int_]:
    batches = min(BATCHES, replicates)
    return np.arange(batches + 1) * replicates // batches


def whole_then_left_out(totals: Array) -> Array:
    """Turn totals by batch into the total of all batches, then of all but each one in turn."""
    whole = totals.sum(axis=0, keepdims=True)
    return np.concatenate([whole, whole - totals])


def jackknife(values: Array) -> Estimate:
    """Take a statistic of each row of `whole_then_left_out`."""
    return Estimate(values[0], np.sqrt((len(values) - 2) * values[1:].var(axis=0)))
