"""The methods as scikit-learn estimators."""

from typing import Any, Self

from numpy.typing import ArrayLike

from .._search.base_estimator import ClusterMixin, MetricEstimator, NotFittedError, check_is_fitted
from .models import (
    AutoClusterModel,
    ButinaModel,
    ChameleonModel,
    DBSCANModel,
    FixedDiameterModel,
    JarvisPatrickModel,
    LeidenModel,
    Model,
    SNNDensityModel,
)
from .predictor import Predictor


class _Clusterer(Model, ClusterMixin, MetricEstimator):  # type: ignore[misc]
    _read_queries = MetricEstimator._read_queries

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of X into ``labels_``. `y` is ignored.

        ``metric_`` is the metric that was used. For a table, ``columns_`` says how each column was
        used, or why it was left out.
        """
        return self._fit_and_keep(X)

    def _fitted(self) -> Predictor:
        check_is_fitted(self, "labels_")
        if not hasattr(self, "_predictor"):
            raise NotFittedError("this estimator was stored without its data; fit it again")
        return self._predictor

    def _fit_and_keep(self, X: Any, *arguments: Any) -> Self:
        data = self._read_data(X, self._has_distance)
        return self._keep(data, *self._fit_to_predict(data, *arguments))


class _WeightedClusterer(_Clusterer):
    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X into ``labels_``, weighted as by the function. `y` is ignored."""
        return self._fit_and_keep(X, sample_weight)


class JarvisPatrick(JarvisPatrickModel, _Clusterer):
    """`nnclust.jarvis_patrick` as an estimator, with the same parameters.

    ``k_`` and ``kt_`` are the values that were used, given or chosen.
    """


class SNNDensity(SNNDensityModel, _Clusterer):
    """`nnclust.snn_density` as an estimator, with the same parameters.

    ``k_``, ``eps_`` and ``min_pts_`` are the values that were used, given or chosen.
    """


class FixedDiameter(FixedDiameterModel, _Clusterer):
    """`nnclust.fixed_diameter` as an estimator. The default diameter suits standardised data."""

    _takes_lists = False


class Chameleon(ChameleonModel, _Clusterer):
    """`nnclust.chameleon` as an estimator, with the same parameters."""


class AutoCluster(AutoClusterModel, _WeightedClusterer):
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


class Leiden(LeidenModel, _WeightedClusterer):
    """`nnclust.leiden` as an estimator, with the same parameters.

    ``support_`` says how well each community would come back in a random 90% of the rows.
    """


class Butina(ButinaModel, _WeightedClusterer):
    """`nnclust.butina` as an estimator. The default distance suits fingerprints.

    ``centroids_`` holds the row of each cluster's centroid, by label.
    """


class DBSCAN(DBSCANModel, _WeightedClusterer):
    """`nnclust.dbscan` as an estimator. The default `eps` is scikit-learn's.

    ``core_sample_indices_`` holds the core rows.
    """
