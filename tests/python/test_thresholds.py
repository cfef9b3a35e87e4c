"""Thresholds that are shares, and those that are chosen from the data."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nnclust
from reference import predict, thresholds
from reference.jarvis_patrick import jarvis_patrick
from reference.snn_density import snn_density
from support import SMALL_KINDS, as_dicts, ignores_row_order, make


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.99])
def test_a_share_is_of_the_shorter_list(kind, share):
    X = make(kind, 120, 2)
    reach = np.median(nnclust.knn(X, 10).distances[:, -1])
    lists = as_dicts(nnclust.knn(X, 10, max_distance=reach))
    for pairs in ("mutual", "either", "overlap"):
        found = nnclust.jarvis_patrick(X, 10, share, pairs, max_distance=reach)
        assert found.tolist() == jarvis_patrick(lists, 10, share, pairs)
    found = nnclust.snn_density(X, 10, share, 4, max_distance=reach)
    assert found.tolist() == snn_density(X.tolist(), lists, 10, share, 4)


@pytest.mark.parametrize("pairs", ["mutual", "either", "overlap"])
def test_new_rows_meet_the_same_share(pairs):
    X, Q = make("blobs", 80, 2), make("blobs", 30, 2, seed=1)
    model = nnclust.JarvisPatrick(8, 0.7, pairs, max_distance=0.7).fit(X)
    rule = partial(predict.jarvis_patrick, X.tolist(), model.labels_.tolist())
    assert model.predict(Q).tolist() == [rule(q, 8, 0.7, pairs, False, 0.7) for q in Q.tolist()]


@pytest.mark.parametrize(("k", "share", "whole"), [(25, 0.28, 7), (20, 0.6, 12), (11, 0.6, 7)])
def test_a_share_is_rounded_up_as_meant(spirals, k, share, whole):
    expected = nnclust.snn_density(spirals, k, whole, k)
    for given in (share, np.float32(share)):
        assert np.array_equal(nnclust.snn_density(spirals, k, given, k), expected)


@pytest.mark.parametrize("value", [0.0, -0.5, 1.5, np.nan, 1.0, "0.5"])
def test_other_values_are_refused(spirals, value):
    with pytest.raises((ValueError, TypeError), match="kt="):
        nnclust.jarvis_patrick(spirals, 10, value)


@pytest.mark.parametrize("dim", [1, 2, 5, 30])
@pytest.mark.parametrize("seed", range(3))
def test_the_choice_is_the_references(simd, dim, seed):
    X, k = make("blobs", 200, dim, seed), 9 + seed
    found = nnclust.knn(X, k)
    lists = as_dicts(found)
    for pairs in ("mutual", "either"):
        cluster = partial(nnclust.jarvis_patrick, found, k, pairs=pairs)
        model = nnclust.JarvisPatrick(k, pairs=pairs).fit(X)
        assert (model.k_, model.kt_) == (k, thresholds.choose_kt(lists, k, cluster))
        assert np.array_equal(model.labels_, cluster(model.kt_))
    cluster = partial(nnclust.snn_density, found, k)
    for given in ({}, {"eps": 5}, {"eps": 0.4}, {"min_pts": 6}):
        model = nnclust.SNNDensity(k, **given).fit(X)
        expected = thresholds.choose_eps_and_min_pts(lists, k, cluster, **given)
        assert (model.eps_, model.min_pts_) == expected
        assert np.array_equal(model.labels_, cluster(*expected))


@pytest.mark.parametrize("cluster", [nnclust.jarvis_patrick, nnclust.snn_density])
class TestDefaults:
    @pytest.mark.parametrize("kind", SMALL_KINDS)
    def test_a_sampled_choice_ignores_row_order_and_threads(self, cluster, kind):
        X = make(kind, 30_000, 3)
        assert ignores_row_order(cluster, X, shuffles=1)
        assert np.array_equal(cluster(X, n_jobs=5), cluster(nnclust.knn(X), n_jobs=1))

    def test_wide_rows_are_not_left_alone(self, cluster):
        X, truth = load_digits(return_X_y=True)
        labels = cluster(X)
        assert (
            adjusted_rand_score(truth, np.where(labels < 0, -1 - np.arange(len(X)), labels)) > 0.6
        )

    def test_long_lists_and_empty_ones(self, cluster, rng):
        X = np.r_[rng.normal(0, 1, (200, 2)), rng.normal(50, 1, (200, 2))]
        assert np.bincount(cluster(X, 100) + 1)[1:].tolist() == [200, 200]
        assert cluster(X, max_distance=0).tolist() in (list(range(400)), [-1] * 400)


def test_the_sweep_gives_the_modularity_that_chooses():
    X = make("blobs", 200, 3)
    modularity = thresholds.Modularity(as_dicts(nnclust.knn(X, 9)), 9)
    table = nnclust.sweep(X, [12, 9])[-9:]
    expected = [modularity(nnclust.jarvis_patrick(X, 9, kt)) for kt in range(1, 10)]
    np.testing.assert_allclose(table["modularity"], expected)
    assert table["kt"][table["modularity"].argmax()] == nnclust.JarvisPatrick(9).fit(X).kt_
