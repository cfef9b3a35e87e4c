"""Every kind of table as Arrow's, and Arrow's columns as NumPy's or as text."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._chem.molecules import smiles_of
from .._data.arrays import as_array, is_missing, require_2d
from .._data.rdkit import rdkit_kind
from .._errors import InputError

type Cells = Any  # a chunked array

_MONTHS_IN_PERIOD = {"Y": 12, "A": 12, "Q": 3, "M": 1}


def as_arrow(X: Any) -> pa.Table:
    """From a pandas, Polars or Arrow table, or from an array, whose columns are numbered from 0."""
    if hasattr(X, "iloc"):
        named = [(str(name), column) for name, column in X.items()]
        named = [_as_smiles(*pair) if pair[1].dtype == object else pair for pair in named]
        columns = [_from_pandas(column) for _, column in named]
        return as_declared(pa.table(columns, names=[name for name, _ in named]))
    if hasattr(X, "__arrow_c_stream__"):
        return as_declared(pa.table(X))
    array = np.array(X, object) if isinstance(X, list | tuple) else as_array(X)
    require_2d(array.shape)
    return pa.table(list(map(_from_pandas, array.T)), names=list(map(str, range(array.shape[1]))))


def _as_smiles(name: str, column: Any) -> tuple[str, Any]:
    """A column of RDKit's molecules, as its PandasTools makes; any other stays as it is."""
    if not hasattr(rdkit_kind(column), "GetNumAtoms"):
        return name, column
    return f"{name} as SMILES", smiles_of(column)


def as_single_column(X: Any) -> pa.Table | None:
    """A table of this one column, under its name if it has one; None if it has two dimensions."""
    if hasattr(X, "__arrow_c_stream__") and not hasattr(X, "iloc"):
        cells = pa.chunked_array(X)
    elif isinstance(X, pa.Array):
        cells = X
    elif getattr(X, "ndim", 1) == 1 and not (isinstance(X, list | tuple) and np.ndim(X[0])):
        cells = _from_pandas(X)
    else:
        return None
    name = getattr(X, "name", "")
    return as_declared(pa.table([cells], [name if isinstance(name, str) else ""]))


def _from_pandas(column: Any) -> Any:
    if hasattr(column, "cat"):  # its categories may be intervals, or any objects
        codes = column.cat.codes.to_numpy()
        names = column.cat.categories
        names = pa.array(names if names.dtype.kind in "iufb" else list(map(str, names)))
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), names)
    with suppress(pa.ArrowException, OverflowError):
        return pa.array(
            np.asarray(column) if hasattr(column, "sparse") else column, from_pandas=True
        )
    return pa.array([None if is_missing(cell) else str(cell) for cell in column], pa.string())


