"""Seeded inputs and comparisons that many tests share."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

from reference.labels import relabel

METHODS = ["tree", "tiles", "scan"]
SMALL_KINDS = ["blobs", "lattice", "copies"]


def make(kind, n, dim, seed=0):
    rng = np.random.default_rng([seed, n, dim])
    normal = rng.standard_normal((n, dim))
    if kind == "blobs":
        return normal * rng.choice([0.3, 1], (n, 1)) + 4 * rng.integers(0, 3, (n, 1))
    if kind == "lattice":
        return rng.integers(0, 1 + round(2 * n ** (1 / dim)), (n, dim)).astype(float)
    if kind == "copies":
        return np.round(8 * normal[np.minimum(rng.zipf(1.2, n), n) - 1])
    if kind == "heavy":
        return rng.standard_cauchy((n, dim)) ** 3
    if kind == "tight":
        return normal * 1e-4 + rng.standard_normal((5, dim))[rng.integers(0, 5, n)] * 1e3
    if kind == "outliers":
        normal[:4, 0] = [1e7, -1e15, 1e22, 3e36]
        return normal
    if kind == "line":
        return np.sort(normal[:, :1], axis=0) * np.arange(dim)[::-1] + normal[:, :1] * (dim == 1)
    raise ValueError(kind)


def grid(side):
    return np.indices((side, side)).reshape(2, -1).T.astype(float)


def far_blobs(count, size, seed=0):
    truth = np.repeat(np.arange(count), size)
    noise = np.random.default_rng(seed).standard_normal((count * size, 2))
    return noise + 100 * truth[:, None], truth


def three_blobs(rng):
    return np.repeat(np.eye(3, 8) * 20, 300, 0) + rng.normal(size=(900, 8))


def as_dicts(neighbors):
    """Lists in the form that the reference uses."""
    return [
        {j: d for j, d in zip(indices, distances, strict=True) if j >= 0}
        for indices, distances in zip(
            neighbors.indices.tolist(), neighbors.distances.tolist(), strict=True
        )
    ]


def assert_matches_reference(neighbors, expected):
    found = as_dicts(neighbors)
    assert [list(own) for own in found] == [list(own) for own in expected]
    np.testing.assert_allclose(
        [d for own in found for d in own.values()],
        [d for own in expected for d in own.values()],
        rtol=1e-12,
        atol=1e-14,
    )
    assert np.array_equal(neighbors.indices < 0, np.isinf(neighbors.distances))


def assert_same_lists(a, b):
    np.testing.assert_array_equal(a.indices, b.indices)
    np.testing.assert_array_equal(a.distances, b.distances)


def same_partition(a, b):
    return relabel(np.asarray(a).tolist()) == relabel(np.asarray(b).tolist())


def ignores_row_order(cluster, X, shuffles=3):
    expected = cluster(X)
    orders = [np.random.default_rng(seed).permutation(len(X)) for seed in range(shuffles)]
    return all(same_partition(cluster(X[order]), expected[order]) for order in orders)


def skip_without_h5py():
    if sys.version_info >= (3, 15):
        pytest.importorskip("h5py", reason="needs h5py, which has no build for Python 3.15 yet")


def run_python(code, timeout=120):
    """Run code in a fresh interpreter, and return what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def gaussian_classes(count, size, dim, spread, seed=0):
    rng = np.random.default_rng([seed, count, dim])
    truth = np.arange(count * size) % count
    return rng.normal(0, spread, (count, dim))[truth] + rng.standard_normal(
        (len(truth), dim)
    ), truth


def customers(n, seed=0):
    """The columns of a table with four segments, and each row's segment."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 4, n)

    def with_gaps(values):
        return [None if rng.random() < 0.02 else value for value in values.tolist()]

    plans = np.array(["basic", "family", "basic", "gold"])[truth]
    days = np.array([0, 900, 1000, 100])[truth] + rng.integers(0, 300, n)
    return {
        "Customer No": (rng.permutation(10 * n)[:n] + 10_000).tolist(),
        "age": (np.array([25, 40, 68, 55])[truth] + rng.normal(0, 4, n)).round(1).tolist(),
        "income": with_gaps(
            (np.array([2e4, 6e4, 3e4, 12e4])[truth] * rng.lognormal(0, 0.12, n)).round()
        ),
        "plan": with_gaps(np.where(rng.random(n) < 0.05, "trial", plans)),
        "member": (rng.random(n) < np.array([0.02, 0.98, 0.02, 0.98])[truth]).tolist(),
        "joined": (np.datetime64("2020-01-01") + days).tolist(),
        "note": [f"called about order {order}" for order in rng.permutation(n)],
    }, truth
