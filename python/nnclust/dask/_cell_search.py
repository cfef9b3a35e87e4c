"""The approximate search: near cells form a block, which is searched with its guests in one task.

The blocks depend on the data alone, and so does the answer, unless workers lack the memory.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._progress import Report
from ._cell_plan import CellPlan
from ._chunks import ample_bytes, chunks_of, plain
from ._lists import Offers, empty_lists, merge
from ._neighbors import DistributedNeighbors, Lists, SelfJoin
from ._partition import Partition
from ._tasks import Indices, Settings, settle, task, worker_resources

_BLOCK_BYTES = 160 * 2**20  # with its guests, and what their search needs
_FEWEST_BLOCKS = 4
_SEARCH_BYTES = 20  # for each entry of a list
_LEAVES_IN_A_BLOCK = 4  # they keep neighbours close in memory, for the clustering


@dataclass
class Blocks:
    count: int
    block_of: Indices  # each cell's
    place_of: NDArray[np.intp]  # each cell's, in the order of the blocks
    copies: float  # how many blocks a row goes to, on average


class Piece(NamedTuple):
    """Some rows of a block."""

    values: NDArray[Any]
    numbers: Indices
    keys: Indices


def search_cells(
    X: Any, plan: CellPlan, k: int, settings: Settings, report: Report | None
) -> DistributedNeighbors:
    row_bytes = X.shape[1] * X.dtype.itemsize + _SEARCH_BYTES * k
    blocks = _group_cells(plan, len(plan.homes) * row_bytes)
    parts = _positions(plan, blocks.place_of, max(ample_bytes() // (2 * _SEARCH_BYTES * k), 1))

    block_of, positions = task(blocks.block_of), task(parts.position_of_row)
    rule = plan.cells, plan.probing, block_of, settings
    # A chunk's pieces are several times its size, so one task cuts only as many as fit.
    largest = max(X.chunks[0]) * row_bytes * blocks.copies
    at_once = math.ceil(blocks.count * min(1, worker_resources()[1] / 20 / largest))
    pieces = []
    for (rows, start, end), keys in zip(chunks_of(X), plan.keys, strict=True):
        routes = task(_routes)(keys, blocks.count, plan.cells, plan.probing[0], block_of)
        chunk = rows, task(plan.is_searched[start:end]), start, keys, settings
        groups = batched(range(blocks.count), at_once, strict=False)
        pieces.append([*chain(*(task(_cut, len(some))(*chunk, routes, some) for some in groups))])
    spans = list(pairwise(parts.starts.tolist()))
    offers = [
        task(_search_block, len(spans))(block, plan.distinct, k, positions, spans, *rule, *own)
        for block, own in enumerate(zip(*pieces, strict=True))
    ]
    lists = [
        task(_merge_offers)(start, end, k, *own)
        for (start, end), own in zip(spans, zip(*offers, strict=True), strict=True)
    ]
    # The last of a block's offers shows that it is done.
    signs = [*(task(bool)(own[len(spans) - 1]) for own in offers), *map(task(len), lists)]
    lists, _ = settle(lists, signs, "probing cells", report)
    join = SelfJoin(lists, [set(range(len(lists)))] * len(lists))
    return DistributedNeighbors(join, k, parts, X.chunks[0], settings, plan.probing[1])


def _group_cells(plan: CellPlan, size: int) -> Blocks:
    """Every chunk has a piece for every block, so for very large data the blocks grow too."""
    most = min(_BLOCK_BYTES * max(1, math.sqrt(size / 2**32)), worker_resources()[1] / 10)
    sizes = np.bincount(plan.homes, minlength=len(plan.centroids))
    count, copies = _FEWEST_BLOCKS, 1.0
    while True:
        while size * copies / count > most and count < len(sizes):
            count += 2 * (1 + count // 8)
        cells = np.arange(len(sizes))
        leaves = list(_bisect(cells, plan.centroids, sizes, count * _LEAVES_IN_A_BLOCK))
        block_of = np.empty(len(sizes), np.int32)
        for number, leaf in enumerate(leaves):
            block_of[leaf] = number // _LEAVES_IN_A_BLOCK
        copies = _goes_to(plan.sampled_probes, block_of, count).sum(axis=0).mean()
        if size * copies / count <= most or count >= len(sizes):
            return Blocks(count, block_of, np.argsort(np.concatenate(leaves)), copies)


def _goes_to(probed: Indices, block_of: Indices, count: int) -> NDArray[np.bool_]:
    """For each block, the rows that probe one of its cells."""
    rows, ranks = np.nonzero(probed >= 0)
    goes_to = np.zeros((count, len(probed)), bool)
    goes_to[block_of[probed[rows, ranks]], rows] = True
    return goes_to


def _bisect(
    cells: NDArray[np.intp], centroids: NDArray[np.int16], sizes: NDArray[np.intp], count: int
) -> Iterator[NDArray[np.intp]]:
    """`count` compact sets of about as many rows each, by 2-means with a fixed split of the rows.

    Sums are of whole numbers, so no machine rounds them in another way.
    """
    if count == 1 or len(cells) < 2:
        yield from [cells, *[cells[:0]] * (count - 1)]
        return
    points, weights = centroids[cells].astype(float), sizes[cells] + 1.0
    direction = points[0] - points[-1]
    for _ in range(8):
        order = np.argsort(points @ direction, kind="stable")
        totals = weights[order].cumsum()
        cut = np.searchsorted(totals, totals[-1] * (count // 2) / count).clip(1, len(cells) - 1)
        low, high = (
            weights[own] @ points[own] / weights[own].sum() for own in np.split(order, [cut])
        )
        direction = np.round(high - low)
    yield from _bisect(cells[order[:cut]], centroids, sizes, count // 2)
    yield from _bisect(cells[order[cut:]], centroids, sizes, count - count // 2)


def _positions(plan: CellPlan, place_of_cell: NDArray[np.intp], most: int) -> Partition:
    """By cell, and then by hash. A copy that no list could name shares the position before it."""
    rows, nth, _ = plan.stacks
    place_of_row = np.full(len(rows), len(place_of_cell), np.int32)  # empty rows go last
    place_of_row[plan.is_searched] = place_of_cell[plan.homes]
    placed = rows[plan.is_placed]
    row_of_position = placed[np.argsort(place_of_row[placed], kind="stable")]
    position_of_row, first_copy = np.empty((2, len(rows)), np.int32)
    position_of_row[row_of_position] = np.arange(len(placed))
    position_of_row[rows] = position_of_row[placed[plan.is_placed.cumsum() - 1]]
    first_copy[rows] = rows[np.arange(len(rows)) - nth]
    starts = np.append(np.arange(0, len(placed), most), len(placed))
    return Partition(starts, position_of_row, row_of_position, first_copy)


def _routes(
    keys: Indices | None, count: int, fields: Any, threshold: float, block_of: Indices
) -> list[NDArray[np.intp]]:
    """For each block, which of a chunk's searched rows probe one of its cells."""
    if keys is None:
        return [np.empty(0, np.intp)] * count
    probed = _core.Cells(*fields).probed(keys, threshold)
    return list(map(np.flatnonzero, _goes_to(probed, block_of, count)))


