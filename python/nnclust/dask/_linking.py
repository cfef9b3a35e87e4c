"""Links within each block and between each pair of blocks, then joins the components."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._progress import Report
from .._search.call import Labels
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
    kt: float,
    pairs: str,
    min_cluster_size: int,
    rescue: bool,
    settings: Settings,
    report: Report | None,
) -> Labels:
    starts, position_of_row = neighbors._parts.starts.tolist(), neighbors._parts.position_of_row
    total = starts[-1]
    rule = (total, kt, pairs, settings)
    join = neighbors._self_join()
    near = join.near
    parts = [
        task(_slim)(lists, start, k, settings)
        for lists, start in zip(join.blocks, starts, strict=False)
    ]

    # Each round's links are folded into one table of names before the next is needed.
    # Copies start together: those with nothing in them do not list each other.
    first_positions = position_of_row[neighbors._parts.first_copy[neighbors._parts.row_of_position]]
    names = task(first_positions)
    links = [task(_links)(*rule, part) for part in parts]
    for block_pairs in list(rounds(len(parts))) or [[]]:
        for a, b in block_pairs:
            if not (near[a] & near[b] if pairs == "overlap" else b in near[a]):
                continue
            ends = [parts[a], parts[b]]
            if pairs == "mutual":
                ends = [
                    task(_naming)(parts[i], starts[j], starts[j + 1]) for i, j in ((a, b), (b, a))
                ]
            links.append(task(_links)(*rule, *ends))
        if links:
            names, links = task(_unite)(total, names, *links), []
    kept, (table,) = settle([names, *parts] if rescue else [], [names], "linking", report)

    if rescue:
        sizes = task(np.bincount(table[position_of_row], minlength=total).astype(np.int32))
        rescued = [task(_rescue)(part, kept[0], sizes, min_cluster_size) for part in kept[1:]]
        table = np.concatenate(settle([], rescued, "rescuing", report)[1])
    return _core.relabel(table[position_of_row], min_cluster_size)


def _slim(lists: Lists, start: int, k: int, settings: Settings) -> Part:
    indices, distances = np.ascontiguousarray(lists.indices[:, :k]), lists.distances[:, :k]
    if settings.max_distance is not None:
        indices = np.where(distances <= settings.max_distance, indices, np.int32(-1))
    copies = np.zeros(len(indices), np.int32)
    has_copies = distances[:, 0] == 0
    copies[has_copies] = np.count_nonzero(distances[has_copies] == 0, axis=1)
    return Part(np.arange(start, start + len(indices), dtype=np.int32), indices, copies)


def _naming(part: Part, first: int, end: int) -> Part:
    """The rows that list a position in the range."""
    is_inside = (part.indices >= first) & (part.indices < end)
    rows = np.unique(np.flatnonzero(is_inside) // part.indices.shape[1])
    return Part(*(array[rows] for array in part))


def _links(total: int, kt: float, pairs: str, settings: Settings, *parts: Part) -> Indices:
    """Positions, two to a link."""
    part = parts[0] if len(parts) == 1 else Part(*map(np.concatenate, zip(*parts, strict=True)))
    return _core.link_part(*part, total, kt, pairs, settings.options())


def _unite(total: int, names: Indices, *links: Indices) -> Indices:
    earlier = np.stack([np.arange(total, dtype=np.int32), names], axis=1)
    return _core.unite(total, [earlier, *links])


def _rescue(part: Part, names: Indices, sizes: Indices, min_cluster_size: int) -> Indices:
    return _core.rescue(part.indices, int(part.positions[0]), names, sizes, min_cluster_size)
