"""Where finished replicates are kept: in memory, or in a cache folder that runs can share.

A cell's replicates are held as segments, which never change once they are written. A cache
files them under the engine's `fingerprint`.
"""

import hashlib
import os
import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from math import ceil
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from pcastab._support.files import replacing, user_path
from pcastab.eigen import MATRICES
from pcastab.populations import POPULATIONS
from pcastab.simulation.choices import Call
from pcastab.simulation.design import MEASURES, Cell, Design
from pcastab.simulation.engine import BLOCK, Measures, Task, run
from pcastab.simulation.settings import gigabytes

Span = tuple[int, int]
MAX_MEMORY = 1_600_000_000
ENGINE_FOLDERS = "replicates-" + "[0-9a-f]" * 16 + "/"  # a glob for those of every engine
_SEGMENT = re.compile(r"(\d+)-(\d+)\.f32")


class Store:
    """Keeps replicates in memory."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._held: dict[Cell, dict[Span, Measures]] = defaultdict(dict)

    def write(self, cell: Cell, start: int, measures: Measures) -> None:
        self._held[cell][start, start + len(measures)] = measures

    def require_room(self) -> None:
        """Refuse, before any work, results that would not fit."""
        size = len(self.design.cells) * self.design.replicates * self.design.replicate_bytes
        if size > MAX_MEMORY:
            raise ValueError(
                f"The results would take {gigabytes(size)} of memory; the limit is "
                f"{gigabytes(MAX_MEMORY)}. Name a folder as `cache` to keep them on disk."
            )

    def missing(self, cell: Cell) -> list[Span]:
        """List the replicates still to compute, in spans that each lie within one block."""
        wanted, done, gaps = self.design.replicates, 0, []
        for start, stop in [*sorted(self._spans(cell)), (wanted, wanted)]:
            while done < min(start, wanted):
                next_block = (done // BLOCK + 1) * BLOCK
                end = min(start, wanted, next_block)
                gaps.append((done, end))
                done = end
            done = max(done, stop)
        return gaps

    def read(self, cell: Cell) -> Measures | None:
        """Return one row per replicate, with the design's `measures`; None if some are lost."""
        wanted, parts, done = self.design.replicates, [], 0
        for start, stop in sorted(self._spans(cell)):
            needed = done < min(stop, wanted) and start < wanted
            measures = self._segment(cell, (start, stop)) if needed else None
            if measures is not None and start <= done:
                parts.append(measures[done - start :])
                done = stop
        return np.concatenate(parts)[:wanted] if done >= wanted else None

    def _spans(self, cell: Cell) -> Collection[Span]:
        """Return the first replicate of each segment, and one past its last."""
        return self._held[cell]

    def _segment(self, cell: Cell, span: Span) -> Measures | None:
        """Return a segment's measures. If it is damaged, forget it, and return None."""
        return self._held[cell][span]


