"""A row of whole weight w gives what w copies of it would. Repeating the rows is the naive twin."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN

import nnclust
from support import gaussian_classes, make, same_partition, three_blobs

MODELS = [
    nnclust.AutoCluster(),
    nnclust.AutoCluster(5),
    nnclust.AutoCluster(noise=True, min_cluster_size=40),
    nnclust.AutoCluster(min_cluster_size=300),
    nnclust.Leiden(),
    nnclust.Butina(1.5),
    nnclust.DBSCAN(1.2, 12),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("dim", [2, 6])
@pytest.mark.parametrize("least", [0, 1])
def test_weights_are_copies(simd, rng, model, dim, least):
    X, _ = gaussian_classes(6, 70, dim, 3)
    X[-20:] = X[:20]
    weights = np.minimum(rng.zipf(2, len(X)), 60) - 1 + least
    new = X[::3] + rng.normal(0, 0.5, X[::3].shape)
    repeated = np.r_[model.fit(np.repeat(X, weights, axis=0)).labels_, model.predict(new)]
    labels = model.fit(X, sample_weight=weights).labels_
    assert same_partition(np.r_[np.repeat(labels, weights), model.predict(new)], repeated)


@pytest.mark.parametrize("cluster", [nnclust.auto_cluster, nnclust.leiden])
def test_weights_on_lists_and_sparse_rows(rng, cluster):
    X, weights = np.abs(three_blobs(rng)), rng.integers(1, 9, 900)
    X[:5] = 0
    expected = cluster(np.repeat(X, weights, axis=0), metric="cosine")
    for source in (sparse.csr_array(X), nnclust.knn(X, 20, "cosine")):
        labels = cluster(source, metric="cosine", sample_weight=weights)
        np.testing.assert_array_equal(np.repeat(labels, weights), expected)
    with pytest.raises(ValueError, match=r"sample_weight 0.*pass the data"):
        cluster(source, sample_weight=weights - 1)
    assert ((cluster(X, sample_weight=weights - 1) == -1) == (weights == 1)).all()


@pytest.mark.parametrize("kind", ["blobs", "lattice", "copies"])
@pytest.mark.parametrize(("dim", "eps"), [(2, 0.3), (2, 2.1), (9, 2.1)])
def test_dbscan_takes_fractions_as_scikit_learn_does(simd, rng, kind, dim, eps):
    X, weights = make(kind, 3000, dim), rng.uniform(0.01, 2, 3000)
    ours = nnclust.DBSCAN(eps, 9, metric="euclidean").fit(X, sample_weight=weights)
    theirs = DBSCAN(eps, min_samples=9).fit(X, sample_weight=weights)
    cores = theirs.core_sample_indices_
    np.testing.assert_array_equal(ours.core_sample_indices_, cores)
    assert same_partition(ours.labels_[cores], theirs.labels_[cores])
    np.testing.assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)


def test_rows_of_no_weight_link_nothing_but_may_join():
    X, weights = [[0], [1], [2], [9]], [2, 0, 2, 0]
    assert nnclust.dbscan(X, 1, 2, sample_weight=weights).tolist() == [0, 0, 1, -1]
    assert nnclust.butina(X, 1, sample_weight=weights).tolist() == [0, 0, 1, -1]


def test_tenths_add_up_and_huge_weights_do_not_overflow():
    X = np.arange(10.0)[:, None]
    assert not nnclust.dbscan(X, 10, 1, sample_weight=np.full(10, 0.1)).any()
    assert not nnclust.dbscan(X, 1, 2**31 - 1, sample_weight=np.full(10, 1e300)).any()


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], "2 weights for 3 rows"),
        ([], "empty"),
        ([[1, 1, 1]], "shape"),
        ([1, -1, 1], "-1 for row 1"),
        ([1, np.nan, 1], "not negative"),
        ([0, 0, 0], "zero for every row"),
        ([1, 1, 0.5], "whole numbers"),
        ([2**31, 1, 1], "the limit"),
        (["a", "b", "c"], "a number for each row"),
    ],
)
@pytest.mark.parametrize("model", [nnclust.AutoCluster(), nnclust.Leiden(), nnclust.Butina(2)])
def test_bad_weights(model, weights, message):
    with pytest.raises(ValueError, match=f"sample_weight.*{message}"):
        model.fit([[0], [1], [5]], sample_weight=weights)
