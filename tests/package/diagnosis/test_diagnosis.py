"""`diagnose` on tables whose right answer is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from pcastab import covariance, diagnose, pca, population_axes, sample


def normal(n, variances, seed=0):
    return np.random.default_rng(seed).normal(size=(n, len(variances))) * np.sqrt(variances)


def quick(table, matrix="covariance", **options):
    return diagnose(table, matrix=matrix, resamples=200, **options)


def mostly(holds, seeds=30):
    return np.mean([holds(seed) for seed in range(seeds)]) >= 0.9


def notes(result):
    return " ".join(result.notes)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
def test_swiss_verdicts(swiss_rows, matrix):
    assert diagnose(swiss_rows["male"], matrix=matrix).components.loc[1, "stable"]
    assert not diagnose(swiss_rows["female"], matrix=matrix).components["stable"][:2].any()


def test_loading_intervals_do_not_span_zero_through_flips():
    # With loadings of equal size and both signs, no rule of orientation keeps the sign steady.
    rows = sample("normal", covariance("cs", 6, 0.6), 200, rng=0) * [1, -1, 1, -1, 1, -1]
    result = quick(rows, "correlation")
    low, high = result.loadings_low[1], result.loadings_high[1]
    assert (low * high > 0).all() and result.loadings[1].between(low, high).all()


def test_pure_noise_has_nothing_retained_and_nothing_stable():
    def holds(seed):
        result = quick(normal(100, [1] * 10, seed), "correlation")
        verdicts = result.components[["stable", "group_stable"]]
        return result.n_components == 0 and not verdicts.any(axis=None)

    assert mostly(holds)


def test_axes_that_swap_form_one_unstable_group():
    rows = np.repeat([[1.05, 0], [-1.05, 0], [0, 1], [0, -1]], 5, axis=0)
    found = quick(np.random.default_rng(0).permutation(rows)).components
    assert not found["stable"].any() and found["group"].tolist() == [1, 1]


def test_the_gap_above_counts_and_the_plane_is_stable():
    def holds(seed):
        second = quick(normal(300, [10, 9.9, 1, 1], seed)).components.loc[2]
        mixed = not second["stable"] and second["group"] == 1 and second["group_stable"]
        return mixed and second["ratio"] < 0.2 and second["rows_needed"] == np.inf

    assert mostly(holds)


def test_a_group_may_end_past_the_listed_components():
    result = quick(normal(500, [30, 6, 6, 1, 1, 1]))
    assert result.groups[["first", "last", "stable"]].values.tolist() == [
        [1, 1, True],
        [2, 3, True],
    ]
    assert result.loadings.shape == (6, 2) and result.angles.shape == (200, 2)


@pytest.mark.parametrize(
    ("rows", "values", "n"),
    [
        ([[1, 2, 5], [2, 1, 5], [3, 4, 5], [4, 3, 5]], [1.6, 0.4], 4),
        ([[1, 2], [2, 1], [3, 4], [4, 3], [np.nan, 5]], [1.6, 0.4], 4),
        ([[1, 0, 0, 1, 2], [0, 1, 0, 2, 1], [0, 0, 1, 4, 4]], [23 / 7, 12 / 7], 3),
    ],
)
def test_tiny_tables_have_exact_eigenvalues_and_nothing_stable(rows, values, n):
    result = diagnose(rows)
    assert_allclose(result.eigenvalues, values)
    assert result.n == n and not result.components["stable"].any()
    assert np.isnan(result.components["ratio"].iloc[-1])


def test_a_column_constant_within_resamples_is_named():
    table = pd.DataFrame(normal(20, [1, 1, 1])).assign(rare=np.eye(20)[0])
    result = quick(table, "correlation")
    assert "Constant within some resamples" in notes(result) and "“rare”" in notes(result)
    assert np.isfinite(result.bootstrap.vectors).all() and np.isfinite(result.angles).all()


def test_a_dominant_column_is_stable_but_not_a_component():
    result = quick(normal(200, [100, 1, 1]))
    assert result.n_components == 0 and result.components.loc[1, "stable"]
    assert "“x1” dominates" in notes(result)
    assert "dominates" not in notes(quick(sample("normal", covariance("cs", 3, 0.8), 200, rng=0)))


def test_a_label_that_explains_a_component_is_named():
    rng = np.random.default_rng(0)
    site = rng.integers(2, size=120)
    table = pd.DataFrame(normal(120, [1] * 4) + 4 * site[:, None])
    table = table.assign(site=np.array(["a", "b"])[site], coin=rng.choice(["h", "t"], 120))
    result = quick(table, "correlation")
    share = np.corrcoef(site, result.scores[:, 0])[0, 1] ** 2
    assert f"“site” explains {share:.0%} of PC1" in notes(result)
    assert "“coin” explains" not in notes(result)


def test_independent_series_are_not_called_stable():
    def holds(seed):
        rows = lfilter([1], [1, -0.8], normal(200, [1] * 10, seed), axis=0)
        return not quick(rows, "correlation").components["stable"].any()

    assert mostly(holds, seeds=20)


def test_the_printed_seed_repeats_the_result():
    rows = normal(60, [4, 2, 1])
    first = quick(rows, rng=None)
    pd.testing.assert_frame_equal(first.components, quick(rows, rng=first.seed).components)
    assert not np.array_equal(first.angles, quick(rows, rng=first.seed + 1).angles)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
def test_offset_and_unit_change_no_verdict(matrix):
    rows = sample("normal", covariance("ar1", 5, 0.6), 80, rng=0)
    plain, shifted = quick(rows, matrix), quick(rows + 1e9, matrix)
    assert_allclose(shifted.eigenvalues, plain.eigenvalues, atol=1e-6)
    for other in (shifted, quick(rows * 1e-40, matrix)):
        assert_allclose(other.components["p_stable"], plain.components["p_stable"], atol=1e-4)


def test_collinear_columns_add_no_eigenvalue():
    x = normal(50, [1, 1])
    assert len(quick(np.c_[x, x.sum(axis=1)]).eigenvalues) == 2
    assert quick(np.c_[x[:, 0], 2 * x[:, 0]]).components["stable"].tolist() == [True]


def test_a_strong_spike_in_a_wide_table_is_stable():
    found = quick(normal(50, [150] + [1] * 199)).components
    assert found["stable"][:2].tolist() == [True, False]


def test_a_stricter_cut_off_lowers_the_chance_and_needs_more_rows():
    rows = normal(200, [4, 2, 1])
    first = pd.DataFrame(quick(rows, min_cosine=c).components.loc[1] for c in (0.9, 0.97, 0.999))
    assert first["stable"].tolist() == [True, True, False]
    assert (
        first["p_stable"].is_monotonic_decreasing and first["rows_needed"].is_monotonic_increasing
    )


@pytest.mark.parametrize("rho", [0.15, 0.5])
def test_rows_needed_from_a_long_table_is_enough_and_no_more(rho):
    cov = covariance("ar1", 4, rho)
    needed = quick(sample("normal", cov, 50_000, rng=0)).components.loc[1, "rows_needed"]
    fresh = sample("normal", cov, int(needed), rng=1, size=2000)
    axes = np.linalg.eigh([np.cov(rows.T) for rows in fresh]).eigenvectors[..., -1]
    assert 0.93 <= np.mean(abs(axes @ population_axes(cov).vectors[:, 0]) >= 0.95) <= 0.97


def test_the_gap_of_two_correlated_columns_is_fishers_z():
    rows = sample("normal", [[1, 0.3], [0.3, 1]], 5000, rng=0)
    gap = quick(rows).components.loc[1, "gap_score"]
    assert gap == pytest.approx(np.arctanh(np.corrcoef(rows.T)[0, 1]) * np.sqrt(4997), rel=0.05)


@given(
    n=st.integers(3, 40),
    p=st.integers(2, 12),
    seed=st.integers(0, 999),
    matrix=st.sampled_from(["covariance", "correlation"]),
    min_cosine=st.floats(0.01, 0.99999),
)
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_every_result_is_coherent(n, p, seed, matrix, min_cosine):
    rng = np.random.default_rng(seed)
    rows = rng.standard_t(3, size=(n, p)) @ rng.normal(size=(p, p)) ** 3
    result = diagnose(rows, matrix=matrix, resamples=50, min_cosine=min_cosine)
    found = result.components
    assert len(found) == max(result.n_components, 2)
    assert found.drop(columns=["ratio", "eigenvalue_low", "eigenvalue_high"]).notna().all(axis=None)
    outside = (result.loadings < result.loadings_low) | (result.loadings > result.loadings_high)
    assert not outside.any(axis=None)
    assert result.loadings_low.isna().any().equals(found["eigenvalue_low"].isna())
    assert found["p_stable"].between(0, 1).all()
    assert found["stable"].equals(found["p_stable"] >= result.threshold)
    for name in ("eigenvalue", "rows_needed"):
        assert not found.eval(f"{name} < {name}_low or {name} > {name}_high").any()
    groups = result.groups.loc[found["group"]].set_axis(found.index)
    spaces = result.groups.query("last > first")
    assert spaces["stable"].equals(spaces["p_stable"] >= result.group_threshold)
    assert ((groups["first"] <= found.index) & (found.index <= groups["last"])).all()
    assert (groups["first"] == groups["last"])[found["stable"]].all()


def nearly_singular(kind, n, rng):
    if kind == "percentages":
        amounts = rng.lognormal(0, 0.3, (n, 6)) * [8, 3, 2, 1, 1, 1]
        return (100 * amounts / amounts.sum(axis=1, keepdims=True)).round(3)
    bands = np.exp(-(((np.linspace(0, 1, 40) - [[0.2], [0.5], [0.8]]) / 0.2) ** 2))
    return rng.normal(size=(n, 3)) * [2, 5, 2] @ bands + 1e-4 * rng.normal(size=(n, 40))


@pytest.mark.parametrize("kind", ["percentages", "spectra"])
def test_eigenvalues_near_zero_do_not_inflate_the_rows_needed(kind):
    rng = np.random.default_rng(0)
    first = quick(nearly_singular(kind, 200, rng), "correlation").components.loc[1]
    assert first["stable"] and first["rows_needed"] < 600
    axis = pca(nearly_singular(kind, 20_000, rng), "correlation").vectors[:, 0]
    fresh = [nearly_singular(kind, int(first["rows_needed"]), rng) for _ in range(200)]
    assert np.mean(abs(pca(fresh, "correlation").vectors[..., 0] @ axis) >= 0.95) > 0.87


@pytest.mark.parametrize("bad", [{"resamples": 5}, {"min_cosine": 1}, {"matrix": "cov"}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        diagnose(normal(10, [1, 1]), **bad)
