"""Clusters that stay when rows go, that keep rare groups, and that say how solid they are."""

import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score
from sklearn.metrics.cluster import contingency_matrix

import nnclust
from nnclust import AutoCluster, Leiden, auto_cluster, leiden
from reference.auto_cluster import local_dimension
from reference.leiden import graph_of, support
from reference.neighbors import knn as reference_knn
from support import gaussian_classes, make, three_blobs


def topics(rng, n, count=30, dim=40, spread=0.55):
    """Like sentence embeddings: classes of unequal size, each flat, that blend into each other."""
    truth = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    axes = rng.normal(0, 0.35, (count, 6, dim))
    within = np.einsum("ia,iad->id", rng.normal(size=(n, 6)), axes[truth])
    return rng.normal(0, spread, (count, dim))[truth] + within + rng.normal(0, 0.6, (n, dim)), truth


def best_overlaps(labels, others):
    """For each label, its best Jaccard overlap with one of the others."""
    common = contingency_matrix(labels, others)
    return (common / (common.sum(1, keepdims=True) + common.sum(0) - common)).max(1)


@pytest.mark.parametrize("cluster", [auto_cluster, leiden])
def test_clusters_stay_when_rows_go(rng, cluster):
    X, _ = topics(rng, 4000, spread=0.3)
    labels = cluster(X)
    assert labels.max() > 5
    for dropped, least in ((1, 0.97), (40, 0.85)):
        kept = [rng.permutation(len(X))[dropped:] for _ in range(4)]
        assert np.mean([adjusted_rand_score(labels[i], cluster(X[i])) for i in kept]) > least


@pytest.mark.slow
def test_approximate_lists_stay_when_a_row_goes(rng):
    X = topics(rng, 60_000, 200, 64)[0].astype(np.float32)
    whole, less = (nnclust.knn(rows, 20, recall=0.9) for rows in (X, X[:-1]))
    assert whole.recall < 1
    assert (whole.indices[:-1] == less.indices).all(axis=1).mean() > 0.9


def test_support_ranks_clusters_as_resampling_does(rng):
    X, _ = topics(rng, 4000, 60, spread=0.4)
    model = AutoCluster().fit(X)
    kept = [rng.permutation(len(X))[400:] for _ in range(6)]
    overlaps = np.mean([best_overlaps(model.labels_[i], auto_cluster(X[i])) for i in kept], axis=0)
    assert spearmanr(model.support_, overlaps).statistic > 0.6
    assert abs(np.mean(model.support_ - overlaps)) < 0.15


@pytest.mark.parametrize("dim", [2, 5, 50])
def test_pieces_of_structureless_data_have_low_support(rng, dim):
    assert np.median(Leiden().fit(rng.random((3000, dim))).support_) < 0.65
    assert Leiden(resolution=0.05).fit(gaussian_classes(5, 100, dim, 30)[0]).support_.min() > 0.95


@pytest.mark.parametrize("dim", [2, 12])
def test_leidens_support_equals_the_reference(simd, dim):
    X = make("blobs", 200, dim)
    lists, model = reference_knn(X.tolist(), 8), Leiden(8, 2).fit(X)
    expected = support(graph_of(lists, 8), model.labels_.tolist(), local_dimension(lists))
    np.testing.assert_allclose(model.support_, expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": 7},
        {"n_clusters": 40},
        {"min_cluster_size": 90},
        {"noise": True},
        {"noise": True, "min_cluster_size": 90},
    ],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_tree_holds_the_levels_and_the_labels(rng, options, is_weighted):
    X = load_digits().data
    weights = rng.integers(0, 3, len(X)) if is_weighted else np.ones(len(X), int)
    model = AutoCluster(**options).fit(X, sample_weight=weights if is_weighted else None)
    tree, levels, labels = model.tree_, model.levels_[:, weights > 0], model.labels_[weights > 0]
    assert tree.dtype.names == ("level", "cluster", "parent", "size", "support")
    assert ((tree["support"] > 0) & (tree["support"] <= 1)).all()
    for level, own in enumerate(levels):
        nodes = tree[tree["level"] == level]
        assert nodes["cluster"].tolist() == list(range(own.max() + 1))
        assert nodes["size"].tolist() == np.bincount(own, weights[weights > 0]).tolist()
        assert (nodes["parent"][own] == (levels[level - 1] if level else -1)).all()
    [level] = np.flatnonzero((levels == labels)[:, labels >= 0].all(axis=1))
    assert level < len(levels) - 1
    own_support = tree["support"][tree["level"] == level]
    np.testing.assert_array_equal(model.support_, own_support[: labels.max() + 1])


