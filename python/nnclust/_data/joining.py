"""Rows of any kind, joined and selected."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import is_sparse
from .packed_bits import OrderedBits, PackedBits


class RowCount(int):
    """Stands in for the data where queries come as distances, so only its length matters."""


def joined(first: Any, second: Any) -> Any:
    """As the kind of the first. `Targets.as_rows` has made the second fit it."""
    if isinstance(first, list):
        return [*first, *second]
    if is_sparse(first):
        from scipy.sparse import vstack

        return vstack([first, second], "csr")
    if not isinstance(first, PackedBits):
        return np.concatenate([first, second])
    if type(first) is type(second) and hasattr(first, "__add__"):
        return first + second
    rows = (
        second.rows
        if isinstance(second, PackedBits)
        else np.packbits(np.asarray(second) != 0, axis=1)
    )
    if rows.shape[1] != first.rows.shape[1]:
        raise ValueError(
            f"the new rows have {rows.shape[1]} bytes, but the data has {first.rows.shape[1]}"
        )
    return _like(first, np.concatenate([first.rows, rows]))


def selected(rows: Any, places: NDArray[np.intp]) -> Any:
    if isinstance(rows, list):
        return [rows[place] for place in places.tolist()]
    if type(rows) is OrderedBits:
        return _like(rows, rows.rows[places])
    if isinstance(rows, PackedBits):
        return rows[places]
    return (rows.tocsr() if is_sparse(rows) else np.asarray(rows))[places]


def row_count(rows: Any) -> int:
    if isinstance(rows, RowCount):
        return rows
    return int(rows.shape[0]) if is_sparse(rows) else len(rows)


def _like(bits: PackedBits, rows: NDArray[np.uint8]) -> PackedBits:
    if not isinstance(bits, OrderedBits):
        return PackedBits(rows)
    found = OrderedBits(rows, bits.shape[1])
    found.radius, found.chirality = bits.radius, bits.chirality
    return found
