"""What a fresh wheel must do with only its own requirements: kernels, threads and errors."""

import numpy as np

import nnclust

rng = np.random.default_rng(0)
for columns in (2, 64):
    groups = np.arange(3000) // 1000
    X = 40 * np.eye(3, columns)[groups] + rng.normal(size=(3000, columns))
    assert np.array_equal(nnclust.auto_cluster(X), groups)
    nearest = [np.argsort(np.linalg.norm(X - row, axis=1))[1:6] for row in X[:50]]
    assert np.array_equal(nnclust.knn(X, 5).indices[:50], nearest)

X[7, 1] = np.nan
try:
    nnclust.knn(X)
except nnclust.InputError as error:
    place = error.row, error.column
assert place == (7, 1)
