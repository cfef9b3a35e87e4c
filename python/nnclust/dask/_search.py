"""Each block against itself, then against every block that could hold a nearer neighbour."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._progress import Report
from ._lists import Offers, box_around, margin_for, merge, overlap, reach_of, row_boxes
from ._neighbors import DistributedNeighbors, Lists, SelfJoin
from ._partition import partition
from ._tasks import Indices, Settings, settle, task


class Extent(NamedTuple):
    """Along the bounding columns: the box of a block's rows, and that of all they could list."""

    box: NDArray[np.float64]
    reach: NDArray[np.float64]
    farthest: float  # that any row's list reaches

    def meets(self, other: Extent) -> bool:
        return bool((overlap(self.reach, other.box) | overlap(self.box, other.reach)).all())


class Side(NamedTuple):
    """The rows of a block that are to be compared with another."""

    values: NDArray[Any]
    positions: Indices
    reach: NDArray[np.float64]


def search(
    X: Any, k: int, settings: Settings, report: Report | None, waits: bool
) -> DistributedNeighbors:
    """Unless it `waits`, the last stage is left to run with whatever needs the lists."""
    blocks, parts = partition(X, k, settings, report)
    starts = parts.starts.tolist()
    own = [
        task(_search_within, 2)(block, start, k, settings)
        for block, start in zip(blocks, starts, strict=False)
    ]
    lists, extents = settle([o[0] for o in own], [o[1] for o in own], "searching blocks", report)

    # Offers are merged after each round, which bounds memory and narrows the next round's search.
    near = [{b for b, other in enumerate(extents) if own.meets(other)} for own in extents]
    for pairs in rounds(len(blocks)):
        offers = defaultdict(list)
        for a, b in pairs:
            if b not in near[a]:
                continue
            sides = [
                task(_side)(blocks[i], starts[i], lists[i], extents[i], extents[j], settings)
                for i, j in ((a, b), (b, a))
            ]
            for i, found in zip((a, b), task(_search_across, 2)(*sides, k, settings), strict=True):
                offers[i].append(found)
        for i, found in offers.items():
            lists[i] = task(merge)(lists[i], starts[i], *found)
    if waits or report:
        lists, _ = settle(lists, [task(len)(own) for own in lists], "finding neighbours", report)
    return DistributedNeighbors(SelfJoin(lists, near), k, parts, X.chunks[0], settings)


def rounds(count: int) -> Iterator[list[tuple[int, int]]]:
    """Every pair of blocks once, adjacent ones first, with each block at most twice in a round."""
    for gap in range(1, count // 2 + 1):
        ends = (sorted((a, (a + gap) % count)) for a in range(count))
        yield sorted({(a, b) for a, b in ends})


def _search_within(
    values: NDArray[Any], start: int, k: int, settings: Settings
) -> tuple[Lists, Extent]:
    positions = np.arange(start, start + len(values), dtype=np.int32)
    found = _core.search_block(settings.source(values), positions, k, 0, None, settings.options())
    lists = Lists(*found)
    reach = reach_of(lists.distances, settings)
    box, reach_box = map(box_around, row_boxes(values, reach, settings))
    return lists, Extent(box, reach_box, reach.max())


def _side(
    values: NDArray[Any], start: int, lists: Lists, own: Extent, other: Extent, settings: Settings
) -> Side:
    first, end = 0, len(values)
    if own.box.size:  # rows are in the order of their first column, which rules most of them out
        margin = margin_for(max(own.farthest, other.farthest), settings)
        first = bisect_left(values, other.box[0, 0, 0] - margin, key=lambda row: float(row[0]))
        end = bisect_right(values, other.box[1, 0, 0] + margin, key=lambda row: float(row[0]))
    values, reach = values[first:end], reach_of(lists.distances[first:end], settings)
    at, could_list = row_boxes(values, reach, settings)
    rows = np.flatnonzero(overlap(could_list, other.box) | overlap(at, other.reach))
    kept = values if len(rows) == len(values) else values.take(rows, axis=0)
    return Side(kept, (rows + start + first).astype(np.int32), reach[rows])


def _search_across(
    a: Side, b: Side, k: int, settings: Settings
) -> tuple[Offers | None, Offers | None]:
    split = len(a.positions)
    if not split or not len(b.positions):
        return None, None
    values, positions, reach = Side._make(np.concatenate([a[i], b[i]]) for i in range(3))
    found = _core.search_block(
        settings.source(values), positions, k, split, reach, settings.options()
    )
    lists = Lists(*found)
    rows = np.flatnonzero(lists.indices[:, 0] >= 0)
    first, second = (
        Offers(positions[own], Lists(lists.indices[own], lists.distances[own]))
        for own in (rows[rows < split], rows[rows >= split])
    )
    return first, second
