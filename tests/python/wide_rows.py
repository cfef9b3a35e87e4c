"""Data that is large and wide enough for an approximate search."""

import functools

import numpy as np

N = 24_000


@functools.cache
def curved(n=N):
    """Eight dimensions, bent through 41 columns."""
    rng = np.random.default_rng(0)
    return np.tanh(rng.normal(size=(n, 8)) @ rng.normal(size=(8, 41)) / 3).astype(np.float32)


def hard(kind):
    rng, X = np.random.default_rng(1), curved().astype(float)
    if kind == "noise":
        return rng.random(X.shape)
    if kind == "hubs":
        return X * rng.lognormal(0, 0.7, (N, 1))
    if kind == "near-duplicates":
        return np.repeat(X[: N // 30], 30, axis=0) + rng.normal(0, 1e-6, X.shape)
    if kind == "uneven":
        X[: N // 3] = 1e-4 * X[: N // 3] + 1
    if kind == "outliers":
        X[:8] *= 10.0 ** np.array([[1], [2], [5], [20], [40], [100], [290], [-300]])
    return X
