"""Everything that the book reports about the Swiss Army data.

With the rows at hand it is computed. Without them it is read from data/derived, where
`pcastab derive` keeps the same figures for the default parameters.
"""

import json
from functools import lru_cache, partial
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pcastab
from pcastab import datasets, metrics
from pcastab._support import checks
from pcastab._support.files import has_form, require_ours, write_text
from pcastab.eigen import MATRICES, Array, Eigenpairs
from pcastab.resampling import MAX_RESAMPLES, bootstrap
from pcastab.selection.select import METHODS
from pcastab_book.paths import DERIVED

FILE = "swiss.json"
NAMES = {"male": "men", "female": "women"}
PAPER_RESAMPLES = 1000
# The two ways to apply eq. 8 to a resample: whole, or with the sample's standard error.
READINGS = ("plain", "held")
STATISTICS = ("mean", "lower", "upper")
# As wide as the three standard errors that the ledger allows every other claim.
_RANGE = (0.00135, 0.99865)
_KEYS = ["sex", "component", "reading", "statistic"]

# As the paper prints them.
PRINTED_SPHERICITY = (0.8, 0.9)
PRINTED_P_VALUES = (0.003, 0.068, 0.304)  # men's skewness, women's skewness and kurtosis
PRINTED_TABLE_2 = {
    ("male", 1): (0.19, 0.15, 0.29),
    ("male", 2): (0.28, 0.18, 0.48),
    ("female", 1): (1.06, 0.33, 3.46),
    ("female", 2): (0.72, 0.33, 1.94),
}
PRINTED_ABOVE_ONE, PRINTED_WIDTHS = 0.31, 27


class Soldiers:
    """What is known of one table, its rows aside.

    Attributes
    ----------
    n : int
        Number of rows.
    covariance : DataFrame
        The sample covariance matrix, labelled by measurement.
    sample : Eigenpairs
        The PCA of the chosen matrix.
    normality : dict
        Mardia's figures, with and without the small-sample corrections, and Henze–Zirkler's.
    values, overlaps, angles : ndarray
        The eigenvalues of each resample, the 2 × 2 cosines of its leading axes with the sample's,
        and the degrees between those axes, as in `Bootstrap`.
    loading_interval : ndarray of shape (2, p, 2)
        Lower and upper 95% percentile limits of the first two axes.
    counts : dict
        The number of components under each method of `select_components`.
    diagnosis : DataFrame
        The `components` table of `diagnose`.
    """

    def __init__(self, figures: dict[str, Any], matrix: str) -> None:
        self.n, self.normality, self.counts = figures["n"], figures["normality"], figures["counts"]
        self.covariance = _from_lines(figures["covariance"])
        self.sample = Eigenpairs(*pcastab.population_axes(self.covariance, matrix)[:2])
        self.values = _from_lines(figures["values"]).to_numpy()
        self.overlaps = _from_lines(figures["overlaps"]).to_numpy().reshape(-1, 2, 2)
        self.angles = metrics.to_angle(np.diagonal(self.overlaps, axis1=1, axis2=2))
        self.loading_interval = np.array(figures["loading_interval"])
        self.diagnosis = _from_lines(figures["diagnosis"])


class Findings:
    """The two tables' figures, and the settings that made them.

    `table_2` has a row for each sex, component, reading and statistic of the ratio ("mean",
    "lower", "upper", "above_one"), and one ("both", 1, ..., "widths") for how many times wider
    the women's interval is. Its `value` and `mcse` come from `long_run` resamples; `low` and
    `high` bound what 99.7% of runs of the paper's size would give.

    `comparison` holds what `compare` finds between the sexes, for "PC1", "PC2" and their "Plane".
    """

    def __init__(self, summary: dict[str, Any], *, from_rows: bool) -> None:
        settings, self.from_rows = summary["settings"], from_rows
        self.matrix, self.min_cosine = settings["matrix"], settings["min_cosine"]
        self.resamples, self.long_run = settings["resamples"], settings["long_run"]
        self.seed = settings["seed"]
        self.soldiers = {sex: Soldiers(summary["soldiers"][sex], self.matrix) for sex in NAMES}
        self.table_2 = pd.DataFrame(summary["table_2"]).set_index(_KEYS).sort_index()
        self.comparison = _from_lines(summary["comparison"])

    @property
    def source(self) -> str:
        """The sentence that tells a reader where these figures come from."""
        settings = f"{self.resamples:,} resamples, seed {self.seed}, cut-off {self.min_cosine}"
        if self.from_rows:
            return f"The Swiss Army figures here were computed from the rows ({settings})."
        return (
            "The Swiss Army rows were not at hand, so the figures about them here are the stored "
            f"ones, derived from the rows earlier ({settings}), whatever the book's parameters."
        )


