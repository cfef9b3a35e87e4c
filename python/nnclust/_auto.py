"""Clustering with nothing to tune, and how firmly each row belongs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._call import Fit, Labels, Metric, Progress, Recall, prepared
from ._labels import number_labels
from ._parameters import flag, whole, whole_or_none


def auto_cluster(
    X: Any,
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
) -> Labels:
    """Find the clusters with nothing to tune, or exactly `n_clusters` of them.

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
    """
    own = _checked(n_clusters, noise, min_cluster_size)
    with prepared(X, metric, p, n_jobs, progress, max_distance, duplicates, recall=recall) as (
        source,
        options,
    ):
        return _core.auto_cluster(source, *own, options)


def fit_auto_cluster(
    X: Any, n_clusters: int | None, noise: bool, min_cluster_size: int, **search: Any
) -> Fit:
    """`auto_cluster`, `auto_levels` and `membership`, from one search."""
    own = _checked(n_clusters, noise, min_cluster_size)
    with prepared(X, **search) as (source, options):
        labels, levels, probabilities = _core.auto_fit(source, *own, options)
    return Fit(labels, {"levels": levels, "probabilities": probabilities})


def _checked(
    n_clusters: int | None, noise: bool, min_cluster_size: int
) -> tuple[int | None, bool, int]:
    return (
        whole_or_none("n_clusters", n_clusters),
        flag("noise", noise),
        whole("min_cluster_size", min_cluster_size),
    )


def auto_levels(
    X: Any,
    *,
    metric: Metric = None,
    p: float | None = None,
    max_distance: float | None = None,
    recall: Recall = "auto",
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Labels:
    """Up to eight clusterings, coarse to fine, as labels of shape (levels, rows).

    Each level splits the clusters of the one before it, and ``auto_cluster(X)`` is one of them.
    See `knn` for the parameters.
    """
    with prepared(X, metric, p, n_jobs, progress, max_distance, recall=recall) as (source, options):
        return _core.auto_levels(source, options)


def membership(
    X: Any,
    labels: ArrayLike,
    *,
    metric: Metric = None,
    p: float | None = None,
    max_distance: float | None = None,
    recall: Recall = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> NDArray[np.float64]:
    """How firmly each row belongs to its cluster, from 0 to 1.

    It is high deep inside the cluster, low on a border or far from everything, and 0 for noise.
    `labels` may be of any type, from any method; negative numbers and missing values are noise.
    See `knn` for the other parameters.
    """
    numbers, _ = number_labels(labels)
    with prepared(X, metric, p, n_jobs, progress, max_distance, recall=recall) as (source, options):
        return _core.membership(source, numbers, options)
