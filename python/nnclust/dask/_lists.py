"""What searches across blocks share: how far a row's list reaches, and the merging of lists."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ._neighbors import Lists
from ._tasks import Indices, Settings

# Under these metrics, rows are at least as far apart as they are along any one of these columns.
_BOUNDING_COLUMNS = dict.fromkeys(["euclidean", "manhattan", "chebyshev", "minkowski"], 4) | {
    "haversine": 1,
    "earth": 1,
}
_METRES_IN_A_DEGREE = 111_195  # rounded down

_ROUNDING = 1 + 1e-7


class Offers(NamedTuple):
    positions: Indices
    lists: Lists


def overlap(a: Any, b: Any) -> Any:
    """Of boxes whose first axis is the low and the high corner, and whose second is the columns."""
    return ((a[0] <= b[1]) & (b[0] <= a[1])).all(axis=0)


def reach_of(distances: NDArray[np.float64], settings: Settings) -> NDArray[np.float64]:
    """How far from each row another can be, and still enter its list."""
    return np.minimum(
        distances[:, -1], np.inf if settings.max_distance is None else settings.max_distance
    )


def margin_for(reach: Any, settings: Settings) -> Any:
    """A reach, along a bounding column."""
    return reach * (_ROUNDING / _METRES_IN_A_DEGREE if settings.metric == "earth" else _ROUNDING)


def row_boxes(values: NDArray[Any], reach: Any, settings: Settings) -> tuple[Any, Any]:
    """Along the bounding columns: where each row is, and the box that it reaches."""
    columns = values[:, : _BOUNDING_COLUMNS.get(settings.metric, 0)].T.astype(float, order="C")
    margin = margin_for(reach, settings)
    return (columns, columns), (columns - margin, columns + margin)


def box_around(boxes: Any) -> NDArray[np.float64]:
    return np.array([boxes[0].min(axis=1), boxes[1].max(axis=1)])[..., None]


def empty_lists(count: int, k: int) -> Lists:
    return Lists(np.full((count, k), -1, np.int32), np.full((count, k), np.inf))


def merge(lists: Lists, start: int, *offers: Offers | None) -> Lists:
    # Dask may run a task again, so its input must not change.
    merged = Lists(lists.indices.copy(), lists.distances.copy())
    for offer in filter(None, offers):
        _core.merge_lists(*merged, offer.positions - start, *offer.lists)
    return merged