def findings(
    *,
    matrix: str = "correlation",
    resamples: int = 1000,
    min_cosine: float = metrics.MIN_COSINE,
    seed: int = 0,
) -> Findings:
    """Analyse both tables or, if their rows cannot be had, read the stored analysis.

    Show `source` wherever the figures appear: the stored ones keep their own `resamples`,
    `min_cosine` and `seed`. They exist for the correlation matrix only.
    """
    checks.one_of("matrix", matrix, MATRICES)
    if datasets.swiss_heads_available():
        return Findings(_analyse(matrix, resamples, min_cosine, seed), from_rows=True)
    found = stored()
    if matrix != found.matrix:
        raise ValueError(f"A {matrix} PCA needs the Swiss Army rows. {datasets.how_to_obtain()}")
    return found


def stored(folder: Path = DERIVED) -> Findings:
    return Findings(json.loads((folder / FILE).read_bytes()), from_rows=False)


def derive(folder: Path = DERIVED) -> None:
    """Store the analysis of the rows at the default parameters."""
    require_ours(folder / FILE, has_form(r'(?s)\{\n "settings": .*"soldiers": .*'))
    summary = _analyse("correlation", PAPER_RESAMPLES, metrics.MIN_COSINE, seed=0)
    write_text(folder / FILE, json.dumps(summary, indent=1) + "\n")


def beside_printed(found: Findings) -> pd.DataFrame:
    """Set our bootstrap figures beside all the `printed` ones, each with its `name`.

    A printed figure `fits` if a run of the paper's size could give one that rounds to it.
    """
    rows = [
        (sex, component, statistic, f"{NAMES[sex].title()}, PC{component}, {statistic}", x, 0.005)
        for (sex, component), values in PRINTED_TABLE_2.items()
        for statistic, x in zip(STATISTICS, values, strict=True)
    ]
    rows += [
        ("both", 1, "widths", "Width, women ÷ men", PRINTED_WIDTHS, 0.5),
        ("female", 1, "above_one", "Women, PC1, share above 1", PRINTED_ABOVE_ONE, 0.005),
        *(("male", k, "above_one", f"Men, PC{k}, share above 1", 0, 0) for k in (1, 2)),
    ]
    columns = ["sex", "component", "statistic", "name", "printed", "rounding"]
    table = pd.DataFrame(rows, columns=columns).merge(found.table_2.reset_index())
    return table.eval("fits = low - rounding <= printed <= high + rounding")


def beside_table_2(found: Findings) -> pd.DataFrame:
    """Return Table 2's rows of `beside_printed`, by sex, component, reading and statistic."""
    return beside_printed(found).query("statistic in @STATISTICS").set_index(_KEYS).sort_index()


