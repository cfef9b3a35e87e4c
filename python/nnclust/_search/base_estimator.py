"""What every estimator takes from scikit-learn, which is an extra."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .._data.arrays import as_floats, as_numbers, is_sparse
from .._data.names import column_names, require_latitude_first
from .._data.packed_bits import PackedBits
from .._extras import require
from .._options import Metric
from .call import metric_name
from .neighbors import Neighbors
from .reading import Input, is_mixed, read_input
from .targets import Targets

if not TYPE_CHECKING:
    require("sklearn", "sklearn", "an estimator")

from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = [
    "ClassNamePrefixFeaturesOutMixin",
    "ClusterMixin",
    "MetricEstimator",
    "NotFittedError",
    "TransformerMixin",
    "check_is_fitted",
]


class MetricEstimator(BaseEstimator):  # type: ignore[misc]
    """Validates any of our inputs, and tells scikit-learn which its metric takes."""

    _takes_lists: ClassVar[bool] = True
    metric: Metric
    p: float | None
    n_jobs: int | None

    def _metric_name(self) -> str | None:
        """None for a function, and for an unknown metric, which `fit` reports later."""
        with suppress(TypeError, ValueError):
            return None if callable(self.metric) else metric_name(self.metric)
        return None

    def _read_data(self, X: Any, has_distance: bool) -> Input:
        # Some inputs set none of these, and would keep those of an earlier fit.
        for name in ("n_features_in_", "feature_names_in_", "columns_"):
            self.__dict__.pop(name, None)
        data = read_input(X, self.metric, has_distance, self.n_jobs)
        if data.encoding:
            self.columns_ = dict(data.encoding.uses)
        if not data.encoding or data.encoding.is_plain:
            return data._replace(rows=self._validate(data.rows, is_fit=True))
        self.n_features_in_ = len(data.encoding.uses)
        if names := column_names(X):
            self.feature_names_in_ = np.array(names, object)
        return data

    def _read_queries(self, Q: Any, fitted: Targets) -> Any:
        if fitted.encoding or isinstance(Q, Input):
            return Q
        return self._validate(read_input(Q, fitted.metric).rows, is_fit=False)

    def _validate(self, X: Any, is_fit: bool) -> Any:
        if isinstance(X, Neighbors | PackedBits):
            return X
        if callable(self.metric):  # an iterator can be read only once
            return X if hasattr(X, "__len__") else list(X)
        require_latitude_first(column_names(X), self._metric_name())
        if not is_sparse(X):
            cells = as_numbers(X)
            if self._metric_name() == "precomputed" and cells.ndim == 1:
                return cells
            if cells.dtype.kind in "OSU":
                as_floats(cells)  # scikit-learn would read text as numbers
        # The function names the row and column of a bad value, which scikit-learn does not.
        return validate_data(
            self,
            X,
            reset=is_fit,
            accept_sparse=True,
            ensure_all_finite=False,
            ensure_min_samples=int(is_fit),
            dtype=None,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        metric = "mixed" if is_mixed(self.metric) else self._metric_name()
        tags.input_tags.allow_nan = metric == "mixed"
        if metric == "minkowski" and self.p in (None, 2):
            metric = "euclidean"
        tags.input_tags.pairwise = metric == "precomputed"
        tags.input_tags.positive_only = metric in ("precomputed", "tanimoto", "minmax")
        tags.input_tags.sparse = metric in ("euclidean", "cosine", "tanimoto", "minmax") or (
            metric == "precomputed" and self._takes_lists
        )
        return tags
