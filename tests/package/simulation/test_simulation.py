"""The engine against a plain loop and closed forms, and its promise of identical results."""

import sys

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, stats

import pcastab
from pcastab._support import progress
from pcastab.populations import Population
from pcastab.simulation import engine, run, shortcuts
from pcastab.simulation.design import Cell, Design

OWN = np.array([[9, 2, 0, 1], [2, 4, 1, 0], [0, 1, 1, 0.2], [1, 0, 0.2, 2]])


def plain_loop(population, cov, n, matrix, replicates):
    """Measure one replicate at a time, with NumPy's samplers where it has them."""
    rng = np.random.default_rng(99)
    p = len(cov)
    scale = np.sqrt(np.diag(cov)) if matrix == "correlation" else np.ones(p)
    true = np.linalg.eigh(cov / np.outer(scale, scale))[1][:, ::-1]
    if population in ("normal", "t"):
        # The default method would let the signs of eigenvectors decide the draws.
        samples = rng.multivariate_normal(np.zeros(p), cov, (replicates, n), method="cholesky")
        if population == "t":
            samples *= np.sqrt(5 / rng.chisquare(7, (replicates, n, 1)))
    else:
        samples = pcastab.sample(population, cov, n, rng=rng, size=replicates)
    found = []
    for rows in samples:
        estimate = np.cov(rows.T) if matrix == "covariance" else np.corrcoef(rows.T)
        values, vectors = (part[..., ::-1] for part in np.linalg.eigh(estimate))
        cosines = np.abs((vectors * true).sum(axis=0))
        plane = linalg.subspace_angles(vectors[:, :2], true[:, :2]).max()
        ratios = values[:2] * np.sqrt(2 / n) / (values[:2] - values[1:3])
        angles = np.degrees([*np.arccos(cosines[:2]), plane])
        found.append([*angles, *ratios, (cosines[:2] ** 2).sum(), (cosines**2).sum()])
    return np.array(found)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
@pytest.mark.parametrize(
    ("population", "structure", "p", "rho", "n"),
    [
        ("normal", "ar1", 6, 0.5, 50),
        ("vale-maurelli", "toeplitz", 3, 0.9, 30),
        ("vale-maurelli", "ar1", 10, 0.7, 100),
        ("normal", "ar1", 4, 0.8, 6),
        ("normal", "toeplitz", 12, 0.2, 8),
        ("normal", "toeplitz", 7, 0.2, 7),
        ("t", "ar1", 5, -0.6, 40),
        ("independent", "toeplitz", 30, 0.1, 12),
        ("vale-maurelli", OWN, 4, 0, 25),
        ("independent", OWN, 4, 0, 25),
    ],
)
def test_engine_agrees_with_a_plain_loop(population, structure, p, rho, n, matrix):
    study = pcastab.simulate(population, structure, p, rho, n, matrix=matrix, replicates=4000)
    (cell,) = study
    loop = plain_loop(population, study.design.covariance(*cell[1:4]), n, matrix, 1000)
    ours = study.read(cell)
    for k, row in enumerate(study.summary().itertuples()):
        share = np.mean(np.cos(np.radians(loop[:, k])) >= 0.95)
        error = np.sqrt(max(share * (1 - share), 0.003) * (1 / 1000 + 1 / 4000))
        assert abs(row.p_stable - share) < 4 * error
    # Gₚ depends on an arbitrary basis of the null space when p > n.
    for column in range(6 if p > n else 7):
        assert stats.ks_2samp(ours[:, column], loop[:, column]).pvalue > 1e-5
    assert np.isnan(ours[:, 6]).all() == (p > n)


def assert_as_from_rows(cell, matrix, **options):
    """Compare a built-in estimator with NumPy's, which is given the same samples' rows."""
    by_numpy = {"covariance": np.cov, "correlation": np.corrcoef}[matrix]
    quick, plain = (
        pcastab.simulate(*cell, matrix=estimator, n_jobs=1, **options).replicates()
        for estimator in (matrix, lambda rows: by_numpy(rows.T))
    )
    angles, others = ["angle1", "angle2", "plane_angle"], ["ratio1", "ratio2", "g2", "gp"]
    assert_allclose(quick[angles], plain[angles], rtol=0, atol=1e-3)
    assert_allclose(quick[others], plain[others], rtol=1e-4, atol=1e-5)


