"""Radius lists, Butina, DBSCAN and MaxMin against their twins, for every kind of input."""

import functools
import pickle
from typing import Any, NamedTuple

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import nnclust
from reference import metrics, radius
from support import METHODS, make

N, QUERIES = 130, 25


class Case(NamedTuple):
    """The last rows are queries."""

    values: np.ndarray
    metric: str
    form: Any = np.asarray

    def parts(self):
        return self.form(self.values[:N]), self.form(self.values[N:])


def counts(columns, density, most, seed=0):
    """In families, with copies and empty rows among both the data and the queries."""
    rng = np.random.default_rng([seed, columns, most])
    draw = lambda n: rng.integers(1, most + 1, (n, columns)) * (rng.random((n, columns)) < density)  # noqa: E731
    rows = draw(9)[rng.integers(0, 9, N + QUERIES)]
    rows = np.where(rng.random(rows.shape) < 0.3, draw(len(rows)), rows)
    rows[[3, 50, N + 1]] = 0
    rows[[4, 9, N + 2]] = rows[0]
    rows[-1] += 3 * most * (rows[-1] > 0) * (most > 1)
    return rows


def packed(bits):
    return nnclust.PackedBits(np.packbits(bits, axis=1))


CASES = {
    **{
        f"{kind} {dim} {metric}": Case(make(kind, N + QUERIES, dim), metric)
        for kind, dim, metric in [
            ("blobs", 1, "euclidean"),
            ("blobs", 2, "euclidean"),
            ("lattice", 2, "euclidean"),
            ("copies", 3, "manhattan"),
            ("lattice", 4, "chebyshev"),
            ("blobs", 8, "cosine"),
            ("copies", 40, "euclidean"),
            ("lattice", 40, "manhattan"),
            ("lattice", 9, "hamming"),
        ]
    },
    "empty rows": Case(counts(40, 0.3, 1000), "cosine"),
    "sparse cosine": Case(counts(60, 0.2, 1000), "cosine", sparse.csr_array),
    "sparse euclidean": Case(counts(60, 0.1, 3), "euclidean", sparse.csr_array),
    "sparse tanimoto": Case(counts(1500, 0.004, 1), "tanimoto", sparse.csr_array),
    "packed": Case(counts(96, 0.2, 1), "tanimoto", packed),
    "counts": Case(counts(70, 0.2, 5), "minmax"),
    "sparse counts": Case(counts(70, 0.2, 5), "minmax", sparse.csr_array),
    "large counts": Case(counts(30, 0.3, 900), "minmax"),
    "fractions": Case(counts(30, 0.3, 9) / 8, "minmax", sparse.csr_array),
    "earth": Case(make("blobs", N + QUERIES, 2) * [8, 20], "earth"),
}


@functools.cache
def distances(name):
    """The rows, their distances, the queries' distances, and some radii."""
    case = CASES[name]
    values = case.values.tolist()
    distance = getattr(metrics, case.metric)
    D = np.array([[distance(a, b) for b in values[:N]] for a in values])
    radii = np.quantile(D[:N], [0.03, 0.1, 0.7], method="nearest")
    if case.metric in ("cosine", "earth") or name.startswith("blobs"):  # not exact to the last bit
        D[D < 1e-14] = 0
        radii = radii * (1 + 1e-9)
    return values[:N], D[:N].tolist(), D[N:].tolist(), [0, *radii, 1, np.inf]


def assert_lists(graph, expected):
    assert graph.shape == (len(expected), N)
    assert np.diff(graph.indptr).tolist() == [len(own) for own in expected]
    assert graph.indices.tolist() == [j for own in expected for j in own]
    np.testing.assert_allclose(
        graph.data, [d for own in expected for d in own.values()], 1e-9, 1e-14
    )


