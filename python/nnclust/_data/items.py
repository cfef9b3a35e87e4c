"""Any items, under a Python function."""

import bisect
import numbers
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _core
from .arrays import as_array, is_sparse, require_finite
from .packed_bits import PackedBits


class Items:
    """Python objects as the core's input, each with a rank that breaks ties in distance.

    The distinct items get the ranks 1, 3, 5, ... in sorted order. A query gets the rank of the item
    that it equals, or else the even one between its neighbours. Items that cannot be sorted are
    ranked by index, and their queries come last.
    """

    def __init__(self, X: Any, metric: Callable[[Any, Any], float]) -> None:
        items = as_items(X)
        _require_distance(items, metric)
        self._metric = metric
        self._last = 2 * len(items)
        try:
            keys = [_sort_key(item) for item in items]
            self._keys = sorted(set(keys))
            place_of = {key: place for place, key in enumerate(self._keys)}
            places = np.array([place_of[key] for key in keys], np.int32)
        except TypeError:
            self._keys, places = [], np.arange(len(items), dtype=np.int32)
        self.source = _core.Source.items(items, 2 * places + 1, metric, None)

    def queries(self, Q: Any) -> _core.Source:
        items = as_items(Q)
        if not items:
            return _core.Source.dense(np.empty((0, 1)))
        ranks = np.array([self._rank_of(item) for item in items], np.int32)
        return _core.Source.items(items, ranks, self._metric, self.source)

    def _rank_of(self, query: Any) -> int:
        with suppress(TypeError):
            if self._keys:
                key = _sort_key(query)
                return bisect.bisect_left(self._keys, key) + bisect.bisect_right(self._keys, key)
        return self._last


def as_items(X: Any) -> list[Any]:
    """The rows of an array or the items of a sequence."""
    if (
        isinstance(X, PackedBits | Mapping | Set | str | bytes)
        or is_sparse(X)
        or hasattr(X, "to_sparse")
    ):
        raise TypeError(
            f"a function as the metric needs an array or a sequence, not {type(X).__name__}"
        )
    if not hasattr(X, "__array__"):
        return list(X)
    array = as_array(X).view()
    array.flags.writeable = False
    if array.dtype.kind == "f":
        require_finite(array)
    return list(array) if array.ndim > 1 else list(array.tolist())


def _require_distance(items: list[Any], metric: Callable[[Any, Any], float]) -> None:
    if len(items) > 1:
        own, other = metric(items[0], items[0]), metric(items[0], items[-1])
        if isinstance(own, numbers.Real) and own > max(other, 1e-3):
            raise ValueError(
                f"the metric gives {own} for an item and itself, and less for another, so it looks "
                "like a similarity; pass a distance, such as 1 - similarity"
            )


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
