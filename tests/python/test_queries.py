"""Neighbours of rows that are not in the data."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import nnclust
from nnclust import Index, Neighbors, PackedBits
from reference import metrics
from reference.predict import nearest
from support import METHODS, SMALL_KINDS, assert_matches_reference, assert_same_lists, make


def expected(X, Q, k, distance=metrics.euclidean, max_distance=np.inf):
    return [nearest(X.tolist(), query, k, distance, max_distance) for query in Q.tolist()]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("dim", [1, 3, 20])
def test_dense_rows_match_the_reference(simd, method, kind, dim):
    X, Q = np.split(make(kind, 140, dim), [120])
    Q = np.r_[Q, X[:3], Q[:3] + 1000]
    lists = expected(X, Q, 7)
    assert_matches_reference(nnclust.knn(X, 7, queries=Q, method=method), lists)
    assert_matches_reference(Index(X, method=method).knn(Q, 7), lists)


@pytest.mark.parametrize("method", ["tree", "tiles"])
@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers"])
@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "chebyshev", "cosine", "correlation", "hamming"]
)
def test_every_method_agrees_with_a_scan_near_and_far(simd, method, kind, metric):
    X, Q = np.split(make(kind, 2300, 6), [2200])
    Q = np.r_[Q, X[:9], Q[:9] * 1e3, Q[:3] * 1e30, Q[:3] * 1e200, Q[:3] * 1e-200, 0 * Q[:1]]
    scanned = nnclust.knn(X, 9, metric, queries=Q, method="scan")
    assert_same_lists(nnclust.knn(X, 9, metric, queries=Q, method=method), scanned)
    index = Index(X, metric, method=method)
    assert_same_lists(index.knn(Q, 9), scanned)
    for row in (0, 104, 110, 119, 122):
        np.testing.assert_array_equal(index.knn(Q[[row]], 9).indices[0], scanned.indices[row])


@pytest.mark.parametrize("method", ["tree", "tiles"])
@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_many_queries_far_outside_the_data(simd, rng, method, kind, dtype):
    X, Q = np.split(make(kind, 2800, 9).astype(dtype), [2500])
    Q = np.clip(Q, -1e3, 1e3) * 10 ** rng.uniform(0, 18, (300, 1))
    for queries, reach in ((Q, None), (Q.astype(dtype), 1e8), (Q * 1e150, None)):
        options = {"queries": queries, "max_distance": reach, "metric": "euclidean"}
        scanned = nnclust.knn(X, 9, method="scan", **options)
        assert_same_lists(nnclust.knn(X, 9, method=method, **options), scanned)


@pytest.mark.parametrize("method", ["tree", "tiles"])
@pytest.mark.parametrize("width", [1e-3, 1e-5, 1e-7])
def test_many_queries_far_from_a_narrow_cone(simd, rng, method, width):
    X, Q = 1 + width * rng.standard_normal((2500, 9)), rng.standard_normal((100, 9))
    Q[0] = 0
    scanned = nnclust.knn(X, 9, "cosine", queries=Q, method="scan")
    assert_same_lists(Index(X, "cosine", method=method).knn(Q, 9), scanned)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "tanimoto"])
@pytest.mark.parametrize("columns", [40, 3000])
@pytest.mark.parametrize("max_distance", [None, 0.9])
def test_sparse_rows_with_unseen_columns_and_empty_rows(simd, rng, metric, columns, max_distance):
    rows = np.zeros((130, columns))
    rows[:, :40] = (rng.random((130, 40)) < 0.08) * rng.integers(
        1, 2 if metric == "tanimoto" else 4, (130, 40)
    )
    X, Q = rows[:100], rows[100:]
    X[:, 30:], X[5], Q[0] = 0, 0, 0
    lists = expected(X[:, :40], Q[:, :40], 6, getattr(metrics, metric), max_distance or np.inf)
    index = Index(sparse.csr_array(X), metric)
    assert_matches_reference(index.knn(sparse.coo_matrix(Q), 6, max_distance), lists)
    assert_matches_reference(index.knn(Q, 6, max_distance), lists)
    assert_matches_reference(Index(X, metric).knn(sparse.csr_array(Q), 6, max_distance), lists)


def test_fingerprints(simd, rng):
    X, Q = np.split(rng.random((720, 50)) < 0.1, [700])
    Q[0], Q[1] = False, True
    packed, queries = (PackedBits(np.packbits(bits, axis=1)) for bits in (X, Q))
    lists = expected(X, Q, 5, metrics.tanimoto)
    assert_matches_reference(Index(packed, "tanimoto").knn(queries, 5), lists)
    assert_matches_reference(nnclust.knn(X, 5, "tanimoto", queries=Q.astype(float)), lists)
    with pytest.raises(TypeError, match="both be PackedBits"):
        Index(packed, "tanimoto").knn(Q)
    with pytest.raises(ValueError, match="queries have 6 bytes"):
        Index(packed, "tanimoto").knn(PackedBits(queries.rows[:, :6]))


def test_haversine_minkowski_and_mixed_precision(rng):
    X, Q = np.split(rng.uniform(-1.5, 1.5, (600, 2)), [550])
    for settings in ({"metric": "haversine"}, {"metric": "minkowski", "p": 3}, {}):
        single = X.astype(np.float32)
        scanned = nnclust.knn(single.astype(float), 5, queries=Q, method="scan", **settings)
        assert_same_lists(Index(single, **settings).knn(Q, 5), scanned)


def test_distances_and_functions():
    X, Q = np.split(make("lattice", 80, 2), [60])
    index = Index(X.tolist(), metrics.euclidean)
    assert_matches_reference(pickle.loads(pickle.dumps(index)).knn(Q, 5), expected(X, Q, 5))
    found = Index(cdist(X, X), "precomputed").knn(cdist(Q, X), 5)
    np.testing.assert_array_equal(found.indices, cdist(Q, X).argsort(kind="stable")[:, :5])
    with pytest.raises(ValueError, match="each of the 60 rows"):
        nnclust.knn(cdist(X, X), 5, "precomputed", queries=cdist(Q, Q))


def test_no_queries_and_one_row(spirals):
    for X, metric in [
        (spirals, "cosine"),
        (sparse.csr_array(spirals), "cosine"),
        (spirals[:9], metrics.euclidean),
    ]:
        found = Index(X, metric).knn(X[:0], 3)
        assert found.indices.shape == found.distances.shape == (0, 3)
    assert Index(spirals[:1]).knn(spirals[:2]).indices.tolist() == [[0], [0]]


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_an_index_outlives_changes_to_the_data_and_a_pickle(wrap):
    X, Q = np.split(make("blobs", 400, 40), [350])
    data = wrap(X)
    index = Index(data)
    before = index.knn(Q, 5)
    data *= 0
    assert_same_lists(index.knn(Q, 5), before)
    assert_same_lists(pickle.loads(pickle.dumps(index)).knn(Q, 5), before)


@pytest.mark.parametrize("dim", [2, 50])
def test_threads_share_an_index(dim):
    X, Q = np.split(make("blobs", 4000, dim), [3200])
    index = Index(X)
    with ThreadPoolExecutor(6) as pool:
        parts = list(pool.map(lambda part: index.knn(part, 5).indices, np.split(Q, 80)))
    np.testing.assert_array_equal(np.concatenate(parts), index.knn(Q, 5).indices)


def test_merged_duplicates_are_listed_once():
    X = np.array([[0.0], [0], [1], [1], [5]])
    assert nnclust.knn(X, 4, queries=[[0.2]], duplicates="merge").indices.tolist() == [
        [0, 2, 4, -1]
    ]


def test_mistakes_are_named(spirals):
    index, frame = Index(spirals), pd.DataFrame(spirals, columns=["x", "y"])
    for call, message in [
        (lambda: index.knn(np.ones((2, 3))), "queries have 3 columns, but the data has 2"),
        (lambda: index.knn(spirals[0]), r"reshape\(1, -1\)"),
        (lambda: index.knn([[0, np.nan]]), "row 0, column 1 is NaN"),
        (lambda: index.knn(spirals, 501), "k from 1 to 500"),
        (lambda: Index(frame).knn(frame[["y", "x"]]), r"columns \['y', 'x'\]"),
        (lambda: nnclust.jarvis_patrick(index.knn(spirals)), "are of queries"),
        (lambda: Neighbors([[0, 1]], [[0.9, 0.2]], n_targets=5), "similarities"),
        (lambda: Neighbors([[0, 7]], n_targets=5), "there are 5 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_lists_of_queries_are_exchanged(spirals):
    found = Index(spirals).knn(spirals[:7], 4)
    assert found.to_sparse().shape == (7, 500)
    assert_same_lists(Neighbors(found.indices, found.distances, n_targets=500), found)


def test_any_queries_against_rows_of_few_ones(rng):
    X = (rng.random((500, 400)) < 0.01) * 1.0
    Q = (rng.random((200, 400)) < 0.02) * rng.random((200, 400))
    assert_same_lists(nnclust.knn(X, 30, queries=Q), nnclust.knn(X, 30, queries=Q, method="scan"))


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("nearness", [1e-2, 1e-5, 1e-13])
@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (1e3, 1), (0, 1e-150), (0, 1e160)])
def test_queries_near_the_centre_of_a_ring(rng, dim, nearness, centre, scale):
    X = rng.standard_normal((12_000, dim))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    X, Q = scale * (X + centre), scale * (nearness * X[:150] + centre)
    scanned = nnclust.knn(X, 5, queries=Q, method="scan")
    assert_same_lists(nnclust.knn(X, 5, queries=Q, method="tree"), scanned)
