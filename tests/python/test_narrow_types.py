"""float16 and int8 rows give what their float32 copies give, and are never copied."""

import pickle
import sys

import numpy as np
import pytest

import nnclust
from support import METHODS, assert_same_lists, make, run_python

DTYPES = [np.float16, np.int8]


def narrow(dtype, n=300, dim=21):
    X = (make("blobs", n, dim) * 8).astype(dtype)
    X[7] = 0
    return X


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine", "correlation", "hamming"])
def test_lists_are_those_of_the_float_copy(simd, dtype, method, metric):
    X = narrow(dtype)
    wide = X.astype(np.float32)
    assert_same_lists(nnclust.knn(X, 9, metric, method=method), nnclust.knn(wide, 9, metric))
    expected = nnclust.knn(wide, 9, metric, queries=wide[:40])
    for data, queries in [(X, X), (X, wide.astype(float)), (wide, X)]:
        found = nnclust.knn(data, 9, metric, queries=queries[:40], method=method)
        assert_same_lists(found, expected)


@pytest.mark.parametrize("columns", [1, 16])
def test_every_finite_float16_is_read_exactly(simd, columns):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    Q = np.repeat(values[:, None], columns, axis=1)
    found = nnclust.knn(np.full((1, columns), -1e5), 1, "chebyshev", queries=Q)
    np.testing.assert_array_equal(found.distances[:, 0], values.astype(float) + 1e5)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_values_that_are_not_finite_are_named(value):
    X = narrow(np.float16)
    X[11, 3] = value
    with pytest.raises(ValueError, match="row 11, column 3"):
        nnclust.knn(X, 3)


@pytest.mark.parametrize("dtype", DTYPES)
def test_other_methods_and_layouts(dtype):
    X = narrow(dtype)
    wide = X.astype(np.float32)
    for given in (X, np.asfortranarray(X), X.astype(X.dtype.newbyteorder())):
        assert np.array_equal(nnclust.auto_cluster(given), nnclust.auto_cluster(wide))
    for metric, diameter in [("euclidean", 60), ("cosine", 0.05)]:
        labels = nnclust.fixed_diameter(X, diameter, metric=metric)
        assert np.array_equal(labels, nnclust.fixed_diameter(wide, diameter, metric=metric))
        assert np.array_equal(*(nnclust.summarize(A, labels, metric=metric) for A in (X, wide)))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("dtype", ["float16", "int8"])
@pytest.mark.slow
def test_a_mapped_file_is_not_copied(tmp_path, rng, dtype):
    X = rng.integers(-100, 100, (6000, 4096), np.int8).astype(dtype)
    np.save(tmp_path / "rows.npy", X)
    grown = run_python(f"""
        import numpy as np, nnclust
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        X = np.load({str(tmp_path / "rows.npy")!r}, mmap_mode="r")
        X.view(np.uint8).max()
        before = peak()
        nnclust.knn(X, 5, "cosine", n_jobs=1)
        print(peak() - before)
    """)
    assert int(grown) * 1024 < 2 * X.size


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_model_shares_only_a_file_that_is_mapped_for_reading(tmp_path, rng, mode):
    np.save(tmp_path / "rows.npy", rng.normal(size=(300, 12)).astype(np.float16))
    X = np.load(tmp_path / "rows.npy", mmap_mode=mode)
    model = nnclust.AutoCluster(3).fit(X)
    assert np.shares_memory(model._predictor.targets.rows, X) == (mode == "r")
    nnclust.save(model, tmp_path / "model.npz")
    for kept in (nnclust.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(kept.predict(X), model.labels_)
    assert len(model.update(X[:9] + 1).labels_) == 309