class FolderStore(Store):
    """A folder for each cell, and in it a file for each segment: a checksum, then float32 rows."""

    def __init__(self, design: Design, folder: str | os.PathLike[str]) -> None:
        super().__init__(design)
        self.root = engine_folder(folder)
        self._listed: dict[Cell, set[Span]] = {}
        self._folder = cache(self._name_folder)

    def _name_folder(self, cell: Cell) -> str:
        """Name a cell by all that goes into it, so that it is never stale."""
        design = self.design
        family, estimator = design.family(**cell._asdict()), design.estimator(cell)
        inputs: list[object] = [
            (one.function.digest, one.by_name) if isinstance(one, Call) else one
            for one in (family, cell.n, estimator, design.seed)
        ]
        if len(design.measures) > len(MEASURES) or isinstance(estimator, Call):
            inputs += [design.measures, design.estimand(cell)]
        text = repr(tuple(inputs)).encode() + design.cov(cell).tobytes()
        return f"{self.root}/{hashlib.sha256(text).hexdigest()[:32]}"

    def write(self, cell: Cell, start: int, measures: Measures) -> None:
        rows, stop = measures.astype("<f4").tobytes(), start + len(measures)
        file = f"{self._folder(cell)}/{start}-{stop}.f32"
        with self._writing(), replacing(file) as draft:
            draft.write_bytes(_checksum(rows) + rows)
        self._spans(cell).add((start, stop))

    def require_room(self) -> None:
        size = 0
        for cell in set(map(self.design.twin, self.design.cells)):
            held = sum(stop - start for start, stop in self._spans(cell))
            lacking = max(0, self.design.replicates - held)
            # A file takes whole disk blocks, of 4 kB as a rule.
            size += lacking * self.design.replicate_bytes + ceil(lacking / BLOCK) * 4096
        if size:  # a cache that holds everything may well be read-only
            with self._writing():
                self.root.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=self.root).close()
                require_disk(self.root, size)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            reason = f"{error.strerror}." if error.strerror else error
            raise OSError(
                f"Cannot write to the cache in {self.root.parent}. {reason} Name another folder "
                "in PCASTAB_CACHE, or as `cache` in a call of `simulate`."
            ) from error

    def _spans(self, cell: Cell) -> set[Span]:
        if cell not in self._listed:
            folder = self._folder(cell)
            found = map(_SEGMENT.fullmatch, os.listdir(folder) if os.path.isdir(folder) else [])
            self._listed[cell] = {(int(name[1]), int(name[2])) for name in found if name}
        return self._listed[cell]

    def _segment(self, cell: Cell, span: Span) -> Measures | None:
        start, stop = span
        data = b""
        with suppress(FileNotFoundError):  # pruned since the folder was listed
            data = Path(self._folder(cell), f"{start}-{stop}.f32").read_bytes()
        checksum, rows = data[:4], memoryview(data)[4:]
        whole = len(rows) == (stop - start) * self.design.replicate_bytes
        if whole and checksum == _checksum(rows):
            return np.frombuffer(rows, "<f4").reshape(-1, len(self.design.measures))
        self._spans(cell).remove(span)
        return None


def engine_folder(cache: str | os.PathLike[str]) -> Path:
    """Return where a cache keeps the replicates that this engine can use."""
    return user_path(cache).absolute() / f"replicates-{fingerprint()}"


def require_disk(folder: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        needed = f"The results would take {gigabytes(size)}"
        raise OSError(f"{needed}, but {folder} has {gigabytes(free)} free.")


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


@cache
def fingerprint() -> str:
    """Name the engine by what it computes, so that a cache lasts exactly as long as it is right.

    A few tiny studies take each path through the engine. A new formula, random stream or convention
    for ties changes their results, and so the name. A new comment, a faster way to the same numbers
    or an upgrade of NumPy does not.
    """
    # Two decimals are clear of the rounding error in which processors differ.
    return hashlib.sha256(repr(probe().round(2).tolist()).encode()).hexdigest()[:16]


def probe() -> np.ndarray:
    """Return one number for each population, which depends on all of its measures."""
    populations = [*POPULATIONS, {"own": lambda rng, cov, n: rng.random((n, 4)) @ cov}]
    estimators = [*MATRICES, {"own": lambda rows: rows.T @ rows}]
    tied = (np.eye(4) + 1) * np.outer([1, 2, 3, 4], [1, 2, 3, 4])  # in its correlation matrix
    sizes = (3, 4, 50)  # fewer rows than variables, as many, and more
    settings = {"population": populations, "matrix": estimators, "structure": tied, "n": sizes}
    design = Design.checked(settings)
    totals = dict.fromkeys(design.population, 0.0)
    for cell in design.cells:
        [measures] = run(Task.of(design, [cell], BLOCK + 1, BLOCK + 3))
        # The weights tell the measures apart, and the logarithm gives each its say.
        terms = np.log1p(measures.astype(float)) * np.arange(1, measures.shape[-1] + 1)
        totals[cell.population] += np.nansum(terms)
    return np.array(list(totals.values()))
