"""A reusable index."""

from functools import cached_property
from typing import Any

from .. import _core
from .._data.joining import row_count
from .._options import Metric, Progress
from .._parameters import whole_or_none
from .graph import Graph
from .neighbors import CsrArray, Neighbors, to_csr
from .reading import Input
from .targets import Picklable, RowCount, Targets, comes_as_distances


class Index(Picklable):
    """Finds the nearest rows of X, exactly, for rows that come later.

    It keeps its own copy of X, can be pickled, and is safe to share among threads.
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
        n_jobs: int | None = -1,
    ) -> None:
        self._n_jobs = n_jobs
        self._targets = Targets(X, metric, p, duplicates, method, copies=True, has_distance=True)
        if self._targets.is_numbered:
            rows = RowCount(len(_core.Index(self._targets.source, self._options)))
            self._targets = Targets(rows, metric, p)
        self._size = len(self._built)

    @classmethod
    def _unbuilt(cls, X: Input, metric: Metric, p: float | None, n_jobs: int | None) -> Index:
        """Checks and copies the rows, but leaves the build to the first search."""
        if comes_as_distances(X.rows, metric) or callable(metric):
            return cls(X, metric, p=p, n_jobs=n_jobs)
        index = cls.__new__(cls)
        index._n_jobs, index._targets = n_jobs, Targets(X, metric, p, copies=True)
        index._size = _core.check_rows(index._targets.source, index._options)
        return index

    @classmethod
    def _of(cls, targets: Targets, n_jobs: int | None) -> Index:
        index = cls.__new__(cls)
        index._n_jobs, index._targets, rows = n_jobs, targets, targets.rows
        index._size = rows if isinstance(rows, RowCount) else row_count(rows)
        return index

    @cached_property
    def _options(self) -> _core.Options:
        return self._targets.options(self._n_jobs)

    @cached_property
    def _built(self) -> _core.Index:
        return _core.Index(self._targets.source, self._options)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"Index({len(self)} rows, metric={self._targets.metric!r})"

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
        own = self._targets.queries(Q), whole_or_none("k", k)
        if max_distance is None and progress is False:  # one query takes only microseconds
            return Neighbors._of(Graph(*self._built.knn(*own, self._options)))
        with self._targets.call(self._n_jobs, progress, max_distance) as options:
            return Neighbors._of(Graph(*self._built.knn(*own, options)))

    def radius_neighbors(
        self, Q: Any, max_distance: float, *, progress: Progress = False
    ) -> CsrArray:
        """For each row of Q, its distances to the rows of X within `max_distance`, inclusive.

        The result is a sparse matrix, laid out as by `nnclust.radius_neighbors`.
        """
        own = self._targets.queries(Q), self._targets.limit(max_distance)
        with self._targets.call(self._n_jobs, progress) as options:
            return to_csr(*self._built.radius_neighbors(*own, options))
