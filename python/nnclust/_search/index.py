"""A reusable index."""

import threading
from typing import Any, Self

from .. import _core
from .._data.joining import RowCount, row_count
from .._options import Metric, Progress, Recall
from .._parameters import whole_or_none
from .neighbors import CsrArray, Neighbors
from .parts import Part, Parts
from .targets import Targets

_REPLACING_PARTS = threading.Lock()


class Index:
    """Finds the nearest rows of X for rows that come later: exactly, unless a `recall` is given.

    It keeps its own copy of X, unless that is a file mapped for reading. It can be saved or
    pickled, and is safe to share among threads.
    A table's columns keep their units unless `metric` is "mixed".
    See `nnclust.knn` for the parameters; `n_jobs` is for the build and for each search.
    """

    def __init__(
        self,
        X: Any,
        metric: Metric = None,
        *,
        p: float | None = None,
        duplicates: str = "keep",
        method: str = "auto",
        recall: Recall = None,
        n_jobs: int | None = -1,
    ) -> None:
        targets = Targets(X, metric, p, duplicates, method, copies=True, has_distance=True)
        part = Part(targets, n_jobs, recall)
        size = len(part.built)
        if targets.is_numbered:
            part = Part(Targets(RowCount(size), metric, p), n_jobs, recall)
        self._parts = Parts((part,))

    @classmethod
    def _of(cls, *parts: Part) -> Index:
        index = cls.__new__(cls)
        index._parts = Parts(parts)
        return index

    @property
    def _targets(self) -> Targets:
        """Those of the first part, which say how queries are read."""
        return self._parts.each[0].targets

    def __len__(self) -> int:
        return self._parts.size

    def __repr__(self) -> str:
        return f"Index({len(self)} rows, metric={self._targets.metric!r})"

    def add(self, rows: Any) -> Self:
        """Take in more rows, of the same kind as X. They are numbered on from ``len(index)``.

        They are indexed apart, until they are half as many as the rest. An exact index then gives
        what one built on all the rows would, except that a table keeps the encoding of X.
        """
        if self._targets.is_numbered:
            raise ValueError("this index was built on distances or lists, so it cannot take rows")
        added = self._targets.kept_rows(rows)
        if not row_count(added):
            return self
        _core.check_rows(self._targets.with_rows(added).source, self._parts.each[0].options)
        while True:  # until no other thread has added rows meanwhile
            before = self._parts
            after = before.with_added(added)
            with _REPLACING_PARTS:
                if self._parts is before:
                    self._parts = after
                    return self

    def knn(
        self,
        Q: Any,
        k: int | None = None,
        max_distance: float | None = None,
        *,
        progress: Progress = False,
    ) -> Neighbors:
        """For each row of Q, the k nearest rows of X; a row that equals it is among them.

        Q is of the same kind as X. For "precomputed", it holds each query's distances to X.
        """
        parts, k = self._parts, whole_or_none("k", k)
        first = parts.each[0]
        if max_distance is None and progress is False:  # one query takes only microseconds
            return Neighbors._of(parts.knn(Q, k, first.options))
        with first.targets.call(first.n_jobs, progress, max_distance) as options:
            return Neighbors._of(parts.knn(Q, k, options))

    def radius_neighbors(
        self, Q: Any, max_distance: float, *, progress: Progress = False
    ) -> CsrArray:
        """For each row of Q, its distances to the rows of X within `max_distance`, inclusive.

        It is always exact, and gives a sparse matrix laid out as by `nnclust.radius_neighbors`.
        """
        parts = self._parts
        first = parts.each[0]
        radius = first.targets.limit(max_distance)
        with first.targets.call(first.n_jobs, progress) as options:
            return parts.radius_neighbors(Q, radius, options)
