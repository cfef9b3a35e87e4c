"""Sorts the rows lexicographically, across the workers, into blocks.

Position in that order is the tie order, so lists from different blocks merge without the rows'
values. Blocks are also slabs of space, so in few dimensions most pairs of them are far apart.
"""

import dataclasses
import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._progress import Report
from ._chunks import ample_rows, chunks_of, if_sound, plain, raise_first
from ._tasks import Indices, Settings, placements, settle, task, worker_resources

_DRAWS_PER_BLOCK = 128
_FEWEST_DRAWS = 2048  # few blocks must be even, or a worker waits


class Rows(NamedTuple):
    values: NDArray[Any]
    numbers: Indices  # in the user's array


class Order(NamedTuple):
    """Of a sorted block."""

    numbers: Indices
    repeats: NDArray[np.bool_]  # which rows equal the one before
    ends: NDArray[Any]  # the first row and the last


@dataclasses.dataclass
class Partition:
    starts: NDArray[np.intp]  # each block's first position, then the total
    position_of_row: Indices
    row_of_position: Indices  # the first row, where copies share one
    first_copy: Indices  # for each row, the first that is identical to it


def partition(
    X: Any, k: int, settings: Settings, report: Report | None
) -> tuple[list[Any], Partition]:
    """The blocks, as delayed arrays on the workers, and where each row went."""
    chunks = list(chunks_of(X))
    count = _block_count(X, len(chunks), k)

    share = max(_DRAWS_PER_BLOCK * count, _FEWEST_DRAWS) / len(X)
    checks = [
        task(if_sound)(_sample, chunk, offset, settings, share) for chunk, offset, _ in chunks
    ]
    splitters = task(_choose_splitters)(count, settings, *checks)
    pieces = [
        task(_split_at, count)(chunk, offset, splitters, settings) for chunk, offset, _ in chunks
    ]
    sorted_blocks = []
    for column, placement in zip(zip(*pieces, strict=True), placements(), strict=False):
        with placement:
            sorted_blocks.append(task(_sort_block, 2)(settings, *column))
    kept, fetched = settle(
        [b[0] for b in sorted_blocks], [b[1] for b in sorted_blocks], "sorting rows", report
    )

    blocks, orders = list(itertools.compress(kept, fetched)), list(filter(None, fetched))
    numbers = np.concatenate([order.numbers for order in orders])
    repeats = np.concatenate([order.repeats for order in orders])
    starts = np.cumsum([0, *(len(order.numbers) for order in orders)])
    # A stack of copies may span blocks.
    repeats[starts[1:-1]] = [
        np.array_equal(a.ends[1], b.ends[0]) for a, b in itertools.pairwise(orders)
    ]
    is_first = ~repeats if settings.duplicates == "merge" else np.ones(len(X), bool)
    position_of_row, first_copy = np.empty((2, len(X)), np.int32)
    position_of_row[numbers] = is_first.cumsum(dtype=np.int32) - 1
    first_copy[numbers] = numbers[~repeats][(~repeats).cumsum() - 1]
    starts = np.append(0, is_first.cumsum())[starts]
    return blocks, Partition(starts, position_of_row, numbers[is_first], first_copy)


def _block_count(X: Any, chunks: int, k: int) -> int:
    """Blocks are no smaller than the user's chunks, and larger if the workers have room: each pair
    of blocks has a fixed cost. There are still enough to keep every thread busy."""
    threads, _ = worker_resources()
    return max(-(-len(X) // ample_rows(X, k)), min(chunks, max(4, 2 * threads)))


def _sample(values: NDArray[Any], offset: int, _: Settings, share: float) -> Rows:
    draws = min(len(values), int(np.ceil(share * len(values))))
    drawn = np.sort(np.random.default_rng(offset).choice(len(values), draws, replace=False))
    return Rows(values[drawn], (drawn + offset).astype(np.int32))


def _join(parts: Any) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _take(rows: Rows, order: NDArray[Any]) -> Rows:
    return Rows(rows.values.take(order, axis=0), rows.numbers.take(order))


def _choose_splitters(count: int, settings: Settings, *samples: Rows | Exception) -> Rows:
    """The first row of each block but the first. Row numbers let a stack of copies span blocks."""
    sample = _join(raise_first(samples))
    order, _ = settings.sort(sample.values)
    splitters = _take(sample, order[np.arange(1, count) * len(order) // count])
    if settings.duplicates == "merge":  # then it must not
        splitters.numbers[:] = 0
    return splitters


def _split_at(chunk: Any, offset: int, splitters: Rows, settings: Settings) -> list[Rows]:
    values = plain(chunk, settings)
    own = Rows(values, np.arange(offset, offset + len(values), dtype=np.int32))
    both = _join([splitters, own])
    by_number = np.argsort(both.numbers, kind="stable")
    order = by_number[settings.sort(both.values.take(by_number, axis=0))[0]]
    cuts = np.flatnonzero(order < len(splitters.numbers))
    return [_take(both, part[i > 0 :]) for i, part in enumerate(np.split(order, cuts))]


def _sort_block(settings: Settings, *pieces: Rows) -> tuple[NDArray[Any], Order | None]:
    """The values of the rows that get a position; and the order of all, unless there are none."""
    rows = _join(pieces)
    if not len(rows.numbers):
        return rows.values, None
    order, repeats = settings.sort(rows.values)
    placed = order[~repeats] if settings.duplicates == "merge" else order
    ends = rows.values[order[[0, -1]]]
    return rows.values.take(placed, axis=0), Order(rows.numbers.take(order), repeats, ends)