def as_declared(table: pa.Table) -> pa.Table:
    """With plain types, and those that pandas declared. A record's fields become columns."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    declared = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = {one["field_name"] for one in declared if one["pandas_type"] == "categorical"}
    columns = [
        _plain(field, cells, field.name in categorical)
        for field, cells in zip(table.schema, table.itercolumns(), strict=True)
    ]
    return pa.table(columns, names=table.column_names, metadata=table.schema.metadata)


def _plain(field: pa.Field, cells: Cells, is_categorical: bool) -> Cells:
    kind, notes = field.type, field.metadata or {}
    if isinstance(kind, pa.BaseExtensionType):
        cells = cells.cast(kind.storage_type)
    if hasattr(kind, "freq"):
        return _period_starts(cells, kind.freq)
    if notes.get(b"ARROW:extension:name") == b"pandas.period":  # where pandas is not loaded
        return _period_starts(cells, json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    if pa.types.is_string_view(kind):
        return cells.cast(pa.large_string())
    if pa.types.is_dictionary(kind):
        is_view = pa.types.is_string_view(kind.value_type)
        return cells.cast(pa.dictionary(pa.int32(), pa.large_string())) if is_view else cells
    return pc.dictionary_encode(cells) if is_categorical else cells


def _period_starts(ordinals: Cells, frequency: str) -> Cells:
    """pandas counts periods from 1970. Weeks, business days and fiscal years come out roughly."""
    unit = frequency.partition("-")[0].lstrip("0123456789")
    counts = pc.fill_null(ordinals, 0).to_numpy()
    if unit[0] in _MONTHS_IN_PERIOD:
        starts = (counts * _MONTHS_IN_PERIOD[unit[0]]).astype("M8[M]").astype("M8[D]")
    elif unit in ("W", "B", "D"):
        starts = (counts * {"W": 7, "B": 1.4, "D": 1}[unit]).astype(np.int64).astype("M8[D]")
    else:
        starts = counts.astype("M8[m]" if unit == "min" else f"M8[{unit}]").astype("M8[us]")
    return pa.chunked_array([pa.array(starts, mask=ordinals.is_null().to_numpy())])


def index_names(table: pa.Table) -> list[str]:
    """The columns that were a pandas index."""
    declared = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in declared if isinstance(name, str)]


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_list(kind: pa.DataType) -> bool:
    tests = pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list
    return any(test(kind) for test in tests)


def to_numpy(cells: Cells) -> NDArray[Any]:
    """Numbers, with NaN for null; copied only if they are in several chunks or have nulls."""
    if cells.null_count or not len(cells) or pa.types.is_boolean(cells.type):
        return np.asarray(cells.to_numpy(zero_copy_only=False))
    # Arrow's own method imports pandas, which takes longer than reading a million rows.
    parts = [np.from_dlpack(chunk) for chunk in getattr(cells, "chunks", [cells])]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def holds_vectors(cells: Cells) -> bool:
    """Lists of floats, or equally long lists of integers: uneven ones are tokens or tags."""
    if not is_list(cells.type):
        return False
    if pa.types.is_floating(cells.type.value_type):
        return True
    is_whole = pa.types.is_integer(cells.type.value_type)
    return (is_whole or pa.types.is_boolean(cells.type.value_type)) and bool(
        pc.count_distinct(pc.list_value_length(cells)).as_py() == 1
    )


def vectors_of(cells: Cells) -> NDArray[Any]:
    lengths = np.nan_to_num(to_numpy(pc.list_value_length(cells))).astype(np.int64)
    width = int(np.bincount(lengths, minlength=2)[1:].argmax()) + 1
    if (lengths != width).any():
        row = int(np.argmax(lengths != width))
        raise InputError(f"has {lengths[row]} values, where most have {width}; drop that row", row)
    return to_numpy(pc.list_flatten(cells)).reshape(len(cells), width)


def as_text(cells: Cells) -> Cells:
    """Any cells as strings. Bytes that are not UTF-8 come as hex digits, and lists as JSON."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return cells if is_text(cells.type) else cells.cast(pa.large_string())
    texts = [
        cell.hex() if isinstance(cell, bytes) else cell and json.dumps(cell, default=str)
        for cell in cells.to_pylist()
    ]
    return pa.chunked_array([pa.array([text or None for text in texts], pa.large_string())])


def texts_of(cells: Cells) -> list[str]:
    return [(cell or "").strip() for cell in as_text(cells).to_pylist()]


def typed_if_exact(cells: Cells) -> Cells:
    """Texts as numbers or dates, if that loses nothing, as it would of 007 or of twenty digits."""
    if not is_text(cells.type):
        return cells
    filled = pc.if_else(pc.equal(cells, ""), None, cells)
    shapes = [
        (r"^(0|-?[1-9]\d{0,17})$", pa.int64()),
        (r"^-?((0|[1-9]\d{0,14})(\.\d+)?|\d(\.\d+)?e[-+]\d\d)$", pa.float64()),
        (r"^\d{4}-\d\d-\d\d$", pa.date32()),
    ]
    for shape, kind in shapes:
        if pc.all(pc.match_substring_regex(filled, shape)).as_py():
            with suppress(pa.ArrowInvalid):
                return filled.cast(kind)
    return cells
