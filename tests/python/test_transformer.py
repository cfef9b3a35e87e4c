import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import neighbors as theirs
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import nnclust
from nnclust import KNeighborsTransformer
from support import make

X, Q = make("blobs", 150, 6), make("blobs", 40, 6, seed=1)


@parametrize_with_checks([KNeighborsTransformer(3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def assert_same_graph(ours, expected):
    assert (type(ours), ours.shape) == (sparse.csr_matrix, expected.shape)
    assert np.array_equal(ours.indptr, expected.indptr)
    assert np.array_equal(ours.indices, expected.indices)
    np.testing.assert_allclose(ours.data, expected.data, atol=1e-6)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
@pytest.mark.parametrize("n_neighbors", [1, 7])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"p": 1},
        {"metric": "cosine"},
        {"metric": "minkowski", "p": 3},
        {"algorithm": "brute"},
        {"metric": "precomputed"},
    ],
)
def test_equals_scikit_learns(mode, n_neighbors, options):
    data, queries = (cdist(X, X), cdist(Q, X)) if "precomputed" in options.values() else (X, Q)
    ours, peer = (
        kind(n_neighbors=n_neighbors, mode=mode, **options)
        for kind in (KNeighborsTransformer, theirs.KNeighborsTransformer)
    )
    assert_same_graph(ours.fit_transform(data), peer.fit_transform(data))
    assert_same_graph(ours.transform(queries), peer.transform(queries))
    if data is X:
        assert_same_graph(ours.kneighbors_graph(), peer.kneighbors_graph())


@pytest.mark.parametrize("novelty", [False, True])
def test_local_outlier_factor_gives_the_same_scores(novelty):
    direct = theirs.LocalOutlierFactor(10, novelty=novelty).fit(X)
    last = theirs.LocalOutlierFactor(10, metric="precomputed", novelty=novelty)
    pipeline = make_pipeline(KNeighborsTransformer(10), last).fit(X)
    np.testing.assert_allclose(last.negative_outlier_factor_, direct.negative_outlier_factor_)
    if novelty:
        np.testing.assert_allclose(pipeline.score_samples(Q), direct.score_samples(Q))


def test_a_copy_lists_itself_first_and_our_functions_take_the_graph():
    rows = make("copies", 150, 2)
    graph = KNeighborsTransformer(5).fit_transform(rows)
    assert graph.indices[::6].tolist() == list(range(150))
    assert np.array_equal(
        nnclust.knn(graph, metric="precomputed").distances, nnclust.knn(rows, 5).distances
    )


def test_rows_with_nothing_in_common_fill_the_lists():
    rows = sparse.csr_array(np.r_[np.eye(6), np.ones((1, 6))])
    ours = KNeighborsTransformer(4, metric="cosine")
    expected = theirs.KNeighborsTransformer(n_neighbors=4, metric="cosine").fit_transform(rows)
    for graph in (ours.fit_transform(rows), ours.transform(rows)):
        np.testing.assert_allclose(graph.data, expected.data, atol=1e-12)
        assert all(len(set(own)) == 5 for own in graph.indices.reshape(-1, 5).tolist())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 150}, "needs 151 rows"),
        ({"n_neighbors": 0}, "too small"),
        ({"mode": "x"}, "mode='x'"),
        ({"metric_params": {"w": 1}}, "not w"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        KNeighborsTransformer(**options).fit_transform(X)
