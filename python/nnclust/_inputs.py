"""Recognises each kind of input."""

import numbers
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    as_array,
    as_floats,
    as_numbers,
    first_cell,
    is_sparse,
    require_2d,
    sparse_source,
)
from ._neighbors import Neighbors
from ._packed_bits import PackedBits


def to_source(X: Any, metric: str) -> _core.Source:
    if isinstance(X, Neighbors):
        return _core.Source.lists(X._arrays, X._are_squared, X._distinct)
    if isinstance(X, PackedBits):
        return _core.Source.bits(np.asarray(X.rows))
    if is_sparse(X):
        return sparse_source(X)
    if hasattr(X, "usable_k"):
        raise TypeError("these lists are on Dask's workers; call .compute() to bring them here")
    if metric == "haversine":
        require_latitude_first(getattr(X, "columns", []))
    array = as_numbers(X)
    if metric == "precomputed" and array.ndim == 1:
        return _core.Source.condensed(as_floats(array))
    if array.dtype.kind not in "SU":
        require_2d(array.shape)
    if metric == "tanimoto" and _holds_bits(array):
        return _core.Source.bits(np.packbits(array, axis=1))
    return _core.Source.dense(as_floats(array))


def is_longitude_first(names: Any) -> bool:
    words = [str(name).lower() for name in names]
    return len(words) == 2 and ("lon" in words[0] or "lng" in words[0]) and "lat" in words[1]


def require_latitude_first(names: Any) -> None:
    if is_longitude_first(names):
        raise ValueError(f"haversine takes latitude, then longitude, but got {list(names)}")


def _holds_bits(array: NDArray[Any]) -> bool:
    """Whether it can be packed as it is, which spares a copy in floats."""
    return array.dtype.kind in "biu" and array.size > 0 and 0 <= array.min() <= array.max() <= 1


def items_source(X: Any, metric: Callable[[Any, Any], float]) -> _core.Source:
    """The rows of an array or the items of a sequence, under a Python function."""
    if isinstance(X, Neighbors | PackedBits | Mapping | Set | str | bytes) or is_sparse(X):
        raise TypeError(
            f"a function as the metric needs an array or a sequence, not {type(X).__name__}"
        )
    if not hasattr(X, "__array__"):
        return _source_of(list(X), metric)
    array = as_array(X).view()
    array.flags.writeable = False
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{first_cell(~np.isfinite(array))} is NaN or inf; fill or drop that row")
    return _source_of(list(array) if array.ndim > 1 else array.tolist(), metric)


def _source_of(items: list[Any], metric: Callable[[Any, Any], float]) -> _core.Source:
    if len(items) > 1:
        own, other = metric(items[0], items[0]), metric(items[0], items[-1])
        if isinstance(own, numbers.Real) and own > max(other, 1e-3):
            raise ValueError(
                f"the metric gives {own} for an item and itself, and less for another, so it looks "
                "like a similarity; pass a distance, such as 1 - similarity"
            )
    return _core.Source.items(items, _ranks(items), metric)


def _sort_key(item: Any) -> Any:
    if isinstance(item, str | bytes) or (isinstance(item, numbers.Real) and item == item):
        return item
    if isinstance(item, np.ndarray):
        return _sort_key(item.tolist())
    if isinstance(item, list | tuple):
        return tuple(map(_sort_key, item))
    if isinstance(item, Set):
        return tuple(sorted(map(_sort_key, item)))
    raise TypeError("no order")


def _ranks(items: list[Any]) -> NDArray[np.int32]:
    """The order that breaks ties, equal for copies; the index for items that have no order."""
    try:
        keys = [_sort_key(item) for item in items]
        rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    except TypeError:
        return np.arange(len(items), dtype=np.int32)
    return np.array([rank_of[key] for key in keys], dtype=np.int32)
