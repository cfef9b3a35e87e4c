"""Labels for new rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

import nnclust
from reference import metrics, predict
from support import METHODS, SMALL_KINDS, far_blobs, make

ESTIMATORS = [
    nnclust.JarvisPatrick(8, 4),
    nnclust.SNNDensity(8, 4, 4),
    nnclust.FixedDiameter(3),
    nnclust.Chameleon(3),
    nnclust.AutoCluster(noise=True),
    nnclust.Leiden(8),
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def split(kind, dim=2):
    X, Q = np.split(make(kind, 70, dim), [56])
    return X, np.r_[Q, Q[:4] + 0.5, Q[:1] + 100]


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_assign_matches_the_reference(simd, rng, kind, method):
    X, Q = split(kind)
    labels = rng.integers(-1, 3, len(X))
    expected = [predict.assign(X.tolist(), labels, q, max_distance=50) for q in Q.tolist()]
    for data in (X, nnclust.Index(X, method=method)):
        assert nnclust.assign(data, labels, Q, max_distance=50).tolist() == expected


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("pairs", ["mutual", "either", "overlap"])
@pytest.mark.parametrize(
    ("k", "kt", "size", "reach"), [(6, 4, 1, None), (19, 16, 4, None), (6, 2, 3, 1.5)]
)
def test_jarvis_patrick_matches_the_reference(simd, kind, pairs, k, kt, size, reach):
    X, Q = split(kind)
    rescue = size == 4
    model = nnclust.JarvisPatrick(k, kt, pairs, size, rescue=rescue, max_distance=reach).fit(X)
    fit = X.tolist(), model.labels_.tolist()
    assert model.predict(Q).tolist() == [
        predict.jarvis_patrick(*fit, q, k, kt, pairs, rescue, reach or np.inf) for q in Q.tolist()
    ]


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("borders", [True, False])
def test_snn_density_matches_the_reference(simd, kind, borders):
    X, Q = split(kind)
    model = nnclust.SNNDensity(8, 5, 5, borders).fit(X)
    fit = X.tolist(), model.labels_.tolist(), nnclust.snn_density(X, 8, 5, 5, False) >= 0
    expected = [predict.snn_density(*fit, q, 8, 5, 5, borders) for q in Q.tolist()]
    assert model.predict(Q).tolist() == expected


@pytest.mark.parametrize(
    ("metric", "dim", "diameter"),
    [
        ("euclidean", 2, 0.5),
        ("euclidean", 2, 6),
        ("euclidean", 12, 3),
        ("manhattan", 3, 4),
        ("cosine", 9, 0.3),
        ("tanimoto", 30, 0.9),
        ("tanimoto", 30, 1),
    ],
)
def test_fixed_diameter_matches_the_reference(simd, rng, metric, dim, diameter):
    rows = rng.random((430, dim)) < 0.15 if metric == "tanimoto" else make("blobs", 430, dim)
    X, Q = np.split(rows, [400])
    model = nnclust.FixedDiameter(diameter, 1, metric=metric).fit(X)
    fit, distance = (X.tolist(), model.labels_.tolist()), getattr(metrics, metric)
    expected = [predict.fixed_diameter(*fit, q, diameter, distance) for q in Q.tolist()]
    assert model.predict(Q).tolist() == expected


@each_estimator
def test_fitted_rows_keep_their_labels_through_changes_and_a_pickle(estimator):
    X, Q = split("blobs")
    data = X.copy()
    model = pickle.loads(pickle.dumps(estimator)).fit(data)
    labels, before = model.labels_.copy(), model.predict(Q)
    data[:] = 0
    for fitted in (model, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(fitted.predict(X), labels)
        np.testing.assert_array_equal(fitted.predict(Q), before)
        np.testing.assert_array_equal(fitted.labels_, labels)
        assert fitted.predict(Q[:0]).shape == (0,)


@each_estimator
def test_a_fit_on_distances_or_a_function_takes_the_same(estimator):
    X, Q = split("blobs")
    fresh = pickle.loads(pickle.dumps(estimator))
    for metric, data, queries in [
        ("precomputed", cdist(X, X), cdist(Q, X)),
        (metrics.euclidean, X, Q),
    ]:
        model = fresh.set_params(metric=metric).fit(data)
        found = pickle.loads(pickle.dumps(model)).predict(queries)
        if type(model).__name__ in ("JarvisPatrick", "SNNDensity", "FixedDiameter", "AutoCluster"):
            expected = fresh.set_params(metric="euclidean").fit(X).predict(Q)
        else:
            expected = nnclust.assign(X, model.labels_, Q)
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("kind", [nnclust.JarvisPatrick, nnclust.SNNDensity, nnclust.Leiden])
def test_a_fit_on_lists_takes_lists(kind):
    X, Q = split("blobs")
    lists, queries = nnclust.knn(X, 12), nnclust.knn(X, 12, queries=Q)
    expected = kind(12).fit(X).predict(Q)
    model = kind(12).fit(lists)
    np.testing.assert_array_equal(model.predict(queries), expected)
    on_graph = kind(12, metric="precomputed").fit(lists.to_sparse())
    np.testing.assert_array_equal(on_graph.predict(queries.to_sparse()), expected)
    for wrong, message in [
        (Q, "queries must too"),
        (lists, "list each other"),
        (nnclust.knn(Q, 12, queries=Q), "among 19 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(wrong)


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_an_empty_row_equals_a_fitted_one(wrap):
    X = np.array([[1.0, 0, 0], [2, 1, 0], [0, 0, 0]])
    Q = np.array([[0.0, 0, 0], [0, 0, 1]])
    assert nnclust.assign(wrap(X), [4, 4, 9], wrap(Q), metric="cosine").tolist() == [9, -1]
    assert nnclust.assign(wrap(X[:2]), [4, 4], wrap(Q), metric="cosine").tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("names", "nothing"),
    [
        (["B cell", "T cell"], None),
        ([-7, 10**12], -1),
        ([0.5, 2.5], -1),
        ([1, "one"], None),
        ([False, True], None),
        ([np.uint8(3), np.uint8(200)], -1),
    ],
)
def test_labels_of_any_type(names, nothing):
    X, truth = far_blobs(2, 20)
    labels = [names[c] for c in truth]
    Q = [[0, 0], [100, 100], [50, 50]]
    for given in (labels, pd.Series(labels)):
        assert nnclust.assign(X, given, Q, max_distance=9).tolist() == [*names, nothing]


def test_mistakes_are_named(spirals):
    with pytest.raises(ValueError, match="3 labels for 500 rows"):
        nnclust.assign(spirals, [0, 1, 2], spirals)
    with pytest.raises(ValueError, match="X must be 2-D"):
        nnclust.assign(spirals[:, 0], [0] * 500, spirals)
    with pytest.raises(NotFittedError):
        nnclust.Leiden().predict(spirals)
    with pytest.raises(ValueError, match="list 5 neighbours"):
        nnclust.JarvisPatrick(9).fit(spirals).predict(nnclust.knn(spirals, 5, queries=spirals))


def test_assign_checks_its_options_against_an_index():
    X, labels = far_blobs(2, 20)
    index = nnclust.Index(X, metric="l2")
    assert np.array_equal(nnclust.assign(index, labels, X, metric="euclidean"), labels)
    for option in [{"metric": "cosine"}, {"p": 3}, {"duplicates": "merge"}]:
        with pytest.raises(ValueError, match="the index was built with"):
            nnclust.assign(index, labels, X, **option)


@pytest.mark.parametrize(
    "name", ["JarvisPatrick", "SNNDensity", "Chameleon", "AutoCluster", "Leiden", "FixedDiameter"]
)
def test_all_zero_rows_under_cosine_stay_together(rng, name):
    X = rng.random((90, 5))
    X[::9] = 0
    model = getattr(nnclust, name)(metric="cosine").fit(X)
    assert len(set(model.labels_[::9])) == 1
    np.testing.assert_array_equal(model.predict(X), model.labels_)
