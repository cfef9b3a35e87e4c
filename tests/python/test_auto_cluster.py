import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import nnclust
from nnclust import auto_cluster, auto_levels, membership
from reference import auto_cluster as reference
from reference.leiden import support as reference_support
from reference.neighbors import knn as reference_knn
from reference.predict import assign, nearest
from support import (
    METHODS,
    far_blobs,
    gaussian_classes,
    grid,
    ignores_row_order,
    make,
    same_partition,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("dim", "spread"), [(2, 1.5), (3, 1.3), (12, 0.8)])
def test_equals_the_reference(simd, seed, dim, spread):
    X, _ = gaussian_classes(4, 45, dim, spread, seed)
    lists = reference_knn(X.tolist(), 17)
    tree = reference.Tree(lists, 17)
    for source in (X, *(nnclust.knn(X, 20, method=method) for method in METHODS)):
        for n_clusters in (None, 2, 4):
            assert auto_cluster(source, n_clusters).tolist() == tree.labels(n_clusters)
        support = reference_support(tree.graph, tree.labels(), tree.dimension)
        np.testing.assert_allclose(nnclust.AutoCluster().fit(source).support_, support)
        labels = [label - 1 for label in tree.labels(4)]
        np.testing.assert_allclose(membership(source, labels), reference.membership(lists, labels))


@pytest.mark.parametrize("dim", [2, 12])
def test_new_rows_are_noise_as_in_the_reference(simd, rng, dim):
    X, _ = gaussian_classes(4, 45, dim, 2)
    queries = X[::2] + rng.normal(0, 0.6, X[::2].shape)
    rows, clusters = X.tolist(), auto_cluster(X).tolist()
    new = [(nearest(rows, q, 17), assign(rows, clusters, q)) for q in queries.tolist()]
    is_firm = np.array(reference.membership(reference_knn(rows, 17), clusters, new)) >= 0.25
    assert 0 < is_firm.mean() < 1
    found = nnclust.AutoCluster(noise=True).fit(X).predict(queries)
    np.testing.assert_array_equal(found >= 0, is_firm)
    assert same_partition(found[is_firm], np.array([label for _, label in new])[is_firm])


@pytest.mark.parametrize("dim", [4, 5, 7, 10, 50, 384])
@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_structureless_wide_data_is_one_cluster(rng, dim, draw):
    for n, metric in itertools.product((300, 4000), ("euclidean", "cosine")):
        assert not auto_cluster(getattr(rng, draw)((n, dim)), metric=metric).any()


@pytest.mark.parametrize("n", [500, 5000, 200_000])
@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_one_blob_or_uniform_noise_is_one_cluster(rng, n, dim, draw):
    assert not auto_cluster(getattr(rng, draw)((n, dim))).any()


@pytest.mark.parametrize("X", [grid(40), np.ones((50, 2)), [[0], [1]], np.eye(30)])
def test_structureless_edge_cases_are_one_cluster(X):
    assert not auto_cluster(X).any()


