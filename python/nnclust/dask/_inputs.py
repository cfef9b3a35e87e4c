"""Reads a call's rows and options."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from .._data.inputs import require_metric_for_bits
from .._data.packed_bits import PackedBits
from .._options import ListOptions
from ._chunks import checked_rows, row_chunks
from ._tasks import Settings


def prepare(
    X: Any, given: ListOptions, duplicates: str, method: str = "auto"
) -> tuple[Any, Settings]:
    name = "tanimoto" if given.metric is None and isinstance(X, PackedBits) else given.metric
    settings = Settings.checked(name, given, duplicates, method)
    if isinstance(X, str | os.PathLike):
        from ._parquet import read_features

        X = read_features(Path(X), given.metric is not None or given.max_distance is not None)
    chunks, settings = row_chunks(X, settings)
    if 0 in chunks.shape:  # no chunk would be checked
        checked_rows(np.empty(chunks.shape, chunks.dtype), 0, settings)
    if name is None and settings.max_distance is not None:
        require_metric_for_bits(settings.max_distance, lambda: _holds_bits(chunks))
    return chunks, settings


def _holds_bits(X: Any) -> bool:
    """The first rows spare other data a pass over them all."""
    if X.shape[1] < 2 or X.dtype.kind not in "biuf":
        return False
    return all(((some == 0) | (some == 1)).all() for some in (X[:256], X)) and bool(
        X.any() & ~X.all()
    )
