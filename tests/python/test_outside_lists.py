"""Lists from other libraries, and the way back."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsTransformer

import nnclust
from nnclust import Neighbors
from support import assert_same_lists, make, same_partition


@pytest.fixture
def X():
    return make("blobs", 300, 5).astype(np.float32)


def test_faiss(X):
    import faiss

    index = faiss.IndexFlatL2(5)
    index.add(X)
    distances, indices = index.search(X, 11)
    for nn in (Neighbors.from_arrays(indices, distances), Neighbors.from_arrays(indices)):
        assert (nnclust.jarvis_patrick(nn) == nnclust.jarvis_patrick(X, 10)).all()

    distances, indices = index.search(X, 305)
    assert (Neighbors.from_arrays(indices, distances).indices[:, 299:] == -1).all()


def test_faiss_inner_products_are_not_distances(X):
    import faiss

    faiss.normalize_L2(X)
    index = faiss.IndexFlatIP(5)
    index.add(X)
    similarities, indices = index.search(X, 11)
    with pytest.raises(ValueError, match="similarities"):
        Neighbors.from_arrays(indices, similarities)
    assert Neighbors.from_arrays(indices, 1 - similarities).k == 10


def test_recorded_output_of_pynndescent_and_scanpy(data_folder):
    X = np.loadtxt(data_folder / "points.csv", delimiter=",", skiprows=1, dtype=np.float32)
    exact = nnclust.knn(X, 10)
    approximate = Neighbors.from_arrays(**np.load(data_folder / "pynndescent.npz"))
    assert (approximate.indices == exact.indices).mean() > 0.98
    from_scanpy = Neighbors.from_sparse(sparse.load_npz(data_folder / "scanpy.npz"))
    np.testing.assert_array_equal(from_scanpy.indices, exact.indices)


def test_self_anywhere_padding_and_unsorted_distances():
    nn = Neighbors.from_arrays(
        [[2, 0, 1], [-1, 0, 1], [3, 1, 0], [-1, -1, 3]], [[5, 0, 1], [0, 1, 0], [3, 2, 1], [0] * 3]
    )
    assert nn.indices.tolist() == [[1, 2], [0, -1], [0, 1], [-1, -1]]
    assert nn.distances.tolist() == [[1, 5], [1, np.inf], [1, 2], [np.inf, np.inf]]


def test_padding_is_never_shared():
    nn = Neighbors.from_arrays([[1, -1, -1], [0, -1, -1], [-1, -1, -1], [-1, -1, -1]])
    assert nnclust.jarvis_patrick(nn, kt=2).tolist() == [0, 1, 2, 3]
    assert nnclust.snn_graph(nn, pairs="overlap").nnz == 2


@pytest.mark.parametrize(
    ("indices", "distances", "message"),
    [
        ([[1], [2]], None, "row 1 lists index 2"),
        ([[1], [-2]], None, "row 1 lists index -2"),
        ([[1], [2**32]], None, "row 1 lists index 4294967296"),
        ([[1, 2], [0, 0], [0, 1]], None, "row 1 lists index 0 twice"),
        ([[1], [0]], [[1], [np.nan]], "row 1 has distance"),
        ([[1], [0]], [[1], [-1]], "row 1 has distance -1"),
        ([[1], [0]], [[1, 1], [1, 1]], "shape"),
        ([[0], [1]], None, "no neighbours"),
    ],
)
def test_bad_lists(indices, distances, message):
    with pytest.raises(ValueError, match=message):
        Neighbors.from_arrays(indices, distances)


def test_round_trips_keep_copies_and_padding():
    X = np.repeat(make("blobs", 40, 2), 2, axis=0)
    nn = nnclust.knn(X, 5, max_distance=1)
    assert_same_lists(Neighbors.from_sparse(nn.to_sparse()), nn)
    assert_same_lists(Neighbors.from_arrays(nn.indices, nn.distances), nn)
    assert_same_lists(pickle.loads(pickle.dumps(nn)), nn)
    bare = Neighbors.from_arrays(nn.indices)
    np.testing.assert_array_equal(Neighbors.from_sparse(bare.to_sparse()).indices, nn.indices)


@pytest.mark.parametrize("dim", [20, 64, 384])
@pytest.mark.parametrize("copies", [5, 30])
def test_copies_at_tiny_distances(rng, dim, copies):
    import faiss

    truth = rng.permutation(100 * copies) % 100
    X = rng.standard_normal((100, dim), np.float32)[truth]
    squares, indices = faiss.knn(X, X, 11)
    for lists in (
        Neighbors.from_arrays(indices, squares),
        Neighbors.from_arrays(indices, np.sqrt(squares)),
        Neighbors.from_sparse(KNeighborsTransformer(n_neighbors=10).fit_transform(X)),
        Neighbors.from_sparse(KNeighborsTransformer(n_neighbors=10).fit_transform(X.astype(float))),
    ):
        assert lists.k == 10
        np.testing.assert_array_equal(lists.distances == 0, truth[lists.indices] == truth[:, None])
        assert same_partition(nnclust.jarvis_patrick(lists, kt=10), truth) or copies < 10


def test_a_quantised_index(rng):
    import faiss

    X = np.repeat(rng.standard_normal((200, 32), np.float32), 2, axis=0)
    faiss.normalize_L2(X)
    index = faiss.index_factory(32, "SQ8", faiss.METRIC_INNER_PRODUCT)
    index.train(X)
    index.add(X)
    similarities, indices = index.search(X, 6)
    assert similarities.max() > 1.001
    lists = Neighbors.from_arrays(indices, 1 - similarities)
    assert (lists.distances == 0).sum(axis=1).tolist() == [1] * 400
    with pytest.raises(ValueError, match="not negative"):
        Neighbors.from_arrays(indices, -similarities)


def test_one_copy_that_names_itself_shortens_no_other_list(X):
    X[7] = X[3]
    exact = nnclust.knn(X, 10)
    indices = exact.indices.copy()
    indices[7, 0] = 7  # scanpy drops the first column, which for this row held its copy
    graph = sparse.csr_array((exact.distances.ravel(), indices.ravel(), np.arange(301) * 10))
    for lists in (Neighbors.from_sparse(graph), Neighbors.from_arrays(indices, exact.distances)):
        np.testing.assert_array_equal(np.delete(lists.indices, 7, 0), np.delete(indices, 7, 0))
