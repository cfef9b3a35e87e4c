"""The methods as scikit-learn estimators."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._search.base_estimator import ClusterMixin, MetricEstimator, NotFittedError, check_is_fitted
from .._search.call import Labels, metric_name
from .auto import AutoClusterMethod, membership
from .butina import ButinaMethod
from .chameleon import ChameleonMethod
from .dbscan import DBSCANMethod
from .fixed_diameter import FixedDiameterMethod
from .jarvis_patrick import JarvisPatrickMethod
from .leiden import LeidenMethod
from .method import Fit, Method
from .snn_density import SNNDensityMethod


class _Clusterer(Method, ClusterMixin, MetricEstimator):  # type: ignore[misc]
    labels_: Labels

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of X into ``labels_``. `y` is ignored.

        ``metric_`` is the metric that was used. For a table, ``columns_`` says how each column was
        used, or why it was left out.
        """
        return self._fit_and_keep(X)

    def predict(self, X: Any) -> Labels:
        """Label new rows without changing the fitted clusters; -1 for a row that joins none.

        A row that equals a fitted row gets its label. After a fit on distances, X holds each new
        row's distances to the fitted ones; after one on `Neighbors`, it is lists of queries.
        """
        check_is_fitted(self, "labels_")
        if not hasattr(self, "_predictor"):
            raise NotFittedError("this estimator was stored without its data; fit it again")
        X = self._read_queries(X, self._predictor.targets)
        return self._predictor.predict(X, self.n_jobs, self.progress)

    def _fit_and_keep(self, X: Any, *arguments: Any) -> Self:
        data = self._read_data(X, self._has_distance)
        fit, self._predictor = self._fit_to_predict(data, *arguments)
        self.labels_ = fit.labels
        self.metric_ = data.metric if callable(data.metric) else metric_name(data.metric)
        if data.encoding and data.encoding.is_mixed:
            self.metric_ = "mixed"
        for name, value in fit.found.items():
            setattr(self, f"{name}_", value)
        return self


class _WeightedClusterer(_Clusterer):
    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X into ``labels_``, weighted as by the function. `y` is ignored."""
        return self._fit_and_keep(X, sample_weight)


class JarvisPatrick(JarvisPatrickMethod, _Clusterer):
    """`nnclust.jarvis_patrick` as an estimator, with the same parameters.

    ``k_`` and ``kt_`` are the values that were used, given or chosen.
    """


class SNNDensity(SNNDensityMethod, _Clusterer):
    """`nnclust.snn_density` as an estimator, with the same parameters.

    ``k_``, ``eps_`` and ``min_pts_`` are the values that were used, given or chosen.
    """


class FixedDiameter(FixedDiameterMethod, _Clusterer):
    """`nnclust.fixed_diameter` as an estimator. The default diameter suits standardised data."""

    _takes_lists = False


class Chameleon(ChameleonMethod, _Clusterer):
    """`nnclust.chameleon` as an estimator, with the same parameters."""


class AutoCluster(AutoClusterMethod, _WeightedClusterer):
    """`nnclust.auto_cluster` as an estimator, with the same parameters.

    Attributes
    ----------
    support_
        For each cluster, from 0 to 1: how well it would come back in a random 90% of the rows.
    levels_
        Up to eight nested clusterings, coarse to fine, as labels of shape (levels, rows). One of
        them is ``labels_``, with clusters for any noise too.
    tree_
        A structured array with a row for each cluster of each level: ``level``, ``cluster``,
        ``parent`` (a cluster of the level before, or -1), ``size`` and ``support``.
    probabilities_
        Each row's `membership` of its cluster.
    """

    def _fit(
        self, X: Any, sample_weight: ArrayLike | None = None, wants_levels: bool = True
    ) -> Fit:
        self.__dict__.pop("probabilities_", None)
        return super()._fit(X, sample_weight, wants_levels)

    @cached_property
    def probabilities_(self) -> NDArray[np.float64]:
        """Segments need no search of all the rows, so theirs waits until it is asked for."""
        rows = self._predictor.targets.rows
        return membership(rows, self.labels_, recall=self.recall, n_jobs=self.n_jobs)


class Leiden(LeidenMethod, _WeightedClusterer):
    """`nnclust.leiden` as an estimator, with the same parameters.

    ``support_`` says how well each community would come back in a random 90% of the rows.
    """


class Butina(ButinaMethod, _WeightedClusterer):
    """`nnclust.butina` as an estimator. The default distance suits fingerprints.

    ``centroids_`` holds the row of each cluster's centroid, by label.
    """


class DBSCAN(DBSCANMethod, _WeightedClusterer):
    """`nnclust.dbscan` as an estimator. The default `eps` is scikit-learn's.

    ``core_sample_indices_`` holds the core rows.
    """
