"""The path of every replicate: rows, their matrix, its eigenpairs, and how far they stray.

Where the population and the estimator are both built in, `shortcuts` reaches the same eigenpairs
by a quicker way.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pcastab import eigen, metrics
from pcastab._support.threads import blas
from pcastab.eigen import Array, Eigenpairs
from pcastab.simulation import shortcuts
from pcastab.simulation.choices import Call
from pcastab.simulation.design import measure_names
from pcastab.simulation.task import PIECE_VALUES, Task

Measures = NDArray[np.float32]


def run(task: Task) -> Measures:
    """Return the measures, with shape (targets, replicates, measures). NaN marks the undefined."""
    decompose = shortcuts.decompose if task.built_in else _decompose
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands
    # each piece's memory back to the system, and page faults take a tenth of the time.
    np.empty(4 * PIECE_VALUES)
    pieces = []
    with blas().limit(limits=1), np.errstate(invalid="ignore", divide="ignore"):
        for draws in task.draws():
            samples = zip(decompose(task, draws), task.targets, strict=True)
            pieces.append([_measure(one, target.truth.vectors, task) for one, target in samples])
    return np.concatenate(pieces, axis=1, dtype=np.float32)


def _decompose(task: Task, draws: Array) -> Iterator[Eigenpairs]:
    """Yield, for each of a task's targets, the eigenpairs of the samples that these draws make."""
    for target in task.targets:
        # Each estimator gets its own copy of the rows, which it may alter.
        rows = draws.copy() if target.mixing is None else target.mixing.rows(draws)
        matrices = _sample_matrices(rows, target.estimator)
        undefined = ~np.isfinite(matrices).all(axis=(1, 2)) | ~matrices.any(axis=(1, 2))
        matrices[undefined] = 0  # LAPACK would refuse the whole stack
        values, vectors = eigen.eigenpairs(matrices)
        values[undefined], vectors[undefined] = np.nan, np.nan
        yield Eigenpairs(values, vectors)


def _sample_matrices(rows: Array, estimator: str | Call) -> Array:
    """Turn (samples, n, p) rows into (samples, p, p) matrices."""
    if isinstance(estimator, str):
        matrices = eigen.sample_matrix(rows)
        if estimator == "covariance":
            return matrices
        deviations = np.sqrt(np.diagonal(matrices, axis1=1, axis2=2))
        return matrices / deviations[:, :, None] / deviations[:, None, :]  # NaN if one is constant
    shape = (rows.shape[-1], rows.shape[-1])
    estimates = (estimator(one, shape=shape) for one in rows)
    matrices = np.fromiter(estimates, (float, shape), len(rows))
    asymmetry = np.abs(matrices - matrices.mT).max(axis=(1, 2))
    if (asymmetry > 1e-5 * np.abs(matrices).max(axis=(1, 2))).any():
        raise ValueError(f"{estimator.subject} returned a matrix that is not symmetric.")
    return matrices


def _measure(sample: Eigenpairs, true_axes: Array, task: Task) -> Array:
    """Return a row of measures for each sample. None depends on the eigenvalues' scale."""
    values, vectors = sample
    found = vectors.shape[-1]  # of wide samples, only the leading axes may have been found
    cosines = np.abs(np.einsum("sij,ij->sj", vectors, true_axes[:, :found])).clip(max=1)
    plane_overlaps = true_axes[:, :2].T @ vectors[..., :2]  # each true axis with each sample axis

    count = min(max(task.components, 2), task.p, task.n - 1)  # a sample has no more axes
    angles = metrics.to_angle(cosines[:, :count])
    ratios = metrics.gap_ratios(values[:, : count + 1].clip(0), task.n)
    absent = np.full(len(values), np.nan)
    named = {
        "plane_angle": metrics.overlap_angles(plane_overlaps)[:, -1],
        "g2": (cosines[:, :2] ** 2).sum(axis=1),
        "gp": (cosines**2).sum(axis=1) if task.p <= task.n else absent,
    }
    for k in range(count):
        named |= {f"angle{k + 1}": angles[:, k], f"ratio{k + 1}": ratios[:, k]}
    return np.column_stack([named.get(name, absent) for name in measure_names(task.components)])
