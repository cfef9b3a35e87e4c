"""The other metrics on dense rows."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

import nnclust
from reference import metrics
from reference.neighbors import knn as reference_knn
from support import METHODS, assert_matches_reference, assert_same_lists, make

CASES = [
    ("manhattan", None),
    ("chebyshev", None),
    ("minkowski", 0.5),
    ("minkowski", 1.5),
    ("minkowski", 3),
    ("minkowski", 30),
    ("minkowski", 100),
    ("cosine", None),
    ("correlation", None),
]


def assert_nearest_in(neighbors, table):
    np.fill_diagonal(table, np.inf)
    expected = np.argsort(table, axis=1)[:, : neighbors.k]
    np.testing.assert_array_equal(neighbors.indices, expected)
    np.testing.assert_allclose(neighbors.distances, np.sort(table)[:, : neighbors.k], atol=1e-14)


@pytest.mark.parametrize(("metric", "p"), CASES)
@pytest.mark.parametrize("dim", [4, 19])
def test_agrees_with_scipy(simd, metric, p, dim):
    X = make("blobs", 120, dim)
    table = cdist(X, X, metric.replace("manhattan", "cityblock"), **({"p": p} if p else {}))
    for method in METHODS:
        assert_nearest_in(nnclust.knn(X, 6, metric, p=p, method=method), table)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "hamming", "cosine"])
@pytest.mark.parametrize(("low", "high"), [(0, 2), (-2, 3)])
def test_equals_the_reference_with_ties_and_empty_rows(simd, rng, metric, low, high):
    X = rng.integers(low, high, (120, 9)) * (rng.random((120, 9)) < 0.3)
    for k in (4, 60):
        expected = reference_knn(X.tolist(), k, getattr(metrics, metric))
        for method in METHODS:
            assert_matches_reference(nnclust.knn(X, k, metric, method=method), expected)


@pytest.mark.parametrize(("metric", "p"), [case for case in CASES if case[1] not in (0.5, 100)])
@pytest.mark.parametrize("kind", ["lattice", "heavy", "tight", "outliers"])
def test_methods_agree_on_larger_inputs(simd, metric, p, kind):
    X = make(kind, 400 if p else 1300, 5)
    expected = nnclust.knn(X, 9, metric, p=p, method="scan")
    for method in ["tree", "tiles"]:
        assert_same_lists(nnclust.knn(X, 9, metric, p=p, method=method), expected)


@pytest.mark.parametrize(("metric", "p"), CASES)
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_extreme_scales(metric, p, scale):
    X = make("blobs", 100, 6)
    plain, scaled = (nnclust.knn(data, 5, metric, p=p) for data in (X, X * scale))
    np.testing.assert_array_equal(scaled.indices, plain.indices)


def test_many_parallel_rows_are_copies_under_cosine():
    X = np.arange(1, 3001)[:, None] * [[1, 0]]
    nn = nnclust.knn(X, 2, "cosine")
    assert not nn.distances.any()
    assert (nn.indices[2:] == [0, 1]).all()


@pytest.mark.parametrize("dim", [2, 40])
def test_rays_and_plateaus_of_ties(rng, dim):
    rays = rng.random((3000, 1)) * rng.random((3, dim))[rng.integers(0, 3, 3000)]
    for X, metric in ((rays, "cosine"), (rng.integers(0, 2, (3000, dim)), "chebyshev")):
        expected = nnclust.knn(X, 5, metric, method="scan")
        for method in ["tree", "tiles"]:
            assert_same_lists(nnclust.knn(X, 5, metric, method=method), expected)


def test_constant_rows_have_no_neighbours_under_correlation():
    nn = nnclust.knn([[0.1] * 3, [1, 2, 3], [7] * 3, [3, 2, 1], [0.1] * 3], 2, "correlation")
    assert nn.indices.tolist() == [[-1, -1], [3, -1], [-1, -1], [1, -1], [-1, -1]]


@pytest.mark.parametrize("spread", [1, 1e-7])
def test_haversine_agrees_with_scikit_learn(simd, rng, spread):
    X = 0.01 + spread * rng.uniform(-1.5, 1.5, (300, 2)) * [1, 2]
    for method in METHODS:
        assert_nearest_in(nnclust.knn(X, 8, "haversine", method=method), haversine_distances(X))


def test_haversine_reads_column_names():
    with pytest.raises(ValueError, match="latitude, then longitude"):
        nnclust.knn(pd.DataFrame({"Longitude": [0, 1], "Latitude": [0, 1]}), 1, "haversine")


def test_haversine_crosses_the_date_line():
    X = np.radians([[10, 179.9], [10, 170], [10, -179.9], [10, -170]])
    assert nnclust.knn(X, 1, "haversine").indices.ravel().tolist() == [2, 0, 0, 2]


@pytest.mark.parametrize("row", [[120, 0], [np.radians(120), 0], [0.5, 100]])
def test_haversine_refuses_degrees(row):
    with pytest.raises(ValueError, match=r"row 1.*radians.*degrees"):
        nnclust.knn([[0, 0], row, [1, 1]], 1, "haversine")


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("l2", "euclidean"),
        ("minkowski", "euclidean"),
        ("CityBlock", "manhattan"),
        ("l1", "manhattan"),
        ("infinity", "chebyshev"),
        ("cos", "cosine"),
        ("jaccard", "tanimoto"),
    ],
)
def test_aliases(rng, alias, name):
    X = rng.integers(0, 2, (40, 12))
    assert_same_lists(nnclust.knn(X, 3, alias), nnclust.knn(X, 3, name))


def test_an_unknown_metric_lists_the_known():
    with pytest.raises(ValueError, match=r"'nearness' is unknown.*euclidean.*tanimoto"):
        nnclust.knn(np.eye(3), 1, "nearness")


@pytest.mark.parametrize("limit", [30, 5000])
def test_haversine_refuses_limits_that_are_not_radians(limit):
    X = [[0, 0], [0.5, 1], [1, 1]]
    with pytest.raises(ValueError, match=f"max_distance={limit} is above pi"):
        nnclust.jarvis_patrick(X, metric="haversine", max_distance=limit)
    with pytest.raises(ValueError, match=f"diameter={limit} is above pi"):
        nnclust.fixed_diameter(X, limit, metric="haversine")
    assert not nnclust.fixed_diameter(X, np.pi, metric="haversine").any()


@pytest.mark.parametrize(
    "call", [partial(nnclust.knn, k=3), partial(nnclust.radius_neighbors, max_distance=np.inf)]
)
def test_a_p_that_overflows_is_refused(rng, call):
    with pytest.raises(ValueError, match="distances overflow"):
        call(rng.random((50, 10)), metric="minkowski", p=0.001)


@pytest.mark.parametrize("make_table", [pd.DataFrame, pa.table])
def test_longitude_first_is_known_by_name(rng, make_table):
    def table(names):
        return make_table({name: rng.random(9) for name in names.split()})

    for names in [
        "lon lat",
        "decimalLongitude decimalLatitude",
        "INTPTLONG INTPTLAT",
        "lng_1 lat_1",
    ]:
        for call in (partial(nnclust.knn, metric="earth"), nnclust.DBSCAN(1, metric="earth").fit):
            with pytest.raises(ValueError, match="latitude, then longitude"):
                call(table(names))
    assert len(nnclust.knn(table("colony platelets"), metric="earth")) == 9
