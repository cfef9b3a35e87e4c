"""Two coordinates for any rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import as_floats, as_numbers, first_cell, is_sparse, require_2d
from .._call import with_metric
from .._packed_bits import PackedBits

_SAMPLE = 5000


def plane(X: Any) -> tuple[NDArray[Any], list[str]]:
    """The columns themselves if there are up to two, else principal components; and their names."""
    X, _ = with_metric(X, None)
    if isinstance(X, PackedBits):
        return _components(len(X), lambda rows: np.unpackbits(X.rows[rows], axis=1))
    if is_sparse(X):
        matrix = X.tocsr()
        return _components(matrix.shape[0], lambda rows: matrix[rows])
    array = as_floats(as_numbers(X))
    require_2d(array.shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{first_cell(~np.isfinite(array))} is NaN or inf; fill or drop that row")
    if array.shape[1] > 2:
        return _components(len(array), lambda rows: array[rows])
    names = [str(name) for name in getattr(X, "columns", ["", ""][: array.shape[1]])]
    if array.shape[1] == 1:
        return np.c_[array, np.arange(len(array))], [*names, "row"]
    return array, names


def _components(count: int, read: Any) -> tuple[NDArray[Any], list[str]]:
    """By subspace iteration on a sample, which never has to centre, and so densify, the rows."""
    rng = np.random.default_rng(0)
    sample = read(np.sort(rng.permutation(count)[:_SAMPLE])).astype(float)
    sample = sample / (abs(sample).max() or 1)
    basis = rng.standard_normal((sample.shape[1], 8))
    for _ in range(12):
        scores = sample @ basis
        scores -= scores.mean(axis=0)
        basis = np.linalg.svd(sample.T @ scores, full_matrices=False)[0]
    basis = np.pad(basis, ((0, 0), (0, 1)))[:, :2].astype(np.float32)
    parts = [read(slice(at, at + _SAMPLE)) @ basis for at in range(0, count, _SAMPLE)]
    return np.concatenate(parts), ["principal component 1", "principal component 2"]
