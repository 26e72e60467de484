"""The path of every replicate: draws, rows, their matrix, its eigenpairs, and how far they stray.

The draws depend on the seed, the population, p, n and the replicate's number alone. So a replicate
is the same in any grid, at any `replicates`, for any estimator and on any worker.

Where the population and the estimator are both built in, `shortcuts` reaches the same eigenpairs
by a quicker way.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pcastab import eigen, metrics
from pcastab._support.threads import blas
from pcastab.eigen import Array, Eigenpairs
from pcastab.populations import Population, bartlett, normals_with_root
from pcastab.simulation import shortcuts
from pcastab.simulation.choices import Call
from pcastab.simulation.design import Cell, Design, Target, measure_names

Measures = NDArray[np.float32]

BLOCK = 500  # replicates that share a seed sequence
PIECE_VALUES = 1_000_000  # bounds the memory in use


@dataclass(frozen=True)
class Task:
    """Replicates `start` to `stop`, which lie in one block, of cells that share their draws."""

    family: Population | Call
    p: int
    n: int
    seed: int
    components: int
    start: int
    stop: int
    targets: tuple[Target, ...]

    @classmethod
    def of(cls, design: Design, cells: Sequence[Cell], start: int, stop: int) -> Self:
        first, targets = cells[0], tuple(design.target(cell) for cell in cells)
        family = design.family(**first._asdict())
        return cls(family, first.p, first.n, design.seed, design.components, start, stop, targets)

    @cached_property
    def built_in(self) -> bool:
        """Whether no function of the user's needs to draw or to see the rows."""
        named = all(isinstance(target.estimator, str) for target in self.targets)
        return named and isinstance(self.family, Population)

    @property
    def wishart(self) -> bool:
        """Whether the sample's scatter matrix is drawn first, and its rows only if need be."""
        return self.family == Population("normal") and self.p < self.n

    @property
    def microseconds(self) -> float:
        """A rough cost, to order the tasks and to pace the progress bar."""
        side = min(self.p, self.n)
        each = 1 + side**2 * (0.1 + side / 5000)
        if not getattr(self.family, "linear", False) or self.p >= self.n:
            each += self.p * self.n / 400
        drawing = self.p * (side if self.wishart else self.n) / 80
        return (self.stop - self.start) * (drawing + len(self.targets) * each)

    def draws(self) -> Iterator[Array]:
        """Yield the replicates' draws, in stacks that fit in memory.

        They are the rows of a user's population, and the sources of a built-in one. A `built_in`
        task that is `wishart` gets just the roots of the sources' scatter matrices.
        """
        if isinstance(self.family, Call):
            return self._own_rows(self.family)
        return self._sources(self.family)

    def _sources(self, family: Population) -> Iterator[Array]:
        block, skip = divmod(self.start, BLOCK)
        seeds = self._seeds(zlib.crc32(family.name.encode()), self.p, self.n, block)
        normals, scales, rows = np.random.default_rng(seeds).spawn(3)

        def draw(count: int) -> Array:
            if not self.wishart:
                return family.sources((count, self.p, self.n), normals, scales)
            roots = bartlett(count, self.p, self.n, normals, scales)
            return roots if self.built_in else normals_with_root(roots, self.n, rows)

        for numbers in self._pieces(0, skip):  # wind the streams on, past replicates already kept
            draw(len(numbers))
        for numbers in self._pieces(self.start, self.stop):
            yield draw(len(numbers))

    def _own_rows(self, population: Call) -> Iterator[Array]:
        """Start each replicate from a state of its own, which all levels of a factor share."""
        seeds = self._seeds(self.p, self.n, self.start // BLOCK)
        states = seeds.generate_state(4 * BLOCK, np.uint64).reshape(BLOCK, 4)
        # Setting a state takes a tenth of the time of making a generator.
        rng, cov = np.random.Generator(np.random.SFC64(seeds)), self.targets[0].cov
        fresh = rng.bit_generator.state

        def draw(replicate: int) -> Array:
            rng.bit_generator.state = {**fresh, "state": {"state": states[replicate % BLOCK]}}
            return population(rng, cov.copy(), self.n, shape=(self.n, self.p))

        if self.start == 0 and not np.array_equal(draw(0).copy(), draw(0), equal_nan=True):
            raise ValueError(
                f"{population.subject} gave two samples from one seed. Draw every random number "
                "from its first argument, as in rng.normal(...) or rvs(random_state=rng)."
            )
        for numbers in self._pieces(self.start, self.stop):
            yield np.fromiter(map(draw, numbers), (float, (self.n, self.p)), len(numbers))

    def _seeds(self, *key: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=key)

    def _pieces(self, start: int, stop: int) -> list[range]:
        columns = self.p if self.built_in and self.wishart else max(self.p, self.n)
        size = max(1, PIECE_VALUES // (self.p * columns))
        return [range(first, min(first + size, stop)) for first in range(start, stop, size)]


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
