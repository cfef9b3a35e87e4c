import numpy as np
import pytest

import nnclust
from nnclust import jarvis_patrick
from reference.jarvis_patrick import jarvis_patrick as reference
from reference.neighbors import knn as reference_knn
from support import METHODS, SMALL_KINDS, grid, ignores_row_order, make, same_partition


def test_spirals(spirals, spiral_table):
    labels = jarvis_patrick(spirals, 10, 6)
    np.testing.assert_array_equal(labels, spiral_table["jp"])
    assert np.bincount(labels).tolist() == [250, 246, 1, 3]
    np.testing.assert_array_equal(jarvis_patrick(spirals, 10, 0.6), labels)
    assert np.bincount(jarvis_patrick(spirals)).tolist() == [250, 250]


def test_equals_r(data_folder):
    X = np.loadtxt(data_folder / "points.csv", delimiter=",", skiprows=1)
    table = np.genfromtxt(data_folder / "r_dbscan.csv", delimiter=",", names=True)
    for name in table.dtype.names[:6]:
        k, kt = map(int, name.split("_")[1:])
        np.testing.assert_array_equal(jarvis_patrick(X, k, kt), table[name])


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("dim", [2, 40])
def test_equals_the_reference(simd, kind, dim):
    X = make(kind, 100, dim)
    lists = reference_knn(X.tolist(), 7)
    for kt in (1, 4, 5, 7):
        expected = reference(lists, 7, kt)
        for source in (X, *(nnclust.knn(X, 12, method=method) for method in METHODS)):
            assert jarvis_patrick(source, 7, kt).tolist() == expected


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("pairs", ["mutual", "either", "overlap"])
@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("rescue", [False, True])
@pytest.mark.parametrize("limit", [np.inf, 1.5])
def test_options_equal_the_reference(kind, pairs, size, rescue, limit):
    X = make(kind, 90, 2)
    expected = reference(
        reference_knn(X.tolist(), 6, max_distance=limit), 6, 5, pairs, size, rescue
    )
    for source in (X, nnclust.knn(X, 8)):
        labels = jarvis_patrick(source, 6, 5, pairs, size, rescue=rescue, max_distance=limit)
        assert labels.tolist() == expected


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "outliers"])
def test_data_and_lists_agree_on_any_threads(simd, kind):
    X = make(kind, 60_000, 2)
    expected = jarvis_patrick(nnclust.knn(X, 10), kt=7, n_jobs=1)
    np.testing.assert_array_equal(jarvis_patrick(X, 10, 7, n_jobs=4), expected)


def test_identical_points_are_one_cluster():
    assert not jarvis_patrick(np.ones((20, 2)), 5, 3).any()


@pytest.mark.parametrize("columns", [1, 60])
def test_two_large_stacks(columns):
    X = np.tile(np.float32([[1], [2]]), (100_000, columns))
    np.testing.assert_array_equal(jarvis_patrick(X, 20, 12), np.arange(200_000) % 2)


@pytest.mark.parametrize("method", METHODS)
def test_a_shuffled_grid_gives_one_partition(method):
    assert ignores_row_order(
        lambda X: jarvis_patrick(nnclust.knn(X, 6, method=method), kt=4), grid(8)
    )
    assert ignores_row_order(lambda X: jarvis_patrick(X, 6, 4), grid(8), shuffles=10)


def test_copies_do_not_make_row_order_matter():
    assert ignores_row_order(lambda X: jarvis_patrick(X, 8, 5, rescue=True), make("copies", 500, 2))


def test_scale_does_not_matter(spirals):
    assert same_partition(jarvis_patrick(spirals * 1e-3, 10, 6), jarvis_patrick(spirals, 10, 6))


def test_merged_duplicates_count_once():
    X = make("copies", 600, 2)
    distinct, inverse = np.unique(X, axis=0, return_inverse=True)
    expected = jarvis_patrick(distinct, 8, 5)[inverse.ravel()]
    assert same_partition(jarvis_patrick(X, 8, 5, duplicates="merge"), expected)
    assert same_partition(jarvis_patrick(nnclust.knn(X, 9, duplicates="merge"), 8, 5), expected)
    with pytest.raises(ValueError, match="pass it to knn"):
        jarvis_patrick(nnclust.knn(X, 8), duplicates="merge")
