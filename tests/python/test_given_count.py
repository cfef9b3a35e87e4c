"""What chameleon and auto_cluster both promise."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import nnclust
from support import METHODS, SMALL_KINDS, far_blobs, grid, ignores_row_order, make, same_partition

pytestmark = pytest.mark.parametrize("cluster", [nnclust.chameleon, nnclust.auto_cluster])


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "outliers"])
@pytest.mark.parametrize("n", [24, 400])
def test_returns_exactly_the_count_and_keeps_copies_together(cluster, kind, n):
    X = make(kind, n, 2)
    distinct, first, inverse = np.unique(X, axis=0, return_index=True, return_inverse=True)
    for count in (1, 2, 5, len(distinct) // 2, len(distinct)):
        labels = cluster(X, count)
        assert np.unique(labels).tolist() == list(range(count))
        np.testing.assert_array_equal(labels, labels[first][inverse.ravel()])
    with pytest.raises(ValueError, match=f"the {len(distinct)} distinct rows"):
        cluster(X, len(distinct) + 1)


def test_more_components_than_clusters(cluster):
    X, truth = far_blobs(5, 60)
    labels = cluster(X, 3)
    assert labels.max() == 2
    assert len(set(zip(truth, labels, strict=True))) == 5
    assert same_partition(cluster(X, 5), truth)


@pytest.mark.parametrize("X", [grid(15), *(make(kind, 600, 2) for kind in SMALL_KINDS)])
def test_row_order_does_not_matter(cluster, X):
    assert ignores_row_order(lambda rows: cluster(rows, 4), X)


def test_scale_threads_and_search_do_not_matter(cluster, simd):
    X = make("blobs", 3000, 3)
    expected = cluster(X, 7, n_jobs=1)
    lists = [nnclust.knn(X, 30, method=method) for method in METHODS]
    outside = nnclust.Neighbors.from_arrays(lists[0].indices, lists[0].distances)
    for source in (X * 1e-3, X * 1e200, X * 1e-200, *lists, outside):
        np.testing.assert_array_equal(cluster(source, 7, n_jobs=3), expected)


def test_other_inputs(cluster):
    X, truth = far_blobs(3, 50)
    bare = nnclust.Neighbors.from_arrays(nnclust.knn(X, 12).indices)
    assert same_partition(cluster(bare, 3), truth)
    assert same_partition(cluster(pdist(X), 3, metric="precomputed"), truth)


def test_rows_repeated_more_than_k_times(cluster):
    X, truth = far_blobs(2, 100)
    assert same_partition(cluster(np.repeat(X, 40, axis=0), 2), np.repeat(truth, 40))


def test_empty_documents_do_not_use_up_the_count(cluster, rng):
    truth = np.repeat(np.arange(3), 100)
    X = rng.random((300, 30)) * (np.arange(30) // 10 == truth[:, None]) + 0.01
    labels = cluster(sparse.csr_array(np.vstack([X, np.zeros((20, 30))])), 3, metric="cosine")
    assert labels.max() == 2
    assert adjusted_rand_score(truth, labels[:300]) == 1


@pytest.mark.parametrize(("count", "error"), [(0, ValueError), (2.5, TypeError), (True, TypeError)])
def test_bad_counts(cluster, spirals, count, error):
    with pytest.raises(error, match="n_clusters"):
        cluster(spirals, count)


@pytest.mark.parametrize("dim", [2, 20])
def test_a_small_far_group_counts(cluster, rng, dim):
    X = rng.standard_normal((2015, dim))
    X[2000:, 0] += 1000
    assert np.bincount(cluster(X, 2)).tolist() == [2000, 15]


@pytest.mark.parametrize("dim", [2, 20])
def test_unlinked_parts_merge_by_distance(cluster, rng, dim):
    X = rng.standard_normal((1200, dim))
    X[:, 0] += np.repeat([0, 20, 40, 1000, 1020, 1040], [100, 200, 300, 100, 200, 300])
    assert same_partition(cluster(X, 2), np.arange(1200) // 600)
