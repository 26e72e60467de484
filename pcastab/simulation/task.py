"""One piece of a study's work, and its random numbers.

The draws depend on the seed, the population, p, n and the replicate's number alone. So a replicate
is the same in any grid, at any `replicates`, for any estimator and on any worker.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pcastab.eigen import Array
from pcastab.populations import Population, bartlett, normals_with_root
from pcastab.simulation.choices import Call
from pcastab.simulation.design import Cell, Design, Target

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
