"""The methods as scikit-learn estimators."""

import copy
from typing import Any, Self

from numpy.typing import ArrayLike

from .._search.base_estimator import ClusterMixin, MetricEstimator, NotFittedError, check_is_fitted
from .._search.call import Labels, with_metric
from .auto import AutoClusterMethod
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
        """Cluster the rows of X into ``labels_``. `y` is ignored."""
        return self._fit_and_keep(X)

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

    def _fit_and_keep(self, X: Any, *arguments: Any) -> Self:
        method = copy.copy(self)
        X, method.metric = with_metric(X, self.metric)
        fit, self._predictor = method._fit_to_predict(self._validate(X), *arguments)
        self.labels_ = fit.labels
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
        return super()._fit(X, sample_weight, wants_levels)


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
