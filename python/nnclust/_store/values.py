"""Values as JSON and arrays. An object of one key is a tagged value, whose tag is listed here."""

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from .._chem.molecules import Molecules
from .._cluster.hierarchy import Hierarchy
from .._data.arrays import is_sparse, rebuilt
from .._data.joining import RowCount
from .._data.packed_bits import OrderedBits, PackedBits
from .._search.graph import Graph
from .._search.neighbors import Neighbors
from .archive import Arrays

_MOLECULE_PARTS = "names", "lines", "unparsed", "smiles", "keep_salts"


class Packer:
    def __init__(self) -> None:
        self.arrays: Arrays = {}

    def __call__(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, RowCount):
            return {"row_count": int(value)}
        if (
            value is None
            or isinstance(value, str | int)
            or (isinstance(value, float) and math.isfinite(value))
        ):
            return value
        if isinstance(value, list):
            return list(map(self, value))
        tag, parts = self._tagged(value)
        return {tag: parts}

    def _tagged(self, value: Any) -> tuple[str, Any]:
        match value:
            case np.ndarray() if value.dtype.kind in "OT":
                return "objects", self(value.tolist())
            case np.ndarray():
                return "array", [
                    self._add(_narrowed(value)),
                    value.dtype.str if value.dtype.kind in "iu" else None,
                ]
            case float():
                return "float", str(value)
            case bytes():
                return "bytes", value.hex()
            case tuple() | set() | frozenset():
                return type(value).__name__ if isinstance(
                    value, set | frozenset
                ) else "tuple", self(list(value))
            case dict():
                return "dict", [[self(key), self(own)] for key, own in value.items()]
            case Molecules():
                return "Molecules", self(
                    {"bits": _bits_of(value)}
                    | {name: getattr(value, name) for name in _MOLECULE_PARTS}
                )
            case OrderedBits():
                return "fingerprints", self(_bits_of(value))
            case PackedBits():
                return "PackedBits", self(np.asarray(value.rows))
            case Neighbors():
                return "Neighbors", self(value.__getstate__())
            case Hierarchy():
                return "Hierarchy", self(
                    {one.name: getattr(value, one.name) for one in fields(value)}
                )
        if is_sparse(value):
            rows = rebuilt(value).tocsr()
            return "sparse", self([rows.data, rows.indices, rows.indptr, rows.shape])
        raise TypeError(
            f"a {type(value).__name__} cannot be saved as plain data; pickle can keep it"
        )

    def _add(self, array: Any) -> str:
        """Labels often stand twice, and are stored once."""
        for name, other in self.arrays.items():
            if array.ndim == 1 and array.dtype == other.dtype and np.array_equal(array, other):
                return name
        name = str(len(self.arrays))
        self.arrays[name] = array
        return name


def _bits_of(bits: OrderedBits) -> list[Any]:
    return [bits.rows, bits.shape[1], bits.radius, bits.chirality]


def _narrowed(array: Any) -> Any:
    if array.dtype.kind != "i" or not array.size:
        return array
    return array.astype(
        np.min_scalar_type(min(int(array.min()), -int(array.max()) - 1)), copy=False
    )


def unpack(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [unpack(one, arrays) for one in value]
    if not isinstance(value, dict):
        return value
    [(tag, parts)] = value.items()
    if tag == "array":
        name, dtype = parts
        return (
            arrays[name] if dtype is None else arrays[name].astype(_INTEGERS[dtype[1:]], copy=False)
        )
    return _READERS[tag](unpack(parts, arrays))


def _fingerprints(parts: list[Any]) -> OrderedBits:
    bits = OrderedBits(parts[0], int(parts[1]))
    bits.radius, bits.chirality = parts[2:]
    if -(-bits.shape[1] // 8) != bits.rows.shape[1]:
        raise ValueError("the fingerprints are not as long as they claim")
    return bits


def _molecules(parts: dict[str, Any]) -> Molecules:
    bits = _fingerprints(parts["bits"])
    found = Molecules(
        bits,
        parts["names"],
        parts["lines"],
        parts["unparsed"],
        bits.radius,
        bits.chirality,
        parts["smiles"],
        parts["keep_salts"],
    )
    if any(
        own is not None and own.shape != (len(bits),)
        for own in (found.names, found.lines, found.smiles)
    ):
        raise ValueError("the molecules' names do not fit their fingerprints")
    return found


def _sparse(parts: list[Any]) -> Any:
    from scipy.sparse import csr_array

    matrix = csr_array(tuple(parts[:3]), parts[3])
    matrix.check_format()
    return matrix


_INTEGERS = {f"{kind}{size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)}
# The core checks every index of lists and trees each time that it is given them.
_READERS: dict[str, Callable[[Any], Any]] = {
    "row_count": RowCount,
    "objects": lambda items: np.fromiter(items, object, len(items)),
    "float": float,
    "bytes": bytes.fromhex,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "sparse": _sparse,
    "PackedBits": PackedBits,
    "fingerprints": _fingerprints,
    "Molecules": _molecules,
    "Neighbors": lambda parts: Neighbors._of(Graph(**parts)),
    "Hierarchy": lambda parts: Hierarchy(**parts),
}
