"""Each block against itself, then against every block that could hold a nearer neighbour."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._progress import Report
from ._neighbors import DistributedNeighbors, Lists
from ._partition import partition
from ._tasks import Indices, Settings, settle, task

# Under these metrics, rows are at least as far apart as they are along any one of these columns.
_BOUNDING_COLUMNS = dict.fromkeys(["euclidean", "manhattan", "chebyshev", "minkowski"], 4) | {
    "haversine": 1
}


_ROUNDING = 1 + 1e-7


class Extent(NamedTuple):
    """Along the bounding columns: the box of a block's rows, and that of all they could list."""

    box: NDArray[np.float64]
    reach: NDArray[np.float64]
    farthest: float  # that any row's list reaches

    def meets(self, other: "Extent") -> bool:
        return bool((_overlap(self.reach, other.box) | _overlap(self.box, other.reach)).all())


class Side(NamedTuple):
    """The rows of a block that are to be compared with another."""

    values: NDArray[Any]
    positions: Indices
    reach: NDArray[np.float64]


class Offers(NamedTuple):
    positions: Indices
    lists: Lists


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
            lists[i] = task(_merge)(lists[i], starts[i], *found)
    if waits or report:
        lists, _ = settle(lists, [task(len)(own) for own in lists], "finding neighbours", report)
    traits = settings.duplicates == "merge", _core.is_squared(settings.metric)
    return DistributedNeighbors(lists, near, k, parts, X.chunks[0], *traits)


def rounds(count: int) -> Iterator[list[tuple[int, int]]]:
    """Every pair of blocks once, adjacent ones first, with each block at most twice in a round."""
    for gap in range(1, count // 2 + 1):
        ends = (sorted((a, (a + gap) % count)) for a in range(count))
        yield sorted({(a, b) for a, b in ends})


def _overlap(a: Any, b: Any) -> Any:
    """Of boxes whose first axis is the low and the high corner, and whose second is the columns."""
    return ((a[0] <= b[1]) & (b[0] <= a[1])).all(axis=0)


def _reach(distances: NDArray[np.float64], settings: Settings) -> NDArray[np.float64]:
    return np.minimum(
        distances[:, -1], np.inf if settings.max_distance is None else settings.max_distance
    )


def _row_boxes(values: NDArray[Any], reach: Any, settings: Settings) -> tuple[Any, Any]:
    columns = values[:, : _BOUNDING_COLUMNS.get(settings.metric, 0)].T.astype(float, order="C")
    margin = reach * _ROUNDING
    return (columns, columns), (columns - margin, columns + margin)


def _search_within(
    values: NDArray[Any], start: int, k: int, settings: Settings
) -> tuple[Lists, Extent]:
    positions = np.arange(start, start + len(values), dtype=np.int32)
    found = _core.search_block(settings.source(values), positions, k, 0, None, settings.options())
    lists = Lists(*found[:2])
    reach = _reach(lists.distances, settings)
    box, reach_box = (
        np.array([low.min(axis=1), high.max(axis=1)])[..., None]
        for low, high in _row_boxes(values, reach, settings)
    )
    return lists, Extent(box, reach_box, reach.max())


def _side(
    values: NDArray[Any], start: int, lists: Lists, own: Extent, other: Extent, settings: Settings
) -> Side:
    first, end = 0, len(values)
    if own.box.size:  # rows are in the order of their first column, which rules most of them out
        margin = max(own.farthest, other.farthest) * _ROUNDING
        first = bisect_left(values, other.box[0, 0, 0] - margin, key=lambda row: float(row[0]))
        end = bisect_right(values, other.box[1, 0, 0] + margin, key=lambda row: float(row[0]))
    values, reach = values[first:end], _reach(lists.distances[first:end], settings)
    at, could_list = _row_boxes(values, reach, settings)
    rows = np.flatnonzero(_overlap(could_list, other.box) | _overlap(at, other.reach))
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
    lists = Lists(*found[:2])
    rows = np.flatnonzero(lists.indices[:, 0] >= 0)
    first, second = (
        Offers(positions[own], Lists(lists.indices[own], lists.distances[own]))
        for own in (rows[rows < split], rows[rows >= split])
    )
    return first, second


def _merge(lists: Lists, start: int, *offers: Offers | None) -> Lists:
    # Dask may run a task again, so its input must not change.
    merged = Lists(lists.indices.copy(), lists.distances.copy())
    for offer in filter(None, offers):
        _core.merge_lists(*merged, offer.positions - start, *offer.lists)
    return merged
