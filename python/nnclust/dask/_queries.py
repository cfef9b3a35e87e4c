"""Each chunk of queries against the blocks that it lies in, then against those within its reach."""

from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.arrays import as_numbers, is_sparse
from .._data.packed_bits import PackedBits
from .._progress import Report
from ._chunks import ample_rows, checked_rows, row_chunks
from ._lists import Offers, box_around, empty_lists, merge, overlap, reach_of, row_boxes
from ._neighbors import DistributedNeighbors, Lists
from ._partition import partition
from ._tasks import Settings, settle, task

_OFFERS_AT_ONCE = 8  # more would wait in memory


def query_chunks(Q: Any, X: Any, k: int, settings: Settings) -> Any:
    """Q as a Dask array, in as few chunks as fit: each builds an index of every block it meets."""
    if isinstance(Q, PackedBits) != settings.is_packed:
        raise TypeError("the data and the queries must both be PackedBits, or neither")
    rows: Any = Q.rows if settings.is_packed else Q
    if not isinstance(rows, da.Array) and not is_sparse(rows):
        rows = as_numbers(rows)
        rows = da.from_array(rows, chunks=("32MiB", -1) if rows.ndim == 2 else -1, name=False)
    rows, _ = row_chunks(PackedBits(rows) if settings.is_packed else rows, settings)
    if rows.shape[1] != X.shape[1]:
        raise ValueError(f"the queries have {rows.shape[1]} columns, but the data has {X.shape[1]}")
    return rows.rechunk({0: ample_rows(rows, k)}) if len(rows) else rows


def search_queries(
    X: Any, Q: Any, k: int, settings: Settings, report: Report | None
) -> DistributedNeighbors:
    blocks, parts = partition(X, k, settings, report)
    offsets = np.cumsum([0, *Q.chunks[0]]).tolist()
    boxes = [task(_box)(block, settings) for block in blocks]
    found = []
    for chunk, offset, size in zip(Q.to_delayed().ravel(), offsets, Q.chunks[0], strict=False):
        queries = task(checked_rows)(chunk, offset, settings) if offsets[-1] else chunk
        lists = task(empty_lists)(size, k)
        for is_first_round in (True, False):
            reach = None if is_first_round else task(_reach)(lists, settings)
            offers = [
                task(_search_block)(block, box, start, queries, reach, k, settings)
                for block, box, start in zip(blocks, boxes, parts.starts.tolist(), strict=False)
            ]
            for first in range(0, len(offers), _OFFERS_AT_ONCE):
                lists = task(merge)(lists, 0, *offers[first : first + _OFFERS_AT_ONCE])
        found.append(lists)
    found, _ = settle(found, [task(len)(own) for own in found], "finding neighbours", report)
    return DistributedNeighbors(found, k, parts, Q.chunks[0], settings)


def _box(values: NDArray[Any], settings: Settings) -> NDArray[np.float64]:
    return box_around(row_boxes(values, 0, settings)[0])


def _reach(lists: Lists, settings: Settings) -> NDArray[np.float64]:
    return reach_of(lists.distances, settings)


def _search_block(
    values: NDArray[Any],
    box: NDArray[np.float64],
    start: int,
    queries: NDArray[Any],
    reach: NDArray[np.float64] | None,
    k: int,
    settings: Settings,
) -> Offers | None:
    """Without a `reach`, for the queries inside the block's box; with one, for those outside."""
    at, could_list = row_boxes(queries, 0 if reach is None else reach, settings)
    is_inside = overlap(at, box)
    rows = np.flatnonzero(is_inside if reach is None else overlap(could_list, box) & ~is_inside)
    if not len(rows):
        return None
    asking = queries if len(rows) == len(queries) else queries.take(rows, axis=0)
    width = min(k, len(values))
    sources = settings.source(values), settings.source(asking)
    indices, distances, *_ = _core.knn_of_queries(*sources, width, settings.options())
    lists = empty_lists(len(asking), k)
    lists.indices[:, :width] = np.where(indices < 0, -1, indices + start)
    lists.distances[:, :width] = distances
    return Offers(rows.astype(np.int32), lists)
