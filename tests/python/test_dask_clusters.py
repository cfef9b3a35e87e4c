"""Approximate search, auto_cluster and leiden on Dask. Their twins are the local functions."""

import functools
import os
import signal

import dask.array as da
import numpy as np
import pyarrow as pa
import pytest
from distributed import Client
from local_cluster import cluster_of
from pyarrow.parquet import write_table
from sklearn.metrics import adjusted_rand_score
from wide_rows import N, curved, hard

import nnclust
import nnclust.dask
from nnclust.cli import main
from nnclust.dask import _cell_search, _chunks, _clustering
from reference.neighbors import recall
from support import assert_same_lists

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _several_blocks(monkeypatch):
    monkeypatch.setattr(_cell_search, "_BLOCK_BYTES", 2**22)


def chunked(X, rows=7000):
    return da.from_array(X, (rows, -1))


@functools.cache
def topics(n=N, columns=41):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(12, columns)) / 2
    return (curved(n)[:, :columns] + centres[rng.integers(12, size=n)]).astype(np.float32)


def assert_reaches(found, X, wanted, **options):
    exact = nnclust.knn(X, found.k, **options)
    assert recall(found.distances.tolist(), exact.distances.tolist()) >= wanted
    same = found.indices == exact.indices
    np.testing.assert_array_equal(found.distances[same], exact.distances[same])
    assert (found.distances[:, 1:] >= found.distances[:, :-1]).all()
    nnclust.knn(found, found.k)  # which refuses a list that names itself, or a row twice


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_the_lists_are_nearly_the_local_ones(metric):
    found = nnclust.dask.knn(chunked(curved()), 10, metric, recall=0.95)
    local = nnclust.knn(curved(), 10, metric, recall=0.95)
    assert found.recall == pytest.approx(local.recall, abs=0.005)
    assert found.compute().recall == found.recall < 1
    assert_reaches(found.compute(), curved(), 0.95, metric=metric)
    assert (found.indices.compute() == local.indices).mean() > 0.98


@pytest.mark.parametrize("kind", ["noise", "hubs", "near-duplicates", "uneven", "outliers"])
def test_the_recall_holds_on_hard_data(kind):
    X = hard(kind)
    assert_reaches(nnclust.dask.knn(chunked(X), 10, recall=0.9).compute(), X, 0.9)


@pytest.mark.parametrize("dtype", [np.float16, np.int8])
def test_no_chunks_change_the_answer(monkeypatch, dtype):
    X = (20 * curved()).astype(dtype)  # with many ties
    whole = nnclust.dask.knn(chunked(X, N), 10, recall=0.9).compute()
    assert_reaches(whole, X, 0.9)
    monkeypatch.setattr(_chunks, "_AMPLE_BYTES", 2**19)
    for rows in [(3, 0, 9000, 1, N - 9004), 500]:
        assert_same_lists(nnclust.dask.knn(chunked(X, rows), 10, recall=0.9).compute(), whole)


