"""A folder of Parquet parts as a Dask array, which the workers read."""

from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import dataset

from .._data.arrays import require_finite
from .._data.names import listing
from .._errors import InputError
from .._table.arrow import as_declared
from .._table.choice import choose, index_columns, sole_feature
from .._table.columns import columns_of
from .._table.encoding import Encoding
from .._table.parquet import open_parts, stored_names
from ._chunks import ample_bytes
from ._tasks import task

_ROWS_TO_CHOOSE_BY = 10_000
# Arrow would otherwise read a whole row group ahead, which can be the whole of the data.
_STREAMED = {
    "batch_size": 2048,
    "batch_readahead": 0,
    "fragment_readahead": 0,
    "use_threads": False,
    "fragment_scan_options": dataset.ParquetFragmentScanOptions(
        use_buffered_stream=True, pre_buffer=False
    ),
}


def first_rows(parts: dataset.Dataset) -> pa.Table:
    """Those by which the features are chosen."""
    head = parts.head(_ROWS_TO_CHOOSE_BY, **_STREAMED)
    if not len(head):
        raise ValueError("the table has no rows")
    return as_declared(head)


def read_features(path: Path, keeps_units: bool) -> Any:
    """Its column of vectors, or else its columns of numbers, less identifiers and labels."""
    parts = open_parts(path)
    head = first_rows(parts)
    columns = columns_of(head)
    encoding = sole_feature(columns) or choose(
        columns, False if keeps_units else None, set_aside=index_columns(head)
    )
    return as_dask_array(parts, head, encoding)


def as_dask_array(parts: dataset.Dataset, head: pa.Table, encoding: Encoding) -> Any:
    """Decoding takes longer than the passes over the rows, so the workers keep what they read."""
    names = [feature.name for feature in encoding.features]
    if encoding.features[0].kind == "molecules":
        raise ValueError(
            f"{names[0]!r} holds molecules, which are not read on Dask; pass PackedBits of a Dask "
            "array of their fingerprints"
        )
    if encoding.is_mixed:
        raise InputError(
            f"the columns {listing(names)} have categories, gaps or different units, and so call "
            "for the mixed metric, which nnclust.dask lacks",
            option="metric",
            remedy="fill and scale them first, or name a metric to compare the numbers as they are",
        )
    _refuse_late_values(parts, encoding)
    like = _rows_of(head, encoding, 0)[:0]
    most = max(ample_bytes() // (like.shape[1] * like.itemsize), 1)
    chunks, offset = [], 0
    for fragment in parts.get_fragments():
        for group in fragment.split_by_row_group():
            size = group.row_groups[0].num_rows
            for first in range(0, size, most):
                span = first, min(first + most, size)
                rows = task(_read)(group, span, offset + first, parts.schema, encoding, like)
                chunks.append(da.from_delayed(rows, (span[1] - first, like.shape[1]), like.dtype))
            offset += size
    return da.concatenate(chunks).persist()


def _refuse_late_values(parts: dataset.Dataset, encoding: Encoding) -> None:
    """A column is left out as empty only if the later rows have nothing in it either."""
    for name, use in encoding.uses:
        has_value = ~dataset.field(name).is_null(nan_is_null=True)
        if use == "left out: empty" and name in parts.schema.names and parts.count_rows(has_value):
            raise ValueError(f"the column {name!r} is empty in its first rows; fill it or drop it")


def _rows_of(table: pa.Table, encoding: Encoding, offset: int) -> NDArray[Any]:
    try:
        rows = encoding.rows(columns_of(table.select([one.name for one in encoding.features])))
        require_finite(rows)  # a gap among integers would not survive their type
    except InputError as error:  # without its remedy, which may be the mixed metric
        raise InputError(error.reason, error.row, error.column)._moved_down(offset) from None
    return np.asarray(rows)


def _read(
    group: dataset.ParquetFileFragment,
    span: tuple[int, int],
    offset: int,
    schema: pa.Schema,
    encoding: Encoding,
    like: NDArray[Any],
) -> NDArray[Any]:
    names, batches, seen = [feature.name for feature in encoding.features], [], 0
    for batch in group.to_batches(schema, stored_names(schema, names), **_STREAMED):
        if seen + len(batch) > span[0]:
            batches.append(batch[max(span[0] - seen, 0) : span[1] - seen])
        if (seen := seen + len(batch)) >= span[1]:
            break
    rows = _rows_of(as_declared(pa.Table.from_batches(batches)), encoding, offset)
    if rows.shape[1] != like.shape[1]:
        reason = f"has {rows.shape[1]} values, where the first rows have {like.shape[1]}"
        raise InputError(reason, offset)
    return np.asarray(rows, like.dtype)