@settings(max_examples=60)
@given(
    st.sampled_from(["normal", "vale-maurelli", "vale-maurelli", "t"]),
    st.sampled_from(["cs", "ar1", "toeplitz"]),
    st.sampled_from([2, 3, 5, 12, 20]),
    st.sampled_from([0, 0.1, 0.5, 0.9, 0.99, 0.9999]),
    st.sampled_from([3, 12, 20, 100, 2000]),
    st.sampled_from(["covariance", "correlation"]),
    st.sampled_from([(2, 7), (1, 1.5), (0, -1), (0, 0), (-3, 21)]),
)
def test_the_short_cuts_change_no_replicate(population, structure, p, rho, n, matrix, moments):
    cell, (skewness, kurtosis) = (population, structure, p, rho, n), moments
    try:
        Population.named(population, *moments).mixing(pcastab.covariance(structure, p, rho))
    except ValueError:
        reject()
    assert_as_from_rows(cell, matrix, replicates=30, skewness=skewness, excess_kurtosis=kurtosis)


@pytest.mark.parametrize("population", ["normal", "vale-maurelli"])
@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
@pytest.mark.parametrize("unit", [1e-25, 1, 1e25])
def test_the_short_cuts_keep_small_angles_in_any_unit(unit, matrix, population):
    assert_as_from_rows((population, OWN * unit**2, 4, 0, 50_000), matrix, replicates=5)


def test_tied_axis_follows_the_beta_law():
    table = pcastab.simulate("normal", "cs", [3, 6], 0.9, 500, replicates=20_000).summary()
    second = table.query("component == 2")
    assert not second.identified.any() and table.query("component == 1").identified.all()
    expected = stats.beta(0.5, (second.p - 2) / 2).sf(0.95**2)
    assert (abs(second.p_stable - expected) < 4 * second.mcse).all()


def test_default_grid_is_table_1():
    design = Design.checked({})
    assert (len(design.cells), design.replicates) == (1080, 5000)


@pytest.mark.parametrize("population", ["normal", "vale-maurelli", "independent", "t"])
def test_a_cell_is_the_same_alone_in_a_grid_and_on_two_workers(population, monkeypatch):
    cell = Cell(population, "ar1", 12, 0.5, 30)
    alone = pcastab.simulate(*cell, replicates=620, n_jobs=1).read(cell)
    monkeypatch.setattr(run, "WORTH_WORKERS", 0)
    grid = {"population": ["t", population], "p": [3, 12], "rho": [0.9, 0.5], "n": 30}
    assert_array_equal(pcastab.simulate(**grid, replicates=620, n_jobs=2).read(cell), alone)


@given(
    st.sampled_from(["normal", "vale-maurelli", "independent", "t"]),
    st.integers(2, 8),
    st.integers(3, 12),
    st.integers(2, 40),
    st.sampled_from(["covariance", "correlation"]),
)
def test_replicates_depend_on_no_batch_size_and_stay_in_range(population, p, n, count, matrix):
    cell = Cell(population, "ar1", p, 0.6, n)
    whole = pcastab.simulate(*cell, replicates=40, matrix=matrix).read(cell)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "PIECE_VALUES", 300)
        patch.setattr(shortcuts, "CHUNK_VALUES", 50)
        pieces = pcastab.simulate(*cell, replicates=count, matrix=matrix).read(cell)
    assert_allclose(pieces, whole[:count], rtol=1e-5, atol=1e-5)
    assert ((whole[:, :3] >= 0) & (whole[:, :3] <= 90)).all()
    assert (whole[:, 3] >= np.sqrt(2 / n) - 1e-6).all()
    assert np.isnan(whole[:, 4]).all() == (p == 2)


def test_no_progress_bar_goes_to_a_file(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    pcastab.simulate("normal", "cs", 3, 0.5, 30, replicates=10)
    pcastab.bootstrap(OWN, resamples=10)
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    pcastab.simulate("normal", "cs", 3, 0.5, 30, replicates=10)
    assert "Simulating" in capsys.readouterr().err


def test_seeds_and_blocks_give_different_draws():
    cell = Cell("normal", "cs", 3, 0.5, 30)
    one, two = (pcastab.simulate(*cell, replicates=1000, seed=s).read(cell)[:, 0] for s in (0, 1))
    assert len(np.unique([one, two])) > 1990


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rho": 1.2}, "between -1 and 1"),
        ({"rho": -0.5, "structure": "cs", "p": 6}, "between -0.2 and 1"),
        ({"structure": "toepliz"}, "Did you mean 'toeplitz'"),
        ({"n": []}, "at least one value"),
        ({"n": 30.5}, "whole number"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"structure": [[1, 2], [2, 1]]}, "not positive definite"),
        ({"excess_kurtosis": 3}, "smallest `excess_kurtosis`"),
        ({"structure": "ar1", "rho": -0.95}, "'ar1' with p = 3 and rho = -0.95"),
        ({"replicates": 4_000_000}, r"replicates in all.*121\.0 GB"),
        ({"replicates": 500_000}, "15.1 GB of memory"),
        ({"n": 10**9}, "values in one sample"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, message):
    with pytest.raises(ValueError, match=message):
        pcastab.simulate(**settings)
