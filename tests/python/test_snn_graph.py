import numpy as np
import pytest
from scipy import sparse

import nnclust
from nnclust import snn_graph
from reference.graph import snn_graph as reference
from reference.neighbors import knn as reference_knn
from support import SMALL_KINDS, make

WEIGHTS = ["strength", "shared", "count", "jaccard", "ranked", "min_rank"]


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("pairs", ["mutual", "either", "overlap"])
@pytest.mark.parametrize("limit", [np.inf, 1.5])
def test_equals_the_reference(kind, pairs, limit):
    X = make(kind, 70, 2)
    lists = reference_knn(X.tolist(), 6, max_distance=limit)
    for weight in WEIGHTS:
        expected = np.zeros((70, 70))
        for (i, j), value in reference(lists, 6, weight, pairs).items():
            expected[i, j] = expected[j, i] = value
        for source in (X, nnclust.knn(X, 9)):
            graph = snn_graph(source, 6, weight, pairs, max_distance=limit)
            assert isinstance(graph, sparse.csr_array)
            assert graph.has_canonical_format
            assert graph.data.all()
            np.testing.assert_array_equal(graph.toarray(), expected)


def test_long_rows_and_many_threads():
    nn = nnclust.knn(make("blobs", 40_000, 40), 8)
    listed = nn.to_sparse().sign() + sparse.eye_array(40_000)
    expected = listed @ listed.T - 9 * sparse.eye_array(40_000)
    graph = snn_graph(nn, weight="count", pairs="overlap", n_jobs=3)
    assert graph.has_canonical_format
    assert np.diff(graph.indptr).max() > 200
    assert (graph != expected).nnz == 0


def test_min_weight_is_inclusive(spirals):
    whole = snn_graph(spirals, 10).toarray()
    np.testing.assert_array_equal(
        snn_graph(spirals, 10, min_weight=7).toarray(), whole * (whole >= 7)
    )


def test_the_largest_ranked_weight_on_spirals(spirals):
    assert snn_graph(spirals, 10, "ranked").max() == 504


@pytest.mark.parametrize(
    ("column", "weight", "min_weight"),
    [
        ("seurat", "jaccard", 1 / 15),
        ("number", "count", None),
        ("jaccard", "jaccard", None),
        ("rank", "min_rank", None),
    ],
)
def test_equals_seurat_and_bluster(data_folder, column, weight, min_weight):
    X = np.loadtxt(data_folder / "points.csv", delimiter=",", skiprows=1)[:60]
    table = np.genfromtxt(data_folder / "r_graphs.csv", delimiter=",", names=True)
    expected = np.zeros((60, 60))
    expected[table["i"].astype(int), table["j"].astype(int)] = table[column]
    graph = snn_graph(X, 6, weight, "overlap", min_weight)
    np.testing.assert_allclose(graph.toarray(), expected + expected.T)


@pytest.mark.parametrize("function", [snn_graph, nnclust.jarvis_patrick])
def test_a_stack_of_copies_is_refused_with_overlap(function):
    with pytest.raises(MemoryError, match=r"\d+ GB.*drop repeated rows"):
        function(np.ones((50_000, 2)), 20, pairs="overlap")