@pytest.mark.parametrize("duplicates", ["keep", "merge"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_copies_and_empty_rows(duplicates, metric):
    X = curved().copy()
    X[::40], X[1::4000], X[2:4000:40] = X[7], 0, X[3:4000:40]
    options = {"metric": metric, "duplicates": duplicates}
    found = nnclust.dask.knn(chunked(X), 10, recall=0.9, **options)
    assert found.recall < 1
    assert_reaches(found.compute(), X, 0.9, **options)
    if duplicates == "keep":
        stacks, exact = np.r_[0:N:40, 1:N:4000], nnclust.knn(X, 10, **options)
        np.testing.assert_array_equal(
            found.indices.compute()[stacks, :5], exact.indices[stacks, :5]
        )
    np.testing.assert_array_equal(
        nnclust.dask.jarvis_patrick(found, 10, 4), nnclust.jarvis_patrick(found.compute(), 10, 4)
    )


def test_a_limit():
    found = nnclust.dask.knn(chunked(curved()), 10, max_distance=1.2, recall=0.9).compute()
    assert found.recall < 1
    assert found.distances[found.indices >= 0].max() <= 1.2 < found.distances.max()


@pytest.mark.parametrize("name", ["auto_cluster", "leiden"])
def test_the_clusters_are_nearly_the_local_ones(name):
    labels = getattr(nnclust.dask, name)(chunked(topics()), recall=0.95)
    assert adjusted_rand_score(labels, getattr(nnclust, name)(topics(), recall=0.95)) > 0.98
    assert labels.max() > 5


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("auto_cluster", {}),
        ("auto_cluster", {"n_clusters": 3}),  # fewer than the unlinked parts
        ("auto_cluster", {"noise": True, "min_cluster_size": 70}),
        ("auto_cluster", {"metric": "cosine", "min_cluster_size": 70}),
        ("auto_cluster", {"sample_weight": np.arange(600) % 3}),
        ("leiden", {"k": 12, "resolution": [0.5, 2], "sample_weight": np.arange(600) % 3}),
        ("leiden", {"metric": "manhattan"}),
    ],
)
@pytest.mark.parametrize("kind", ["plain", "copies", "near-copies", "crowds", "rounded", "narrow"])
def test_an_exact_search_gives_the_local_answer(rng, name, options, kind):
    X = np.repeat(30 * rng.normal(size=(10, 12)), 60, axis=0) + rng.normal(size=(600, 12))
    if kind in ("copies", "near-copies", "crowds"):
        each = 24 if kind == "crowds" else 3
        X = np.repeat(X[::each], each, axis=0) + (kind != "copies") * rng.normal(0, 1e-9, X.shape)
    if kind == "rounded":
        X = np.c_[np.arange(600) % 6, X / 3000]
    X = X[:, :2] if kind == "narrow" else X
    np.testing.assert_array_equal(
        getattr(nnclust.dask, name)(chunked(X, 170), **options),
        getattr(nnclust, name)(X, **options),
    )


def test_lists_and_packed_bits(rng):
    rows = np.packbits(rng.random((900, 64)) < np.repeat(rng.random((3, 64)), 300, axis=0), axis=1)
    bits, expected = (
        nnclust.PackedBits(chunked(rows, 200)),
        nnclust.leiden(nnclust.PackedBits(rows)),
    )
    np.testing.assert_array_equal(nnclust.dask.leiden(bits), expected)
    np.testing.assert_array_equal(nnclust.dask.leiden(nnclust.dask.knn(bits, 20)), expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("auto_cluster", {"n_clusters": 0}),
        ("auto_cluster", {"noise": 1}),
        ("auto_cluster", {"sample_weight": [1, 2]}),
        ("leiden", {"k": 0.5}),
        ("leiden", {"resolution": -1}),
        ("leiden", {}),
        ("leiden", {"sample_weight": np.arange(N) % 2}),
    ],
)
def test_the_same_errors(name, options):
    X = curved().copy()
    X[[20_000, 9000], 3] = 0 if len(options.get("sample_weight", ())) == 2 else np.nan
    with pytest.raises((ValueError, TypeError)) as local:
        getattr(nnclust, name)(X, recall=0.9, **options)
    with pytest.raises(local.type) as spread:
        getattr(nnclust.dask, name)(chunked(X), recall=0.9, **options)
    assert str(spread.value) == str(local.value)


def test_bits_need_a_metric_for_a_short_distance(rng):
    bits = chunked(rng.random((300, 64)) < 0.2, 70)
    with pytest.raises(ValueError, match="tanimoto"):
        nnclust.dask.leiden(bits, max_distance=0.4)
    assert nnclust.dask.knn(2 * bits, 3, max_distance=0.4).recall == 1


def test_near_copies_are_searched_again_on_the_workers(monkeypatch, rng):
    X = np.repeat(topics(2000), 3, axis=0) + rng.normal(0, 1e-12, (6000, 41))
    monkeypatch.setattr(_clustering, "_SPARE_BYTES", 0)
    np.testing.assert_array_equal(nnclust.dask.leiden(chunked(X, 900)), nnclust.leiden(X))


def test_a_cluster_with_no_workers_yet_gets_whole_chunks():
    with cluster_of(n_workers=0) as cluster, Client(cluster):
        assert _chunks.ample_bytes() == _chunks._AMPLE_BYTES


def test_rows_that_only_one_process_could_smooth_are_refused(monkeypatch, rng):
    monkeypatch.setattr(_clustering, "_SPARE_BYTES", 0)
    X = np.c_[np.arange(600) % 6, rng.normal(size=(600, 100)) / 1000]
    with pytest.raises(ValueError, match="rounded column"):
        nnclust.dask.auto_cluster(chunked(X, 200))


