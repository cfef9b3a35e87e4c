"""Neighbour lists that stay on the workers."""

from functools import cached_property
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import compute
from numpy.typing import NDArray

from .._neighbors import Neighbors
from ._partition import Partition
from ._tasks import Indices, task


class Lists(NamedTuple):
    """Of one block, naming positions in the sorted order."""

    indices: Indices
    distances: NDArray[np.float64]


class DistributedNeighbors:
    """What `nnclust.dask.knn` returns; `nnclust.dask.jarvis_patrick` takes it."""

    def __init__(
        self,
        blocks: list[Any],
        near: list[set[int]],
        k: int,
        parts: Partition,
        chunks: tuple[int, ...],
        is_merged: bool,
        are_squared: bool,
    ) -> None:
        self._blocks = blocks
        self._near = near  # for each block, those that its lists may name, or that may name it
        self._parts = parts
        self._chunks = chunks
        self._is_merged = is_merged
        self._are_squared = are_squared
        self.k = k

    def __len__(self) -> int:
        return len(self._parts.position_of_row)

    def __repr__(self) -> str:
        return f"DistributedNeighbors({len(self)} rows, k={self.k})"

    @property
    def indices(self) -> Any:
        """A Dask array of shape (n, k), in the input's row order and chunks."""
        return self._in_row_order[0]

    @property
    def distances(self) -> Any:
        """Likewise."""
        return self._in_row_order[1]

    def compute(self) -> Neighbors:
        """The lists in this process, for any of the local functions."""
        ranks = self._parts.position_of_row
        originals = self._parts.row_of_position[ranks] if self._is_merged else None
        indices, distances = compute(self.indices, self.distances)
        return Neighbors._wrap(
            (indices, distances, ranks, originals), self._are_squared, recall=1.0
        )

    def usable_k(self, k: int | None, duplicates: str) -> int:
        if k is not None and not 1 <= k <= self.k:
            raise ValueError(
                f"k={k} does not fit lists of {self.k} neighbours; use k from 1 to {self.k}"
            )
        if duplicates == "merge" and not self._is_merged:
            raise ValueError(
                "duplicates='merge' changes the search; pass it to knn, or pass the data"
            )
        return k or self.k

    @cached_property
    def _in_row_order(self) -> tuple[Any, Any]:
        positions = task(self._parts.position_of_row)
        rows = task(np.append(self._parts.row_of_position, np.int32(-1)))  # for the padding
        bounds = np.cumsum([0, *self._chunks])
        dealt = [
            task(_deal, len(self._chunks))(block, start, positions, rows, bounds)
            for block, start in zip(self._blocks, self._parts.starts.tolist(), strict=False)
        ]
        chunks = [task(_assemble)(*pieces) for pieces in zip(*dealt, strict=True)]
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


def _deal(
    lists: Lists, start: int, positions: Indices, rows: Indices, bounds: NDArray[Any]
) -> list[Any]:
    """For each of the input's chunks: its rows in this block, and their lists by row number."""
    own = np.flatnonzero((positions >= start) & (positions < start + len(lists.indices)))
    pieces = []
    for numbers in np.split(own, np.searchsorted(own, bounds[1:-1])):
        places = positions[numbers] - start
        pieces.append((numbers, rows[lists.indices[places]], lists.distances[places]))
    return pieces


def _assemble(*pieces: Any) -> Lists:
    numbers, indices, distances = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(numbers)
    return Lists(indices[order], distances[order])
