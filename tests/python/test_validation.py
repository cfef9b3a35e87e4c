"""Bad input gets a clear error, and any layout of good input gets the same answer."""

import datetime
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nnclust
from nnclust import jarvis_patrick
from support import make, skip_without_h5py


@pytest.fixture
def X():
    return np.round(make("blobs", 60, 3) * 10)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1.7e308])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "hamming"])
def test_a_bad_cell_is_named(X, value, metric):
    X[17, 2] = X[40, 0] = value
    with pytest.raises(ValueError, match="row 17, column 2"):
        jarvis_patrick(X, 5, metric=metric)


def test_missing_cells_are_named(X):
    masked = np.ma.masked_array(X)
    masked[17, 2] = np.ma.masked
    frame = pd.DataFrame(X).astype("Float64")
    frame.iloc[17, 2] = pd.NA
    rows = X.tolist()
    rows[17][2] = None
    for source in (masked, frame, rows):
        with pytest.raises(ValueError, match="row 17, column 2"):
            jarvis_patrick(source, 5, metric="euclidean")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 60}, "k=60 does not fit 60 rows; use k from 1 to 59"),
        ({"k": 0}, "k=0"),
        ({"k": -3, "kt": 2}, "k=-3"),
        ({"k": 10**30}, "out of range"),
        ({"k": 5, "kt": 6}, "kt=6 does not fit k=5"),
        ({"kt": 0}, "kt=0"),
        ({"kt": 50}, "kt=50 does not fit k=10"),
        ({"pairs": "all"}, "mutual, either, overlap"),
        ({"min_cluster_size": 0}, "min_cluster_size=0"),
        ({"n_jobs": 0}, "n_jobs=0"),
        ({"max_distance": -1}, "max_distance=-1"),
        ({"max_distance": np.nan}, "max_distance"),
        ({"duplicates": "drop"}, "keep, merge"),
        ({"p": 3}, "only to metric='minkowski'"),
        ({"p": 0, "metric": "minkowski"}, "p=0"),
    ],
)
def test_bad_values(X, options, message):
    with pytest.raises(ValueError, match=message):
        jarvis_patrick(X, **options)


@pytest.mark.parametrize(
    "options", [{"k": 2.7}, {"k": True}, {"k": "5"}, {"kt": 3.0}, {"rescue": "no"}, {"metric": 2}]
)
def test_bad_types(X, options):
    with pytest.raises(TypeError, match=next(iter(options))):
        jarvis_patrick(X, **options)


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (np.empty((0, 2)), ValueError, "0 rows"),
        (np.empty((5, 0)), ValueError, "0 columns"),
        (np.ones((1, 2)), ValueError, "1 row"),
        (np.arange(5), ValueError, r"reshape\(-1, 1\)"),
        (np.ones((4, 2, 2)), ValueError, "2-D"),
        ([[1, 2], [3]], ValueError, "same length"),
        (np.ones((4, 2), complex), TypeError, "complex"),
        ([["1", "2"], ["3", "4"]], TypeError, "real numbers"),
        (np.array([[1, "7"], [2, "b"]], object), TypeError, "row 0, column 1"),
        ([[2**60], [2**60 + 1]], ValueError, "row 1, column 0.*exactly"),
    ],
)
def test_bad_data(data, error, message):
    with pytest.raises(error, match=message):
        jarvis_patrick(data, 1)


def test_k_beyond_ready_made_lists(X):
    with pytest.raises(ValueError, match=r"k=6.*5 neighbours.*search again"):
        jarvis_patrick(nnclust.knn(X, 5), 6)


def test_any_layout_gives_the_same_labels(X, tmp_path):
    np.save(tmp_path / "X.npy", X)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    layouts = [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=0)[::2],
        np.repeat(X, 2, axis=1)[:, ::2],
        np.hstack([X, X])[:, :3],
        X[::-1].copy()[::-1],
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        unaligned,
        *(X.astype(t) for t in (">f8", ">i4", "f2", "f4", "i2", "i8", np.longdouble, object)),
        X.tolist(),
        np.ma.masked_array(X),
        pd.DataFrame(X).astype({0: "Int64", 1: int}),
    ]
    expected = jarvis_patrick(X, 6, 4)
    for layout in layouts:
        np.testing.assert_array_equal(jarvis_patrick(layout, np.int64(6), 4), expected)
        np.testing.assert_array_equal(np.asarray(layout, float), X)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_are_not_copied(dtype):
    X = make("blobs", 2000, 200).astype(dtype)[:, :150]
    tracemalloc.start()
    jarvis_patrick(X, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10


def test_lists_too_large_for_memory_are_refused():
    with pytest.raises(MemoryError, match=r"GB.*lower k"):
        jarvis_patrick(np.zeros((3_000_000, 1)), 2_000_000)


FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
ENTRIES = [
    lambda X: jarvis_patrick(X, 1, metric="l2"),
    lambda X: nnclust.JarvisPatrick(1, metric="l2").fit(X),
]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("entry", ENTRIES)
def test_each_column_is_checked_by_its_own_type(frame, entry):
    days = [datetime.datetime(2020, 1, day) for day in (1, 2, 3)]
    for times in (days, [day - days[0] for day in days]):
        with pytest.raises(TypeError, match=r"column 1 \('when'\) holds dates or times"):
            entry(frame({"x": [0.5, 1, 2], "when": times}))
    with pytest.raises(ValueError, match=r"row 1, column 1 is 1152921504606846977.*exactly"):
        entry(frame({"x": [0.5, 1, 2], "n": [2**60, 2**60 + 1, 0]}))


def test_large_integers_beside_floats_in_lists():
    for rows in ([[0.5, 2**60], [1.5, 2**60 + 1]], [[0, 0], [1, 2**70 + 1]]):
        with pytest.raises(ValueError, match=r"row 1, column 1.*exactly"):
            jarvis_patrick(rows, 1)
    assert jarvis_patrick([[0.5, 2**60], [1e30, 2**61]], 1).tolist() == [0, 0]


@pytest.mark.parametrize("entry", ENTRIES)
def test_anndata_is_refused_with_the_remedy(X, entry):
    skip_without_h5py()
    from anndata import AnnData

    with pytest.raises(TypeError, match=r"adata.obsm\['X_pca'\]"):
        entry(AnnData(X))
