"""The shared eigen step, against NumPy's own routines, the SVD and R."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pcastab._support.files import DATA
from pcastab.eigen import MATRICES, orient, pca, sample_matrix, standardise, to_correlation

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32 - 1)


def table(seed, *shape):
    rng = np.random.default_rng(seed)
    return rng.standard_normal(shape) * rng.uniform(0.5, 3, shape[-1]) + 10


def test_two_variables_match_r():
    # R 4.2.2: cov() and eigen() of the same 50 rows.
    rows = np.loadtxt(DATA / "two_variables.csv", delimiter=",", skiprows=1)
    assert_allclose(sample_matrix(rows), [[6.220943, 2.946877], [2.946877, 4.207523]], atol=1e-6)
    assert_allclose(pca(rows).values, [8.328321, 2.100145], atol=1e-6)


@quick
@given(seeds, st.integers(2, 12), st.integers(2, 12))
def test_sample_matrices_match_numpy(seed, n, p):
    rows = table(seed, n, p)
    assert_allclose(sample_matrix(rows), np.cov(rows.T), atol=1e-12)
    assert_allclose(sample_matrix(rows, "correlation"), np.corrcoef(rows.T), atol=1e-12)
    assert_allclose(to_correlation(np.cov(rows.T)), np.corrcoef(rows.T), atol=1e-12)


@quick
@given(seeds, st.integers(2, 12), st.integers(1, 12), st.sampled_from(MATRICES))
def test_tall_and_wide_stacks_match_the_svd_of_each_table(seed, n, p, matrix):
    stack, rank = table(seed, 3, n, p), min(n - 1, p)
    for rows, values, vectors in zip(stack, *pca(stack, matrix), strict=True):
        centred = rows - rows.mean(axis=0)
        if matrix == "correlation":
            centred /= rows.std(axis=0, ddof=1)
        _, singular, axes = np.linalg.svd(centred)
        assert_allclose(values, singular[:rank] ** 2 / (n - 1), atol=1e-10)
        assert_allclose(np.abs(axes[:rank] @ vectors), np.eye(rank), atol=1e-6)
        assert_allclose(vectors.max(axis=0), np.abs(vectors).max(axis=0))


def test_more_columns_than_rows():
    rows = [[1, 0, 0, 1, 2], [0, 1, 0, 2, 1], [0, 0, 1, 4, 4]]
    assert_allclose(pca(rows, "correlation").values, [23 / 7, 12 / 7])


@pytest.mark.parametrize("picks", [[0, 0, 1, 1], [0, 1, 1, 1], [2, 2, 2, 2]])
def test_axes_stay_orthonormal_when_a_wide_table_repeats_rows(picks):
    vectors = pca(table(0, 4, 7)[picks]).vectors
    assert_allclose(vectors.T @ vectors, np.eye(3), atol=1e-10)


@pytest.mark.parametrize("axes", [0, 2, 99])
@pytest.mark.parametrize("shape", [(20, 5), (6, 20)])
def test_fewer_axes_are_the_leading_ones(shape, axes):
    rows = table(1, *shape)
    assert_allclose(pca(rows, axes=axes).values, pca(rows).values)
    assert_allclose(pca(rows, axes=axes).vectors, pca(rows).vectors[:, :axes], atol=1e-12)


@pytest.mark.parametrize("matrix", MATRICES)
def test_a_large_offset_changes_nothing(matrix):
    rows = table(2, 100, 4)
    assert_allclose(pca(rows + 1e9, matrix).values, pca(rows, matrix).values, rtol=1e-6)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_a_constant_column_adds_no_variance():
    rows = np.column_stack([np.tile([[1, 2], [2, 1], [3, 4], [4, 3]], (5, 1)), np.full(20, 0.1)])
    assert_array_equal(standardise(rows, "correlation")[:, 2], 0)
    assert_allclose(pca(rows, "correlation").values, [1.6, 0.4, 0], atol=1e-12)


def test_the_rows_are_left_untouched():
    rows = table(3, 10, 3)
    pca(rows, "correlation")
    assert_array_equal(rows, table(3, 10, 3))


def test_rounding_does_not_decide_a_sign():
    for nudge in (-1e-15, 1e-15):
        assert orient(np.array([[-(0.5**0.5)], [0.5**0.5 + nudge]]))[0, 0] > 0


@pytest.mark.parametrize("rows", [[1, 2, 3], [[1, 2]], [[1, 2], [np.nan, 3]], [[1], [np.inf]]])
def test_bad_tables_are_refused(rows):
    with pytest.raises(ValueError, match="finite numbers, with at least two rows"):
        pca(rows)


def test_an_unknown_matrix_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'correlation'"):
        pca(table(0, 5, 2), "corelation")