@pytest.mark.parametrize("name", CASES)
class TestAgainstTheTwins:
    @pytest.mark.parametrize("method", METHODS)
    def test_lists(self, simd, name, method):
        rows, D, to_queries, radii = distances(name)
        (X, Q), options = CASES[name].parts(), {"metric": CASES[name].metric, "method": method}
        index = pickle.loads(pickle.dumps(nnclust.Index(X, **options)))
        for r in radii:
            expected = [radius.within(rows, own, r, i) for i, own in enumerate(D)]
            assert_lists(nnclust.radius_neighbors(X, r, **options), expected)
            expected = [radius.within(rows, own, r) for own in to_queries]
            assert_lists(nnclust.radius_neighbors(X, r, Q, **options), expected)
            assert_lists(index.radius_neighbors(Q, r), expected)

    def test_butina(self, simd, name):
        rows, D, to_queries, radii = distances(name)
        (X, Q), metric = CASES[name].parts(), CASES[name].metric
        for r in radii:
            labels, centroids = radius.butina(rows, D, r)
            found, found_centroids = nnclust.butina(X, r, True, metric=metric)
            assert found.tolist() == labels
            assert found_centroids.tolist() == sorted(centroids, key=labels.__getitem__)
            model = nnclust.Butina(r, metric=metric).fit(X)
            assert model.predict(X).tolist() == labels
            expected = [
                next((labels[c] for c in centroids if own[c] <= r), -1) for own in to_queries
            ]
            assert model.predict(Q).tolist() == expected

    @pytest.mark.parametrize("min_pts", [1, 5, 95])
    def test_dbscan(self, simd, name, min_pts):
        rows, D, to_queries, radii = distances(name)
        (X, Q), metric = CASES[name].parts(), CASES[name].metric
        for r in radii:
            labels, cores = twin_dbscan(name, r, min_pts)
            model = nnclust.DBSCAN(r, min_pts, metric=metric).fit(X)
            assert (model.labels_.tolist(), model.core_sample_indices_.tolist()) == (labels, cores)
            expected = [
                next((labels[j] for j in radius.within(rows, own, r) if j in cores), -1)
                for own in D + to_queries
            ]
            assert [*model.predict(X), *model.predict(Q)] == expected
            assert expected[:N] == labels

    def test_maxmin(self, name):
        rows, D, _, _ = distances(name)
        X, metric = CASES[name].parts()[0], CASES[name].metric
        assert nnclust.maxmin(X, N, metric=metric).tolist() == radius.maxmin(rows, D, N)
        assert nnclust.maxmin(X, 9, 7, metric=metric).tolist() == radius.maxmin(rows, D, 9, [7])
        found = nnclust.maxmin(X, 9, [7, 2], metric=metric)
        assert found.tolist() == radius.maxmin(rows, D, 9, [7, 2])


@functools.cache
def twin_dbscan(name, eps, min_pts):
    return radius.dbscan(*distances(name)[:2], eps, min_pts)


@pytest.mark.parametrize(
    "name", [name for name, case in CASES.items() if case.metric in ("minmax", "earth")]
)
def test_the_nearest_under_minmax_and_earth(simd, name):
    rows, D, to_queries, _ = distances(name)
    (X, Q), metric = CASES[name].parts(), CASES[name].metric
    values, distance = CASES[name].values.tolist(), getattr(metrics, metric)
    found = [*nnclust.knn(X, 7, metric).indices, *nnclust.knn(X, 7, metric, queries=Q).indices]
    for i, own in enumerate(D + to_queries):
        listed = radius.within(rows, own, np.inf, i)
        expected = [j for j in listed if not metrics.are_strangers(values[i], rows[j], distance)]
        assert found[i][found[i] >= 0].tolist() == expected[:7]


