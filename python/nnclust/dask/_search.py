"""Each block against itself, then against every block that could hold a nearer neighbour."""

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


class Extent(NamedTuple):
    """Along the bounding columns: the box of a block's rows, and that of all they could list."""

    box: NDArray[np.float64]
    reach: NDArray[np.float64]

    def meets(self, other: "Extent") -> bool:
        return bool(_overlap(self.reach, other.box) or _overlap(self.box, other.reach))


class Side(NamedTuple):
    """The rows of a block that are to be compared with another."""

    values: NDArray[Any]
    positions: Indices
    reach: NDArray[np.float64]


class Offers(NamedTuple):
    positions: Indices
    lists: Lists


def search(X: Any, k: int, settings: Settings, report: Report | None) -> DistributedNeighbors:
    parts = partition(X, k, settings, report)
    blocks, starts = parts.blocks, parts.starts.tolist()
    own = [
        task(_search_within, 2)(block, start, k, settings)
        for block, start in zip(blocks, starts, strict=False)
    ]
    lists, extents = settle([o[0] for o in own], [o[1] for o in own], "searching blocks", report)

    # Offers are merged after each round, which bounds memory and narrows the next round's search.
    for pairs in rounds(len(blocks)):
        offers = defaultdict(list)
        for a, b in pairs:
            if not extents[a].meets(extents[b]):
                continue
            sides = [
                task(_side)(blocks[i], starts[i], lists[i], extents[j], settings)
                for i, j in ((a, b), (b, a))
            ]
            for i, found in zip((a, b), task(_search_across, 2)(*sides, k, settings), strict=True):
                offers[i].append(found)
        for i, found in offers.items():
            lists[i] = task(_merge)(lists[i], starts[i], *found)
    lists, _ = settle(lists, [task(len)(own) for own in lists], "finding neighbours", report)
    parts.blocks = []
    return DistributedNeighbors(lists, k, parts, X.chunks[0], settings.duplicates == "merge")


def rounds(count: int) -> Iterator[list[tuple[int, int]]]:
    """Every pair of blocks once, adjacent ones first, with each block at most twice in a round."""
    for gap in range(1, count // 2 + 1):
        ends = (sorted((a, (a + gap) % count)) for a in range(count))
        yield sorted({(a, b) for a, b in ends})


def _overlap(a: NDArray[Any], b: NDArray[Any]) -> Any:
    """Of boxes whose first axis is the low and the high corner, and whose last is the columns."""
    return ((a[0] <= b[1]) & (b[0] <= a[1])).all(axis=-1)


def _reach(lists: Lists, settings: Settings) -> NDArray[np.float64]:
    return np.minimum(
        lists.distances[:, -1], np.inf if settings.max_distance is None else settings.max_distance
    )


def _row_boxes(values: NDArray[Any], reach: Any, settings: Settings) -> tuple[Any, Any]:
    columns = np.asfortranarray(values[:, : _BOUNDING_COLUMNS.get(settings.metric, 0)], dtype=float)
    margin = reach[:, None] * (1 + 1e-7)
    return (columns, columns), (columns - margin, columns + margin)


def _search_within(
    values: NDArray[Any], start: int, k: int, settings: Settings
) -> tuple[Lists, Extent]:
    positions = np.arange(start, start + len(values), dtype=np.int32)
    found = _core.search_block(settings.source(values), positions, k, 0, None, settings.options())
    lists = Lists(*found[:2])
    boxes = _row_boxes(values, _reach(lists, settings), settings)
    return lists, Extent(*(np.array([low.min(axis=0), high.max(axis=0)]) for low, high in boxes))


def _side(
    values: NDArray[Any], start: int, lists: Lists, other: Extent, settings: Settings
) -> Side:
    reach = _reach(lists, settings)
    own, could_list = _row_boxes(values, reach, settings)
    rows = np.flatnonzero(_overlap(could_list, other.box) | _overlap(own, other.reach))
    kept = values if len(rows) == len(values) else values[rows]
    return Side(kept, (rows + start).astype(np.int32), reach[rows])


def _search_across(
    a: Side, b: Side, k: int, settings: Settings
) -> tuple[Offers | None, Offers | None]:
    split = len(a.positions)
    if not split or not len(b.positions):
        return None, None
    values, positions, reach = map(np.concatenate, zip(a, b, strict=True))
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
