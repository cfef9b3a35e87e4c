"""What auto_cluster makes of stacks of copies, of a least size, and of noise among new rows."""

import pickle

import numpy as np
import pytest

import nnclust
from nnclust import auto_cluster
from support import ignores_row_order, same_partition, three_blobs

TRUTH = np.repeat(np.arange(4), [300, 300, 300, 500])


@pytest.mark.parametrize("jitter", [0, 3e-8, 1e-7])
@pytest.mark.parametrize(
    "far", [np.full(8, 1000), np.full(8, 15), 40 * np.eye(8)[5], np.r_[50, 70, [0] * 6]]
)
def test_a_far_stack_is_a_cluster(rng, far, jitter):
    X = np.r_[three_blobs(rng), far * (1 + jitter * rng.normal(size=(500, 8)))].astype(np.float32)
    assert same_partition(auto_cluster(X), TRUTH)
    assert same_partition(auto_cluster(X, 4), TRUTH)
    assert (auto_cluster(X, noise=True)[900:] == 3).mean() >= (0.75 if jitter else 1)
    labels = nnclust.leiden(X)
    assert not set(labels[:900]) & set(labels[900:])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("seed", range(3))
def test_a_far_stack_is_a_cluster_of_chameleon(rng, metric, seed):
    far = np.random.default_rng(seed).normal(size=8) * 100
    X = np.r_[three_blobs(rng) + 5, np.tile(far, (500, 1))]
    assert same_partition(nnclust.chameleon(X, 4, metric=metric), TRUTH)


def test_far_stacks_are_apart_and_a_stack_within_a_blob_is_part_of_it(rng):
    X = three_blobs(rng)
    stacks = np.repeat([np.full(8, 100), np.full(8, 120), X[0]], 50, axis=0)
    assert same_partition(
        auto_cluster(np.r_[X, stacks]), np.r_[TRUTH[:900], np.repeat([3, 4, 0], 50)]
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_one_stack_is_no_noise(metric):
    model = nnclust.AutoCluster(noise=True, metric=metric).fit(np.ones((60, 16)))
    assert not model.labels_.any()
    assert model.predict([np.ones(16), np.arange(16) * 1e6]).tolist() == [0, -1]


def islands(count, size, dim, seed=0):
    rng = np.random.default_rng(seed)
    return np.repeat(rng.normal(0, 30 * count, (count, dim)), size, 0) + rng.normal(
        size=(count * size, dim)
    )


@pytest.mark.parametrize("dim", [2, 8, 30])
@pytest.mark.parametrize(
    ("count", "size", "least", "fewest"), [(20, 100, 101, 8), (200, 25, 100, 34)]
)
def test_small_clusters_join_each_other(dim, count, size, least, fewest):
    X = islands(count, size, dim)
    sizes = np.bincount(auto_cluster(X, min_cluster_size=least))
    assert len(sizes) >= fewest
    assert sizes.min() >= least
    sizes = np.bincount(auto_cluster(X, 5, min_cluster_size=least))
    assert len(sizes) == 5
    assert sizes.min() >= least
    assert ignores_row_order(lambda rows: auto_cluster(rows, min_cluster_size=least), X, 1)


def test_small_clusters_far_apart_join_the_large_ones_beside_them(rng):
    centres = np.repeat([0, 30, 1000, 1030], [300, 40, 300, 40])
    X = rng.normal(size=(680, 2)) + np.c_[centres, 0 * centres]
    assert same_partition(auto_cluster(X, min_cluster_size=70), centres // 500)


def test_a_clusters_size_counts_its_fringe():
    X = islands(20, 100, 8)
    labels = auto_cluster(X, noise=True, min_cluster_size=90)
    np.testing.assert_array_equal(labels, auto_cluster(X, noise=True, min_cluster_size=80))
    assert (labels < 0).mean() < 0.15
    assert (auto_cluster(X, noise=True, min_cluster_size=101) < 0).all()


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_new_rows_pass_the_same_test_for_noise(rng, metric):
    X, new = three_blobs(rng), three_blobs(rng)
    model = pickle.loads(pickle.dumps(nnclust.AutoCluster(noise=True, metric=metric).fit(X)))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert (model.predict(rng.normal(size=(100, 8)) + 1000) == -1).all()
    labels = model.predict(new)
    assert (labels < 0).mean() == pytest.approx((model.labels_ < 0).mean(), abs=0.04)
    assert (labels == TRUTH[:900])[labels >= 0].all()