def test_all_noise_has_no_support(rng):
    model = AutoCluster(noise=True, min_cluster_size=1000).fit(three_blobs(rng))
    assert model.support_.shape == (0,)
    assert set(model.tree_["size"][model.tree_["level"] == 0]) <= {300, 600}


def test_faint_classes_are_not_one_cluster(rng):
    X, truth = topics(rng, 4000, 10, 100, spread=0.12)
    assert adjusted_rand_score(auto_cluster(X), truth) > 0.5


def test_rare_groups_beside_common_ones_are_clusters_and_not_noise(rng):
    sizes, spreads = [1500, 900, 600, 25, 40, 60], np.array([1, 1, 1, 1, 1.3, 1.6])
    truth = np.repeat(range(6), sizes)
    X = (
        rng.normal(0, 1.1, (6, 30))[truth]
        + rng.normal(size=(len(truth), 30)) * spreads[truth, None]
    )
    assert best_overlaps(truth, auto_cluster(X)).min() > 0.7
    is_noise = auto_cluster(X, noise=True) < 0
    assert (np.bincount(truth, is_noise) / sizes).max() < 0.6


def test_background_does_not_dissolve_small_clusters(rng):
    X, truth = topics(rng, 1500, 50, spread=0.8)
    alone = adjusted_rand_score(auto_cluster(X), truth)
    amid = auto_cluster(np.vstack([X, rng.normal(0, 1.6, (8000, 40))]))[: len(X)]
    assert adjusted_rand_score(amid, truth) > alone - 0.05 > 0.85


def test_rows_with_no_listed_pair_between_them_share_no_cluster(rng):
    X, _ = topics(rng, 4000, spread=0.3)
    lists = nnclust.knn(X, 20)
    labels, pairs = auto_cluster(lists), lists.to_sparse().tocoo()
    pairs.data = labels[pairs.row] == labels[pairs.col]
    pairs.eliminate_zeros()
    assert connected_components(pairs, directed=False)[0] == labels.max() + 1


def test_two_touching_classes_alone_are_two_clusters():
    counts = []
    for seed in range(10):
        X, truth = gaussian_classes(2, 100, 30, 0, seed)
        X[:, 0] += 5.5 * truth
        counts.append(auto_cluster(X).max() + 1)
    assert counts.count(2) >= 8


@pytest.mark.parametrize(("side", "size"), [(2, 70), (2, 250), (3, 70), (3, 110)])
def test_round_blobs_that_touch(rng, side, size):
    truth = np.arange(side * side * size) % (side * side)
    centres = 4.2 * np.array(list(itertools.product(range(side), repeat=2)))
    draws = [centres[truth] + rng.normal(size=(len(truth), 2)) for _ in range(5)]
    assert np.mean([adjusted_rand_score(auto_cluster(X), truth) for X in draws]) > 0.7


def test_a_rare_flag_does_not_take_the_place_of_a_segment(rng):
    X, _ = gaussian_classes(4, 560, 14, 1.6)
    X = np.c_[X, np.arange(len(X)) < 21]
    X = (X - X.mean(0)) / X.std(0)
    labels = auto_cluster(X, 4)
    assert np.bincount(auto_cluster(X)).min() == 21
    assert np.bincount(labels).min() > 400
    peer = KMeans(4, random_state=0, n_init=3).fit_predict(X)
    assert calinski_harabasz_score(X, labels) > 0.9 * calinski_harabasz_score(X, peer)


def test_a_far_group_keeps_its_place_if_no_other_border_is_real(rng):
    X = np.vstack([three_blobs(rng), rng.normal(-30, 1, (21, 8))])
    assert np.bincount(auto_cluster(X, 4)).tolist() == [300, 300, 300, 21]
