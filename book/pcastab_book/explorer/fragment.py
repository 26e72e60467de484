"""The explorer as one piece of HTML. All its figures are computed here; its script draws them."""

import json
import re
from collections import defaultdict
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from pcastab.diagnosis.theory import predict_stability
from pcastab.eigen import Array
from pcastab.metrics import max_angle
from pcastab.plots.style import label
from pcastab.simulation.design import FACTORS, Cell, Design
from pcastab.simulation.study import Study

Row = dict[str, Any]  # of a study's summary

MAX_CELLS = 2500
TARGET = 0.95  # the chance of stability for which the rows needed are given
MOMENT_VALUES = 1_000_000  # at most, in the sample that gives a population's fourth moments
SIZES = np.geomspace(2, 1e9, 150)
BARS = 45
# The columns of `summary` that are shown, and the decimals that each keeps.
DECIMALS = {
    "p_stable": 5,
    "mcse": 5,
    "p_stable_low": 5,
    "p_stable_high": 5,
    "median_angle": 3,
    "p_pass": 4,
}


def explorer_html(study: Study) -> str:
    """Return an interactive view of a study, as a self-contained HTML fragment.

    Show it in a notebook with `IPython.display.HTML`, or write it to a UTF-8 file. To stay under
    3 MB it shows at most 2,500 cells: a larger grid is thinned evenly, and the view says so.

    Examples
    --------
    >>> import pcastab
    >>> study = pcastab.simulate(population="normal", p=3, replicates=100, n_jobs=1)
    >>> explorer_html(study).startswith("<form")
    True
    """
    data = json.dumps(_content(study), separators=(",", ":"), allow_nan=False)
    return Template(_read("html")).substitute(
        style=_read("css"),
        script=_read("js"),
        # A matrix's name must not end the script element, or look like a formula.
        data=re.sub(r"[<>&$]", lambda mark: f"\\u{ord(mark[0]):04x}", data),
    )


def _read(suffix: str) -> str:
    return Path(__file__).with_name(f"explorer.{suffix}").read_text(encoding="utf-8")


def _content(study: Study) -> dict[str, Any]:
    if not len(study):
        raise ValueError("The study has no cells to explore.")
    if further := list(study.design.further_factors):
        raise ValueError(f"The explorer has no control for `{further[0]}`.")
    design, shown = study.design, _thinned(study)
    limit = max_angle(design.min_cosine)
    edges = _bar_edges(limit)
    summary = shown.summary().sort_values("n", kind="stable")
    axes = defaultdict(list)
    for row in summary.dropna(subset="p_stable").to_dict("records"):
        axes[tuple(row[key] for key in (*FACTORS[:-1], "component"))].append(row)
    if not axes:
        raise ValueError("None of the study's samples has a result.")
    about = (
        f"Each setting has {design.replicates:,} simulated samples, with PCA of the "
        f"{design.matrix} matrix and seed {design.seed}. The ± is one Monte Carlo standard error."
    )
    if len(shown) < len(study):
        about += f" To stay light, this page shows {len(shown):,} of the {len(study):,} cells."
    if summary.undefined.any():
        about += " Samples with no result are left out, and so is a setting that has no others."
    keys = {role: getattr(design, role) for role in ("population", "structure")}
    names = {
        role: [label(name) if design.is_built_in(role, name) else name for name in keys[role]]
        for role in keys
    }
    return {
        "about": about,
        "limit": limit,
        "target": TARGET,
        "edges": edges.round(3).tolist(),
        "names": names | {"component": {k: f"PC{k}" for k in range(1, design.components + 1)}},
        "keys": keys,  # for addresses
        # The script takes the nearest levels that the grid has.
        "start": {
            "population": 0,
            "structure": design.structure.index("ar1") if "ar1" in design.structure else 0,
            "component": 1,
            "p": 6,
            "rho": 0.5,
            "n": 100,
        },
        "columns": ["n", *DECIMALS, "shares", "typical"],
        "series": [_series(rows, study, edges) for rows in axes.values()],
    }


def _thinned(study: Study) -> Study:
    """Drop evenly spaced levels of the longest factor until at most MAX_CELLS are left."""
    has_grid = all(study.design.takes(cell, "rho") for cell in study)
    factors = ["p", "rho", "n"] if has_grid else ["structure", "n"]
    levels = {factor: sorted(set(study.cells[factor])) for factor in factors}
    counts = {factor: len(values) for factor, values in levels.items()}
    others = len(study) / np.prod(list(counts.values()))
    while others * np.prod(list(counts.values())) > max(MAX_CELLS, others):
        counts[max(counts, key=counts.__getitem__)] -= 1
    for factor, values in levels.items():
        places = np.linspace(0, len(values) - 1, counts[factor]).round().astype(int)
        levels[factor] = [values[place] for place in places]
    return study.having(**levels)


