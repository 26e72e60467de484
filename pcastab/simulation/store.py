"""Where finished replicates are kept: in memory, or in a cache folder that runs can share.

A cell's replicates are held as segments, which never change once they are written.
"""

import hashlib
import os
import re
import shutil
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import ceil
from pathlib import Path

import numpy as np

from pcastab.files import replacing
from pcastab.simulation import engine
from pcastab.simulation.design import MEASURES, REPLICATE_BYTES, Cell, Design, gigabytes
from pcastab.simulation.engine import BLOCK, Measures

Span = tuple[int, int]
MAX_MEMORY = 1_600_000_000


class Store(ABC):
    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def write(self, cell: Cell, start: int, measures: Measures) -> None: ...

    @abstractmethod
    def require_room(self) -> None:
        """Refuse, before any work, results that would not fit."""

    @abstractmethod
    def _segments(self, cell: Cell) -> Iterator[tuple[int, Measures]]:
        """Yield each sound segment with its first replicate, in ascending order."""

    def missing(self, cell: Cell) -> list[Span]:
        """List the replicates still to compute, at most one span for each block."""
        wanted = self.design.replicates
        absent = np.ones(wanted, dtype=bool)
        for start, measures in self._segments(cell):
            absent[start : start + len(measures)] = False
        spans = []
        for first in range(0, wanted, BLOCK):
            gaps = absent[first : first + BLOCK]
            if gaps.any():
                spans.append((first + int(gaps.argmax()), first + len(gaps)))
        return spans

    def read(self, cell: Cell) -> Measures:
        """Return a row for each replicate, with the columns of `MEASURES`."""
        parts, done = [], 0
        for start, measures in self._segments(cell):
            if start <= done:
                parts.append(measures[done - start :])
                done += len(parts[-1])
        if done < self.design.replicates:
            raise OSError(f"The cache has lost results for {cell}. Run the simulation again.")
        return np.concatenate(parts)[: self.design.replicates]


class MemoryStore(Store):
    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._held: dict[Cell, dict[int, Measures]] = defaultdict(dict)

    def write(self, cell: Cell, start: int, measures: Measures) -> None:
        self._held[cell][start] = measures

    def require_room(self) -> None:
        size = len(self.design.cells) * self.design.replicates * REPLICATE_BYTES
        if size > MAX_MEMORY:
            raise ValueError(
                f"The results would take {gigabytes(size)} of memory; the limit is "
                f"{gigabytes(MAX_MEMORY)}. Name a folder as `cache` to keep them on disk."
            )

    def _segments(self, cell: Cell) -> Iterator[tuple[int, Measures]]:
        return iter(sorted(self._held[cell].items()))


class FolderStore(Store):
    """A folder for each cell, and in it a file for each segment: a checksum, then float32 rows."""

    def __init__(self, design: Design, folder: str | os.PathLike[str]) -> None:
        super().__init__(design)
        self.root = Path(folder).expanduser().absolute() / f"replicates-{engine.version()}"
        self.root.mkdir(parents=True, exist_ok=True)
        self._folder = cache(self._name_folder)

    def _name_folder(self, cell: Cell) -> Path:
        design = self.design
        inputs = (design.family(cell.population), cell.n, design.matrix, design.seed)
        cov = design.covariance(cell.structure, cell.p, cell.rho)
        return self.root / hashlib.sha256(repr(inputs).encode() + cov.tobytes()).hexdigest()[:32]

    def write(self, cell: Cell, start: int, measures: Measures) -> None:
        rows = measures.astype("<f4").tobytes()
        with replacing(self._folder(cell) / f"{start}-{start + len(measures)}.f32") as draft:
            draft.write_bytes(_checksum(rows) + rows)

    def require_room(self) -> None:
        size = 0
        for cell in self.design.cells:
            held = sum(stop - start for start, stop in self._spans(cell))
            lacking = max(0, self.design.replicates - held)
            # A file takes whole disk blocks, of 4 kB as a rule.
            size += lacking * REPLICATE_BYTES + ceil(lacking / BLOCK) * 4096
        require_disk(self.root, size)

    def _spans(self, cell: Cell) -> list[Span]:
        folder = self._folder(cell)
        names = os.listdir(folder) if folder.is_dir() else []
        found = [re.fullmatch(r"(\d+)-(\d+)\.f32", name) for name in names]
        return sorted((int(name[1]), int(name[2])) for name in found if name)

    def _segments(self, cell: Cell) -> Iterator[tuple[int, Measures]]:
        folder = self._folder(cell)
        for start, stop in self._spans(cell):
            if start < self.design.replicates:
                with open(f"{folder}/{start}-{stop}.f32", "rb") as file:
                    checksum, rows = file.read(4), file.read()
                if len(rows) == (stop - start) * REPLICATE_BYTES and checksum == _checksum(rows):
                    yield start, np.frombuffer(rows, "<f4").reshape(-1, len(MEASURES))


def require_disk(folder: Path, size: int) -> None:
    free = shutil.disk_usage(folder).free
    if size > free:
        raise OSError(
            f"The results would take {gigabytes(size)}, but {folder} has {gigabytes(free)} free."
        )


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
