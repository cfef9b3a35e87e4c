"""Clustering with nothing to tune, and how firmly each row belongs."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.arrays import as_weights
from .._data.labels import number_labels
from .._options import (
    ApproximateOptions,
    CopyKeywords,
    CopyOptions,
    ListKeywords,
    shows_options,
)
from .._parameters import flag, whole, whole_or_none
from .._search.call import Labels, prepared
from .._search.reading import read_input
from .method import Fit, Method, vote


@dataclass(eq=False, repr=False)
class AutoClusterMethod(Method, ApproximateOptions, CopyOptions):
    n_clusters: int | None = None
    noise: bool = False
    min_cluster_size: int = 1

    def _fit(
        self, X: Any, sample_weight: ArrayLike | None = None, wants_levels: bool = False
    ) -> Fit:
        count, noise = whole_or_none("n_clusters", self.n_clusters), flag("noise", self.noise)
        size, weights = whole("min_cluster_size", self.min_cluster_size), as_weights(sample_weight)
        data = read_input(X, self.metric, self._has_distance, self.n_jobs)
        table = data.rows if data.is_segmented and not self._has_distance else None
        with prepared(data, self) as (source, options):
            labels, noise_test, found = _core.auto_cluster(
                source, count, noise, size, weights, table, wants_levels, options
            )
        return Fit(
            labels,
            vote(weights, noise_test if noise else None),
            found,
            None if noise else noise_test,
        )


@shows_options(AutoClusterMethod)
def auto_cluster(
    X: Any,
    n_clusters: int | None = None,
    noise: bool = False,
    min_cluster_size: int = 1,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """Find the clusters with nothing to tune, or exactly `n_clusters` of them.

    A table with categories, or a small one, gets a few round segments under the mixed metric.
    From `Neighbors` it uses up to 20 neighbours of each row. See `knn` for `X` and the options
    from `metric` on.

    Parameters
    ----------
    n_clusters
        By default it is found from the data.
    noise
        Label -1 the rows whose `membership` would be below 0.25. Otherwise every row gets a
        cluster.
    min_cluster_size
        Smaller clusters merge into a neighbouring one or, with `noise` and no `n_clusters`,
        become noise.
    sample_weight
        A row of whole weight w counts as w copies of it. A row of weight 0 is left out, as -1.
    """
    method = AutoClusterMethod(n_clusters, noise, min_cluster_size, **options)
    return method._fit(X, sample_weight).labels


@shows_options(ApproximateOptions)
def auto_levels(X: Any, **options: Unpack[ListKeywords]) -> Labels:
    """Up to eight clusterings, coarse to fine, as labels of shape (levels, rows).

    Each level splits the clusters of the one before it, and ``auto_cluster(X)`` is one of them.
    See `knn` for the parameters.
    """
    method = AutoClusterMethod(**vars(ApproximateOptions(**options)))
    levels: Labels = method._fit(X, wants_levels=True).found["levels"]
    return levels


@shows_options(ApproximateOptions)
def membership(X: Any, labels: ArrayLike, **options: Unpack[ListKeywords]) -> NDArray[np.float64]:
    """How firmly each row belongs to its cluster, from 0 to 1.

    It is high deep inside the cluster, low on a border or far from everything, and 0 for noise.
    `labels` may be of any type, from any method; negative numbers and missing values are noise.
    See `knn` for the other parameters.
    """
    numbers, _ = number_labels(labels)
    with prepared(X, ApproximateOptions(**options)) as (source, common):
        return _core.membership(source, numbers, common)