@lru_cache(maxsize=1, typed=True)  # the chapter's checks ask again for what it has just computed
def _analyse(matrix: str, resamples: int, min_cosine: float, seed: int) -> dict[str, Any]:
    """Return the figures as they are stored, in plain values."""
    import pingouin  # slow to import, and the stored figures do without it

    resamples = checks.whole("resamples", resamples, 1, MAX_RESAMPLES)
    seed = checks.whole("seed", seed, 0)
    long_run = int(np.clip(50 * resamples, 10 * PAPER_RESAMPLES, MAX_RESAMPLES))
    tables = {sex: datasets.load_swiss_heads(sex) for sex in datasets.SEXES}
    settings: dict[str, Any] = {"matrix": matrix, "resamples": resamples, "min_cosine": min_cosine}
    soldiers = {}
    for sex, rows in tables.items():
        resampled = bootstrap(rows, matrix, resamples=resamples, rng=seed)
        diagnosis = pcastab.diagnose(rows, **settings, rng=seed)
        select = partial(pcastab.select_components, rows, matrix=matrix, rng=seed)
        statistic, p_value, _ = pingouin.multivariate_normality(rows)
        soldiers[sex] = {
            "n": len(rows),
            "covariance": _to_lines(rows.cov()),
            "values": _to_lines(resampled.values.round(6)),
            "overlaps": _to_lines(resampled.overlaps.reshape(-1, 4).round(6)),
            "normality": {
                "mardia": pcastab.mardia(rows)._asdict(),
                "corrected": pcastab.mardia(rows, small_sample=True)._asdict(),
                "henze_zirkler": {"statistic": statistic, "p": p_value},
            },
            "loading_interval": np.quantile(resampled.vectors, [0.025, 0.975], axis=0).tolist(),
            "counts": {method: int(select(method=method).n_components) for method in METHODS},
            "diagnosis": _to_lines(diagnosis.components),
        }
    both = pd.concat(rows.assign(sex=sex) for sex, rows in tables.items())
    sexes = pcastab.compare(both, by="sex", n_components=2, **settings, rng=seed)
    comparison = pd.concat([sexes.components, sexes.spaces]).set_axis(["PC1", "PC2", "Plane"])
    return {
        "settings": settings | {"long_run": long_run, "seed": seed},
        "soldiers": soldiers,
        "table_2": _table_2(tables, matrix, long_run, np.random.default_rng(seed)),
        "comparison": _to_lines(comparison[["angle", "chance_angle", "comparable", "p_value"]]),
    }


def _table_2(
    tables: dict[str, pd.DataFrame], matrix: str, long_run: int, rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Summarise a long bootstrap, and a thousand runs of the paper's size drawn from it."""
    found = {}
    for sex, rows in tables.items():
        pool = bootstrap(rows, matrix, resamples=long_run, axes=1, rng=rng)
        runs = rng.integers(long_run, size=(1000, PAPER_RESAMPLES))
        plain = metrics.ratios(pool.values, len(rows))[:, :2]
        held = plain * pool.sample.values[:2] / pool.values[:, :2]
        for reading, ratios in zip(READINGS, (plain, held), strict=True):
            for component, ratio in enumerate(ratios.T, start=1):
                # Entry 0 is the long run's own figure; the rest are those of the short runs.
                both = np.column_stack([_statistics(ratio), _statistics(ratio[runs])])
                for name, figures in zip([*STATISTICS, "above_one"], both, strict=True):
                    found[sex, component, reading, name] = figures
    for reading in READINGS:
        men, women = (found[s, 1, reading, "upper"] - found[s, 1, reading, "lower"] for s in tables)
        found["both", 1, reading, "widths"] = women / men
    table = []
    for key, figures in found.items():
        value, short_runs = figures[0], figures[1:]
        mcse = short_runs.std() * (PAPER_RESAMPLES / long_run) ** 0.5
        low, high = np.quantile(short_runs, _RANGE)
        table.append(dict(zip(_KEYS, key, strict=True), value=value, mcse=mcse, low=low, high=high))
    return table


def _statistics(ratios: Array) -> Array:
    lower, upper = np.quantile(np.sort(ratios), [0.025, 0.975], axis=-1)
    return np.array([ratios.mean(axis=-1), lower, upper, (ratios > 1).mean(axis=-1)])


def _to_lines(table: pd.DataFrame | Array) -> list[str]:
    """Write a table as lines of CSV, which unlike JSON can hold NaN and infinity."""
    return pd.DataFrame(table).to_csv().splitlines()


def _from_lines(lines: list[str]) -> pd.DataFrame:
    return pd.read_csv(StringIO("\n".join(lines)), index_col=0)
