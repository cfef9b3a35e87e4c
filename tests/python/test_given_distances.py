"""Precomputed distances, and functions as the metric."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import (
    KNeighborsTransformer,
    kneighbors_graph,
    radius_neighbors_graph,
    sort_graph_by_row_values,
)

import nnclust
from reference.metrics import manhattan
from reference.neighbors import knn as reference_knn
from support import assert_matches_reference, assert_same_lists, make


@pytest.mark.parametrize("form", [squareform, np.asarray, np.float32])
def test_the_index_breaks_ties(form):
    condensed = pdist(make("lattice", 300, 2), "cityblock")
    table = squareform(condensed) + np.diag(np.full(300, np.inf))
    nn = nnclust.knn(form(condensed), 7, "precomputed")
    np.testing.assert_array_equal(nn.indices, np.argsort(table, kind="stable")[:, :7])


def test_sparse_distances_from_scikit_learn(spirals):
    graph = KNeighborsTransformer(n_neighbors=12).fit_transform(spirals)
    expected = nnclust.jarvis_patrick(spirals, 10, 6)
    assert (nnclust.jarvis_patrick(graph, 10, 6, metric="precomputed") == expected).all()
    assert nnclust.knn(graph, metric="precomputed").k == 12
    with pytest.raises(ValueError, match=r"k=13.*only 12"):
        nnclust.knn(graph, 13, "precomputed")


def test_a_stored_zero_an_empty_row_and_no_diagonal():
    graph = sparse.csr_array(([0.0, 2, 0, 2], [1, 3, 0, 0], [0, 2, 3, 3, 4]), shape=(4, 4))
    assert nnclust.knn(graph, 2, "precomputed").indices.tolist() == [
        [1, 3],
        [0, -1],
        [-1, -1],
        [0, -1],
    ]
    assert nnclust.jarvis_patrick(graph, 2, 2, metric="precomputed").tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones((3, 4)), "square"),
        (np.ones(4), "fits no n"),
        ([[0, -1], [-1, 0]], "row 0, column 1 is -1"),
        ([1, np.nan, 2], "row 0, column 2 is NaN"),
        ([[1, 0.2, 0], [0.2, 1, 0], [0, 0, 0]], "similarities"),
        (np.triu(np.ones((3, 3)), 1), "triangle"),
    ],
)
def test_bad_distances(table, message):
    with pytest.raises(ValueError, match=message):
        nnclust.knn(table, 1, "precomputed")


def test_a_function_of_rows_equals_the_named_metric():
    X = make("lattice", 150, 2)
    assert_same_lists(nnclust.knn(X, 6, manhattan), nnclust.knn(X, 6, "manhattan"))


def test_strings_break_ties_by_their_order(rng):
    words = ["".join(rng.choice(list("abc"), 4)) for _ in range(100)]

    def mismatches(a, b):
        return sum(x != y for x, y in zip(a, b, strict=True))

    for X in (words, np.array(words)):
        assert_matches_reference(nnclust.knn(X, 5, mismatches), reference_knn(words, 5, mismatches))


def test_items_with_no_order():
    items = [{"at": x} for x in (0, 10, 1, 11)]
    nn = nnclust.knn(items, 1, lambda a, b: abs(a["at"] - b["at"]))
    assert nn.indices.ravel().tolist() == [2, 3, 0, 1]


@pytest.mark.parametrize(
    ("metric", "error"),
    [
        (lambda a, b: 1 / 0, ZeroDivisionError),
        (lambda a, b: -1, ValueError),
        (lambda a, b: float(a == b), ValueError),
        (lambda a, b: np.nan, ValueError),
        (lambda a, b: "far", TypeError),
    ],
)
def test_a_faulty_function(metric, error):
    with pytest.raises(error):
        nnclust.knn(["a", "b", "c"], 1, metric)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_in_one_minus_a_product_is_zero(rng, dtype):
    U = rng.standard_normal((40, 300)).astype(dtype)
    U = np.repeat(U / np.linalg.norm(U, axis=1, keepdims=True), 12, axis=0)
    table = 1 - np.array([(U * u).sum(axis=1) for u in U])
    assert table.min() < 0 < table.diagonal().max()
    labels = nnclust.jarvis_patrick(table, 5, 5, metric="precomputed")
    np.testing.assert_array_equal(labels, np.arange(480) // 12)
    for X, metric in [
        (squareform(table, checks=False), "precomputed"),
        (sparse.csr_array(table), "precomputed"),
        (U[::6] * (1 + 1e-7 * rng.random((80, 1))), lambda a, b: 1 - a @ b),
    ]:
        assert nnclust.knn(X, 5, metric).distances.min() == 0


def test_sparse_similarities_and_connectivities_are_refused(spirals):
    similarities = kneighbors_graph(spirals, 12, mode="distance")
    similarities.data = np.exp(-similarities.data)
    with pytest.raises(ValueError, match="similarities"):
        nnclust.jarvis_patrick(similarities + sparse.eye(500), 10, metric="precomputed")
    for graph, k in [
        (kneighbors_graph(spirals, 30), 10),
        (kneighbors_graph(spirals, 30, include_self=True), None),
        (radius_neighbors_graph(spirals, 0.3), 10),
    ]:
        with pytest.raises(ValueError, match="every stored value is 1"):
            nnclust.jarvis_patrick(graph, k, metric="precomputed")


@pytest.mark.parametrize("rows", [6, 12])
def test_a_radius_graph_whose_rows_happen_to_be_equally_full(rows):
    ring = sparse.csr_array(np.roll(np.eye(rows), 1, 0) + np.roll(np.eye(rows), -1, 0))
    assert nnclust.knn(ring, 3, "precomputed").indices[0].tolist() == [1, rows - 1, -1]


def test_a_graph_sorted_by_its_values(spirals):
    graph = kneighbors_graph(spirals, 12, mode="distance").sorted_indices()
    assert graph.has_canonical_format
    sort_graph_by_row_values(graph, warn_when_not_sorted=False)
    lists = nnclust.knn(graph, 10, "precomputed")
    np.testing.assert_array_equal(lists.indices, nnclust.knn(spirals, 10).indices)


@pytest.mark.parametrize("scale", [1, 1e-9])
def test_diameters_need_a_symmetric_matrix(scale):
    table = scale * np.array([[0, 9, 9], [1, 0, 9], [1, 1, 0]])
    with pytest.raises(ValueError, match=r"row 0, column 1.*not symmetric"):
        nnclust.fixed_diameter(table, 2 * scale, metric="precomputed")
    with pytest.raises(ValueError, match="not symmetric"):
        nnclust.summarize(table, [0, 0, 0], metric="precomputed")
    rounded = table + table.T * (1 + 1e-7)
    assert nnclust.fixed_diameter(rounded, 2 * scale, metric="precomputed").tolist() == [0, 1, 2]
