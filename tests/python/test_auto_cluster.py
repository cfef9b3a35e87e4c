import numpy as np
import pytest
from sklearn.datasets import load_digits, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import nnclust
from nnclust import auto_cluster
from reference.auto_cluster import auto_cluster as reference
from reference.neighbors import knn as reference_knn
from support import far_blobs, grid, ignores_row_order, same_partition


@pytest.mark.parametrize("seed", range(6))
def test_equals_the_reference(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((120, 2 + seed % 2)) + [4, 0, 0][: 2 + seed % 2] * rng.integers(
        0, 3, (120, 1)
    )
    lists = reference_knn(X.tolist(), 15)
    for n_clusters in (None, 2, 4):
        assert auto_cluster(X, n_clusters).tolist() == reference(lists, 15, n_clusters)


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
    assert adjusted_rand_score(auto_cluster(X), truth) > 0.9


def test_two_stacks_are_two_clusters():
    assert auto_cluster(np.tile([[1.0], [2.0]], (500, 1))).tolist() == [0, 1] * 500
