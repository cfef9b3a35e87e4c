import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.metrics import silhouette_score

import nnclust
from nnclust import _core
from reference.layout import layout as reference_layout
from reference.neighbors import knn as reference_knn
from support import METHODS, SMALL_KINDS, gaussian_classes, make

DIGITS = load_digits()


def kept(X, Y, k=10):
    near, drawn = nnclust.knn(X, k).indices, nnclust.knn(Y, k).indices
    return (near[:, :, None] == drawn[:, None]).any(axis=2).mean()


@pytest.mark.parametrize("seed", range(3))
def test_is_as_faithful_as_the_reference(simd, seed):
    X, _ = gaussian_classes(4, 45, 12, 0.8, seed)
    expected = reference_layout(reference_knn(X.tolist(), 10), 10)
    found = nnclust.layout(X)
    assert kept(X, found) > 0.93 * kept(X, expected)
    ours, theirs = (np.corrcoef(pdist(X), pdist(Y))[0, 1] for Y in (found, expected))
    assert ours > theirs - 0.15
    for method in METHODS:
        np.testing.assert_array_equal(nnclust.layout(nnclust.knn(X, 15, method=method)), found)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "outliers"])
def test_one_answer_for_any_order_threads_and_instructions(simd, rng, kind):
    X = make(kind, 5000, 6)
    order = rng.permutation(len(X))
    found = nnclust.layout(X[order], n_jobs=3)
    _core.limit_simd("baseline")
    np.testing.assert_array_equal(nnclust.layout(X, n_jobs=1)[order], found)
    assert (found.dtype, found.shape, np.isfinite(found).all()) == (np.float32, (5000, 2), True)


@pytest.mark.parametrize(
    ("X", "metric"),
    [
        (DIGITS.data, None),
        (DIGITS.data * 1e200, "manhattan"),
        (sparse.csr_array(DIGITS.data), "cosine"),
        (nnclust.PackedBits(np.packbits(DIGITS.data > 7, axis=1)), None),
        (cdist(DIGITS.data, DIGITS.data), "precomputed"),
        (nnclust.Neighbors(nnclust.knn(DIGITS.data, 10).indices), None),
    ],
    ids=["euclidean", "manhattan", "cosine", "tanimoto", "precomputed", "no distances"],
)
def test_digits_lie_apart(X, metric):
    assert silhouette_score(nnclust.layout(X, metric=metric), DIGITS.target) > 0.3  # PCA: 0.1


def test_islands_keep_their_places(rng):
    centres = np.c_[rng.random((30, 2)) * 500, np.zeros((30, 4))]
    Y = nnclust.layout(np.repeat(centres, 40, axis=0) + rng.normal(size=(1200, 6)))
    assert np.corrcoef(pdist(Y.reshape(30, 40, 2).mean(axis=1)), pdist(centres))[0, 1] > 0.8


@pytest.mark.parametrize("X", [np.eye(2), np.eye(3), np.ones((40, 5)), np.repeat(np.eye(5), 9, 0)])
def test_tiny_data_and_copies(X):
    assert len(np.unique(nnclust.layout(X), axis=0)) == len(np.unique(X, axis=0))
