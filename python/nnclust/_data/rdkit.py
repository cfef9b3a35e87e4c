"""Sequences of RDKit's fingerprint objects. RDKit itself is never imported."""

from itertools import chain
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputTypeError
from .packed_bits import OrderedBits


def rdkit_kind(X: Any) -> type | None:
    """The class of the items, if they are RDKit's."""
    if not (isinstance(X, list | tuple) or (getattr(X, "ndim", 0) == 1 and hasattr(X, "__iter__"))):
        return None
    kind = type(next((item for item in X if item is not None), None))
    return kind if kind.__module__.startswith("rdkit.") else None


def read_vectors(X: Any, kind: Any) -> tuple[Any, str]:
    """As packed bits or a sparse matrix, with the metric that suits them."""
    vectors = list(X)
    if set(map(type, vectors)) != {kind}:
        row = next(row for row, vector in enumerate(vectors) if type(vector) is not kind)
        raise InputTypeError(
            f"is {vectors[row]!r} among {kind.__name__}s; fill or drop that row", row
        )
    if kind.__name__ == "ExplicitBitVect":
        bits = vectors[0].GetNumBits()
        packed = _core.pack_rdkit_bits(list(map(kind.ToBinary, vectors)), bits)
        return OrderedBits(packed, bits), "tanimoto"
    if kind.__name__ == "SparseBitVect":
        rows = [{bit % 2**32: 1 for bit in vector.GetOnBits()} for vector in vectors]
        return _sparse(rows, {vector.GetNumBits() for vector in vectors}), "tanimoto"
    rows = [vector.GetNonzeroElements() for vector in vectors]
    return _sparse(rows, {vector.GetLength() for vector in vectors}), "minmax"


def _sparse(rows: list[dict[int, int]], lengths: set[int]) -> Any:
    from scipy.sparse import csr_array

    if len(lengths) > 1:
        raise ValueError(f"the fingerprints differ in length: {min(lengths)} and {max(lengths)}")
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int64, starts[-1])
    counts = np.fromiter(chain.from_iterable(map(dict.values, rows)), float, starts[-1])
    return csr_array((counts, columns, starts), shape=(len(rows), min(lengths.pop(), 2**63 - 1)))
