"""Pieces of the figures that show a simulation study, a panel for each few cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pcastab.eigen import Array
from pcastab.plots.style import INK, PAGE_WIDTH, colour, label

MARKERS = "os^D"
DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
SHADES = ("#3B0F70", "#B73779", "#E8812B")  # dark to light, for the levels of a number
NOT_IDENTIFIED = "#ECECEC"


def spread(levels: Sequence[Any], count: int = 3) -> list[Any]:
    """Pick at most `count` evenly placed levels, with both ends.

    Examples
    --------
    >>> spread([30, 50, 100, 150, 200, 500])
    [30, 100, 500]
    """
    places = np.linspace(0, len(levels) - 1, min(count, len(levels)))
    return [levels[int(place)] for place in places]


def name(level: str) -> str:
    """Return a printed name in which a user's dollar signs do not start a formula."""
    return label(level).replace("$", r"\$")


def panels(rows: int, columns: int, height: float, *, share: bool = True) -> tuple[Figure, Any]:
    """Make a grid of page width, with rows `height` inches tall and room for a legend."""
    size = (PAGE_WIDTH, rows * height + 0.8)
    return plt.subplots(rows, columns, figsize=size, sharex=share, sharey=share, squeeze=False)


def title(ax: Axes, text: str, *, identified: bool = True) -> None:
    """Title a panel. An axis that is not identified gets a grey ground and says so."""
    ax.set_title(text if identified else f"{text}\n(not identified)", fontsize=9)
    if not identified:
        ax.set_facecolor(NOT_IDENTIFIED)


def legend(fig: Figure, columns: int = 4) -> None:
    """Put one legend above the panels, with each label once."""
    entries = {
        text: handle
        for ax in fig.axes
        for handle, text in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    if entries:
        fig.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def look(
    structure: str, population: str, structures: Sequence[str], populations: Sequence[str]
) -> dict[str, Any]:
    """Style a line: colour and marker tell the structure, and dashes the population."""
    place = populations.index(population)
    return {
        "color": colour(structure),
        "marker": MARKERS[structures.index(structure)],
        "markerfacecolor": "white" if place else None,
        "linestyle": DASHES[place],
        "linewidth": 1.2,
    }


def key(ax: Axes, structures: Sequence[str], populations: Sequence[str]) -> None:
    """Add the legend entries that explain `look`."""
    for structure, marker in zip(structures, MARKERS, strict=False):
        ax.plot([], [], marker, color=colour(structure), label=name(structure))
    for population, dashes in zip(populations, DASHES, strict=False):
        ax.plot([], [], color=INK, linestyle=dashes, linewidth=1.2, label=name(population))


def ratio_axis(ax: Axes, low: float, high: float) -> None:
    """Put the eq. 8 ratio on a log scale, with a dotted line at 1."""
    ticks = [0.05, 0.1, 0.2, 0.5, 1, 2, 5]
    ax.set_xscale("log")
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.minorticks_off()
    ax.set_xlim(low, high)
    ax.axvline(1, color=INK, linestyle=":", linewidth=1)


def ridges(ax: Axes, x: Array, densities: Mapping[str, Mapping[str, Array]]) -> None:
    """Stack densities from the top down: a ridge for each key, and on it a curve a population.

    Each ridge is scaled to its own highest point.
    """
    floors = range(len(densities) - 1, -1, -1)
    for floor, curves in zip(floors, densities.values(), strict=True):
        peak = max(curve.max() for curve in curves.values())
        for dashes, (population, curve) in zip(DASHES, curves.items(), strict=False):
            y, ink = floor + 0.88 * curve / peak, colour(population)
            if dashes == "-":
                # Half the points of fill_between, and so a smaller SVG.
                outline = np.r_[x[0], x, x[-1]], np.r_[floor, y, floor]
                ax.fill(*outline, color=ink, alpha=0.25, linewidth=0)
            ax.plot(x, y, color=ink, linestyle=dashes, linewidth=1.1, label=name(population))
    ax.set_yticks(np.array(floors) + 0.3, list(densities))
    ax.set_ylim(-0.05, len(densities))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def heat_map(ax: Axes, shares: pd.DataFrame, identified: NDArray[np.bool_]) -> None:
    """Draw a table of probabilities as percentages, first row lowest, grey where not identified."""
    shades = plt.get_cmap("YlGnBu").with_extremes(under=NOT_IDENTIFIED)
    values = np.where(identified, shares, -1)
    ax.pcolormesh(values, vmin=0, vmax=1, cmap=shades, edgecolor="white", linewidth=0.5)
    if max(shares.shape) <= 8:
        for (row, column), share in np.ndenumerate(shares):
            ink = "white" if values[row, column] > 0.55 else INK
            place = (column + 0.5, row + 0.5)
            ax.text(
                *place,
                f"{100 * share:.0f}",
                size=8,
                color=ink,
                ha="center",
                va="center",
                in_layout=False,
            )
    for axis, ticks in ((ax.xaxis, shares.columns), (ax.yaxis, shares.index)):
        shown = spread(range(len(ticks)), 6)
        axis.set_ticks(np.add(shown, 0.5), [f"{ticks[place]:.4g}" for place in shown])
    ax.tick_params(length=0, labelsize=8)
    ax.spines[:].set_visible(False)