def save_parts(folder, table, parts=3):
    for part, rows in enumerate(np.array_split(np.arange(len(table)), parts)):
        write_table(table.take(rows), folder / f"part-{4 * part + 2}.parquet", row_group_size=2500)
    return folder


def with_vectors(X):
    names = [f"text {row}" for row in range(len(X))]
    vectors = pa.FixedSizeListArray.from_arrays(X.ravel(), X.shape[1])
    return pa.table({"name": names, "about": pa.array({"n": 1} for _ in X), "vector": vectors})


@pytest.mark.parametrize("layout", ["vectors", "columns"])
def test_a_parquet_folder(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(_chunks, "_AMPLE_BYTES", 2**18)  # less than a row group
    X = topics(6000)
    columns = {"id": np.arange(len(X)), **{f"x{at}": own for at, own in enumerate(X.T)}}
    folder = save_parts(tmp_path, with_vectors(X) if layout == "vectors" else pa.table(columns))
    assert_same_lists(nnclust.dask.knn(folder, 5).compute(), nnclust.knn(X, 5))
    np.testing.assert_array_equal(nnclust.dask.auto_cluster(str(folder)), nnclust.auto_cluster(X))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"vector": [[1, 2]] * 11_000 + [[1, None]]}, "row 11000, column 1 is NaN"),
        ({"vector": [[1, 0.5]] * 11_000 + [[1, 2, 3]]}, "row 11000.* has 3 values"),
        ({"age": [20, 31, 45, 52], "town": list("abab")}, "mixed metric"),
        ({"x": np.arange(12_000) / 7, "z": np.r_[[np.nan] * 11_000, [0.5] * 1000]}, "'z' is empty"),
        ({"smiles": ["C", "CC", "CO"]}, "holds molecules"),
    ],
)
def test_tables_that_are_refused(tmp_path, columns, message):
    with pytest.raises(ValueError, match=message):
        nnclust.dask.knn(save_parts(tmp_path, pa.table(columns)), 2)


def test_a_real_cluster_with_a_worker_killed_halfway(tmp_path, capsys):
    X = topics()
    expected = nnclust.dask.auto_cluster(chunked(X), recall=0.9)
    with cluster_of() as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())

        def kill_one(stage, done):
            if stage == "probing cells" and done > 0.2 and len(victims) == 2:
                os.kill(victims.pop(), signal.SIGKILL)

        labels = nnclust.dask.auto_cluster(chunked(X, 5000), recall=0.9, progress=kill_one)
        np.testing.assert_array_equal(labels, expected)
        assert len(victims) == 1

        command = ["auto", str(save_parts(tmp_path, with_vectors(X))), "--recall=0.9"]
        command += ["--scheduler", cluster.scheduler_address]
        assert main([*command, "--id=name", "--keep-columns"]) == 0
        lines = [f"text {row},1,{label}" for row, label in enumerate(expected)]
        assert capsys.readouterr().out.splitlines() == ["name,about.n,cluster", *lines]
        assert main([*command, "--plot", str(tmp_path / "p.png")]) == 1
        assert "--plot does not go with --scheduler" in capsys.readouterr().err


def test_an_input_larger_than_a_workers_memory(monkeypatch):
    monkeypatch.undo()

    def chunk(block_id):
        rng, shared = np.random.default_rng(block_id[0]), np.random.default_rng(99)
        places = rng.normal(size=(2000, 12)) + 2 * shared.normal(size=(4, 12))[np.arange(2000) % 4]
        return places @ shared.normal(size=(12, 1000))

    X = da.map_blocks(chunk, chunks=((2000,) * 33, (1000,)), meta=np.empty((0, 0)))
    stages = set()
    with cluster_of(memory_limit="500MB") as cluster, Client(cluster):
        labels = nnclust.dask.auto_cluster(X, recall=0.7, progress=lambda at, _: stages.add(at))
    assert X.nbytes > 500e6
    assert "probing cells" in stages
    assert adjusted_rand_score(labels, nnclust.auto_cluster(X.compute(), recall=0.7)) > 0.99
