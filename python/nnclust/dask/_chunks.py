"""The user's array, as chunks of whole rows."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.arrays import as_array, as_floats, is_sparse, require_2d
from .._data.packed_bits import PackedBits
from .._errors import InputError
from .._progress import Report
from ._tasks import Settings, one_by_one, settle, task, worker_resources

_AMPLE_BYTES = 64 * 2**20


class Chunk(NamedTuple):
    rows: Any  # delayed
    start: int
    end: int


def row_chunks(X: Any, settings: Settings) -> tuple[Any, Settings]:
    """A Dask array whose chunks are whole rows, of known number."""
    is_packed = isinstance(X, PackedBits)
    array: Any = X.rows if is_packed else X
    if not isinstance(array, da.Array) or is_sparse(array._meta):
        raise TypeError(
            "nnclust.dask takes a dense Dask array or the path of a Parquet folder, not "
            f"{type(array).__name__}; see dask.array.from_array, from_zarr and "
            "DataFrame.to_dask_array"
        )
    require_2d(array.shape)
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    settings = dataclasses.replace(settings, is_packed=is_packed)
    return array.rechunk({1: -1}), settings


def chunks_of(X: Any) -> Iterator[Chunk]:
    """Those that have rows."""
    ends = np.cumsum(X.chunks[0]).tolist()
    for rows, size, end in zip(X.to_delayed().ravel(), X.chunks[0], ends, strict=True):
        if size:
            yield Chunk(rows, end - size, end)


def ample_bytes() -> int:
    """How much of the data one task should hold."""
    return int(min(_AMPLE_BYTES, worker_resources()[1] / 40))


def ample_rows(X: Any, k: int) -> int:
    """How many rows a task can hold, with their lists."""
    return int(max(*X.chunks[0], ample_bytes() // (X.shape[1] * X.dtype.itemsize + 12 * k), 1))


def plain(chunk: Any, settings: Settings) -> NDArray[Any]:
    array = as_array(chunk)
    is_kept = array.dtype.kind in "biu" or array.dtype == np.float16 or settings.is_packed
    return array if is_kept else as_floats(array)


def checked_rows(chunk: Any, offset: int, settings: Settings) -> NDArray[Any]:
    """An error names its row by its number in the whole."""
    try:
        values = plain(chunk, settings)
        _core.check_rows(settings.source(values), settings.options())
    except InputError as error:
        raise error._moved_down(offset) from None
    return values


def if_sound[T](
    use: Callable[..., T], chunk: Any, offset: int, settings: Settings, *more: Any
) -> T | Exception:
    """An error is returned, so that `raise_first` can raise the one for the earliest row."""
    try:
        values = checked_rows(chunk, offset, settings)
    except (ValueError, TypeError) as error:
        return error
    return use(values, offset, settings, *more)


def raise_first(results: Any) -> Any:
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def check_chunks(X: Any, settings: Settings) -> None:
    checks = [
        task(if_sound)(lambda *_: None, rows, start, settings) for rows, start, _ in chunks_of(X)
    ]
    raise_first(settle([], checks, "checking rows", None)[1])


def fetch_rows(
    X: Any, numbers: NDArray[np.integer], settings: Settings, stage: str, report: Report | None
) -> NDArray[Any]:
    """Some rows, in this process and in the order given."""
    order = np.argsort(numbers)
    ascending, taken = numbers[order], []
    for chunk in chunks_of(X):
        first, end = np.searchsorted(ascending, (chunk.start, chunk.end))
        if first < end:
            taken.append(task(_take)(chunk.rows, ascending[first:end] - chunk.start, settings))
    parts, _ = settle(taken, [task(len)(part) for part in taken], stage, report)
    dtype = plain(np.empty((0, X.shape[1]), X.dtype), settings).dtype
    rows, filled = np.empty((len(numbers), X.shape[1]), dtype), 0
    for part in one_by_one(parts):
        rows[order[filled : filled + len(part)]] = part
        filled += len(part)
    return rows


def _take(chunk: Any, places: NDArray[np.integer], settings: Settings) -> NDArray[Any]:
    return plain(as_array(chunk).take(places, axis=0), settings)
