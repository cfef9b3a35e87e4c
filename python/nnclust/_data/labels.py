"""Labels of any type."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import as_array, is_missing


def number_labels(
    labels: ArrayLike, keeps_negatives: bool = False
) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Returns a number for each row, and the sorted distinct labels that those numbers index.

    Missing values get -1, and so do negative labels unless `keeps_negatives` is set.
    """
    values = _as_cells(labels)
    if values.ndim != 1:
        raise ValueError(f"labels must be 1-D, one for each row, but have shape {values.shape}")
    places = np.full(len(values), -1, np.int32)
    if values.dtype.kind != "O":
        has_negatives = values.dtype.kind in "if" and not keeps_negatives
        is_label = values >= 0 if has_negatives else values == values
        distinct, places[is_label] = np.unique(values[is_label], return_inverse=True)
        return places, distinct
    found = [label for label in set(values) if _is_label(label, keeps_negatives)]
    found.sort(key=lambda label: (str(type(label)), label))
    place_of = {label: place for place, label in enumerate(found)}
    places[:] = [place_of.get(label, -1) for label in values]
    return places, np.fromiter(found, object)


def _as_cells(labels: Any) -> NDArray[Any]:
    """Python objects, wherever one NumPy type would change the labels.

    It would turn numbers among text into text, integers beside nulls into floats, and the nulls of
    an Arrow dictionary into labels.
    """
    if hasattr(labels, "null_count"):  # Arrow's is a number, and Polars' a method
        if labels.null_count() if callable(labels.null_count) else labels.null_count:
            return np.fromiter(
                labels.to_list() if hasattr(labels, "to_list") else labels.to_pylist(), object
            )
    elif hasattr(labels, "isna") and labels.ndim == 1 and labels.isna().any():
        return np.asarray(labels.astype(object))
    if isinstance(labels, list | tuple) and len(set(map(type, labels))) > 1:
        return np.fromiter(labels, object)
    cells = as_array(labels)
    return cells.astype(object) if cells.dtype.kind == "T" else cells


def _is_label(value: Any, keeps_negatives: bool) -> bool:
    if isinstance(value, numbers.Real):
        return float(value) >= (-np.inf if keeps_negatives else 0)
    return not is_missing(value)
