import numpy as np
import pytest
from scipy.cluster.hierarchy import dendrogram, fcluster, is_monotonic, is_valid_linkage

import nnclust
from nnclust import snn_hierarchy
from reference.hierarchy import merges
from reference.neighbors import knn as reference_knn
from support import SMALL_KINDS, far_blobs, grid, ignores_row_order, make, same_partition


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize(("weight", "top"), [("strength", 10), ("ranked", 505), ("jaccard", 1)])
def test_equals_the_reference(kind, weight, top):
    X = make(kind, 100, 2)
    expected = list(merges(X.tolist(), reference_knn(X.tolist(), 10), 10, weight, top))
    for source in (X, nnclust.knn(X, 12)):
        tree = snn_hierarchy(source, 10, weight)
        members = [frozenset([i]) for i in range(100)]
        for a, b, _, size in tree.linkage:
            members.append(members[int(a)] | members[int(b)])
            assert len(members[-1]) == size
        found = list(zip(tree.linkage[:, 2], members[100:], strict=True))
        assert found[: tree.n_links] == expected
        assert (tree.linkage[tree.n_links :, 2] == top).all()


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("duplicates", ["keep", "merge"])
def test_a_cut_equals_jarvis_patrick(kind, duplicates):
    X = make(kind, 30_000, 2)
    tree = snn_hierarchy(X, 8, duplicates=duplicates)
    for kt in range(1, 9):
        expected = nnclust.jarvis_patrick(X, 8, kt, min_cluster_size=3, duplicates=duplicates)
        np.testing.assert_array_equal(tree.cut(min_weight=kt, min_cluster_size=3), expected)


def test_scipy_takes_the_linkage(spirals):
    tree = snn_hierarchy(spirals, 10)
    assert is_valid_linkage(tree.linkage)
    assert is_monotonic(tree.linkage)
    assert same_partition(fcluster(tree.linkage, 4, "distance"), tree.cut(min_weight=6))
    assert len(dendrogram(tree.linkage, no_plot=True)["leaves"]) == 500


def test_two_spirals(spirals, spiral_table):
    assert same_partition(snn_hierarchy(spirals, 10).cut(n_clusters=2), spiral_table["spiral"])


@pytest.mark.parametrize("count", [2, 5, 12])
def test_small_clusters_are_noise_and_do_not_count(spirals, count):
    labels = snn_hierarchy(spirals, 10).cut(n_clusters=count, min_cluster_size=15)
    sizes = np.bincount(labels[labels >= 0])
    assert len(sizes) == count
    assert sizes.min() >= 15


@pytest.mark.parametrize("size", [1, 10])
def test_unlinked_parts_merge_by_distance(rng, size):
    X = rng.standard_normal((602, 2))
    X[:, 0] += np.repeat([0, 20, 40, 1000, 1020, 1040, 1060], [50, 100, 150, 50, 100, 150, 2])

    def cut(rows):
        return snn_hierarchy(rows).cut(n_clusters=2, min_cluster_size=size)

    is_kept = cut(X) >= 0
    assert is_kept.all() if size == 1 else 580 < is_kept.sum() <= 600
    assert same_partition(cut(X)[is_kept], (X[is_kept, 0] > 500) * 1)
    assert ignores_row_order(cut, X)
    with pytest.raises(ValueError, match="6 parts and cannot tell which are nearest"):
        cut(nnclust.knn(X))
    assert snn_hierarchy(nnclust.knn(X)).cut(n_clusters=6, min_cluster_size=size).max() == 5


def test_an_impossible_count_names_the_possible_one():
    tree = snn_hierarchy(far_blobs(5, 30)[0], 29)
    with pytest.raises(ValueError, match="at most 5 clusters"):
        tree.cut(n_clusters=6, min_cluster_size=20)


@pytest.mark.parametrize("duplicates", ["keep", "merge"])
def test_no_cut_splits_copies(duplicates):
    tree = snn_hierarchy([[0], [0], [0], [1], [1], [1]], 2, duplicates=duplicates)
    assert tree.cut(n_clusters=2).tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match="at most 2"):
        tree.cut(n_clusters=3)


def test_row_order_does_not_matter_on_a_grid():
    assert ignores_row_order(lambda X: snn_hierarchy(X, 6).cut(n_clusters=7), grid(12))


@pytest.mark.parametrize(
    "options", [{}, {"n_clusters": 2, "min_weight": 3}, {"n_clusters": 0}, {"min_weight": 11}]
)
def test_bad_cuts(spirals, options):
    with pytest.raises(ValueError, match=r"n_clusters|min_weight"):
        snn_hierarchy(spirals, 10).cut(**options)
