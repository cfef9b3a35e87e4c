"""The parts of an index. Rows that are added get a part of their own, and lists are merged."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.joining import joined, row_count, selected
from .._options import Recall
from .graph import Graph, Indices
from .neighbors import CsrArray, Neighbors, to_csr
from .targets import Picklable, Targets

_SMALL_PART = 256  # rebuilding a part this small is cheaper than searching one more


class Part(Picklable):
    """Some rows, whose index is built at the first search."""

    def __init__(self, targets: Targets, n_jobs: int | None, recall: Recall) -> None:
        self.targets, self.n_jobs, self.recall = targets, n_jobs, recall

    @cached_property
    def size(self) -> int:
        return row_count(self.targets.rows)

    @cached_property
    def options(self) -> _core.Options:
        return self.targets.options(self.n_jobs, recall=self.recall)

    @cached_property
    def built(self) -> _core.Index:
        return _core.Index(self.targets.source, self.options)

    def with_rows(self, rows: Any) -> Part:
        return Part(self.targets.with_rows(rows), self.n_jobs, self.recall)


class Parts(NamedTuple):
    """Each is over twice the size of the next, so they are few, and a row is seldom indexed anew.

    An approximate part is trained on its own rows, so a new topic is found as well as any other.
    """

    each: tuple[Part, ...]

    @property
    def size(self) -> int:
        return sum(part.size for part in self.each)

    def with_added(self, rows: Any) -> Parts:
        first, kept = self.each[0].targets, list(self.each)
        rows = joined(selected(first.rows, np.arange(0)), rows)  # now of the data's kind
        # Under a function every search is a scan, so there is nothing to rebuild.
        while kept and (
            kept[-1].size <= max(2 * row_count(rows), _SMALL_PART) or callable(first.metric)
        ):
            rows = joined(kept.pop().targets.rows, rows)
        last = self.each[0].with_rows(rows)
        _ = last.built  # so that a failure leaves the index as it was
        return Parts((*kept, last))

    def knn(self, Q: Any, k: int | None, options: _core.Options) -> Graph:
        first, *others = self.each
        if not others:
            return Graph(*first.built.knn(first.targets.queries(Q), k, options))
        if isinstance(Q, Neighbors):
            numbered = _core.Source.numbered(self.size)
            return Graph(*_core.knn_of_queries(numbered, Q._source(), k, options))
        return self._merged(_core.Index.knn, Q, k, options)

    def assign(
        self, labels: Indices, Q: Any, k: int | None, options: _core.Options
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        first, *others = self.each
        if not others:
            return first.built.assign(labels, first.targets.queries(Q), k, options)
        if not isinstance(Q, Neighbors):
            count = _core.VOTERS if k is None else k
            Q = Neighbors._of(self._merged(_core.Index.voters, Q, count, options))
        return _core.assign(_core.Source.numbered(self.size), labels, Q._source(), k, options)

    def _merged(
        self, search: Callable[..., Any], Q: Any, wanted: int | None, options: _core.Options
    ) -> Graph:
        k = _core.resolve_query_k(wanted, self.size)
        found = [
            Graph(*search(part.built, part.targets.queries(Q), min(k, part.size), options))
            for part in self.each
        ]
        indices = np.hstack(
            [
                np.where(own.indices < 0, -1, own.indices + start)
                for own, start in zip(found, self._starts(), strict=True)
            ]
        )
        distances = np.hstack([np.asarray(own.distances) for own in found])
        _reorder(np.argsort(distances, axis=1, kind="stable"), indices, distances)
        is_tied = (distances[:, 1:] == distances[:, :-1]) & (indices[:, 1:] >= 0)
        if len(tied := np.flatnonzero(is_tied.any(axis=1))):
            indices[tied], distances[tied] = self._untied(indices[tied], distances[tied], options)
        return found[0]._replace(
            indices=indices[:, :k].copy(),
            distances=distances[:, :k].copy(),
            n_targets=self.size,
            recall=min(own.recall or 1.0 for own in found),
        )

    def radius_neighbors(self, Q: Any, radius: float, options: _core.Options) -> CsrArray:
        found = [
            part.built.radius_neighbors(part.targets.queries(Q), radius, options)
            for part in self.each
        ]
        if len(found) == 1:
            return to_csr(*found[0])
        count = len(found[0][2]) - 1
        distances = np.concatenate([own[0] for own in found])
        indices = np.concatenate(
            [own[1] + start for own, start in zip(found, self._starts(), strict=True)]
        )
        queries = np.concatenate([np.repeat(np.arange(count), np.diff(own[2])) for own in found])
        ranks = self._tie_ranks(indices, options)
        order = np.lexsort((ranks, distances, queries))
        if self.each[0].targets.duplicates == "merge":
            order = order[np.diff(queries[order] * self.size + ranks[order], prepend=-1) != 0]
        starts = np.searchsorted(queries[order], np.arange(count + 1))
        return to_csr(distances[order], indices[order], starts, self.size)

    def _untied(
        self, indices: Indices, distances: NDArray[np.float64], options: _core.Options
    ) -> tuple[Indices, NDArray[np.float64]]:
        """Sorted lists, with their ties in the order that one index would give."""
        ranks = self._tie_ranks(indices, options)
        _reorder(np.lexsort((ranks, distances), axis=1), indices, ranks)
        if self.each[0].targets.duplicates == "merge":
            is_copy = np.diff(ranks, axis=1, prepend=-2) == 0
            indices[is_copy], distances[is_copy] = -1, np.inf
            _reorder(np.argsort(distances, axis=1, kind="stable"), indices, distances)
        return indices, distances

    def _starts(self) -> list[int]:
        starts: list[int] = np.cumsum([0, *(part.size for part in self.each[:-1])]).tolist()
        return starts

    def _tie_ranks(self, indices: Indices, options: _core.Options) -> NDArray[np.int64]:
        """The order of these rows' values, in which copies are level; -1 for padding."""
        named = np.unique(indices[indices >= 0]).astype(np.intp)
        ranks = np.full(len(named) + 1, -1)
        if len(named):
            pieces = np.split(named, np.searchsorted(named, self._starts()[1:]))
            rows = [
                selected(part.targets.rows, piece - start)
                for part, piece, start in zip(self.each, pieces, self._starts(), strict=True)
            ]
            together = self.each[0].targets.with_rows(reduce(joined, rows))
            order, repeats = _core.sort_rows(together.source, options)
            ranks[order + 1] = np.cumsum(repeats == 0)
        found: NDArray[np.int64] = ranks[np.searchsorted(named, indices, side="right")]
        return found


def _reorder(order: NDArray[np.intp], *lists: NDArray[Any]) -> None:
    for own in lists:
        own[:] = np.take_along_axis(own, order, axis=1)
