"""The coordinates that rows come with, where they need no layout."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._data.arrays import as_floats, as_numbers, is_sparse, require_2d, require_finite
from .._data.names import GEOGRAPHIC, column_names, is_longitude_first
from .._data.packed_bits import PackedBits
from .._search.call import metric_name
from .._search.neighbors import Neighbors
from .._search.reading import Input


class Plane(NamedTuple):
    points: NDArray[Any]
    names: list[str]
    aspect: float | None = None  # if they are a map
    has_units: bool = True


def own_plane(data: Input, names: list[str] | None = None) -> Plane | None:
    """None unless the rows have one or two columns of numbers."""
    X, metric = data.rows, metric_name(data.metric)
    is_other = isinstance(X, PackedBits | Neighbors) or is_sparse(X) or callable(data.metric)
    if is_other or metric == "precomputed" or np.shape(X)[1:] > (2,):
        return None
    array = _checked(X)
    if names is None:
        names = [one.name for one in data.encoding.features] if data.encoding else column_names(X)
    names = names if len(names) == array.shape[1] else [""] * array.shape[1]
    has_units = not (data.encoding and data.encoding.is_mixed)
    names = names if has_units else [name and f"{name}, scaled" for name in names]
    if array.shape[1] == 1:
        return Plane(np.c_[array, np.arange(len(array))], [*names, "row"])
    if has_units and is_longitude_first(names):
        return _map(array, names, metric)
    if has_units and (is_longitude_first(names[::-1]) or metric in GEOGRAPHIC):
        return _map(array[:, ::-1], names[::-1], metric)
    return Plane(array, names)


def embedded(embedding: Any, rows: int) -> Plane:
    """The first two columns."""
    points = _checked(embedding)
    if len(points) != rows or points.shape[1] < 2:
        raise ValueError(
            f"the embedding has shape {points.shape}; give two columns for {rows} rows"
        )
    return Plane(points[:, :2], [*column_names(embedding), "", ""][:2], has_units=False)


def _checked(X: Any) -> NDArray[Any]:
    array = as_floats(as_numbers(X))
    require_2d(array.shape)
    require_finite(array)
    return array


def _map(points: NDArray[Any], names: list[str], metric: str) -> Plane:
    """North is up, and at the middle latitude a kilometre is as long either way."""
    points = np.degrees(points) if metric == "haversine" else points
    middle = (points[:, 1].min() + points[:, 1].max()) / 2
    aspect = float(1 / np.cos(np.radians(np.clip(middle, -80, 80))))
    return Plane(points, [names[0] or "longitude", names[1] or "latitude"], aspect)
