"""The neighbour graph, as the core takes and gives it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core

type Indices = NDArray[np.int32]


class Graph(NamedTuple):
    """Lists over vertices, and the rows that each stands for; see ``NeighborGraph`` in C++."""

    indices: Indices
    distances: NDArray[np.float64] | None
    vertex_of_row: Indices | None = None  # None if vertex i is row i
    weights: Indices | None = None
    ranks: Indices | None = None  # in tie order
    metric: str | None = None
    duplicates: str = "keep"
    is_distinct: bool = False
    is_rounded: bool = False
    n_targets: int = 0
    recall: float | None = None

    def of_queries(self, some: slice) -> Graph:
        distances = None if self.distances is None else self.distances[some]
        return self._replace(indices=self.indices[some], distances=distances)

    def with_rows_merged(self, first_copy: NDArray[np.integer]) -> Graph:
        """From lists by row, which never name a row that has an earlier `first_copy`."""
        firsts, vertex_of_row = np.unique(first_copy, return_inverse=True)
        if len(firsts) == len(first_copy):
            return self
        assert self.distances is not None
        assert self.ranks is not None
        indices = np.append(vertex_of_row, -1).astype(np.int32)[self.indices[firsts]]
        merged = self._replace(
            indices=indices, distances=self.distances[firsts], ranks=dense_ranks(self.ranks[firsts])
        )
        return merged.with_rows(vertex_of_row)

    def with_rows(self, vertex_of_row: NDArray[np.integer]) -> Graph:
        """Each vertex weighs as much as its rows, but nothing if it is a stranger to all."""
        weights = np.bincount(vertex_of_row).astype(np.int32)
        if _core.is_squared(self.metric or "euclidean"):
            weights[self.indices[:, 0] < 0] = 0
        return self._replace(
            vertex_of_row=vertex_of_row.astype(np.int32, copy=False), weights=weights
        )


def dense_ranks(ranks: Indices) -> Indices:
    return np.unique(ranks, return_inverse=True)[1].astype(np.int32)
