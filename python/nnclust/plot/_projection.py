"""Two coordinates for any rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._data.arrays import as_floats, as_numbers, is_sparse, require_2d, require_finite
from .._data.names import GEOGRAPHIC, is_longitude_first
from .._data.packed_bits import PackedBits
from .._options import Metric
from .._search.call import metric_name
from .._search.reading import read_input

_SAMPLE = 5000

type Reader = Callable[[Any], Any]  # gives some rows, dense or sparse


class Plane(NamedTuple):
    points: NDArray[Any]
    names: list[str]
    read: Reader | None = None  # if the points are a projection
    aspect: float | None = None  # if they are a map


def plane(X: Any, metric: Metric = None, embedding: Any = None) -> Plane:
    """The embedding, or the columns if there are up to two, else principal components."""
    if embedding is not None:
        found = plane(embedding)
        rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if rows != len(found.points):
            raise ValueError(f"the embedding has {len(found.points)} rows but X has {rows}")
        return found
    X, metric, encoding, _ = read_input(X, metric)
    if isinstance(X, PackedBits):
        return _components(len(X), lambda rows: np.unpackbits(X.rows[rows], axis=1))
    if is_sparse(X):
        matrix = X.tocsr()
        if matrix.shape[1] > matrix.nnz:  # as unfolded fingerprints have
            used, columns = np.unique(matrix.indices, return_inverse=True)
            matrix = type(matrix)(
                (matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used) + 1)
            )
        return _components(matrix.shape[0], lambda rows: matrix[rows])
    array = as_floats(as_numbers(X))
    require_2d(array.shape)
    require_finite(array)
    if array.shape[1] > 2:
        return _components(len(array), lambda rows: array[rows])
    names = [one.name for one in encoding.features] if encoding else []
    if len(names) != array.shape[1]:
        names = [str(name) for name in getattr(X, "columns", ["", ""][: array.shape[1]])]
    elif encoding and encoding.is_mixed:
        names = [f"{name}, scaled" for name in names]
        return Plane(np.c_[array, np.arange(len(array))][:, :2], [*names, "row"][:2])
    if array.shape[1] == 1:
        return Plane(np.c_[array, np.arange(len(array))], [*names, "row"])
    if is_longitude_first(names):
        return _map(array, names, metric)
    if is_longitude_first(names[::-1]) or metric_name(metric) in GEOGRAPHIC:
        return _map(array[:, ::-1], names[::-1], metric)
    return Plane(array, names)


def _map(points: NDArray[Any], names: list[str], metric: Metric) -> Plane:
    """North is up, and at the middle latitude a kilometre is as long either way."""
    points = np.degrees(points) if metric_name(metric) == "haversine" else points
    middle = (points[:, 1].min() + points[:, 1].max()) / 2
    aspect = 1 / np.cos(np.radians(np.clip(middle, -80, 80)))
    return Plane(points, [names[0] or "longitude", names[1] or "latitude"], aspect=aspect)


def _components(count: int, read: Reader) -> Plane:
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
    return Plane(np.concatenate(parts), ["principal component 1", "principal component 2"], read)
