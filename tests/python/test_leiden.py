import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nnclust
from nnclust import leiden, leiden_graph
from reference.leiden import leiden as reference
from reference.leiden import modularity
from reference.neighbors import knn as reference_knn
from support import (
    METHODS,
    SMALL_KINDS,
    as_dicts,
    far_blobs,
    grid,
    ignores_row_order,
    make,
    same_partition,
)


@pytest.mark.parametrize(("dim", "k", "resolution"), [(2, 8, 0.5), (3, 5, 3), (12, 10, 1)])
def test_equals_the_reference(simd, dim, k, resolution):
    X = make("blobs", 200, dim)
    expected = reference(reference_knn(X.tolist(), k), k, resolution)
    for source in (X, *(nnclust.knn(X, 12, method=method) for method in METHODS)):
        assert leiden(source, k, resolution).tolist() == expected


@pytest.mark.parametrize("dim", [2, 12])
def test_stacks_are_cut_off_as_in_the_reference(simd, rng, dim):
    X = make("blobs", 200, dim)
    X[:20] += rng.normal(size=(20, dim)) * np.geomspace(0.3, 10, 20)[:, None]
    weights = rng.integers(1, 3, 200)
    weights[:20] = rng.integers(3, 30, 20)
    lists = reference_knn(X.tolist(), 8)
    expected = reference(lists, 8, 0.5, weights.tolist())
    assert expected != reference(lists, 8, 0.5)
    for source in (X, *(nnclust.knn(X, 12, method=method) for method in METHODS)):
        assert leiden(source, 8, sample_weight=weights).tolist() == expected


def test_equals_the_reference_where_vertices_move_in_batches():
    X = make("blobs", 4500, 2)
    assert leiden(X, 5, n_jobs=3).tolist() == reference(as_dicts(nnclust.knn(X, 5)), 5, 0.5)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy"])
@pytest.mark.parametrize("n", [300, 30_000])
def test_row_order_and_threads_do_not_matter_and_copies_stay_together(kind, n):
    X = make(kind, n, 3)
    labels = leiden(X, n_jobs=1)
    np.testing.assert_array_equal(leiden(X, n_jobs=5), labels)
    assert ignores_row_order(leiden, X, 1)
    _, first, inverse = np.unique(X, axis=0, return_index=True, return_inverse=True)
    np.testing.assert_array_equal(labels, labels[first][inverse.ravel()])


def test_digits_and_the_resolution():
    X, truth = load_digits(return_X_y=True)
    lists = nnclust.knn(X, 20)
    assert adjusted_rand_score(leiden(lists), truth) > 0.8
    counts = [leiden(lists, resolution=resolution).max() for resolution in (0, 0.5, 2, 8)]
    assert counts == sorted(set(counts))


def graphs(n):
    rng = np.random.default_rng(n)
    jaccard = nnclust.snn_graph(make("blobs", n, 4), 10, "jaccard", "either")
    ends = rng.integers(0, n, (2, 3 * n))
    ends[0, ::3] %= 5
    with_hubs = sparse.csr_array((np.ones(3 * n), tuple(ends)), (n, n))
    return [jaccard, jaccard > 0, with_hubs + with_hubs.T]


@pytest.mark.parametrize("n", [200, 12_000])
@pytest.mark.parametrize("resolution", [0.3, 1, 4])
def test_communities_are_connected_and_as_good_as_igraphs(n, resolution):
    import random

    import igraph

    random.seed(0)
    for graph in graphs(n):
        labels, entries = leiden_graph(graph, resolution), graph.astype(float).tocoo()
        inside = labels[entries.row] == labels[entries.col]
        within = sparse.csr_array((entries.data * inside, (entries.row, entries.col)), graph.shape)
        assert connected_components(within > 0)[0] == labels.max() + 1
        upper = sparse.triu(entries, 1)
        peer = igraph.Graph(n, np.c_[upper.row, upper.col]).community_leiden(
            "modularity", upper.data, resolution, n_iterations=2
        )
        theirs = modularity(entries, np.array(peer.membership), resolution)
        assert modularity(entries, labels, resolution) > theirs - 0.015


