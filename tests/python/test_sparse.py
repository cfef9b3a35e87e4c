import numpy as np
import pytest
from scipy import sparse

import nnclust
from reference import metrics
from reference.neighbors import knn as reference_knn
from support import assert_matches_reference, assert_same_lists

METRICS = ["cosine", "euclidean"]


def documents(rng, n, terms, per_row):
    columns = np.minimum(rng.zipf(1.3, n * per_row), terms) - 1
    rows = rng.integers(0, n, n * per_row)
    return sparse.coo_array((rng.random(n * per_row), (rows, columns)), shape=(n, terms)).tocsr()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [3, 40])
def test_equals_the_reference(rng, metric, k):
    X = rng.integers(-2, 4, (100, 30)) * (rng.random((100, 30)) < 0.08)
    expected = reference_knn(X.tolist(), k, getattr(metrics, metric))
    assert_matches_reference(nnclust.knn(sparse.csr_array(X), k, metric), expected)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_the_index_equals_a_scan(rng, metric, scale):
    X = documents(rng, 1000, 5000, 4)
    if metric == "euclidean":
        X.data /= np.repeat(np.sqrt((X * X).sum(axis=1)), np.diff(X.indptr))
    X *= scale
    assert_same_lists(nnclust.knn(X, 10, metric), nnclust.knn(X, 10, metric, method="scan"))


@pytest.mark.parametrize("metric", [*METRICS, "tanimoto"])
@pytest.mark.parametrize("hot", [1, 3])
def test_equal_norms_tie_as_dense_rows_do(rng, metric, hot):
    X = np.argsort(rng.random((300, 1000)), axis=1) < hot
    assert_same_lists(nnclust.knn(sparse.csr_array(X), 10, metric), nnclust.knn(X, 10, metric))


def test_cosine_gives_the_same_bits_as_dense(rng):
    X = documents(rng, 300, 45, 12)
    assert_same_lists(nnclust.knn(X, 8, "cosine"), nnclust.knn(X.toarray(), 8, "cosine"))


@pytest.mark.parametrize("form", ["csc", "coo", "lil", "dok", "bsr"])
def test_any_format(rng, form):
    X = documents(rng, 50, 20, 4)
    assert_same_lists(nnclust.knn(sparse.csr_matrix(X).asformat(form), 4), nnclust.knn(X, 4))


@pytest.mark.parametrize("metric", METRICS)
def test_unsorted_repeated_and_zero_entries(metric):
    parts = [1.0, 2, 3, 0, 4, 5, 0], [2, 0, 2, 0, 1, 2, 1], [0, 3, 5, 7]
    X = sparse.csr_array(parts, shape=(3, 3))
    assert_same_lists(nnclust.knn(X, 2, metric), nnclust.knn(X.toarray(), 2, metric))
    assert (X.data.tolist(), X.indices.tolist()) == parts[:2]


@pytest.mark.parametrize("metric", [*METRICS, "tanimoto"])
def test_a_trillion_columns_are_never_densified(metric):
    X = sparse.csr_array(([1.0] * 4, [5, 5, 10**12 - 1, 10**12 - 1], [0, 1, 3, 4]), (3, 10**12))
    assert nnclust.knn(X, 1, metric).indices.ravel().tolist() == [1, 2, 1]


def test_empty_documents_are_copies():
    labels = nnclust.jarvis_patrick(sparse.csr_array((4, 6)), 2, 1, metric="cosine")
    assert labels.tolist() == [0, 0, 0, 0]


def test_errors():
    with pytest.raises(ValueError, match="row 1, column 2 is NaN"):
        nnclust.knn(sparse.csr_array([[1, 0, 0], [0, 1, np.nan]]), 1)
    with pytest.raises(ValueError, match=r"sparse.*cosine, euclidean"):
        nnclust.knn(sparse.csr_array(np.eye(3)), 1, "chebyshev")


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_dense_rows_that_are_mostly_zero_give_what_a_scan_gives(simd, rng, metric):
    X = (rng.random((400, 300)) < 0.01) * (rng.normal(size=(400, 300)) if metric == "cosine" else 1)
    for Q in (None, X[::9] + (rng.random((45, 300)) < 0.01)):
        assert_same_lists(
            *(nnclust.knn(X, 12, metric, queries=Q, method=method) for method in ("auto", "scan"))
        )


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "minmax"])
def test_terms_that_most_rows_have(simd, rng, metric):
    X = (rng.random((333, 60)) < np.geomspace(0.9, 0.01, 60)) * rng.uniform(
        0 if metric == "minmax" else -0.3, 1, (333, 60)
    )
    X = sparse.csr_array(X)
    assert_same_lists(*(nnclust.knn(X, 12, metric, method=method) for method in ("auto", "scan")))


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("large", [2000, 1.7e9])
def test_one_large_column_beside_one_hot_ones(simd, rng, metric, large):
    columns = [np.eye(count)[rng.integers(0, count, 1500)] for count in (5, 40, 90)]
    X = np.column_stack([*columns, large + rng.integers(0, 30, 1500)])
    X[::50, -1] = 0
    X = sparse.csr_array(X)
    assert_same_lists(nnclust.knn(X, 9, metric), nnclust.knn(X, 9, metric, method="scan"))
