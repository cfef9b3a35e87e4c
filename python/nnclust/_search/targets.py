"""The data that queries are measured against, and the queries in the data's terms."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._data.arrays import (
    as_floats,
    as_numbers,
    dense_source,
    is_read_only_map,
    is_sparse,
    require_2d,
)
from .._data.inputs import data_source, holds_bits, require_metric_for_bits
from .._data.items import Items, as_items
from .._data.joining import RowCount
from .._data.names import column_names, require_latitude_first
from .._data.packed_bits import OrderedBits, PackedBits, has_unknown_bit_order, require_same_kind
from .._options import Metric, Progress, Recall
from .._parameters import real
from .._progress import reporter
from .call import core_options, metric_name
from .neighbors import Neighbors
from .reading import Input, read_input

if TYPE_CHECKING:
    from .._table.encoding import Encoding


class Picklable:
    """Pickles without its cached properties, which hold the core's objects and are rebuilt."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


def comes_as_distances(X: Any, metric: Metric) -> bool:
    return isinstance(X, Neighbors) or metric_name(metric) == "precomputed"


def _copy_of(X: Any, metric: Metric) -> Any:
    if callable(metric):
        containers = list, set, dict, bytearray, np.ndarray
        return [copy.deepcopy(x) if isinstance(x, containers) else x for x in as_items(X)]
    if isinstance(X, PackedBits):
        return copy.deepcopy(X)
    if is_read_only_map(X):
        return X
    return X.copy() if is_sparse(X) else np.array(X, order="C")


class Targets(Picklable):
    """The rows to search among, with their metric. It checks queries against them.

    With `copies` it keeps its own copy of the rows, unless they are a file mapped for reading.
    ``is_numbered`` means that the data came as
    distances or lists, so that its rows are known only by number.
    """

    _is_metric_assumed = False
    encoding: Encoding | None = None  # unless the data was taken as it is

    def __init__(
        self,
        X: Any,
        metric: Metric,
        p: float | None,
        duplicates: str = "keep",
        method: str = "auto",
        copies: bool = False,
        has_distance: bool = False,
    ) -> None:
        X, metric, encoding, _ = read_input(X, metric, has_distance)
        if encoding and not encoding.is_plain:
            self.encoding = encoding
        self.metric, self.name = "euclidean" if metric is None else metric, metric_name(metric)
        self._is_metric_assumed = metric is None
        self.p, self.duplicates, self.method = p, duplicates, method
        self.columns: list[str] = []
        self.is_numbered = isinstance(X, RowCount) or comes_as_distances(X, metric)
        if not (self.is_numbered or callable(metric) or isinstance(X, PackedBits) or is_sparse(X)):
            self.columns = column_names(X)
            require_latitude_first(self.columns, self.name)
            X = as_numbers(X)
            require_2d(X.shape)
        self.rows = _copy_of(X, metric) if copies and not self.is_numbered else X

    @cached_property
    def _items(self) -> Items | None:
        return Items(self.rows, self.metric) if callable(self.metric) else None

    @cached_property
    def source(self) -> _core.Source:
        if isinstance(self.rows, RowCount):
            return _core.Source.numbered(self.rows)
        if isinstance(self.rows, Neighbors) and not callable(self.metric):
            return self.rows._source()
        return self._items.source if self._items else data_source(self.rows, self.name)

    @cached_property
    def _may_be_fingerprints(self) -> bool:
        return self._is_metric_assumed and not self.is_numbered and holds_bits(self.rows)

    def limit(self, max_distance: float) -> float:
        """Checks that a distance suits the rows."""
        distance = real("max_distance", max_distance)
        require_metric_for_bits(distance, lambda: self._may_be_fingerprints)
        return distance

    def options(self, n_jobs: int | None, **others: Any) -> _core.Options:
        return core_options(
            self.metric, self.p, n_jobs, duplicates=self.duplicates, method=self.method, **others
        )

    @contextmanager
    def call(
        self,
        n_jobs: int | None,
        progress: Progress,
        max_distance: float | None = None,
        recall: Recall = None,
    ) -> Iterator[_core.Options]:
        limit = None if max_distance is None else self.limit(max_distance)
        with reporter(progress) as report:
            yield self.options(n_jobs, max_distance=limit, recall=recall, report=report)

    @cached_property
    def _plain_shape(self) -> tuple[int, ...] | None:
        """The shape of one row, if queries of that shape can go straight to the core."""
        is_plain = isinstance(self.rows, np.ndarray) and self.name != "tanimoto"
        return self.rows.shape[1:] if is_plain and not (self.is_numbered or self._items) else None

    def queries(self, Q: Any) -> _core.Source:
        if type(Q) is np.ndarray and Q.shape[1:] == self._plain_shape and not self.encoding:
            return dense_source(Q)
        if isinstance(Q, Neighbors):
            return Q._source()
        Q = self.as_rows(Q)
        return self._items.queries(Q) if self._items else data_source(Q, self.name)

    def as_rows(self, Q: Any) -> Any:
        """New rows in the data's form. Those that come as an `Input` are encoded already."""
        if self.encoding and not isinstance(Q, Input):
            from .._table.frames import read_queries

            Q = read_queries(Q, self.encoding)
        Q = read_input(Q, self.metric).rows
        if callable(self.metric):
            return as_items(Q)
        if not self.is_numbered:
            self._require_same_form(Q)
        return Q if has_unknown_bit_order(Q) else self._as_the_data(Q)

    def kept_rows(self, Q: Any) -> Any:
        """A copy of new rows, in the data's form."""
        return _copy_of(self.as_rows(Q), self.metric)

    def with_rows(self, rows: Any) -> Targets:
        other = copy.copy(self)  # which leaves the cached properties behind
        other.rows = rows
        return other

    def _require_same_form(self, Q: Any) -> None:
        if has_unknown_bit_order(Q) != has_unknown_bit_order(self.rows):
            raise TypeError(
                "the data and the queries must both be PackedBits, or neither, "
                "since the order of packed bits is not known"
            )
        require_same_kind(self.rows, Q)
        names = column_names(Q)
        require_latitude_first(names, self.name)
        if names and self.columns and names != self.columns:
            raise ValueError(
                f"the queries have the columns {names[:20]}, but the data has {self.columns[:20]}"
            )

    def _as_the_data(self, Q: Any) -> Any:
        """Sparse or dense, as the data is."""
        Q = Q if is_sparse(Q) or isinstance(Q, OrderedBits) else as_numbers(Q)
        if Q.ndim != 2:
            raise ValueError(
                f"the queries must be 2-D, a row for each, but have shape {Q.shape}; "
                "for a single query use Q.reshape(1, -1)"
            )
        if self.is_numbered:
            return Q
        if Q.shape[1] != self.rows.shape[1]:
            raise ValueError(
                f"the queries have {Q.shape[1]} columns, but the data has {self.rows.shape[1]}"
            )
        if is_sparse(Q) == is_sparse(self.rows):
            return Q
        if is_sparse(Q):
            return Q.toarray()
        from scipy.sparse import csr_array

        return csr_array(as_floats(np.asarray(Q)))
