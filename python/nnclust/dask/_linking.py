"""Links within each block and between each pair of blocks, then joins the components."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._call import Labels
from .._progress import Report
from ._neighbors import DistributedNeighbors, Lists
from ._search import rounds
from ._tasks import Indices, Settings, settle, task


class Part(NamedTuple):
    """All that linking needs of some rows."""

    positions: Indices
    indices: Indices
    copies: Indices  # how many of each row's neighbours are at distance 0


def link(
    neighbors: DistributedNeighbors,
    k: int,
    kt: int,
    pairs: str,
    min_cluster_size: int,
    rescue: bool,
    settings: Settings,
    report: Report | None,
) -> Labels:
    starts, position_of_row = neighbors._parts.starts, neighbors._parts.position_of_row
    total = int(starts[-1])
    rule = (total, kt, pairs, settings)
    slim = [
        task(_slim, 2)(lists, block, starts, k, settings)
        for block, lists in enumerate(neighbors._blocks)
    ]
    parts, named = settle([s[0] for s in slim], [s[1] for s in slim], "reading lists", report)

    # Each round's links are folded into one table of names before the next is needed.
    names = task(_unite)(total, None, *(task(_links)(*rule, part) for part in parts))
    for block_pairs in rounds(len(parts)):
        links = []
        for a, b in block_pairs:
            if not (named[a] & named[b] if pairs == "overlap" else b in named[a] or a in named[b]):
                continue
            ends = [parts[a], parts[b]]
            if pairs == "mutual":
                ends = [
                    task(_naming)(parts[i], starts[j], starts[j + 1]) for i, j in ((a, b), (b, a))
                ]
            links.append(task(_links)(*rule, *ends))
        if links:
            names = task(_unite)(total, names, *links)
    (names,), (table,) = settle([names], [names], "linking", report)

    if rescue:
        sizes = task(np.bincount(table[position_of_row], minlength=total).astype(np.int32))
        rescued = [task(_rescue)(part, names, sizes, min_cluster_size) for part in parts]
        table = np.concatenate(settle([], rescued, "rescuing", report)[1])
    return _core.relabel(table[position_of_row], min_cluster_size)


def _slim(
    lists: Lists, block: int, starts: NDArray[Any], k: int, settings: Settings
) -> tuple[Part, set[int]]:
    """The block's part, and the blocks that its lists name, itself included."""
    indices, distances = np.ascontiguousarray(lists.indices[:, :k]), lists.distances[:, :k]
    if settings.max_distance is not None:
        indices = np.where(distances <= settings.max_distance, indices, np.int32(-1))
    copies = np.zeros(len(indices), np.int32)
    has_copies = distances[:, 0] == 0
    copies[has_copies] = np.count_nonzero(distances[has_copies] == 0, axis=1)

    first, end = map(int, starts[block : block + 2])
    outside = indices[(indices < first) | (indices >= end)]
    named = np.flatnonzero(np.bincount(np.searchsorted(starts, outside, side="right"))[1:])
    return Part(np.arange(first, end, dtype=np.int32), indices, copies), {block, *named.tolist()}


def _naming(part: Part, first: int, end: int) -> Part:
    """The rows that list a position in the range."""
    is_inside = (part.indices >= int(first)) & (part.indices < int(end))
    rows = np.unique(np.flatnonzero(is_inside) // part.indices.shape[1])
    return Part(*(array[rows] for array in part))


def _links(total: int, kt: int, pairs: str, settings: Settings, *parts: Part) -> Indices:
    """Two rows of positions: each column is a link."""
    part = parts[0] if len(parts) == 1 else Part(*map(np.concatenate, zip(*parts, strict=True)))
    names = _core.link_part(*part, total, kt, pairs, settings.options())
    # A copy is linked to those it lists even if they do not list it back, or are not here.
    rows = np.flatnonzero(part.copies)
    is_copy = np.arange(part.indices.shape[1]) < part.copies[rows, None]
    copies = [np.repeat(part.positions[rows], part.copies[rows]), part.indices[rows][is_copy]]
    return np.hstack([[part.positions, names], copies])


def _unite(total: int, names: Indices | None, *links: Indices) -> Indices:
    earlier = [] if names is None else [np.stack([np.arange(total, dtype=np.int32), names])]
    return _core.unite(total, [*earlier, *links])


def _rescue(part: Part, names: Indices, sizes: Indices, min_cluster_size: int) -> Indices:
    return _core.rescue(part.indices, int(part.positions[0]), names, sizes, min_cluster_size)