@pytest.mark.parametrize(
    "data",
    [
        far_blobs(7, 40),
        make_moons(600, noise=0.07, random_state=0),
        make_circles(1000, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_finds_shapes_unaided(data):
    X, truth = data
    assert adjusted_rand_score(auto_cluster(X), truth) > 0.98
    assert ignores_row_order(auto_cluster, X)
    assert same_partition(auto_cluster(X * 1e-3), auto_cluster(nnclust.knn(X, 40)))


def test_spirals(spirals, spiral_table):
    assert same_partition(auto_cluster(spirals), spiral_table["spiral"])


def test_digits():
    X, truth = load_digits(return_X_y=True)
    assert adjusted_rand_score(auto_cluster(X), truth) > 0.75
    assert adjusted_rand_score(auto_cluster(X, 10, metric="cosine"), truth) > 0.75


def test_rounded_data_keeps_its_density(rng):
    truth = np.arange(40_000) % 2
    X = np.round(rng.normal(0, 4, (40_000, 2)) + np.c_[20 * truth, 0 * truth])
    labels = auto_cluster(X)
    assert labels.max() == 1
    assert adjusted_rand_score(labels, truth) > 0.9
    lists = nnclust.knn(X, 30)
    for source in (lists, nnclust.knn(lists, 25), nnclust.knn(X, 30, duplicates="merge")):
        np.testing.assert_array_equal(auto_cluster(source), labels)
    np.testing.assert_array_equal(auto_cluster(X, duplicates="merge"), labels)


@pytest.mark.parametrize("n", [600, 5000])
@pytest.mark.parametrize("column", [0, 1])
def test_a_rounded_column_does_not_slice_the_clusters(rng, n, column):
    truth = np.arange(n) % 2
    X = rng.standard_normal((n, 2)) + np.c_[12 * truth, 0 * truth]
    X[:, column] = X[:, column].round()
    assert same_partition(auto_cluster(X), truth)
    assert ignores_row_order(lambda rows: auto_cluster(rows, 5), X, 1)


@pytest.mark.parametrize("dim", [2, 30])
def test_groups_smaller_than_the_lists(rng, dim):
    truth = np.arange(500) // 10
    X = 5000 * np.indices((10, 5)).reshape(2, -1).T[truth] @ np.eye(2, dim) + rng.random((500, dim))
    assert same_partition(auto_cluster(X), truth)


@pytest.mark.parametrize("dim", [2, 30])
@pytest.mark.parametrize("repeats", [3, 20, 50])
def test_near_copies_count_as_copies(rng, dim, repeats):
    X, truth = (np.repeat(part, repeats, axis=0) for part in gaussian_classes(3, 100, dim, 100))
    X += 1e-7 * rng.standard_normal(X.shape)
    for n_clusters in (None, 3):
        assert same_partition(auto_cluster(X, n_clusters), truth)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_many_classes_in_many_columns(metric):
    X, truth = gaussian_classes(40, 150, 100, 0.6)
    labels = auto_cluster(X, metric=metric, n_jobs=1)
    assert adjusted_rand_score(labels, truth) > 0.9
    assert ignores_row_order(lambda rows: auto_cluster(rows, metric=metric, n_jobs=5), X, 1)
    np.testing.assert_array_equal(auto_cluster(nnclust.knn(X, 30, metric)), labels)


@pytest.mark.parametrize(
    "X",
    [
        load_digits().data,
        make("blobs", 6000, 2),
        make("copies", 900, 2),
        far_blobs(12, 30)[0],
        np.ones((9, 2)),
    ],
)
def test_levels_are_nested_and_hold_the_unaided_answer(X):
    levels = auto_levels(X)
    assert levels.shape[1] == len(X)
    assert 1 <= len(levels) <= 8
    assert (levels == auto_cluster(X)).all(axis=1).sum() == 1
    for coarse, fine in itertools.pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == fine.max() + 1 > coarse.max() + 1
    for level in range(len(levels)):
        assert ignores_row_order(lambda rows, level=level: auto_levels(rows)[level], X, 1)


@pytest.mark.parametrize("dim", [2, 20])
def test_noise_is_what_lies_far_from_every_cluster(rng, dim):
    X, _ = gaussian_classes(4, 300, dim, 12, seed=1)
    X = np.vstack([X, rng.uniform(X.min(0), X.max(0), (60, dim))])
    labels = auto_cluster(X, 4, noise=True)
    assert labels.max() == 3
    assert (labels[1200:] < 0).mean() > 0.75 > 0.2 > (labels[:1200] < 0).mean()
    firmness = membership(X, labels)
    assert ((firmness == 0) == (labels < 0)).all()
    assert firmness.max() == 1


@pytest.mark.parametrize("noise", [False, True])
def test_min_cluster_size(noise):
    X, truth = far_blobs(3, 200)
    X = X[(truth < 2) | (np.arange(600) % 10 == 0)]
    assert auto_cluster(X).max() == 2
    labels = auto_cluster(X, noise=noise, min_cluster_size=50)
    assert labels.max() == 1
    assert (labels[400:] == (-1 if noise else 1)).all()
    labels = auto_cluster(X, 5, noise, 40)
    assert len(sizes := np.bincount(labels[labels >= 0])) == 5
    assert sizes.min() >= 40
    with pytest.raises(ValueError, match="no 5 clusters of 100"):
        auto_cluster(X, 5, noise, 100)
    assert (auto_cluster(X, noise=noise, min_cluster_size=1000) == -noise).all()


def test_membership_is_low_on_borders_and_takes_any_labels():
    X = grid(20)
    labels = (X[:, 0] >= 10).astype(int)
    firmness = membership(X, labels).reshape(20, 20)
    assert firmness[5, 10] == 1 > 0.8 > firmness[9, 10]
    names = np.array(["a", "b"])[labels]
    for form in (names, names.tolist(), pd.Categorical(names), labels * 10**12, labels + 0.5):
        np.testing.assert_array_equal(membership(X, form), firmness.ravel())
    assert membership(X, [None, np.nan, -1, *names[3:]])[:3].tolist() == [0, 0, 0]
    with pytest.raises(ValueError, match="3 labels for 400 rows"):
        membership(X, [0, 0, 1])


def test_the_estimator_keeps_the_levels_and_the_membership():
    X = load_digits().data
    model = nnclust.AutoCluster(noise=True).fit(X)
    np.testing.assert_array_equal(model.labels_, auto_cluster(X, noise=True))
    assert all(map(same_partition, model.levels_, auto_levels(X), strict=True))
    np.testing.assert_array_equal(nnclust.AutoCluster().fit(X).levels_, auto_levels(X))
    np.testing.assert_array_equal(model.probabilities_, membership(X, model.labels_))


def test_two_stacks_are_two_clusters():
    assert auto_cluster(np.tile([[1.0], [2.0]], (500, 1))).tolist() == [0, 1] * 500


def test_a_count_far_below_the_number_of_islands_has_levels(rng):
    X = np.repeat(rng.normal(size=(200, 3)) * 1000, 30, axis=0) + rng.normal(size=(6000, 3))
    counts = nnclust.AutoCluster(2).fit(X).levels_.max(axis=1) + 1
    assert counts[:2].tolist() == [2, 200]


def test_groups_around_hubs(rng):
    """Rows with no common term are nearest to the shortest rows, which all others then list."""
    rows, truth = 16_000, np.arange(16_000) % 2
    terms = rng.random(5 * rows), rng.integers(0, 5 * rows, 5 * rows), 5 * np.arange(rows + 1)
    X = sparse.hstack([sparse.csr_array(terms), 10 * np.eye(2)[truth]], format="csr")
    assert same_partition(auto_cluster(X), truth)
    order = rng.permutation(rows)
    assert same_partition(auto_cluster(X[order], 7, n_jobs=1), auto_cluster(X, 7)[order])
