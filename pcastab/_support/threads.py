"""The cores that linear algebra may use. OMP_NUM_THREADS limits them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

blas = cache(ThreadpoolController)


def in_parts(work: Callable[[Any], Any], stack: Any) -> list[Any]:
    """Give each core a part of a stack of small problems, which LAPACK would leave to one core."""
    cores = min((library["num_threads"] for library in blas().info()), default=1)
    parts = np.array_split(stack, min(cores, len(stack)))
    with blas().limit(limits=1), ThreadPoolExecutor(len(parts)) as pool:
        return list(pool.map(work, parts))
