"""Turns whatever users pass into arrays that the core can read, without losing anything."""

import decimal
import mmap
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._errors import InputError, InputTypeError

_NUMBERS = (numbers.Real, decimal.Decimal, np.bool_)


def is_sparse(X: object) -> bool:
    # By name, since SciPy is slow to import, and another thread may be halfway through doing so.
    return hasattr(X, "tocsr") and any(
        kind.__module__.startswith("scipy.sparse") for kind in type(X).__mro__
    )


def is_read_only_map(X: object) -> bool:
    """Whether it is a view of a file that was mapped with mode "r"."""
    while isinstance(X, np.ndarray):
        X = X.base
    return isinstance(X, mmap.mmap) and memoryview(X).readonly


def first_cell(where: NDArray[np.bool_]) -> tuple[int, int | None]:
    """The row of the first true cell, and its column if it has one."""
    row, *others = map(int, np.unravel_index(np.argmax(where), where.shape or (1,)))
    return row, others[0] if others else None


def require_finite(array: NDArray[Any]) -> None:
    if not np.isfinite(array).all():
        raise InputError("is NaN or inf; fill or drop that row", *first_cell(~np.isfinite(array)))


def is_missing(value: object) -> bool:
    """Whether it is None, or pandas' NA or NaT."""
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_array(X: Any) -> NDArray[Any]:
    if hasattr(X, "mask") and isinstance(X, np.ma.MaskedArray) and X.mask.any():
        raise InputError("is masked; fill or drop that row", *first_cell(np.ma.getmaskarray(X)))
    try:
        return np.asarray(X)
    except ValueError as error:
        raise ValueError(f"the rows must all have the same length ({error})") from None


def as_numbers(X: Any) -> NDArray[Any]:
    """As `as_array`, but a table's columns are checked before NumPy gives them all one type."""
    if hasattr(X, "obsm"):
        raise TypeError(
            f"pass the rows to cluster, such as adata.obsm['X_pca'], not the {type(X).__name__}"
        )
    if hasattr(X, "collect_schema") and not hasattr(X, "get_columns"):
        raise TypeError("this frame is lazy; call .collect() first")
    for position, (name, column) in enumerate(_mixed_columns(X)):
        if hasattr(column, "to_pylist") and column.null_count:  # NumPy may read it as a value
            raise InputError(
                "is missing; fill or drop that row", column.to_pylist().index(None), position
            )
        cells = np.asarray(column)
        if cells.dtype.kind in "mM":
            raise TypeError(
                f"column {position} ({name!r}) holds dates or times; drop it, or convert it to "
                "numbers in the unit that you mean"
            )
        if cells.dtype.kind in "iu" and cells.ndim == 1:
            _require_exact(cells, position)
    array = as_array(X)
    if isinstance(X, list | tuple) and array.dtype == float and (abs(array) >= 2**53).any():
        return np.array(X, object)
    return array


def _mixed_columns(X: Any) -> Iterable[tuple[object, Any]]:
    """The named columns of a pandas, Polars or Arrow table that need a check of their own."""
    if hasattr(X, "itercolumns"):
        return zip(X.column_names, X.itercolumns(), strict=True)
    if not hasattr(X, "columns"):
        return []
    kinds = {str(kind).lower() for kind in set(getattr(X, "dtypes", ()))}
    if len(kinds) < 2 and all(kind.startswith(("float", "int", "uint", "bool")) for kind in kinds):
        return []
    if hasattr(X, "get_columns"):
        return zip(X.columns, X.get_columns(), strict=True)
    return X.items() if hasattr(X, "iloc") else []


def as_weights(sample_weight: ArrayLike | None) -> NDArray[np.float64] | None:
    """A copy. The core checks the shape and the values."""
    try:
        return None if sample_weight is None else as_floats(as_array(sample_weight)).astype(float)
    except TypeError, ValueError:
        raise InputTypeError(
            "sample_weight must hold a number for each row", option="sample_weight"
        ) from None


def require_2d(shape: tuple[int, ...], name: str = "X") -> None:
    if len(shape) != 2:
        remedy = f"; for a single column use {name}.reshape(-1, 1)" if len(shape) == 1 else ""
        raise ValueError(f"{name} must be 2-D, a row for each point, but has shape {shape}{remedy}")


