"""From a file's values to the rows that the library takes."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

from .._data.names import GEOGRAPHIC

_UNSCALABLE = (*GEOGRAPHIC, "tanimoto", "minmax", "precomputed")


def choose_scaling(options: argparse.Namespace, metric: str, X: Any) -> Callable[[Any], Any]:
    """A function that scales rows. It is fitted to X, and applied to --predict's rows too."""
    if not options.standardize:
        return np.radians if options.degrees else lambda rows: rows
    if not isinstance(X, np.ndarray) or metric in _UNSCALABLE:
        raise ValueError(
            "--standardize does not apply to molecules, fingerprints, counts, maps or distances"
        )
    if X.dtype.kind not in "biuf" or not X.size or not np.isfinite(X).all():
        return lambda rows: rows  # for the library to name the cell
    low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    span = np.where(high > low, high - low, 1)  # taken out first, so that no square overflows
    shares = (X - low) / span
    centre = low + span * shares.mean(axis=0)
    spread = np.where(high > low, span * shares.std(axis=0), 1)
    return lambda rows: (rows - centre) / spread
