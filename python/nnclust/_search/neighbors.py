"""Neighbour lists, and their exchange with other libraries."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.arrays import as_array, as_floats, is_sparse, require_2d, sparse_source
from .._parameters import text, whole
from .._threads import thread_count
from .graph import Graph, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type CsrArray = csr_array  # lazy, so that reading a signature needs no SciPy


class Neighbors:
    """Each row's k nearest others, nearest first. Pass it in place of the data to skip the search.

    `knn` makes one; so does ``Neighbors(indices, distances)``, which is `from_arrays`.
    A short list ends in index -1 at distance inf. The lists of queries name rows of other data,
    and are for `assign` and ``predict``.

    It holds one graph: lists among the distinct rows, and the rows that each stands for. Where rows
    repeat, `indices` and `distances` spell that out, and so hold fewer distinct neighbours.
    """

    def __init__(
        self,
        indices: ArrayLike,
        distances: ArrayLike | None = None,
        *,
        metric: str | None = None,
        n_targets: int | None = None,
    ) -> None:
        lists = as_array(indices)
        require_2d(lists.shape, "indices")
        if lists.dtype.kind not in "iu":
            raise TypeError(
                f"indices must be integers, not {lists.dtype}; "
                "faiss and scikit-learn return the distances first"
            )
        if lists.dtype.kind == "u" and lists.dtype.itemsize >= 4:
            lists = lists.astype(f"i{lists.dtype.itemsize}")  # their padding is -1, wrapped around
        lengths = None if distances is None else as_floats(as_array(distances))
        if lengths is not None and lengths.shape != lists.shape:
            raise ValueError(f"indices have shape {lists.shape} but distances {lengths.shape}")
        targets = None if n_targets is None else max(whole("n_targets", n_targets), 0)
        fields = _core.graph_from_arrays(lists, lengths, targets, _options("euclidean"))
        self._graph = Graph(*fields)._replace(metric=_known(metric), recall=None)

    @classmethod
    def from_arrays(
        cls,
        indices: ArrayLike,
        distances: ArrayLike | None = None,
        *,
        metric: str | None = None,
        n_targets: int | None = None,
    ) -> Neighbors:
        """Lists from faiss, pynndescent, cuML, scikit-learn and the like.

        A row may name itself in any column; if most do, k is one less than the arrays' width.
        A neighbour at the same distance as the row itself is a copy.
        Index -1 is padding. Lists are sorted by distance, keeping the given order among equals;
        without distances they must already be nearest first.
        `metric` names what the distances are, which `auto_cluster` and `leiden` need to know.
        For the lists of queries, `n_targets` is the number of rows that were searched.
        """
        return cls(indices, distances, metric=metric, n_targets=n_targets)

    @classmethod
    def from_sparse(cls, graph: Any, *, metric: str | None = None) -> Neighbors:
        """Lists from a sparse matrix of distances, such as scanpy's ``obsp["distances"]``.

        A stored 0 is a copy, the diagonal is no neighbour, and ties keep their stored order.
        `metric` is as for `from_arrays`.
        """
        if not is_sparse(graph):
            raise TypeError(f"graph must be a SciPy sparse matrix, not {type(graph).__name__}")
        fields = _core.knn(sparse_source(graph, keeps_order=True), None, _options("precomputed"))
        return cls._of(Graph(*fields)._replace(metric=_known(metric), recall=None))

    @classmethod
    def _of(cls, graph: Graph) -> Neighbors:
        neighbors = cls.__new__(cls)
        neighbors._graph = graph
        return neighbors

    def _spell_out(self) -> tuple[Indices, NDArray[np.float64] | None]:
        graph = self._graph
        if graph.vertex_of_row is None:
            return graph.indices, graph.distances
        return _core.lists_by_row(graph, _options("euclidean"))

    _by_row = cached_property(_spell_out)

    def _current(self) -> Graph:
        """If the user has edited arrays that were spelled out, those are now the lists."""
        graph = self._graph
        if graph.vertex_of_row is None or "_by_row" not in vars(self):
            return graph
        if all(map(np.array_equal, self._by_row, self._spell_out(), strict=True)):  # type: ignore[arg-type]
            return graph
        return Graph(*self._by_row, metric=graph.metric, recall=graph.recall)

    def _source(self, metric: str | None = None) -> _core.Source:
        """`metric` counts if the lists do not know their own."""
        graph = self._current()
        return _core.Source.graph(graph._replace(metric=graph.metric or metric))

    def __getstate__(self) -> dict[str, Any]:
        return self._current()._asdict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._graph = Graph(**state)

    @property
    def indices(self) -> NDArray[np.int32]:
        """The neighbours' row numbers, of shape (n, k), with -1 as padding."""
        return self._by_row[0]

    @property
    def distances(self) -> NDArray[np.float64] | None:
        """Of shape (n, k), with inf as padding; None for lists that came without distances."""
        return self._by_row[1]

    @property
    def k(self) -> int:
        """The length of each list, padding included."""
        return int(self._graph.indices.shape[1])

    @property
    def metric(self) -> str | None:
        """The name of the metric; None for lists from elsewhere that were not told it."""
        return self._graph.metric

    @property
    def recall(self) -> float | None:
        """The estimated share of the true neighbours found: 1 if exact, None from elsewhere.

        For queries, it is that of queries like the data.
        """
        return self._graph.recall

    def __len__(self) -> int:
        graph = self._graph
        return len(graph.indices if graph.vertex_of_row is None else graph.vertex_of_row)

    def __repr__(self) -> str:
        return f"Neighbors({len(self)} rows, k={self.k})"

    def to_sparse(self) -> CsrArray:
        """The distances as a sparse matrix, with a row for each list.

        A row's entries are stored nearest first, and an identical row is a stored 0.
        Lists without distances store each neighbour's position, from 1.
        """
        listed = self.indices >= 0
        values = listed.cumsum(axis=1, dtype=float) if self.distances is None else self.distances
        starts = np.concatenate([[0], listed.sum(axis=1).cumsum()])
        return to_csr(values[listed], self.indices[listed], starts, self._graph.n_targets)


def _known(metric: str | None) -> str | None:
    return None if metric is None else _core.metric_name(text("metric", metric))


def _options(metric: str) -> _core.Options:
    return _core.Options(metric, n_jobs=thread_count(-1))


def to_csr(
    values: NDArray[Any], columns: NDArray[Any], starts: NDArray[Any], width: int = 0
) -> CsrArray:
    """Square, unless it is given a width."""
    from scipy.sparse import csr_array

    # Much of scikit-learn takes only 32-bit indices.
    if starts[-1] < 2**31:
        starts = starts.astype(np.int32)
    return csr_array((values, columns, starts), shape=(len(starts) - 1, width or len(starts) - 1))
