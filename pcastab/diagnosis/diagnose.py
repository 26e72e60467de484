"""Put a table through selection, the bootstrap and the calibrated verdict."""

from typing import Any

import numpy as np
import pandas as pd

from pcastab import checks
from pcastab.diagnosis.notes import cautions
from pcastab.diagnosis.result import Diagnosis
from pcastab.eigen import MATRICES, Seed, standardise
from pcastab.metrics import MIN_COSINE, is_stable, ratios
from pcastab.resampling import bootstrap
from pcastab.selection.select import select_components
from pcastab.tables.prepare import prepare


def diagnose(
    table: Any,
    *,
    matrix: str = "correlation",
    rows: str = "auto",
    resamples: int = 1000,
    rng: Seed = 0,
    min_cosine: float = MIN_COSINE,
    columns: Any = None,
    exclude: Any = None,
    missing: str = "drop",
) -> Diagnosis:
    """Say which principal components of a table are real, and which are stable."""
    checks.one_of("matrix", matrix, MATRICES)
    table = prepare(table, rows=rows, columns=columns, exclude=exclude, missing=missing)
    selection = select_components(table, matrix=matrix, rng=rng)
    values, n = selection.eigenvalues, len(table.values)
    k = min(max(selection.n_components, 2), len(values))
    found = bootstrap(
        table.values, matrix, resamples=resamples, axes=k, block_length=table.block_length, rng=rng
    )
    index = pd.RangeIndex(1, k + 1, name="component")
    share = is_stable(found.angles, min_cosine).mean(axis=0)
    low, high = found.value_interval()[:, :k]
    # A first version: the raw bootstrap share, lone groups and the square-root law.
    needed = np.ceil(n * (np.quantile(found.angles, 0.95, axis=0) / 18.19) ** 2)
    needed[share < 0.6] = np.inf
    components = pd.DataFrame(
        {
            "eigenvalue": values[:k],
            "eigenvalue_low": low,
            "eigenvalue_high": high,
            "explained": values[:k] / values.sum(),
            "retained": index <= selection.n_components,
            "ratio": ratios(values, n)[:k],
            "bootstrap_share": share,
            "p_stable": share,
            "stable": share >= 0.9,
            "group": index,
            "group_stable": share >= 0.9,
            "rows_needed": needed,
            "rows_needed_low": np.ceil(needed / 2),
            "rows_needed_high": 2 * needed,
        },
        index,
    )
    groups = pd.DataFrame(
        {"first": index, "last": index, "p_stable": share, "stable": share >= 0.9},
        index.rename("group"),
    )
    loadings = [
        pd.DataFrame(x, table.columns, index)
        for x in (found.sample.vectors, *found.vector_interval())
    ]
    scores = standardise(table.values, matrix) @ found.sample.vectors
    notes = [*selection.notes, *cautions(table, matrix, found, scores)]
    return Diagnosis(
        values,
        components,
        groups,
        *loadings,
        found.angles,
        scores,
        found,
        selection,
        table,
        notes,
        matrix,
        min_cosine,
        resamples,
        selection.seed,
        0.9,
    )