def as_floats(array: NDArray[Any]) -> NDArray[Any]:
    """Native float32 or float64 with adjacent columns; the array itself if it is already so."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "O":
        if any(issubclass(kind, numbers.Integral) for kind in _number_types(array)):
            _require_exact(array)
    elif kind not in "biuf":
        raise TypeError(
            f"the cells must be real numbers, not {array.dtype}; "
            "for other items, pass a function as the metric"
        )
    elif kind in "iu" and size == 8:
        _require_exact(array)
    is_small = (kind == "f" and size <= 4) or (kind in "biu" and size <= 2)
    dtype = np.float32 if is_small else np.float64
    return _with_adjacent_columns(array, dtype)


def dense_source(array: NDArray[Any]) -> _core.Source:
    """Embeddings come as float16 and int8 to save memory, so the core reads those too."""
    if array.dtype.type in (np.float16, np.int8):
        return _core.Source.dense(_with_adjacent_columns(array, array.dtype.type))
    return _core.Source.dense(as_floats(array))


def _with_adjacent_columns(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    if array.dtype == dtype and array.flags.aligned and array.ndim == 2:
        row_step, column_step = array.strides
        if column_step == array.itemsize and row_step >= 0 and row_step % array.itemsize == 0:
            return array
    return np.require(array, dtype, ["C", "A"])


def _number_types(array: NDArray[Any]) -> set[type]:
    kinds = set(map(type, array.flat))
    if all(issubclass(kind, _NUMBERS) for kind in kinds):
        return kinds
    wrong = ~np.vectorize(lambda cell: isinstance(cell, _NUMBERS), otypes=[bool])(array)
    cell = array[wrong][0]
    if is_missing(cell):
        raise InputError(f"is missing ({cell}); fill or drop that row", *first_cell(wrong))
    raise InputTypeError(
        f"is {cell!r}; the argument must be free of any string or other "
        "object, and hold only real numbers",
        *first_cell(wrong),
    )


def _require_exact(cells: NDArray[Any], column: int | None = None) -> None:
    """Refuses integers that float64 would round. `cells` may also hold other objects."""
    with np.errstate(invalid="ignore"):
        rounded = (cells > 2**53) | (cells < -(2**53))
    if not rounded.any():
        return
    large = cells[rounded].tolist()
    rounded[rounded] = [isinstance(x, numbers.Integral) and int(float(x)) != int(x) for x in large]
    if rounded.any():
        row, own_column = first_cell(rounded)
        raise InputError(
            f"is {cells[rounded][0]}, which float64 cannot hold exactly; subtract an offset, or "
            "convert to float yourself",
            row,
            own_column if column is None else column,
        )


def sparse_source(X: Any, keeps_order: bool = False) -> _core.Source:
    """The CSR form of any SciPy sparse matrix, which is left as it was.

    Columns are sorted, unless it `keeps_order`: neighbour lists store their ties in order.
    """
    require_2d(X.shape)
    X = rebuilt(X)
    if X.dtype.kind in "iu" and X.dtype.itemsize < 8:
        X = X.astype(np.float64)  # so that summing repeated entries cannot wrap around
    rows = X.tocsr()
    if not rows.has_canonical_format:
        summed = rows.copy()
        summed.sum_duplicates()
        rows = rows if keeps_order and summed.nnz == rows.nnz else summed
    return _core.Source.sparse(rows.indptr, rows.indices, as_floats(rows.data), rows.shape[1])


def rebuilt(X: Any) -> Any:
    """A new sparse matrix over the same arrays, so that SciPy checks them again.

    SciPy caches that a matrix is sorted, and an edit in place, as by ``sort_graph_by_row_values``,
    leaves that flag stale.
    """
    if X.format not in ("csr", "csc", "coo"):
        return X
    try:
        if X.format == "coo":
            return type(X)((X.data, (X.row, X.col)), shape=X.shape)
        fresh = type(X)((X.data, X.indices, X.indptr), shape=X.shape)
        fresh.check_format()
    except ValueError as error:
        raise ValueError(f"the sparse matrix is damaged: {error}") from None
    return fresh
