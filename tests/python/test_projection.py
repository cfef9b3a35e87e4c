"""Exact search in bytes and along principal axes, which only thousands of wide rows are worth."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import nnclust
from support import assert_same_lists

ROWS = 7000


def thin(rng, rows=ROWS):
    """Wide rows that lie near a few dimensions."""
    axes = np.random.default_rng(1).standard_normal((14, 100))
    return rng.standard_normal((rows, 14)) @ axes + 0.05 * rng.standard_normal((rows, 100))


def with_outliers(X):
    X[:5, 0] = [1e7, -1e13, 1e16, 1e22, 3e36]
    X[5:40] = 1e17 + 1e3 * X[5:40]
    return X


def projected_knn(X, **options):
    stages = set()
    found = nnclust.knn(X, 6, progress=lambda stage, _: stages.add(stage), **options)
    assert "projecting rows" in stages
    return found


def assert_exact(X, found, **options):
    """For a sample of the rows, each of which is its own nearest in the scan."""
    rows = np.r_[:50, 50:ROWS:40]
    expected = nnclust.knn(X, 7, queries=X[rows], method="scan", **options)
    np.testing.assert_array_equal(found.indices[rows], expected.indices[:, 1:])
    np.testing.assert_array_equal(found.distances[rows], expected.distances[:, 1:])


@pytest.mark.parametrize(
    "change",
    [
        np.float32,
        np.round,
        with_outliers,
        lambda X: X * 1e-200,
        lambda X: X * 1e200,
        lambda X: X + 1e9,
        lambda X: X[:, np.arange(99) % 14],
    ],
)
def test_lists_are_exact(simd, rng, change):
    X = change(thin(rng))
    assert_exact(X, projected_knn(X))


@pytest.mark.parametrize("columns", [47, 64])
def test_rows_with_no_leading_axes(simd, rng, columns):
    X = rng.standard_normal((3 * ROWS, columns))
    X[:50] *= np.geomspace(0.01, 100, 50)[:, None]
    assert_exact(X, projected_knn(X))


@pytest.mark.parametrize(
    "options", [{"metric": "cosine"}, {"metric": "correlation"}, {"max_distance": 24}]
)
def test_options(simd, rng, options):
    X = thin(rng)
    assert_exact(X, projected_knn(X, **options), **options)


def test_queries(simd, rng):
    X, Q = thin(rng).astype(np.float32), with_outliers(thin(rng))
    found = projected_knn(X, queries=Q)
    rows = np.r_[:50, 50:ROWS:40]
    expected = nnclust.knn(X, 6, queries=Q[rows], method="scan")
    np.testing.assert_array_equal(found.indices[rows], expected.indices)
    assert_same_lists(nnclust.Index(X).knn(Q, 6), found)


@pytest.mark.parametrize("radius", [0, 18, 24])
@pytest.mark.parametrize("with_queries", [False, True])
def test_pairs_within_a_radius(simd, rng, radius, with_queries):
    X, stages = with_outliers(np.round(thin(rng))), set()
    X[-9:] = X[50:59]
    queries = X if with_queries else None
    found = nnclust.radius_neighbors(
        X, radius, queries=queries, progress=lambda stage, _: stages.add(stage)
    )
    assert "projecting rows" in stages
    rows = np.r_[:60, 60:ROWS:40]
    for row, distances in zip(rows, cdist(X[rows], X), strict=True):
        expected = set(np.flatnonzero(distances <= radius)) - (set() if with_queries else {row})
        assert set(found.indices[found.indptr[row] : found.indptr[row + 1]]) == expected


def test_blocks_of_dask(rng):
    import dask.array as da

    X = thin(rng, 4 * ROWS)
    assert_same_lists(nnclust.dask.knn(da.from_array(X, (ROWS, -1)), 6).compute(), projected_knn(X))
