"""The neighbour search as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from .. import _core
from .._data.joining import RowCount
from .._errors import InputError
from .._options import Metric, Recall
from .._parameters import whole
from .base_estimator import (
    ClassNamePrefixFeaturesOutMixin,
    MetricEstimator,
    TransformerMixin,
    check_is_fitted,
)
from .call import metric_name
from .index import Index
from .knn import knn
from .neighbors import Neighbors
from .parts import Part
from .targets import Targets, comes_as_distances

type Lists = tuple[NDArray[np.float64], NDArray[np.int32]]  # in scikit-learn's order


@dataclass(eq=False, repr=False)
class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MetricEstimator):  # type: ignore[misc]
    """A drop-in for scikit-learn's, which scanpy and the precomputed estimators take.

    As there, a row is its own first neighbour, and ``mode="distance"`` stores one entry more than
    `n_neighbors`. `algorithm` and `leaf_size` have no effect. See `nnclust.knn` for `metric`, `p`,
    `n_jobs` and `recall`.
    """

    n_neighbors: int = 15
    _: KW_ONLY
    mode: str = "distance"
    algorithm: str = "auto"
    leaf_size: int = 30
    metric: Metric = None
    p: float | None = 2
    metric_params: dict[str, Any] | None = None
    recall: Recall = None
    n_jobs: int | None = -1

    def fit(self, X: Any, y: object = None) -> KNeighborsTransformer:
        """Keep a copy of X, which is indexed at the first `transform`. `y` is ignored."""
        self._fit(X)
        return self

    def transform(self, X: Any) -> csr_matrix:
        """A row for each row of X and a column for each fitted row, stored nearest first."""
        return self.kneighbors_graph(X, self._width(), self.mode)

    def fit_transform(self, X: Any, y: object = None) -> csr_matrix:
        """As `fit` and then `transform`, but each pair is measured once."""
        X, width = self._fit(X), self._width()
        distances, indices = self._own_lists(X, width - 1)
        itself = np.arange(len(indices), dtype=np.int32)
        return self._graph(
            (np.c_[np.zeros(len(itself)), distances], np.c_[itself, indices]), self.mode
        )

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Distances and indices. Without X, each fitted row's nearest other rows."""
        check_is_fitted(self)
        k = whole("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        if X is None:
            lists = self._own_lists(self._index._targets.rows, k)
        else:
            self._require_rows(k)
            X = self._read_queries(X, self._index._targets)
            lists = _filled(self._index.knn(X, k), has_own_rows=False)
        return lists if return_distance else lists[1]

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> csr_matrix:
        """`kneighbors` as a sparse matrix of ones, or of distances."""
        return self._graph(self.kneighbors(X, n_neighbors), _checked(mode))

    def _fit(self, X: Any) -> Any:
        self._width()  # checks n_neighbors and mode
        data = self._read_data(X, has_distance=True)  # scikit-learn's never rescales
        X, metric = data.rows, data.metric
        others = dict(self.metric_params or {})
        p = others.pop("p", self.p)
        if others:
            raise ValueError(f"metric_params takes only p, not {', '.join(others)}")
        if metric is None:
            metric = "euclidean" if p == 2 else "minkowski"
        p = p if metric_name(metric) == "minkowski" else None
        data = data._replace(metric=metric)
        if comes_as_distances(X, metric):
            self._keep(Index(data, metric, p=p, n_jobs=self.n_jobs))
        else:  # checked now, but indexed only if there are queries
            part = Part(Targets(data, metric, p, copies=True), self.n_jobs, self.recall)
            _core.check_rows(part.targets.source, part.options)
            self._keep(Index._of(part))
        return X

    def _keep(self, index: Index) -> None:
        self._index, self.effective_metric_ = index, index._targets.metric
        self._search: dict[str, Any] = {
            "metric": index._targets.metric,
            "p": index._targets.p,
            "n_jobs": self.n_jobs,
        }
        self.n_samples_fit_ = self._n_features_out = len(index)

    def _width(self) -> int:
        if whole("n_neighbors", self.n_neighbors) < 1:
            raise InputError(
                f"n_neighbors={self.n_neighbors} is too small; use 1 or more", option="n_neighbors"
            )
        return self.n_neighbors + 1 if _checked(self.mode) == "distance" else self.n_neighbors

    def _require_rows(self, count: int) -> None:
        if count > self.n_samples_fit_:
            raise ValueError(
                f"n_neighbors needs {count} rows, but n_samples={self.n_samples_fit_} were fitted"
            )

    def _own_lists(self, X: Any, k: int) -> Lists:
        self._require_rows(k + 1)
        if isinstance(X, RowCount):
            raise ValueError("precomputed distances are not kept; pass them again as X")
        if k == 0:
            return np.empty((self.n_samples_fit_, 0)), np.empty((self.n_samples_fit_, 0), np.int32)
        return _filled(knn(X, k, recall=self.recall, **self._search), has_own_rows=True)

    def _graph(self, lists: Lists, mode: str) -> csr_matrix:
        distances, indices = lists
        values = distances.ravel() if mode == "distance" else np.ones(indices.size)
        starts = np.arange(0, indices.size + 1, indices.shape[1])
        return csr_matrix((values, indices.ravel(), starts), (len(indices), self.n_samples_fit_))


def _checked(mode: str) -> str:
    if mode not in ("distance", "connectivity"):
        raise InputError(
            f"mode={mode!r} is unknown; use one of: distance, connectivity", option="mode"
        )
    return mode


def _filled(found: Neighbors, has_own_rows: bool) -> Lists:
    """Pads short lists with unlisted rows at distance 1, since scikit-learn needs full ones.

    Under cosine, Tanimoto and the like, rows with nothing in common are at 1 and are not listed.
    """
    distances, indices = found.distances, found.indices
    has_strangers = _core.is_squared(found.metric or "euclidean")
    if distances is None or (indices[:, -1].min(initial=0) < 0 and not has_strangers):
        raise ValueError("some rows have too few distances for n_neighbors; pass the data")
    for row in np.flatnonzero(indices[:, -1] < 0):
        taken = {*indices[row].tolist(), row if has_own_rows else -1}
        gaps = indices[row] < 0
        unlisted = [other for other in range(found.k + 1) if other not in taken]
        indices[row, gaps] = unlisted[: gaps.sum()]
        distances[row, gaps] = 1
        order = np.argsort(distances[row], kind="stable")
        distances[row], indices[row] = distances[row, order], indices[row, order]
    return distances, indices
