"""Fingerprints."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import as_array, require_2d


class PackedBits:
    """Marks rows of bytes as fingerprints, 8 bits to a byte, which are compared by Tanimoto.

    `rows` is a 2-D uint8 array such as ``numpy.packbits(bits, axis=1)`` gives, in either bit
    order. It is not copied. For `nnclust.dask` it is a Dask array.
    """

    def __init__(self, rows: ArrayLike) -> None:
        array: Any = rows if hasattr(rows, "dask") else as_array(rows)
        require_2d(array.shape, "rows")
        if array.dtype != np.uint8:
            raise TypeError(
                f"PackedBits takes uint8, not {array.dtype}; pack 0/1 values with "
                "numpy.packbits(bits, axis=1), or view wider words with rows.view(numpy.uint8)"
            )
        self.rows: NDArray[np.uint8] = array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, selection: Any) -> PackedBits:
        """The fingerprints that a slice, a mask or an array of indices selects."""
        return PackedBits(np.atleast_2d(self.rows[selection]))

    def __repr__(self) -> str:
        return f"PackedBits({len(self)} fingerprints of {8 * self.rows.shape[1]} bits)"


class OrderedBits(PackedBits):
    """Packed as ``numpy.packbits`` does by default, so they can also stand for rows of 0 and 1."""

    ndim = 2
    radius: int | None = None  # of Morgan fingerprints, if it is known
    chirality = False

    def __init__(self, rows: ArrayLike, bits: int) -> None:
        super().__init__(rows)
        self.shape = len(self), bits

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(np.unpackbits(self.rows, axis=1, count=self.shape[1]), dtype)


def require_same_kind(a: object, b: object) -> None:
    """Of Morgan fingerprints, as far as it is known how they were made."""
    if not (isinstance(a, OrderedBits) and isinstance(b, OrderedBits)):
        return
    if None not in (a.radius, b.radius) and a.radius != b.radius:
        raise ValueError(
            f"fingerprints of radius {a.radius} and of radius {b.radius} cannot be compared; "
            "read both with the same radius"
        )
    if None not in (a.radius, b.radius) and a.chirality != b.chirality:
        raise ValueError(
            "fingerprints with and without chirality cannot be compared; read both alike"
        )


def has_unknown_bit_order(X: object) -> bool:
    """Whether these are fingerprints that a user packed, which cannot be unpacked to columns."""
    return isinstance(X, PackedBits) and not isinstance(X, OrderedBits)
