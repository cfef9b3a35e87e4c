"""Sorts the rows lexicographically, across the workers, into blocks.

Position in that order is the tie order, so lists from different blocks merge without the rows'
values. Blocks are also slabs of space, so in few dimensions most pairs of them are far apart.
"""

import dataclasses
import re
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import as_array, as_floats, is_sparse, require_2d
from .._packed_bits import PackedBits
from .._progress import Report
from ._tasks import Indices, Settings, placements, settle, task, worker_resources

_DRAWS_PER_BLOCK = 128
_FEWEST_DRAWS = 2048  # few blocks must be even, or a worker waits
_AMPLE_BLOCK_BYTES = 64 * 2**20


class Rows(NamedTuple):
    values: NDArray[Any]
    numbers: Indices  # in the user's array


@dataclasses.dataclass
class Partition:
    starts: NDArray[np.intp]  # each block's first position, then the total
    position_of_row: Indices
    row_of_position: Indices  # the first row, where copies are merged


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
    blocks, orders = settle(
        [b[0] for b in sorted_blocks], [b[1] for b in sorted_blocks], "sorting rows", report
    )

    numbers, is_first = map(np.concatenate, zip(*orders, strict=True))
    position_of_row = np.empty(len(X), np.int32)
    position_of_row[numbers] = is_first.cumsum(dtype=np.int32) - 1
    lengths = [np.count_nonzero(firsts) for _, firsts in orders]
    filled = [block for block, length in zip(blocks, lengths, strict=True) if length]
    starts = np.cumsum([0, *filter(None, lengths)])
    return filled, Partition(starts, position_of_row, numbers[is_first])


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
    except (ValueError, TypeError) as error:
        raise type(error)(
            re.sub(r"^row (\d+)", lambda row: f"row {int(row[1]) + offset}", str(error))
        ) from None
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


def _sort_block(
    settings: Settings, *pieces: Rows
) -> tuple[NDArray[Any], tuple[Indices, NDArray[np.bool_]]]:
    """The block's values; and its rows' numbers, with which of them get a position."""
    rows = _join(pieces)
    if not len(rows.numbers):
        return rows.values, (rows.numbers, np.ones(0, bool))
    order, repeats = settings.sort(rows.values)
    is_first = ~repeats if settings.duplicates == "merge" else np.ones(len(order), bool)
    return rows.values.take(order[is_first], axis=0), (rows.numbers.take(order), is_first)
