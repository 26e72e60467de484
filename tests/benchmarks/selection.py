"""How often each rule of `select_components` counts right, and how often noise fools it.

python tests/benchmarks/selection.py [tuning] [fresh] [hard] [noise] [--tables 400]

The default rule was developed on the "tuning" designs. The "fresh" ones were written afterwards.
The "hard" ones are of kinds on which it can count too many.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from timing import print_table

from pcastab.selection.select import METHODS, select_components
from pcastab.tables.prepare import prepare

HORN_DRAWS = 399  # more would only slow the benchmark; the default rule keeps its own default


def spiked(rng, design):
    """0 to 3 random axes, each 3 to 8 times as strong as the detection threshold √(p/n)."""
    n, p, k = rng.choice([40, 80, 150, 300]), rng.choice([10, 20, 40, 80]), rng.integers(4)
    axes = np.linalg.qr(rng.normal(size=(p, k))).Q
    strengths = np.sqrt(p / n) * rng.uniform(3, 8, k)
    if design == "dominant" and k:
        strengths[0] = max(strengths[0], p * rng.uniform(0.5, 3))
    deviations = np.exp(rng.uniform(-0.7, 0.7, p)) if design == "uneven noise" else 1
    signal = rng.normal(size=(n, k)) * np.sqrt(strengths) @ axes.T
    return signal + rng.normal(size=(n, p)) * deviations, k


def questionnaire(rng, *, answers=None):
    """1 to 5 correlated traits, each measured by 4 to 8 items that load 0.5 to 0.8 on it."""
    n, k, items = rng.choice([120, 250, 500]), rng.integers(1, 6), rng.integers(4, 9)
    shared = rng.choice([0, 0.3, 0.6])
    traits = shared**0.5 * rng.normal(size=(n, 1)) + (1 - shared) ** 0.5 * rng.normal(size=(n, k))
    loadings = rng.uniform(0.5, 0.8, k * items)
    table = traits.repeat(items, axis=1) * loadings
    table += rng.normal(size=table.shape) * np.sqrt(1 - loadings**2)
    return (table if answers is None else np.digitize(table, answers)), k


def loaded(rng, n, p, k, *, size=False, source="normal"):
    """k factors with loadings of ±0.3 to ±0.8, in uneven noise; perhaps the first is size."""
    loadings = rng.uniform(0.3, 0.8, (k, p)) * rng.choice([-1, 1], (k, p))
    if size:
        loadings[:1] = rng.uniform(1.5, 3, p)
    sources = NOISE[source](rng, n, k + p)
    table = sources[:, :k] @ loadings + sources[:, k:] * rng.uniform(0.6, 1.2, p)
    return table * 10 ** rng.uniform(-1, 2, p), k


def body(rng, **options):
    return loaded(
        rng, rng.choice([60, 200, 600]), rng.choice([12, 18, 30]), rng.integers(5), **options
    )


def autoregressive(rng, n, p):
    return lfilter([0.6], [1, -0.8], rng.normal(size=(n + 50, p)), axis=0)[50:]


def crowded(rng):
    """So many factors that smaller fits leave some columns with no noise at all."""
    n, p = rng.choice([400, 3000]), rng.choice([9, 15, 21])
    k = p // 2 - rng.integers(2)
    loadings = rng.uniform(-2, 2, (k, p))
    return rng.normal(size=(n, k)) @ loadings + rng.normal(size=(n, p)) * rng.uniform(0.3, 1, p), k


def hidden_series(rng):
    """Strong factors with no memory, over noise that has one."""
    n, p, k = rng.choice([80, 250]), rng.choice([8, 16, 32]), rng.integers(1, 4)
    return rng.normal(size=(n, k)) @ rng.uniform(-4, 4, (k, p)) + autoregressive(rng, n, p), k


NOISE = {
    "normal": lambda rng, n, p: rng.normal(size=(n, p)),
    "exponential": lambda rng, n, p: rng.exponential(size=(n, p)),
    "lognormal": lambda rng, n, p: rng.lognormal(size=(n, p)) / 2.16,
    "t, 3 df": lambda rng, n, p: rng.standard_t(3, (n, p)) / 3**0.5,
    "multivariate t, 5 df": lambda rng, n, p: (
        rng.normal(size=(n, p)) * np.sqrt(3 / rng.chisquare(5, (n, 1)))
    ),
    "AR(0.8) series": autoregressive,
    "random walks": lambda rng, n, p: rng.normal(size=(n, p)).cumsum(axis=0),
}
DESIGNS = {
    "tuning": {
        design: lambda rng, design=design: spiked(rng, design)
        for design in ("equal", "dominant", "uneven noise")
    },
    "fresh": {
        "questionnaire": questionnaire,
        "five-point answers": lambda rng: questionnaire(rng, answers=[-1.3, -0.5, 0.4, 1.2]),
        "no dominant factor": body,
        "size and shape": lambda rng: body(rng, size=True),
        "size, skewed": lambda rng: body(rng, size=True, source="exponential"),
        "multivariate t": lambda rng: body(rng, source="multivariate t, 5 df"),
        "size, p > n": lambda rng: loaded(
            rng, rng.choice([25, 50]), rng.choice([100, 250]), rng.integers(5), size=True
        ),
    },
    "hard": {"many factors": crowded, "hidden series": hidden_series},
}


def counts(table, methods, rng):
    table = prepare(table)
    options = {"parallel": {"draws": HORN_DRAWS}}
    return {
        m: select_components(table, m, rng=rng, **options.get(m, {})).n_components for m in methods
    }


def accuracy(name, tables, rng):
    records = []
    for design, draw in DESIGNS[name].items():
        for _ in range(tables):
            table, k = draw(rng)
            errors = {method: found - k for method, found in counts(table, METHODS, rng).items()}
            records.append({"design": design, "rows": len(table)} | errors)
    errors = pd.DataFrame(records)
    groups = [*errors.groupby("design", sort=False), ("all", errors)]
    if name == "tuning":
        groups += [(f"n = {n}", group) for n, group in errors.groupby("rows")]
    rows = []
    for design, group in groups:
        ours, horn = group["sequential"].ne(0), group["parallel"].ne(0)
        ratio = ours.mean() / horn.mean()
        mcse = (ours - ratio * horn).sem() / horn.mean()  # the delta method, on paired tables
        right = [f"{group[method].eq(0).mean():.3f}" for method in METHODS]
        too_many = f"{group['sequential'].gt(0).mean():.3f}"
        rows.append([design, *right, too_many, f"{ratio:.2f} ± {mcse:.2f}"])
    header = ["design", *METHODS, "default: too many", "errors, default ÷ Horn"]
    print_table(f"Share of right counts: {name} designs, {tables} tables each", header, rows)


def false_alarms(tables, rng):
    shapes = [(30, 5), (200, 10), (100, 40), (30, 120)]
    rows = []
    for name, draw in NOISE.items():
        rows.append([name])
        for n, p in shapes:
            found = [counts(draw(rng, n, p), ["sequential"], rng) for _ in range(tables)]
            rows[-1].append(f"{np.mean([each['sequential'] > 0 for each in found]):.3f}")
    title = f"Share of {tables} noise tables in which the default finds a component"
    print_table(title, ["noise", *(f"{n} × {p}" for n, p in shapes)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*DESIGNS, "noise"])
    parser.add_argument("--tables", type=int, default=400)
    args = parser.parse_args()
    for part in args.parts:
        generator = np.random.default_rng(list(part.encode()))
        if part == "noise":
            false_alarms(args.tables, generator)
        else:
            accuracy(part, args.tables, generator)
