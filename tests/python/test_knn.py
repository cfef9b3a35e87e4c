"""Euclidean search on dense rows."""

import numpy as np
import pytest

import nnclust
from reference.neighbors import knn as reference_knn
from support import METHODS, SMALL_KINDS, assert_matches_reference, assert_same_lists, grid, make


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize(("n", "dim", "k"), [(2, 1, 1), (30, 2, 29), (150, 3, 7), (90, 21, 12)])
def test_equals_the_reference(simd, kind, n, dim, k):
    X = make(kind, n, dim)
    expected = reference_knn(X.tolist(), k)
    for method in METHODS:
        assert_matches_reference(nnclust.knn(X, k, method=method), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers", "line"])
@pytest.mark.parametrize(("dim", "k"), [(1, 3), (2, 20), (3, 70), (9, 10), (67, 15)])
def test_methods_agree_on_larger_inputs(simd, kind, dim, k, dtype):
    X = make(kind, 2500, dim).astype(dtype)
    expected = nnclust.knn(X, k, method="scan")
    for method in ["tree", "tiles", "auto"]:
        assert_same_lists(nnclust.knn(X, k, method=method), expected)


@pytest.mark.parametrize("kind", ["blobs", "lattice", "copies", "heavy"])
def test_threads_and_methods_agree_past_the_parallel_thresholds(kind):
    X = make(kind, 70_000, 2)
    expected = nnclust.knn(X, 6, method="tiles", n_jobs=2)
    for n_jobs in [1, 5]:
        assert_same_lists(nnclust.knn(X, 6, n_jobs=n_jobs), expected)


@pytest.mark.parametrize("dim", [3, 8, 45])
def test_distances_are_the_same_bits_on_every_path(simd, dim):
    X = make("blobs", 50, dim)
    nn = nnclust.knn(X, 5)
    np.testing.assert_array_equal(nn.distances, np.sqrt(((X[:, None] - X[nn.indices]) ** 2).sum(2)))


def test_spirals(spirals):
    first = nnclust.knn(spirals, 10).indices[0]
    assert first.tolist() == [75, 34, 221, 77, 289, 62, 455, 13, 323, 411]


@pytest.mark.parametrize("method", METHODS)
class TestHardInputs:
    def test_copies_list_each_other_and_not_themselves(self, method):
        nn = nnclust.knn([[0, 0], [5, 5], [1, 1], [5, 5], [9, 0]], 2, method=method)
        assert (nn.indices[1, 0], nn.indices[3, 0]) == (3, 1)
        assert nn.distances[1, 0] == 0
        assert not (nn.indices == np.arange(5)[:, None]).any()

    def test_lists_are_prefixes_of_longer_ones(self, method):
        longer = nnclust.knn(grid(8), 7, method=method)
        assert_same_lists(nnclust.knn(grid(8), 6, method=method), nnclust.knn(longer, 6))

    def test_halving_points(self, method, simd):
        X = 2.0 ** -np.arange(1000)[:, None]
        expected = np.argsort(abs(X - X.T)[:, ::-1], axis=1, kind="stable")[:, 1:4]
        np.testing.assert_array_equal(nnclust.knn(X, 3, method=method).indices, 999 - expected)

    def test_one_hot_rows(self, method):
        nn = nnclust.knn(np.eye(300), 3, method=method)
        assert nn.indices[0].tolist() == [299, 298, 297]
        assert nn.indices[298].tolist() == [299, 297, 296]

    @pytest.mark.parametrize("padding", [0, 63])
    def test_large_offset(self, method, padding):
        X = np.pad(1e8 + np.array([[0], [0.1], [0.3], [0.35], [1]]), ((0, 0), (0, padding)))
        assert nnclust.knn(X, 1, method=method).indices.ravel().tolist() == [1, 0, 3, 2, 3]

    def test_close_floats_are_not_at_zero(self, method):
        nn = nnclust.knn(np.float32([[0.7125930], [0.7123166]]), 1, method=method)
        assert nn.distances[0, 0] == pytest.approx(2.764e-4, rel=1e-3)

    @pytest.mark.parametrize("scale", [1e200, 1e-200, 1e-305])
    @pytest.mark.parametrize("dim", [2, 40])
    def test_extreme_scales(self, method, scale, dim):
        X = make("blobs", 300, dim)
        plain, scaled = nnclust.knn(X, 5), nnclust.knn(X * scale, 5, method=method)
        np.testing.assert_array_equal(scaled.indices, plain.indices)
        np.testing.assert_allclose(scaled.distances / scale, plain.distances)

    @pytest.mark.parametrize("scale", [1e37, 1e-42])
    def test_the_ends_of_float32(self, method, scale, rng):
        X = (rng.uniform(-30, 30, (300, 20)) * scale).astype(np.float32)
        assert_same_lists(nnclust.knn(X, 5, method=method), nnclust.knn(X.astype(float), 5))

    def test_both_zeros_are_one_value(self, method):
        nn = nnclust.knn([[0.0], [-0.0], [0.0], [1.0]], 2, method=method)
        assert nn.indices.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]

    @pytest.mark.parametrize("limit", [0, 1, 2.5])
    def test_max_distance_is_inclusive(self, method, limit):
        X = make("lattice", 200, 2)
        expected = reference_knn(X.tolist(), 8, max_distance=limit)
        assert_matches_reference(nnclust.knn(X, 8, max_distance=limit, method=method), expected)
        assert_matches_reference(nnclust.knn(nnclust.knn(X, 9), 8, max_distance=limit), expected)

    def test_merged_duplicates_name_first_copies(self, method):
        nn = nnclust.knn([[5], [0], [5], [0], [1]], 3, duplicates="merge", method=method)
        assert nn.indices.tolist() == [[4, 1, -1], [4, 0, -1], [4, 1, -1], [4, 0, -1], [1, 0, -1]]


def test_default_k_grows_with_n():
    assert [nnclust.knn(make("blobs", n, 2)).k for n in (2, 5, 100, 10_000)] == [1, 4, 11, 20]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize(("dtype", "scale"), [("f2", 1), ("f4", 1), ("f8", 1e-200), ("i1", 9)])
def test_very_long_rows_are_measured_in_blocks_to_the_same_bits(simd, rng, metric, dtype, scale):
    X = (scale * rng.normal(size=(150, 4101))).astype(dtype)
    X[3], X[5], X[7, :2000], X[8, 2000:] = X[4], 0, 0, 0
    for queries in (None, X[:70].astype(float)):
        expected = nnclust.knn(X, 148, metric, queries=queries, method="scan")
        assert_same_lists(nnclust.knn(X, 148, metric, queries=queries), expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_long_rows_in_the_largest_blocks(rng, metric):
    X = rng.normal(size=(301, 4101))
    expected = nnclust.knn(X, 20, metric, method="scan")
    assert_same_lists(nnclust.knn(X, 20, metric, n_jobs=1), expected)


def test_a_pole_is_one_place_at_any_longitude(rng):
    X = np.c_[rng.uniform(-60, 60, 400), rng.uniform(-180, 180, 400)]
    X[:100, 0] = 90
    found = nnclust.knn(X, 9, "earth")
    assert not found.distances[:100].any()
    assert_same_lists(found, nnclust.knn(X, 9, "earth", method="scan"))
    assert len(set(nnclust.auto_cluster(X, metric="earth")[:100])) == 1
