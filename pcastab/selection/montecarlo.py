"""Compare eigenvalues with those of simulated noise."""

import time
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcastab.eigen import Array
from pcastab.selection.noise import Noise

BATCH_CELLS = 200_000  # fits the processor's cache
PATIENCE = 2.0  # seconds before a progress bar appears


class Comparison(NamedTuple):
    """For each eigenvalue: its threshold, and whether other draws might reverse the call."""

    thresholds: Array
    close: NDArray[np.bool_]


class Sampler:
    """Draw noise in batches of tables of `cells` numbers, with a progress bar once it is slow."""

    def __init__(self, cells: int, total: int | None = None) -> None:
        self.batch = max(1, BATCH_CELLS // cells)
        self.drawn, self.total = 0, total
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, noise: Noise, count: int) -> Array:
        batches = []
        for done in range(0, count, self.batch):
            batches.append(noise(min(self.batch, count - done)))
            self.drawn += len(batches[-1])
            if self._bar is not None:
                self._bar.update(len(batches[-1]))
            elif time.monotonic() - self._start > PATIENCE:
                from tqdm import tqdm

                self._bar = tqdm(
                    desc="Simulating noise",
                    unit=" tables",
                    total=self.total,
                    initial=self.drawn,
                    leave=False,
                )
        return np.concatenate(batches)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def fewest_draws(level: float) -> int:
    """With fewer draws, even beating all of them would happen too often by chance."""
    return ceil(1 / level) - 1


def compare(observed: Array, draws: Array, level: float) -> Comparison:
    """Set thresholds that noise like the (count, k) `draws` exceeds with probability `level`."""
    draws = np.sort(draws[:, : len(observed)], axis=0)[::-1]
    rank = int(level * (len(draws) + 1) + 1e-9)
    # The true quantile lies within three binomial standard errors of this rank.
    margin = ceil(3 * (rank * (1 - level)) ** 0.5)
    low, high = draws[rank - 1 + margin], draws[max(rank - 1 - margin, 0)]
    if margin >= rank:  # too few draws to bound it from above, so mirror the lower bound
        high = np.maximum(high, 2 * draws[rank - 1] - low)
    # An eigenvalue that equals its threshold but for rounding does not exceed it.
    return Comparison(draws[rank - 1] * (1 + 1e-6), (low < observed) & (observed < high))
