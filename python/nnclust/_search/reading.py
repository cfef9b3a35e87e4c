"""Decides, once for each call, what the rows are and which metric compares them."""

from typing import TYPE_CHECKING, Any, NamedTuple

from .._chem.molecules import fingerprint_all
from .._data.names import is_table
from .._data.packed_bits import PackedBits
from .._data.rdkit import rdkit_kind, read_vectors
from .._options import Metric
from .._threads import thread_count

if TYPE_CHECKING:
    from .._table.encoding import Encoding


class Input(NamedTuple):
    rows: Any
    metric: Metric  # None if it is Euclidean only by default
    encoding: Encoding | None = None  # of a table
    is_segmented: bool = False  # whether auto_cluster is to find a few round segments


def read_input(
    X: Any, metric: Metric, has_distance: bool = False, n_jobs: int | None = -1
) -> Input:
    """`has_distance` says that the call names a distance, which is in the data's own units."""
    if isinstance(X, Input):
        return X
    if callable(metric):
        return Input(X, metric)
    encoding = None
    if is_table(X) or is_mixed(metric):
        from .._table.frames import read_frame

        metric = "mixed" if is_mixed(metric) else metric
        X, encoding = read_frame(X, metric, has_distance, thread_count(n_jobs))
        if metric == "mixed" or (encoding and encoding.is_mixed):
            metric = "euclidean"
    elif _is_list_column(X):
        from .._table.frames import read_list_column

        X = read_list_column(X)
    suited = "tanimoto" if isinstance(X, PackedBits) else None
    if kind := rdkit_kind(X):
        is_vector = kind.__name__.endswith("Vect")
        X, suited = read_vectors(X, kind) if is_vector else (fingerprint_all(X), "tanimoto")
    return Input(
        X, suited if metric is None else metric, encoding, bool(encoding and encoding.is_segmented)
    )


def is_mixed(metric: Metric) -> bool:
    return isinstance(metric, str) and metric.lower() == "mixed"


def _is_list_column(X: Any) -> bool:
    if not (hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__")) or not len(X):
        return False
    first = next(iter(X))
    return hasattr(first, "__len__") and not (isinstance(first, str | bytes) or rdkit_kind([first]))
