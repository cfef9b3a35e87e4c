import os
import signal
import threading

import dask.array as da
import numpy as np
import pytest
from distributed import Client
from local_cluster import cluster_of

import nnclust
from nnclust.dask import _chunks, _partition
from support import SMALL_KINDS, assert_same_lists, make

pytestmark = pytest.mark.slow
UNEVEN = (3, 0, 250, 1, 46, 0, 200)


def chunked(X, rows=UNEVEN):
    return da.from_array(X, (rows, -1))


@pytest.fixture(params=[1, 4, 40])
def blocks(request, monkeypatch):
    monkeypatch.setattr(_partition, "_block_count", lambda *_: request.param)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "outliers"])
@pytest.mark.parametrize("dim", [2, 40])
def test_lists_and_labels_equal_the_local_ones(blocks, kind, dim):
    X = make(kind, 500, dim)
    found = nnclust.dask.knn(chunked(X), 15)

    assert_same_lists(found.compute(), nnclust.knn(X, 15))
    np.testing.assert_array_equal(
        nnclust.dask.jarvis_patrick(found, 9, 6), nnclust.jarvis_patrick(X, 9, 6)
    )


@pytest.mark.parametrize("kind", ["blobs", "copies"])
@pytest.mark.parametrize(
    "options",
    [
        {"pairs": "either"},
        {"pairs": "overlap"},
        {"min_cluster_size": 5, "rescue": True},
        {"max_distance": 1.0},
        {"duplicates": "merge", "min_cluster_size": 3},
    ],
)
def test_options(kind, options):
    X = make(kind, 500, 3)
    labels = nnclust.dask.jarvis_patrick(chunked(X), 8, 6, **options)
    np.testing.assert_array_equal(labels, nnclust.jarvis_patrick(X, 8, 6, **options))


@pytest.mark.parametrize(
    "metric",
    [
        "manhattan",
        "chebyshev",
        "cosine",
        "correlation",
        "hamming",
        "haversine",
        "earth",
        "tanimoto",
    ],
)
def test_metrics(simd, rng, metric):
    X = rng.integers(-1, 2, (500, 2 if metric in ("haversine", "earth") else 7)) * (
        rng.random((500, 1)) < 0.9
    )
    X = X > 0 if metric == "tanimoto" else X
    assert_same_lists(
        nnclust.dask.knn(chunked(X), 30, metric).compute(), nnclust.knn(X, 30, metric)
    )


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("dim", [2, 40])
def test_queries(blocks, monkeypatch, kind, dim):
    monkeypatch.setattr(_chunks, "_AMPLE_BYTES", 1)
    X = make(kind, 500, dim)
    Q = np.r_[X[::10], 2 * make(kind, 50, dim, seed=1)]
    found = nnclust.dask.knn(chunked(X), 15, queries=chunked(Q, 60))
    assert_same_lists(found.compute(), nnclust.knn(X, 15, queries=Q))


@pytest.mark.parametrize(
    "options",
    [
        {"k": 500},
        {"duplicates": "merge"},
        {"max_distance": 1.5, "method": "tiles"},
        *({"metric": metric} for metric in ["cosine", "earth", "minmax", "hamming"]),
    ],
)
def test_options_of_queries(options):
    X, Q = abs(make("copies", 500, 2)), abs(np.round(make("blobs", 40, 2)))
    found = nnclust.dask.knn(chunked(X), queries=Q, **options).compute()
    assert_same_lists(found, nnclust.knn(X, queries=Q, **options))
    assert len(nnclust.assign(X, np.zeros(500), found, 1)) == 40


def test_no_queries():
    X = make("blobs", 500, 2)
    for Q in (X[:0], chunked(X)[:0]):
        found = nnclust.dask.knn(chunked(X), 4, queries=Q).compute()
        assert_same_lists(found, nnclust.knn(X, 4, queries=X[:0]))


