"""Neighbour lists that stay on the workers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import compute
from numpy.typing import NDArray

from .._errors import InputError
from .._search.graph import Graph
from .._search.neighbors import Neighbors
from ._partition import Partition
from ._tasks import Indices, Settings, one_by_one, task


class Lists(NamedTuple):
    """Of one block or chunk, naming positions in the order of the blocks."""

    indices: Indices
    distances: NDArray[np.float64]


@dataclass
class SelfJoin:
    """The lists of the data's own rows, by block."""

    blocks: list[Any]
    near: list[set[int]]  # for each block, those that its lists may name, or that may name it


class DistributedNeighbors:
    """What `nnclust.dask.knn` returns; the clusterings of `nnclust.dask` take it.

    Attributes
    ----------
    k
        The length of each list.
    recall
        The estimated share of the true neighbours found; 1 if the search was exact.
    """

    def __init__(
        self,
        lists: SelfJoin | list[Any],  # a list has those of each chunk of queries
        k: int,
        parts: Partition,
        chunks: tuple[int, ...],
        settings: Settings,
        recall: float = 1.0,
    ) -> None:
        self._lists = lists
        self._parts = parts
        self._chunks = chunks
        self._settings = settings
        self.k = k
        self.recall = recall

    def __len__(self) -> int:
        return sum(self._chunks)

    def __repr__(self) -> str:
        return f"DistributedNeighbors({len(self)} rows, k={self.k})"

    @property
    def indices(self) -> Any:
        """The neighbours' row numbers: a Dask array of shape (n, k), in the input's row order."""
        return self._in_row_order[0]

    @property
    def distances(self) -> Any:
        """Their distances, in the same layout."""
        return self._in_row_order[1]

    def compute(self) -> Neighbors:
        """The lists in this process, for any of the local functions."""
        parts, settings = self._parts, self._settings
        indices, distances = compute(self.indices, self.distances)
        graph = Graph(indices, distances, metric=settings.metric, recall=self.recall)
        if not isinstance(self._lists, SelfJoin):
            return Neighbors._of(graph._replace(n_targets=len(parts.position_of_row)))
        # Copies that are named stay vertices of their own, as in lists from elsewhere.
        rows = np.arange(len(indices))
        is_named = (indices[:, 0] >= 0) & (settings.duplicates == "keep")
        firsts = np.where(is_named, rows, parts.first_copy)
        is_distinct = np.array_equal(firsts, parts.first_copy)
        graph = graph._replace(
            ranks=parts.position_of_row, duplicates=settings.duplicates, is_distinct=is_distinct
        )
        return Neighbors._of(graph.with_rows_merged(firsts))

    def _merged_graph(self) -> Graph:
        """Of a search with merged copies. Its vertices are the positions, so that neighbours stay
        close in memory."""
        parts, settings, size = self._parts, self._settings, len(self._parts.row_of_position)
        indices, distances = np.empty((size, self.k), np.int32), np.empty((size, self.k))
        for own, start in zip(one_by_one(self._self_join().blocks), parts.starts, strict=False):
            indices[start : start + len(own.indices)] = own.indices
            distances[start : start + len(own.indices)] = own.distances
        graph = Graph(indices, distances, metric=settings.metric, recall=self.recall)
        return graph._replace(duplicates="merge", is_distinct=True).with_rows(parts.position_of_row)

    def _self_join(self) -> SelfJoin:
        if not isinstance(self._lists, SelfJoin):
            raise ValueError(
                "these are the lists of queries, which name other data and cannot be clustered"
            )
        return self._lists

    def _usable_k(self, k: int | None, duplicates: str) -> int:
        if k is not None and not 1 <= k <= self.k:
            raise InputError(
                f"k={k} does not fit lists of {self.k} neighbours; use k from 1 to {self.k}",
                option="k",
            )
        if duplicates == "merge" and self._settings.duplicates != "merge":
            raise ValueError(
                "duplicates='merge' changes the search; pass it to knn, or pass the data"
            )
        return k or self.k

    @cached_property
    def _in_row_order(self) -> tuple[Any, Any]:
        rows = task(np.append(self._parts.row_of_position, np.int32(-1)))  # for the padding
        by_chunk = self._by_chunk(self._lists) if isinstance(self._lists, SelfJoin) else self._lists
        chunks = [task(_name_rows)(lists, rows) for lists in by_chunk]
        indices, distances = (
            da.concatenate(
                [
                    da.from_delayed(chunk[field], (size, self.k), dtype)
                    for chunk, size in zip(chunks, self._chunks, strict=True)
                ]
            )
            for field, dtype in enumerate([np.int32, np.float64])
        )
        return indices, distances

    def _by_chunk(self, join: SelfJoin) -> list[Any]:
        positions = task(self._parts.position_of_row)
        bounds = np.cumsum([0, *self._chunks])
        pieces = [
            task(_split_by_chunk, len(self._chunks))(block, start, positions, bounds)
            for block, start in zip(join.blocks, self._parts.starts.tolist(), strict=False)
        ]
        return [task(_assemble)(*own) for own in zip(*pieces, strict=True)]


def _split_by_chunk(
    lists: Lists, start: int, positions: Indices, bounds: NDArray[Any]
) -> list[Any]:
    """For each of the input's chunks: its rows in this block, and their lists."""
    own = np.flatnonzero((positions >= start) & (positions < start + len(lists.indices)))
    pieces = []
    for numbers in np.split(own, np.searchsorted(own, bounds[1:-1])):
        places = positions[numbers] - start
        pieces.append((numbers, lists.indices[places], lists.distances[places]))
    return pieces


def _assemble(*pieces: Any) -> Lists:
    numbers, indices, distances = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(numbers)
    return Lists(indices[order], distances[order])


def _name_rows(lists: Lists, rows: Indices) -> tuple[Indices, NDArray[np.float64]]:
    return rows[lists.indices], lists.distances