class TestGivenDistances:
    X, Q = make("blobs", N, 2), make("blobs", QUERIES, 2, seed=1)
    D = cdist(X, X)

    @pytest.mark.parametrize("r", [0.3, 7])
    def test_every_form_gives_what_the_rows_give(self, r):
        graph = nnclust.radius_neighbors(self.X, 8)
        expected = nnclust.radius_neighbors(self.X, r)
        for given in (self.D, pdist(self.X), graph, sparse.triu(graph), sparse.tril(graph)):
            found = nnclust.radius_neighbors(given, r, metric="precomputed")
            assert found.indices.tolist() == expected.indices.tolist()
            assert np.array_equal(
                nnclust.dbscan(given, r, metric="precomputed"), nnclust.dbscan(self.X, r)
            )
            labels, _ = radius.butina(list(range(N)), self.D.tolist(), r)
            assert nnclust.butina(given, r, metric="precomputed").tolist() == labels

    def test_queries(self):
        expected = nnclust.DBSCAN(0.4).fit(self.X).predict(self.Q)
        model = nnclust.DBSCAN(0.4, metric="precomputed").fit(self.D)
        for given in (cdist(self.Q, self.X), nnclust.radius_neighbors(self.X, 1, self.Q)):
            assert np.array_equal(model.predict(given), expected)
            found = nnclust.Index(self.D, "precomputed").radius_neighbors(given, 0.4)
            assert (
                found.indices.tolist()
                == nnclust.radius_neighbors(self.X, 0.4, self.Q).indices.tolist()
            )

    def test_rows_of_an_asymmetric_matrix_are_read_as_they_are(self):
        D = self.D * np.linspace(1, 2, N)[:, None]
        expected = [radius.within(range(N), own, 1, i) for i, own in enumerate(D.tolist())]
        assert_lists(nnclust.radius_neighbors(D, 1, metric="precomputed"), expected)
        for method in (nnclust.butina, nnclust.dbscan, nnclust.maxmin):
            with pytest.raises(ValueError, match="not symmetric"):
                method(D, 1, metric="precomputed")

    def test_a_function(self):
        words = ["a", "bb", "a", "ccc", "ffffff", "ggggggg"]
        options = {"metric": lambda a, b: abs(len(a) - len(b))}
        assert nnclust.radius_neighbors(words, 0, **options).indices.tolist() == [2, 0]
        assert nnclust.dbscan(words, 1, 3, **options).tolist() == [0, 0, 0, 0, -1, -1]
        assert nnclust.butina(words, 1, **options).tolist() == [0, 0, 0, 0, 1, 1]
        assert nnclust.maxmin(words, 3, **options).tolist() == [0, 5, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: nnclust.radius_neighbors(X, -1), "max_distance=-1 is not a distance"),
        (lambda X: nnclust.butina(X, np.nan), "max_distance=nan is not a distance"),
        (lambda X: nnclust.dbscan(X, 1, 0), "min_pts=0 is too small"),
        (lambda X: nnclust.dbscan(nnclust.knn(X, 3), 1), "which Neighbors do not hold"),
        (lambda X: nnclust.maxmin(X, 501), "more than the 500 rows"),
        (lambda X: nnclust.maxmin(X, 0), "n_picks=0 is too small"),
        (lambda X: nnclust.maxmin(X, 5, 500), "first=500 is not a row"),
        (lambda X: nnclust.maxmin(X, 5, [1, 1]), "row 1 twice"),
        (lambda X: nnclust.maxmin(sparse.eye(5) * 0, 2, metric="precomputed"), "leaves pairs out"),
        (lambda X: nnclust.dbscan(sparse.eye(5), 1, metric="precomputed"), "not similarities"),
        (lambda X: nnclust.knn(X, 3, "minmax"), "row 0, column 0 .* minmax takes counts"),
        (lambda X: nnclust.knn([[0, 2], [1, 1]], 1, "tanimoto"), "use metric='minmax'"),
        (lambda X: nnclust.knn([[0, 0], [91, 0]], 1, "earth"), "row 1, column 0 .* in degrees"),
    ],
)
def test_bad_input(spirals, call, message):
    with pytest.raises(ValueError, match=message):
        call(spirals)


def test_one_row_and_no_queries():
    X = [[1.0, 2.0]]
    assert nnclust.radius_neighbors(X, 1).shape == (1, 1)
    assert nnclust.radius_neighbors(X, 1, np.empty((0, 2))).shape == (0, 1)
    assert [*nnclust.butina(X, 1), *nnclust.dbscan(X, 1), *nnclust.maxmin(X, 1)] == [0, -1, 0]