def test_what_is_refused():
    X = make("blobs", 500, 2)
    broken = X.copy()
    broken[333, 1] = np.nan
    for options, message in [
        ({"recall": 90}, "recall=90 must be above 0"),
        ({"metric": "precomputed"}, "named metric"),
        ({"queries": X[:, :1]}, "queries have 1 columns"),
        ({"queries": X, "k": 501}, "k=501 does not fit"),
        ({"queries": chunked(broken)}, "row 333"),
    ]:
        with pytest.raises(ValueError, match=message):
            nnclust.dask.knn(chunked(X), **options)
    with pytest.raises(ValueError, match="lists of queries"):
        nnclust.dask.jarvis_patrick(nnclust.dask.knn(chunked(X), queries=X))
    with pytest.raises(AttributeError, match="only auto_cluster, leiden"):
        nnclust.dask.dbscan(chunked(X))


def test_packed_bits(rng):
    rows = np.packbits(rng.random((5000, 40)) < 0.1, axis=1)
    found = nnclust.dask.knn(nnclust.PackedBits(chunked(rows, 999)), 10, "tanimoto")
    assert_same_lists(found.compute(), nnclust.knn(nnclust.PackedBits(rows), 10, "tanimoto"))
    queries = nnclust.PackedBits(rows[:99])
    found = nnclust.dask.knn(nnclust.PackedBits(chunked(rows, 999)), queries=queries)
    assert_same_lists(found.compute(), nnclust.knn(nnclust.PackedBits(rows), queries=queries))


def test_one_stack_across_every_block(blocks):
    assert not nnclust.dask.jarvis_patrick(chunked(np.ones((500, 2))), 20).any()


def test_merged_lists():
    X = make("copies", 500, 2)
    found = nnclust.dask.knn(chunked(X), 6, duplicates="merge").compute()
    local = nnclust.knn(X, 6, duplicates="merge")
    assert_same_lists(found, local)
    np.testing.assert_array_equal(nnclust.auto_cluster(found), nnclust.auto_cluster(local))


def test_unknown_chunk_sizes_and_chunked_columns():
    X = make("blobs", 500, 4)
    lazy = da.from_array(X, (120, 3))
    reports = []
    labels = nnclust.dask.jarvis_patrick(
        lazy[lazy[:, 0] > 0], progress=lambda *report: reports.append(report)
    )
    np.testing.assert_array_equal(labels, nnclust.jarvis_patrick(X[X[:, 0] > 0]))
    assert reports[-1][1] == 1


@pytest.mark.parametrize(
    "options",
    [{"k": 500}, {"k": 2.5}, {"k": 5, "kt": 6}, {"metric": "x"}, {"pairs": "x"}, {"n_jobs": 0}, {}],
)
def test_the_same_errors(options):
    X = make("blobs", 500, 2)
    if not options:
        X[[333, 270], 1] = np.nan
    with pytest.raises((ValueError, TypeError)) as local:
        nnclust.jarvis_patrick(X, **options)
    with pytest.raises(local.type) as spread:
        nnclust.dask.jarvis_patrick(chunked(X), **options)
    assert str(spread.value) == str(local.value)


def test_a_worker_killed_in_mid_run():
    X = make("blobs", 20_000, 100).astype(np.float32)
    with cluster_of() as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())

        def kill_one(stage, done):
            if stage == "finding neighbours" and len(victims) == 2:
                threading.Timer(0.05, os.kill, [victims.pop(), signal.SIGKILL]).start()

        labels = nnclust.dask.jarvis_patrick(chunked(X, 2500), 10, 5, progress=kill_one)
    assert len(victims) == 1
    np.testing.assert_array_equal(labels, nnclust.jarvis_patrick(X, 10, 5))


def test_an_input_larger_than_a_workers_memory():
    def chunk(block_id):
        rng = np.random.default_rng(block_id[0])
        return rng.random((500, 4000)) + 50 * block_id[0]

    X = da.map_blocks(chunk, chunks=((500,) * 36, (4000,)), meta=np.empty((0, 0)))
    with cluster_of(memory_limit="500MB") as cluster, Client(cluster):
        labels = nnclust.dask.jarvis_patrick(X, 10, 1)
    assert X.nbytes > 500e6
    np.testing.assert_array_equal(labels, nnclust.jarvis_patrick(X.compute(), 10, 1))