def _cut(
    chunk: Any,
    is_searched: NDArray[np.bool_],
    start: int,
    keys: Indices,
    settings: Settings,
    routes: list[NDArray[np.intp]],
    blocks: tuple[int, ...],
) -> list[Piece | None]:
    values, places = plain(chunk, settings), np.flatnonzero(is_searched).astype(np.int32)
    return [
        Piece(values.take(places[own], axis=0), places[own] + start, keys[own])
        if len(own)
        else None
        for own in (routes[block] for block in blocks)
    ]


def _search_block(
    block: int,
    distinct: int,
    k: int,
    position_of_row: Indices,
    spans: list[tuple[int, int]],
    fields: Any,
    probing: tuple[float, float],
    block_of: Indices,
    settings: Settings,
    *pieces: Piece | None,
) -> list[Offers | None]:
    """What the block offers to the lists of each span of positions."""
    if not any(pieces):
        return [None] * len(spans)
    values, numbers, keys = map(np.concatenate, zip(*filter(None, pieces), strict=True))
    is_own = (block_of == block).view(np.uint8)
    indices, distances = _core.Cells(*fields).search(
        settings.source(values), keys, is_own, probing, distinct, k, settings.approximate()
    )
    del values, keys
    positions = position_of_row[numbers]
    indices = np.append(positions, np.int32(-1))[indices]
    spanned = (np.flatnonzero((positions >= start) & (positions < end)) for start, end in spans)
    return [
        Offers(positions[own], Lists(indices[own], distances[own])) if len(own) else None
        for own in spanned
    ]


def _merge_offers(start: int, end: int, k: int, *offers: Offers | None) -> Lists:
    return merge(empty_lists(end - start, k), start, *offers)