@pytest.mark.parametrize("n", [200, 12_000])
def test_the_order_of_a_graphs_vertices_and_the_threads_do_not_matter(rng, n):
    for graph in graphs(n)[:2]:
        labels, order = leiden_graph(graph, n_jobs=1), rng.permutation(n)
        assert same_partition(leiden_graph(graph[order][:, order], n_jobs=5), labels[order])


def test_any_format_scale_and_rounding(rng):
    graph = nnclust.snn_graph(far_blobs(4, 30)[0], 29)
    blurred = graph * (1 + 1e-8 * rng.random(graph.shape))
    for form in (
        graph.tocoo(),
        sparse.lil_matrix(graph),
        graph.astype("B"),
        graph * 1e290,
        graph * 1e-290,
        blurred,
    ):
        assert leiden_graph(form).tolist() == (np.arange(120) // 30).tolist()


def test_edge_cases():
    assert leiden_graph(sparse.csr_array((3, 3))).tolist() == [0, 1, 2]
    assert leiden_graph(sparse.eye(2)).tolist() == [0, 1]
    assert leiden_graph(sparse.csr_array(([0.0, 0], [1, 0], [0, 1, 2]))).tolist() == [0, 1]
    star = sparse.csr_array((np.ones(9000), (np.zeros(9000), np.arange(1, 9001))), (9001, 9001))
    assert not leiden_graph(star + star.T).any()
    assert not leiden(np.ones((30, 2))).any()
    assert not leiden(grid(9), resolution=0).any()


@pytest.mark.parametrize(
    ("graph", "options", "error", "message"),
    [
        (np.eye(3), {}, TypeError, "use leiden"),
        (sparse.eye(3, 4), {}, ValueError, "square"),
        (sparse.eye(3, k=1), {}, ValueError, "not symmetric: row 0"),
        (-sparse.eye(3), {}, ValueError, "row 0, column 0 is -1"),
        (sparse.eye(3) * np.nan, {}, ValueError, "NaN"),
        (sparse.csr_array(([1.0], [7], [0, 1, 1]), (2, 2)), {}, ValueError, "out of range"),
        (sparse.eye(3), {"resolution": -1}, ValueError, "resolution"),
    ],
)
def test_bad_graphs(graph, options, error, message):
    with pytest.raises(error, match=message):
        leiden_graph(graph, **options)


def test_one_missing_edge_among_many_is_noticed():
    graph = graphs(12_000)[0]
    graph.data[5000] = 0
    with pytest.raises(ValueError, match="not symmetric"):
        leiden_graph(graph)


def test_several_resolutions_are_the_single_ones(spirals):
    resolutions = [2, 0.1, 0.5]
    expected = [leiden(spirals, resolution=one) for one in resolutions]
    assert np.array_equal(leiden(spirals, resolution=np.array(resolutions)), expected)
    with pytest.raises(ValueError, match="resolution is empty"):
        leiden(spirals, resolution=[])


@pytest.mark.parametrize("meant", [1, 2, 0.8])
def test_a_resolution_in_the_place_of_k_is_named(spirals, meant):
    with pytest.raises(ValueError, match=f"k={meant}.*resolution"):
        nnclust.leiden(spirals, meant)


def test_repeated_entries_add_up(rng, spirals):
    graph = nnclust.snn_graph(spirals, 15, "count", "either")
    parts = rng.integers(0, graph.data.astype(int))
    data = np.c_[parts, graph.data - parts].ravel()
    repeated = sparse.csr_array((data, graph.indices.repeat(2), 2 * graph.indptr), graph.shape)
    np.testing.assert_array_equal(nnclust.leiden_graph(repeated), nnclust.leiden_graph(graph))
    assert repeated.nnz == 2 * graph.nnz
