"""A quicker way to the eigenpairs, where the population and the estimator are both built in."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np

from pcastab.eigen import Array, Eigenpairs, eigenpairs, pca, to_correlation

CHUNK_VALUES = 60_000  # rows are mixed in chunks that stay in the processor's cache


def decompose(task: Any, draws: Array) -> Iterator[Eigenpairs]:
    """Yield, for each of a task's targets, the eigenpairs of the samples that these draws make."""
    if task.p > task.n:
        return (_of_wide_rows(target, draws, task.components) for target in task.targets)
    matrices = _scatters(task, draws)
    if task.targets[0].estimator == "correlation":
        matrices = map(to_correlation, matrices)
    return (eigenpairs(one.mT) for one in matrices)  # the same matrices, in LAPACK's order


def _of_wide_rows(target: Any, sources: Array, components: int) -> Eigenpairs:
    """Find only the leading axes, from the small matrices of the rows' products."""
    values, vectors = pca(target.mixing.rows(sources), target.estimator, axes=max(components, 2))
    next_value = np.zeros_like(values[:, :1])  # n rows span only n − 1 dimensions
    return Eigenpairs(np.hstack([values, next_value]), vectors)


def _scatters(task: Any, draws: Array) -> Iterator[Array]:
    """Yield each target's scatter matrices: n − 1 times its sample covariance matrices."""
    mixings = [target.mixing for target in task.targets]
    if task.family.linear:  # then the sources' own scatter is all that a mixing needs
        shared = draws @ draws.mT if task.wishart else _scatter(draws.mT)
        yield from (mixing.factor @ shared @ mixing.factor.T for mixing in mixings)
        return
    chunks = np.array_split(draws, ceil(draws.size / CHUNK_VALUES))
    for mixing in mixings:
        yield np.concatenate([_scatter(mixing.rows(chunk)) for chunk in chunks])


def _scatter(rows: Array) -> Array:
    """Centre the products, and not the many rows. No digits are lost, as their mean is near 0."""
    n = rows.shape[1]
    sums = np.ones((1, n)) @ rows
    return rows.mT @ rows - sums.mT * sums / n
