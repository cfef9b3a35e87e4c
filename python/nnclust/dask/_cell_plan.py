"""Plans an approximate search in this process, from hashes and samples of the rows.

The samples and the steps are those of the local search, and so the cells are too.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._progress import Report
from ._chunks import Chunk, chunks_of, fetch_rows, if_sound, plain, raise_first
from ._tasks import Indices, Settings, settle, task

NARROW = 8  # columns, up to which an exact search is the faster


class Stacks(NamedTuple):
    """The rows in the order of their hashes, which puts copies side by side, lowest first."""

    rows: Indices
    nth: Indices  # how many copies of each come before it
    is_empty: NDArray[np.bool_]  # such a row has no neighbours, and is not searched

    def by_row(self, flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
        result = np.empty(len(flags), bool)
        result[self.rows] = flags
        return result


@dataclass
class CellPlan:
    stacks: Stacks
    is_placed: NDArray[np.bool_]  # in the stacks' order: the copies that a list could name
    is_searched: NDArray[np.bool_]  # by row
    distinct: int  # searched rows
    cells: Any  # delayed: the fields of `_core.Cells`
    centroids: NDArray[np.int16]
    homes: Indices  # the cell of each searched row
    keys: list[Any]  # delayed: the nearest cells of each chunk's searched rows
    probing: tuple[float, float]  # the threshold, and the recall that it gives
    sampled_probes: Indices  # the cells that each of some rows probes, padded with -1


def plan_cells(X: Any, k: int, settings: Settings, report: Report | None) -> CellPlan | None:
    """None, where an exact search is about as fast or the recall is out of reach."""
    here, columns, chunks = settings.options_here(), X.shape[1], list(chunks_of(X))
    if not _core.join_samples(len(X), columns, k, here) or columns <= NARROW:
        return None
    stacks = _find_stacks(chunks, settings, report)
    is_first = (stacks.nth == 0) & ~stacks.is_empty
    shuffled = stacks.rows[is_first]
    if not (sizes := _core.join_samples(len(shuffled), columns, k, here)):
        return None
    to_train, to_test, width = sizes
    wanted = np.r_[shuffled[:to_train], shuffled[-to_test:]]
    rows = fetch_rows(X, wanted, settings, "sampling rows", report)
    cells = _core.Cells.trained(settings.source(rows[:to_train]), len(shuffled), k, here)
    if cells is None:
        return None
    fields, queries = cells.fields(), task(rows[to_train:].copy())
    del rows

    is_placed = stacks.nth < (1 if settings.duplicates == "merge" else k + 1)
    is_searched, is_distinct = stacks.by_row(is_placed & ~stacks.is_empty), stacks.by_row(is_first)
    shared = task(fields)

    def file_rows(width: int, *more: Any) -> tuple[list[Any], Indices, list[Any]]:
        filed = [
            task(_nearest_cells, 2)(own, is_searched[start:end], shared, width, settings)
            for own, start, end in chunks
        ]
        keys, found = settle(
            [one[0] for one in filed], [*(one[1] for one in filed), *more], "choosing cells", report
        )
        return keys, np.concatenate(found[: len(filed)]), found[len(filed) :]

    exact = [
        task(_nearest_rows)(own, is_distinct[start:end], start, queries, k, settings)
        for own, start, end in chunks
    ]
    keys, homes, nearest = file_rows(width, *exact)
    rows = _with_neighbours(X, shuffled[-to_test:], nearest, k, settings, report)
    counts = np.bincount(homes, minlength=len(fields[2]))
    if not (found := cells.probing(settings.source(rows), counts, len(shuffled), k, here)):
        return None
    wanted_width, probing = found
    if wanted_width > width:
        keys, homes, _ = file_rows(wanted_width)
    sampled = cells.nearest(settings.source(rows[:: k + 1]), wanted_width, here)
    return CellPlan(
        stacks=stacks,
        is_placed=is_placed,
        is_searched=is_searched,
        distinct=len(shuffled),
        cells=shared,
        centroids=fields[2],
        homes=homes,
        keys=keys,
        probing=probing,
        sampled_probes=cells.probed(sampled, probing[0]),
    )


def _find_stacks(chunks: list[Chunk], settings: Settings, report: Report | None) -> Stacks:
    """Rows are taken for copies if two hashes of 64 bits agree."""
    marked = [task(if_sound)(_mark, chunk.rows, chunk.start, settings) for chunk in chunks]
    marks = np.concatenate(raise_first(settle([], marked, "checking rows", report)[1]))
    rows = np.lexsort((marks["identity"], marks["draw"])).astype(np.int32)
    marks, places = marks[rows], np.arange(len(rows), dtype=np.int32)
    stack_starts = np.where(np.r_[True, marks[1:] != marks[:-1]], places, np.int32(0))
    return Stacks(rows, places - np.maximum.accumulate(stack_starts), marks["is_empty"].copy())


def _mark(values: NDArray[Any], _: int, settings: Settings) -> NDArray[Any]:
    return _core.mark_rows(settings.source(values), settings.options())


def _rows_where(chunk: Any, flags: NDArray[np.bool_], settings: Settings) -> NDArray[Any]:
    values = plain(chunk, settings)
    return values if flags.all() else values[flags]


def _nearest_cells(
    chunk: Any, is_searched: NDArray[np.bool_], fields: Any, width: int, settings: Settings
) -> tuple[Indices | None, Indices]:
    """The keys, and each row's own cell."""
    if not is_searched.any():
        return None, np.empty(0, np.int32)
    cells, rows = _core.Cells(*fields), _rows_where(chunk, is_searched, settings)
    keys = cells.nearest(settings.source(rows), width, settings.options())
    return keys, cells.probed(keys, 0)[:, 0].copy()


def _nearest_rows(
    chunk: Any,
    is_distinct: NDArray[np.bool_],
    start: int,
    queries: NDArray[Any],
    k: int,
    settings: Settings,
) -> tuple[NDArray[np.intp], NDArray[np.float64]] | None:
    numbers = np.flatnonzero(is_distinct) + start
    if not len(numbers):
        return None
    sources = settings.source(_rows_where(chunk, is_distinct, settings)), settings.source(queries)
    options = settings.without_limit().options()
    indices, distances, *_ = _core.knn_of_queries(*sources, min(k + 1, len(numbers)), options)
    return np.where(indices < 0, -1, numbers[indices]), distances


def _with_neighbours(
    X: Any, queries: Indices, nearest: list[Any], k: int, settings: Settings, report: Report | None
) -> NDArray[Any]:
    """The values of each query, and then of its k nearest rows; its own where it has fewer."""
    numbers, distances = (np.hstack(parts) for parts in zip(*filter(None, nearest), strict=True))
    is_near = (numbers >= 0) & (distances <= np.sort(distances)[:, k : k + 1])
    wanted, places = np.unique(np.where(is_near, numbers, queries[:, None]), return_inverse=True)
    rows = fetch_rows(X, wanted, settings, "sampling recall", report)
    # Ties go by the rows' values, or the chunks would decide them.
    ranks = np.argsort(settings.sort(rows)[0])
    chosen = np.take_along_axis(places, np.lexsort((ranks[places], distances))[:, : k + 1], axis=1)
    return rows.take(chosen.ravel(), axis=0)