def _bar_edges(limit: float) -> Array:
    """Return bars of about 2°, none of which straddles the end of the stable zone."""
    inside = int(np.clip(round(BARS * limit / 90), 1, BARS - 1))
    return np.r_[np.linspace(0, limit, inside + 1), np.linspace(limit, 90, BARS - inside + 1)[1:]]


def _series(rows: list[Row], study: Study, edges: Array) -> dict[str, Any]:
    """Describe one axis of one population at every n."""
    design, axis = study.design, rows[0]
    cells = [Cell(*(row[factor] for factor in FACTORS)) for row in rows]
    angles = [study.measures(cell)[f"angle{axis['component']}"] for cell in cells]
    values = design.truth(cells[0]).values[:6]
    needed, source = rows_needed(rows, design)
    return {
        "population": design.population.index(axis["population"]),
        "structure": design.structure.index(axis["structure"]),
        "p": axis["p"],
        "rho": axis["rho"] if design.takes(cells[0], "rho") else None,
        "component": axis["component"],
        "identified": axis["identified"],
        "eigenvalues": [f"{x:.4g}" if x >= 1 else f"{x:.3g}" for x in values],
        "rows": needed,
        "source": source,
        "cells": [_cell(row, own, edges) for row, own in zip(rows, angles, strict=True)],
    }


def _cell(row: Row, angles: Array, edges: Array) -> list[Any]:
    """Return a cell's figures, its histogram in thousandths, and its twenty typical angles."""
    figures = [None if np.isnan(row[key]) else round(row[key], d) for key, d in DECIMALS.items()]
    angles = np.sort(angles[~np.isnan(angles)]).astype(float)
    counts = np.diff(np.searchsorted(angles, edges[1:], side="right"), prepend=0)
    shares = np.rint(1000 * counts / len(angles)).astype(int)
    # The middle angle of each twentieth of the samples.
    typical = angles[np.arange(1, 40, 2) * len(angles) // 40]
    return [row["n"], *figures, shares.tolist(), typical.round(1).tolist()]


def rows_needed(series: list[Row], design: Design) -> tuple[str, str]:
    """Give the rows that an axis needs, and the source: its `series` in rising n, or theory."""
    if not series[0]["identified"]:
        return "no finite n", "the eigenvalue is tied †"
    sizes = [row["n"] for row in series]
    short = [row["n"] for row in series if row["p_stable"] < TARGET]
    if not short:
        return f"{sizes[0]:,} or fewer", "from the simulation"
    if short[-1] < sizes[-1]:
        enough = sizes[sizes.index(short[-1]) + 1]
        return f"{short[-1]:,} to {enough:,}", "from the simulation"
    predicted = _predicted(series[0], design)
    if sizes[-1] < predicted < np.inf:
        caveat = ", often too few" if design.matrix == "correlation" else ""
        return f"about {predicted:,.0f}", f"from first-order theory{caveat}"
    return f"over {sizes[-1]:,}", "from the simulation"


def _predicted(axis: Row, design: Design) -> float:
    """Return theory's answer to two figures, or infinity if it has none."""
    population, rows = axis["population"], None
    # A user's population need not have its structure's axes, and t may lack fourth moments.
    if not design.is_built_in("population", population) or (population == "t" and design.df <= 4):
        return np.inf
    cov = design.covariance(axis["structure"], axis["p"], axis["rho"])
    if population != "normal":
        values = np.clip(1000 * design.replicates, 100_000, MOMENT_VALUES)  # less in a quick build
        rows = design.sample(population, cov, int(values) // len(cov), design.seed)
    # As in a diagnosis, sin θ cos θ in place of sin θ makes the theory exact for a close pair.
    square = max(design.min_cosine**2, 0.5)
    chances = predict_stability(
        cov,
        SIZES,
        component=axis["component"],
        matrix=design.matrix,
        rows=rows,
        min_cosine=np.sqrt(1 - square * (1 - square)),
    )
    size = np.interp(TARGET, np.maximum.accumulate(chances), SIZES, right=np.inf)
    return float(f"{size:.2g}")
