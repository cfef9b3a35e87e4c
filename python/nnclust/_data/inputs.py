"""Recognises each kind of input."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._errors import InputError
from .arrays import (
    as_floats,
    as_numbers,
    dense_source,
    is_sparse,
    rebuilt,
    require_2d,
    sparse_source,
)
from .names import column_names, require_latitude_first
from .packed_bits import PackedBits, has_unknown_bit_order


def data_source(X: Any, metric: str) -> _core.Source:
    """X as the core reads it. `metric` is the core's name, as `metric_name` gives."""
    if isinstance(X, PackedBits) and (metric == "tanimoto" or has_unknown_bit_order(X)):
        return _core.Source.bits(np.asarray(X.rows))
    if is_sparse(X):
        return sparse_source(X)
    if hasattr(X, "_usable_k"):  # by an attribute, so that Dask is not imported
        raise TypeError("these lists are on Dask's workers; call .compute() to bring them here")
    array = as_numbers(X)
    require_latitude_first(column_names(X), metric)
    if array.ndim == 1 and len(array) and isinstance(array[0], str):
        raise TypeError(
            "the cells must be real numbers, not text; pass SMILES through read_molecules, "
            "or for other items a function as the metric"
        )
    if metric == "precomputed" and array.ndim == 1:
        return _core.Source.condensed(as_floats(array))
    if array.dtype.kind not in "SU":
        require_2d(array.shape)
    if metric == "tanimoto" and _holds_integers_up_to(array, 1):
        return _core.Source.bits(np.packbits(array, axis=1))
    if metric == "minmax" and _holds_integers_up_to(array, 127):
        array = array.view(np.int8) if array.itemsize == 1 else array.astype(np.int8)
    return dense_source(array)


def holds_bits(X: Any) -> bool:
    """Whether the rows have several columns, and both 0 and 1 but nothing else."""
    rows: Any = rebuilt(X).tocsr() if is_sparse(X) else as_numbers(X)
    cells, shape = rows.data if is_sparse(X) else rows, rows.shape
    return (
        len(shape) == 2
        and shape[1] > 1
        and cells.dtype.kind in "biuf"
        and all(np.isin(some, (0, 1)).all() for some in (cells.flat[:256], cells))  # quick first
        and 0 < int(np.count_nonzero(cells)) < math.prod(shape)
    )


def require_metric_for_bits(distance: float, are_bits: Callable[[], bool]) -> None:
    """Rows of 0 and 1 are at least 1 apart, so a lower distance was not meant as Euclidean."""
    if 0 < distance < 1 and are_bits():
        raise InputError(
            f"the rows hold only 0 and 1, so only copies are within a Euclidean {distance}",
            option="metric",
            remedy="for fingerprints pass metric='tanimoto', or else metric='euclidean'",
        )


def _holds_integers_up_to(array: NDArray[Any], most: int) -> bool:
    """Whether these are integers from 0 to `most`, which the core can take without floats."""
    return array.dtype.kind in "biu" and array.size > 0 and 0 <= array.min() <= array.max() <= most
