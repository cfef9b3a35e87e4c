"""sweep and summarize."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import pairwise_distances

import nnclust
from reference import metrics
from reference.jarvis_patrick import jarvis_patrick as reference_labels
from reference.neighbors import knn as reference_knn
from reference.summarize import summarize as reference_summary
from support import SMALL_KINDS, make


@pytest.mark.parametrize("kind", SMALL_KINDS)
def test_sweep_equals_the_reference(kind):
    X = make(kind, 80, 2)
    expected = []
    for k in (7, 3):
        for kt in range(1, k + 1):
            sizes = np.bincount(reference_labels(reference_knn(X.tolist(), k), k, kt))
            expected.append((k, kt, len(sizes), (sizes == 1).sum(), sizes.max() / 80))
    for source in (X, nnclust.knn(X, 9)):
        assert [row[:-1] for row in nnclust.sweep(source, [7, 3]).tolist()] == expected


def test_sweep_with_more_thresholds_than_bands(spirals):
    counts = [nnclust.jarvis_patrick(spirals, 120, kt).max() + 1 for kt in range(1, 121)]
    assert nnclust.sweep(spirals, 120)["n_clusters"].tolist() == counts


def test_sweep_keeps_the_thresholds_that_fit(spirals):
    frame = pd.DataFrame(nnclust.sweep(spirals, [5, 10], [3, 6]))
    assert frame[["k", "kt"]].to_numpy().tolist() == [[5, 3], [10, 3], [10, 6]]
    assert frame.iloc[2, 2:5].tolist() == [4, 1, 0.5]
    with pytest.raises(ValueError, match="kt=11"):
        nnclust.sweep(spirals, [5, 10], 11)


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "hamming"])
def test_summarize_equals_the_reference(rng, kind, metric):
    X = make(kind, 200, 2)
    labels = rng.choice([-1, 0, 3, 10**6], 200)
    labels[5] = 1
    expected = reference_summary(X.tolist(), labels.tolist(), getattr(metrics, metric))
    table = nnclust.summarize(X, labels, metric=metric)
    assert table["cluster"].tolist() == list(expected)
    for row, (size, totals, diameter) in zip(table, expected.values(), strict=True):
        assert row["size"] == size
        assert totals[row["medoid"]] == pytest.approx(min(totals.values()))
        assert row["diameter"] == pytest.approx(diameter)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers"])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine", "hamming"])
def test_summarize_many_columns(simd, kind, metric):
    X = make(kind, 1200, 9)
    table = squareform(pdist(X, metric))
    (row,) = nnclust.summarize(X, np.zeros(1200, int), metric=metric)
    assert table[row["medoid"]].sum() == pytest.approx(table.sum(axis=1).min(), rel=1e-10)
    assert row["diameter"] == pytest.approx(table.max(), rel=1e-10)


def assert_summary_fits(X, table, metric):
    (row,) = nnclust.summarize(X, np.zeros(len(table), int), metric=metric)
    assert table[row["medoid"]].sum() == pytest.approx(table.sum(axis=1).min(), rel=1e-12)
    assert row["diameter"] == pytest.approx(table.max(), rel=1e-12)


def every_distance(X, metric):
    return nnclust.radius_neighbors(X, np.inf, metric=metric).toarray()


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers", "line", "ring"])
@pytest.mark.parametrize("dim", [1, 2, 4])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_summarize_few_columns(kind, dim, scale):
    X = make(kind.replace("ring", "blobs"), 700, dim)
    X = scale * (X / np.linalg.norm(X, axis=1, keepdims=True) if kind == "ring" else X)
    assert_summary_fits(X, every_distance(X, "euclidean"), "euclidean")


@pytest.mark.parametrize("spread", [1e-7, 1, 60, 90])
@pytest.mark.parametrize("decimals", [-1, 12])
def test_summarize_places(rng, spread, decimals):
    X = np.round(rng.uniform(-spread, spread, (900, 2)) * [1, 2], decimals)
    assert_summary_fits(X, every_distance(X, "earth"), "earth")


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "minmax", "tanimoto"])
@pytest.mark.parametrize("common", [0, 1, 8])
def test_summarize_sparse_rows(simd, rng, metric, common):
    X = (rng.random((500, 900)) < 0.004) * rng.standard_normal((500, 900))
    X[:, :common] = rng.uniform(0.1, 2, (500, common))
    X = sparse.csr_array({"minmax": abs(X), "tanimoto": X != 0}.get(metric, X))
    assert_summary_fits(X, every_distance(X, metric), metric)


def test_summarize_a_large_cluster(rng):
    X = np.vstack([half := rng.standard_normal((30_000, 2)), [[0, 0]], -half])
    (row,) = nnclust.summarize(X, np.zeros(len(X), int))
    assert row["medoid"] == 30_000
    assert row["diameter"] == pytest.approx(pdist(X[ConvexHull(X).vertices]).max())


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_summarize_a_ring(rng, metric):
    angles = rng.uniform(0, 2 * np.pi, 3000)
    X = np.c_[np.cos(angles), np.sin(angles)] / 100
    table = nnclust.summarize(X, np.zeros(len(X), int), metric=metric)
    assert table["medoid"][0] == pairwise_distances(X, metric=metric).sum(axis=1).argmin()


@pytest.mark.parametrize("dent", [0, 1e-4])
def test_summarize_an_evenly_spaced_ring(rng, dent):
    angles = np.linspace(0, 2 * np.pi, 12_000, endpoint=False)
    X = np.c_[np.cos(angles), np.sin(angles)]
    X[777] *= 1 - dent
    (row,) = nnclust.summarize(X, np.zeros(len(X), int))
    totals = cdist(X[[row["medoid"], 777]], X).sum(axis=1)
    assert totals[0] == pytest.approx(totals[1], rel=2e-6 if dent == 0 else 0)
    order = rng.permutation(len(X))
    (shuffled,) = nnclust.summarize(X[order], np.zeros(len(X), int), n_jobs=1)
    assert order[shuffled["medoid"]] == row["medoid"]


def test_summarize_errors(spirals):
    assert len(nnclust.summarize(spirals, np.full(500, -1))) == 0
    with pytest.raises(ValueError, match="3 labels for 500 rows"):
        nnclust.summarize(spirals, [0, 0, 1])
    with pytest.raises(ValueError, match="pass the data"):
        nnclust.summarize(nnclust.knn(spirals, 3), np.zeros(500, int))


@pytest.mark.parametrize("form", [list, pd.Categorical, pd.Series])
@pytest.mark.parametrize("names", [["b", "a", None], [2.5, 0.5, np.nan], [2**40, 7, -1]])
def test_summaries_take_labels_of_any_type(spirals, form, names):
    numbers = np.arange(500) % 3
    table = nnclust.summarize(spirals, form([names[i] for i in numbers]))
    assert table["cluster"].tolist() == names[1::-1]
    expected = nnclust.summarize(spirals, 1 - numbers)
    assert [row[1:] for row in table.tolist()] == [row[1:] for row in expected.tolist()]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (pa.chunked_array([pa.array(["a", None, "b", "a"]).dictionary_encode()]), ["a", "b"]),
        (pa.array([2**60, None, 2**60 + 1, 2**60]), [2**60, 2**60 + 1]),
        (pl.Series([2**60, None, 2**60 + 1, 2**60]), [2**60, 2**60 + 1]),
        (pd.array([2**60, None, 2**60 + 1, 2**60], "Int64"), [2**60, 2**60 + 1]),
        (
            pd.Series([2**60, None, 2**60 + 1, 2**60], dtype="Int64").astype("category"),
            [2**60, 2**60 + 1],
        ),
        (np.array(["a", None, "b", "a"], np.dtypes.StringDType(na_object=None)), ["a", "b"]),
    ],
)
def test_labels_with_nulls_are_read_as_they_are(labels, names):
    X = [[0], [1], [2], [3]]
    assert nnclust.summarize(X, labels)[["cluster", "size"]].tolist() == [
        (names[0], 2),
        (names[1], 1),
    ]
    assert nnclust.assign(X, labels, X).tolist() == [names[0], None, names[1], names[0]]


def test_a_null_in_an_arrow_dictionary_is_no_value():
    table = pa.table({"x": [1.0, 2, 3], "y": pa.array([5.0, None, 6]).dictionary_encode()})
    with pytest.raises(ValueError, match="row 1, column 1 is missing"):
        nnclust.knn(table, 1, "euclidean")
