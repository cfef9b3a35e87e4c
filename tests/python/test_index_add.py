"""Index.add. Its twin is an index that is built on all the rows."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import nnclust
from nnclust import Index, PackedBits
from support import assert_same_lists, customers, make

ENDS = [1500, 2100, 2101, 2110]
FORMS = {
    "blobs": (lambda X: X, "euclidean", 2.0),
    "lattice": (lambda X: X, "manhattan", 1),
    "copies": (lambda X: X, "cosine", 0.01),
    "sparse": (sparse.csr_array, "cosine", 0.3),
    "bits": (lambda X: PackedBits(np.packbits(X != 0, axis=1)), "tanimoto", 0.5),
}


@pytest.mark.parametrize("duplicates", ["keep", "merge"])
@pytest.mark.parametrize("kind", FORMS)
def test_it_gives_what_an_index_of_all_rows_would(rng, kind, duplicates):
    form, metric, radius = FORMS[kind]
    is_sparse = kind in ("sparse", "bits")
    X = 1.0 * (rng.random((2150, 16)) < 0.15) if is_sparse else make(kind, 2150, 3)
    X[1600], X[:1500] = 0, X[:1500] + (X[:1500] == 0).all(axis=1, keepdims=True)
    Q, labels = form(np.r_[X[2090:], X[1600:1601]]), rng.integers(5, size=ENDS[-1])
    index = Index(form(X[: ENDS[0]]), metric, duplicates=duplicates)
    for end in ENDS[1:]:
        assert index.add(form(X[len(index) : end])) is index
        whole = Index(form(X[:end]), metric, duplicates=duplicates)
        assert len(index) == end
        for arguments in [(), (1,), (9, radius), (700,)]:
            assert_same_lists(index.knn(Q, *arguments), whole.knn(Q, *arguments))
        assert_same_lists(index.knn(whole.knn(Q, 9), 4), whole.knn(Q, 4))
        found, expected = (one.radius_neighbors(Q, radius) for one in (index, whole))
        assert found.shape == expected.shape
        for name in ("indptr", "indices", "data"):
            np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))
        voted = nnclust.assign(whole, labels[:end], Q)
        np.testing.assert_array_equal(nnclust.assign(index, labels[:end], Q), voted)
    assert len(index._parts.each) == 3


def test_the_first_rows_are_not_indexed_again_and_the_parts_stay_few(rng):
    X = rng.random((9000, 3))
    index = Index(X[:6100])
    built = index._parts.each[0].built
    for rows in np.array_split(X[6100:], 400):
        assert len(index.add(rows)._parts.each) <= 5
    assert index._parts.each[0].built is built
    assert_same_lists(index.knn(X[::50], 5), Index(X).knn(X[::50], 5))
    assert len(index.add(X[:200] + 1)._parts.each) <= 5


def test_it_keeps_a_copy_and_loses_nothing_among_threads(rng):
    X = rng.random((2000, 3))
    index, given = Index(X[:1000]), X[1000:].copy()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda rows: index.add(rows).knn(rows, 1), np.split(given, 50)))
    given[:] = 9
    assert len(index) == 2000
    assert (index.knn(X, 1).distances == 0).all()


def test_tables_and_functions():
    frame = pd.DataFrame(customers(700)[0])
    index = Index(frame[:650], "mixed").add(frame[650:].iloc[:, ::-1])
    assert (index.knn(frame[650:], 1).distances == 0).all()
    words = Index(["a" * n for n in range(300)], lambda a, b: abs(len(a) - len(b)))
    assert words.add(["b" * 400]).knn(["c" * 390], 2).indices.tolist() == [[300, 299]]


def test_bad_rows_are_refused_and_change_nothing(rng):
    X = rng.random((50, 3))
    index = Index(X)
    for rows, cause in [
        (X[:, :2], "2 columns"),
        (X[0], "2-D"),
        ([[0, 0, 0], [0, np.nan, 0]], "row 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            index.add(rows)
    assert len(index.add(X[:0])) == 50
    with pytest.raises(ValueError, match="cannot take rows"):
        Index(cdist(X, X), "precomputed").add(cdist(X, X))
