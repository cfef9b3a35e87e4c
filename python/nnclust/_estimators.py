"""scikit-learn estimators. Each validates, runs its method through `_fitting`, and stores what
that gives."""

import math
from typing import Any, ClassVar, Self

import numpy as np

from . import _auto, _fitting
from ._arrays import is_sparse
from ._base_estimator import ClusterMixin, MetricEstimator, NotFittedError, check_is_fitted
from ._call import Fit, Labels, Metric, Progress, Recall, with_metric
from ._neighbors import Neighbors
from ._parameters import real


class _Clusterer(ClusterMixin, MetricEstimator):  # type: ignore[misc]
    _method: ClassVar[str]
    recall: Recall = None  # for estimators that were pickled before it was a parameter
    n_jobs: int | None
    progress: Progress
    labels_: Labels

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of X into ``labels_``. `y` is ignored."""
        X, metric = with_metric(X, self.metric)
        X = self._validate(X)
        parameters = self._parameters(X) | {"metric": metric}
        X = _fitting.lasting_input(self._method, X, parameters)
        fit = self._fit(X, parameters)
        self._predictor = _fitting.predictor_for(self._method, X, fit, parameters)
        self.labels_ = fit.labels
        for name, value in fit.found.items():
            setattr(self, f"{name}_", value)
        return self

    def predict(self, X: Any) -> Labels:
        """Label new rows without changing the fitted clusters; -1 for a row that joins none.

        A row that equals a fitted row gets its label. After a fit on distances, X holds each new
        row's distances to the fitted ones; after one on `Neighbors`, it is lists of queries.
        """
        check_is_fitted(self, "labels_")
        if not hasattr(self, "_predictor"):
            raise NotFittedError("this estimator was stored without its data; fit it again")
        X, _ = with_metric(X, self.metric)
        return self._predictor.predict(self._validate(X, is_fit=False), self.n_jobs, self.progress)

    def _fit(self, X: Any, parameters: dict[str, Any]) -> Fit:
        return _fitting.fit(self._method, X, parameters)

    def _parameters(self, X: Any) -> dict[str, Any]:
        return dict(self.get_params(deep=False))


class JarvisPatrick(_Clusterer):
    """`nnclust.jarvis_patrick` as an estimator, with the same parameters.

    ``k_`` and ``kt_`` are the values that were used, given or chosen.
    """

    _method = "jarvis_patrick"

    def __init__(
        self,
        k: int | None = None,
        kt: float | None = None,
        pairs: str = "mutual",
        min_cluster_size: int = 1,
        *,
        rescue: bool = False,
        metric: Metric = None,
        p: float | None = None,
        max_distance: float | None = None,
        duplicates: str = "keep",
        recall: Recall = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.k = k
        self.kt = kt
        self.pairs = pairs
        self.min_cluster_size = min_cluster_size
        self.rescue = rescue
        self.metric = metric
        self.p = p
        self.max_distance = max_distance
        self.duplicates = duplicates
        self.recall = recall
        self.n_jobs = n_jobs
        self.progress = progress


class SNNDensity(_Clusterer):
    """`nnclust.snn_density` as an estimator, with the same parameters.

    ``k_``, ``eps_`` and ``min_pts_`` are the values that were used, given or chosen.
    """

    _method = "snn_density"

    def __init__(
        self,
        k: int | None = None,
        eps: float | None = None,
        min_pts: int | None = None,
        border_points: bool = True,
        *,
        metric: Metric = None,
        p: float | None = None,
        max_distance: float | None = None,
        duplicates: str = "keep",
        recall: Recall = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.k = k
        self.eps = eps
        self.min_pts = min_pts
        self.border_points = border_points
        self.metric = metric
        self.p = p
        self.max_distance = max_distance
        self.duplicates = duplicates
        self.recall = recall
        self.n_jobs = n_jobs
        self.progress = progress


class FixedDiameter(_Clusterer):
    """`nnclust.fixed_diameter` as an estimator. The default diameter suits standardised data."""

    _method = "fixed_diameter"
    _takes_lists = False

    def __init__(
        self,
        diameter: float = 2.0,
        random_state: Any = None,
        *,
        metric: Metric = None,
        p: float | None = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.diameter = diameter
        self.random_state = random_state
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs
        self.progress = progress


class Chameleon(_Clusterer):
    """`nnclust.chameleon` as an estimator. By default k is 10, or n - 1 for fewer rows."""

    _method = "chameleon"

    def __init__(
        self,
        n_clusters: int = 2,
        k: int | None = None,
        min_size: float = 0.025,
        alpha: float = 2.0,
        *,
        absorb: float = 0.25,
        metric: Metric = None,
        p: float | None = None,
        max_distance: float | None = None,
        duplicates: str = "keep",
        recall: Recall = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.min_size = min_size
        self.alpha = alpha
        self.absorb = absorb
        self.metric = metric
        self.p = p
        self.max_distance = max_distance
        self.duplicates = duplicates
        self.recall = recall
        self.n_jobs = n_jobs
        self.progress = progress

    def _parameters(self, X: Any) -> dict[str, Any]:
        parameters = super()._parameters(X)
        if self.k is None:
            parameters["k"] = min(10, self._longest_lists(X))
        return parameters

    def _longest_lists(self, X: Any) -> int:
        if self._metric_name() == "precomputed" and is_sparse(X):
            X = Neighbors.from_sparse(X)
        if isinstance(X, Neighbors):
            return X.k
        if self._metric_name() == "precomputed" and np.ndim(X) == 1:
            return math.isqrt(2 * len(X))  # of n (n - 1) / 2 distances
        return int(X.shape[0] if is_sparse(X) else len(X)) - 1


class AutoCluster(_Clusterer):
    """`nnclust.auto_cluster` as an estimator, with the same parameters.

    Attributes
    ----------
    levels_
        What `auto_levels` gives.
    probabilities_
        Each row's `membership` of its cluster.
    """

    _method = "auto_cluster"

    # For estimators that were pickled before these were parameters.
    noise = False
    min_cluster_size = 1

    def __init__(
        self,
        n_clusters: int | None = None,
        noise: bool = False,
        min_cluster_size: int = 1,
        *,
        metric: Metric = None,
        p: float | None = None,
        max_distance: float | None = None,
        duplicates: str = "keep",
        recall: Recall = "auto",
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.noise = noise
        self.min_cluster_size = min_cluster_size
        self.metric = metric
        self.p = p
        self.max_distance = max_distance
        self.duplicates = duplicates
        self.recall = recall
        self.n_jobs = n_jobs
        self.progress = progress

    def _fit(self, X: Any, parameters: dict[str, Any]) -> Fit:
        return _auto.fit_auto_cluster(X, **parameters)


class Leiden(_Clusterer):
    """`nnclust.leiden` as an estimator, with the same parameters."""

    _method = "leiden"

    def __init__(
        self,
        k: int | None = None,
        resolution: float = 0.5,
        *,
        metric: Metric = None,
        p: float | None = None,
        max_distance: float | None = None,
        recall: Recall = "auto",
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.k = k
        self.resolution = resolution
        self.metric = metric
        self.p = p
        self.max_distance = max_distance
        self.recall = recall
        self.n_jobs = n_jobs
        self.progress = progress

    def _parameters(self, X: Any) -> dict[str, Any]:
        # The function also takes several resolutions, but `labels_` has room for one.
        return super()._parameters(X) | {"resolution": real("resolution", self.resolution)}


class Butina(_Clusterer):
    """`nnclust.butina` as an estimator. The default distance suits fingerprints.

    ``centroids_`` holds the row of each cluster's centroid, by label.
    """

    _method = "butina"

    def __init__(
        self,
        max_distance: float = 0.35,
        *,
        metric: Metric = None,
        p: float | None = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.max_distance = max_distance
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs
        self.progress = progress


class DBSCAN(_Clusterer):
    """`nnclust.dbscan` as an estimator. The default `eps` is scikit-learn's.

    ``core_sample_indices_`` holds the core rows.
    """

    _method = "dbscan"

    def __init__(
        self,
        eps: float = 0.5,
        min_pts: int = 5,
        *,
        metric: Metric = None,
        p: float | None = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.eps = eps
        self.min_pts = min_pts
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs
        self.progress = progress
