"""Distinct rows that coincide, tie or nearly tie in the coordinates that a search uses."""

import numpy as np
import pytest
from scipy import sparse

import nnclust
from reference import metrics
from reference.neighbors import knn as reference_knn
from support import METHODS, assert_matches_reference, assert_same_lists, ignores_row_order


def rays(rng, n, dim):
    """One point under cosine for each direction."""
    return rng.random((n, 1)) * rng.standard_normal((3, dim))[rng.integers(0, 3, n)]


def shifted_rays(rng, n, dim):
    """Likewise under correlation."""
    return rays(rng, n, dim) + rng.integers(0, 9, (n, 1))


def mostly_zero(rng, n, dim):
    return rng.standard_normal((n, dim)) * (rng.random((n, dim)) < 0.3)


def subnormal(rng, n, dim):
    return rng.integers(-n, n, (n, dim)) * 5e-324


def last_bits(rng, n, dim):
    return -3 + rng.integers(0, 4, (n, dim)) * 2.0**-51


def constant_columns(rng, n, dim):
    return np.c_[np.full((n, dim - 1), -7.0), rng.integers(0, n, n) * 1e-320]


def corners(rng, n, dim):
    return rng.choice([-1.0, 1.0], (n, dim)) + rng.integers(0, 3, (n, dim)) * 1e-15


def poles(rng, n, dim):
    """Every longitude meets at a pole, and a whole turn changes nothing."""
    turns = rng.choice([-2 * np.pi, 0, 2 * np.pi, 1], n)
    longitudes = np.where(rng.random(n) < 0.5, turns, rng.uniform(-3, 3, n))
    return np.c_[rng.choice([-np.pi / 2, np.pi / 2, 0], n), longitudes]


GENERATORS = [rays, shifted_rays, mostly_zero, subnormal, last_bits, constant_columns, corners]
METRICS = ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "correlation", "hamming"]


def assert_methods_agree(X, metric, **options):
    expected = nnclust.knn(X, 7, metric, method="scan", **options)
    for method in ["tree", "tiles"]:
        assert_same_lists(nnclust.knn(X, 7, metric, method=method, **options), expected)
    labels = nnclust.jarvis_patrick(X, 7, 4, metric=metric, **options)
    np.testing.assert_array_equal(labels, nnclust.jarvis_patrick(expected, 7, 4))


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("metric", METRICS)
def test_every_method_equals_a_scan(simd, rng, generator, metric):
    for n, dim in [(300, 1), (300, 3), (150, 20)]:
        options = {"p": 3} if metric == "minkowski" else {}
        assert_methods_agree(generator(rng, n, dim), metric, **options)


@pytest.mark.parametrize("generator", [poles, subnormal, constant_columns])
def test_on_the_sphere(simd, rng, generator):
    assert_methods_agree(generator(rng, 400, 2) / (1 if generator is poles else 8), "haversine")


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("generator", [shifted_rays, rays, mostly_zero])
@pytest.mark.slow
def test_past_one_bucket_of_the_tree(rng, generator, metric):
    X = generator(rng, 5000, 3)
    assert_methods_agree(X, metric)
    distinct = np.unique(X, axis=0)
    assert ignores_row_order(lambda rows: nnclust.jarvis_patrick(rows, metric=metric), distinct, 1)


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_the_sparse_index_equals_a_scan(rng, generator, metric):
    X = sparse.csr_array(generator(rng, 300, 5))
    assert_same_lists(nnclust.knn(X, 7, metric), nnclust.knn(X, 7, metric, method="scan"))


@pytest.mark.parametrize("method", METHODS)
def test_subnormal_steps_equal_the_reference(method):
    X = np.arange(40.0)[:, None] * 5e-324
    expected = reference_knn(X.tolist(), 4, metrics.manhattan)
    assert_matches_reference(nnclust.knn(X, 4, method=method), expected)


def test_one_ray_is_one_cluster(rng):
    assert not nnclust.jarvis_patrick(-rng.random((500, 1)) * [1, 2, 3], metric="cosine").any()


@pytest.mark.parametrize("method", ["tree", "tiles"])
@pytest.mark.parametrize("spread", [1, 100])
def test_a_timestamp_makes_rows_nearly_parallel(simd, rng, method, spread):
    X = np.c_[rng.normal(0, spread, (4500, 2)), rng.uniform(1.7e9, 1.71e9, 4500)]
    X[:50, 2] = 0
    assert_same_lists(*(nnclust.knn(X, 8, "cosine", method=way) for way in (method, "scan")))
