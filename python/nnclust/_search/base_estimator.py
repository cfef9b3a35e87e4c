"""What every estimator takes from scikit-learn, which is an extra."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

from .._data.arrays import as_floats, as_numbers, is_sparse
from .._data.inputs import column_names, require_latitude_first
from .._data.packed_bits import PackedBits
from .._extras import require
from .._options import Metric
from .call import metric_name
from .neighbors import Neighbors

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

    def _metric_name(self) -> str | None:
        """None for a function, and for an unknown metric, which `fit` reports later."""
        with suppress(TypeError, ValueError):
            return None if callable(self.metric) else metric_name(self.metric)
        return None

    def _validate(self, X: Any, is_fit: bool = True) -> Any:
        if is_fit:  # some inputs return early, and would keep those of an earlier fit
            self.__dict__.pop("n_features_in_", None)
            self.__dict__.pop("feature_names_in_", None)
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
        metric = self._metric_name()
        if metric == "minkowski" and self.p in (None, 2):
            metric = "euclidean"
        tags.input_tags.pairwise = metric == "precomputed"
        tags.input_tags.positive_only = metric in ("precomputed", "tanimoto", "minmax")
        tags.input_tags.sparse = metric in ("euclidean", "cosine", "tanimoto", "minmax") or (
            metric == "precomputed" and self._takes_lists
        )
        return tags
