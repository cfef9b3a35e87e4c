"""What a report is about, from whatever users pass."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._chem.molecules import Molecules
from .._data.names import is_table
from .._data.rdkit import rdkit_kind
from .._explain.plane import Plane, embedded, own_plane
from .._options import ApproximateOptions
from .._search.reading import Input, read_input


@dataclass
class Subject:
    """The rows, their clusters, and all else that is known of them."""

    data: Input
    labels: Any
    table: Any = None
    plane: Plane | None = None  # unless it is to be laid out
    support: Any = None  # in order of label
    levels: Any = None
    file_rows: Any = None  # each row's number, if some of a file's were left out
    notes: list[str] = field(default_factory=list)


def subject_of(
    X: Any, labels: Any, table: Any, embedding: Any, options: ApproximateOptions
) -> Subject:
    """An estimator in place of the labels sets the metric in `options`, unless that has one."""
    support, levels, has_distance = None, None, options.max_distance is not None
    if hasattr(model := labels, "fit"):
        if not hasattr(model, "labels_"):
            raise ValueError("the estimator is not fitted; call fit first, or pass labels")
        labels, levels = model.labels_, getattr(model, "levels_", None)
        if hasattr(model, "support_"):
            support = model.support_[np.unique(labels[labels >= 0])]
        if options.metric is None and hasattr(model, "_has_distance"):
            options.metric, options.p, has_distance = model.metric, model.p, model._has_distance
    if table is None and _describes_itself(X):
        table = X
    if hasattr(X, "obsm"):
        if "X_pca" not in X.obsm:
            raise ValueError(
                "the AnnData has no X_pca; pass the rows to compare as X, and it as table"
            )
        X, embedding = X.obsm["X_pca"], X.obsm.get("X_umap") if embedding is None else embedding
    data = read_input(X, options.metric, has_distance, options.n_jobs)
    plane = own_plane(data) if embedding is None else embedded(embedding, len(labels))
    return Subject(data, labels, table, plane, support, levels)


def _describes_itself(X: Any) -> bool:
    if isinstance(X, Molecules):
        return X.smiles is not None
    return is_table(X) or hasattr(X, "obsm") or hasattr(rdkit_kind(X), "GetNumAtoms")
