"""Sorts the rows lexicographically, across the workers, into blocks.

Position in that order is the tie order, so lists from different blocks merge without the rows'
values. Blocks are also slabs of space, so in few dimensions most pairs of them are far apart.
"""

import dataclasses
import itertools
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.arrays import as_array, as_floats, is_sparse, require_2d
from .._data.packed_bits import PackedBits
from .._errors import InputError
from .._progress import Report
from ._tasks import Indices, Settings, placements, settle, task, worker_resources

_DRAWS_PER_BLOCK = 128
_FEWEST_DRAWS = 2048  # few blocks must be even, or a worker waits
_AMPLE_BLOCK_BYTES = 64 * 2**20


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
    row_of_position: Indices  # the first row, where copies are merged
    first_copy: Indices  # for each row, the first that is identical to it


def row_chunks(X: Any, settings: Settings) -> tuple[Any, Settings]:
    """A Dask array whose chunks are whole rows, of known number."""
    is_packed = isinstance(X, PackedBits)
    array: Any = X.rows if is_packed else X
    if not isinstance(array, da.Array) or is_sparse(array._meta):
        raise TypeError(
            f"nnclust.dask takes a dense Dask array, not {type(array).__name__}; "
            "see dask.array.from_array, from_zarr and DataFrame.to_dask_array"
        )
    require_2d(array.shape)
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    settings = dataclasses.replace(settings, is_packed=is_packed)
    return array.rechunk({1: -1}), settings


def partition(
    X: Any, k: int, settings: Settings, report: Report | None
) -> tuple[list[Any], Partition]:
    """The blocks, as delayed arrays on the workers, and where each row went."""
    sizes = X.chunks[0]
    offsets = np.cumsum([0, *sizes]).tolist()
    chunks = [
        (chunk, offset)
        for chunk, offset, size in zip(X.to_delayed().ravel(), offsets, sizes, strict=False)
        if size
    ]
    count = _block_count(X, len(chunks), k)

    share = max(_DRAWS_PER_BLOCK * count, _FEWEST_DRAWS) / len(X)
    checks = [task(_check_and_sample)(chunk, offset, share, settings) for chunk, offset in chunks]
    splitters = task(_choose_splitters)(count, settings, *checks)
    pieces = [
        task(_split_at, count)(chunk, offset, splitters, settings) for chunk, offset in chunks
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


def ample_rows(X: Any, k: int) -> int:
    """How many rows a task can hold, with their lists."""
    _, memory = worker_resources()
    row_bytes = X.shape[1] * X.dtype.itemsize + 12 * k
    return int(max(*X.chunks[0], min(_AMPLE_BLOCK_BYTES, memory / 40) // row_bytes, 1))


def _plain(chunk: Any, settings: Settings) -> NDArray[Any]:
    array = as_array(chunk)
    return array if array.dtype.kind in "biu" or settings.is_packed else as_floats(array)


def checked_rows(chunk: Any, offset: int, settings: Settings) -> NDArray[Any]:
    """An error names its row by its number in the whole."""
    try:
        values = _plain(chunk, settings)
        _core.check_rows(settings.source(values), settings.options())
    except InputError as error:
        raise error._moved_down(offset) from None
    return values


def _check_and_sample(
    chunk: Any, offset: int, share: float, settings: Settings
) -> Rows | Exception:
    """An error is returned, so that the one for the earliest row can be raised."""
    try:
        values = checked_rows(chunk, offset, settings)
    except (ValueError, TypeError) as error:
        return error
    draws = min(len(values), int(np.ceil(share * len(values))))
    drawn = np.sort(np.random.default_rng(offset).choice(len(values), draws, replace=False))
    return Rows(values[drawn], (drawn + offset).astype(np.int32))


def _join(parts: Any) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _take(rows: Rows, order: NDArray[Any]) -> Rows:
    return Rows(rows.values.take(order, axis=0), rows.numbers.take(order))


def _choose_splitters(count: int, settings: Settings, *samples: Rows | Exception) -> Rows:
    """The first row of each block but the first. Row numbers let a stack of copies span blocks."""
    for result in samples:
        if isinstance(result, Exception):
            raise result
    sample = _join(samples)
    order, _ = settings.sort(sample.values)
    splitters = _take(sample, order[np.arange(1, count) * len(order) // count])
    if settings.duplicates == "merge":  # then it must not
        splitters.numbers[:] = 0
    return splitters


def _split_at(chunk: Any, offset: int, splitters: Rows, settings: Settings) -> list[Rows]:
    values = _plain(chunk, settings)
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
