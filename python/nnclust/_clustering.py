"""The functions that return a label for each row."""

from typing import Any

import numpy as np

from . import _core
from ._call import Fit, Labels, Metric, Progress, Recall, prepared
from ._metis import metis_bisector
from ._parameters import flag, real, seed_or_none, text, whole, whole_or_none, whole_or_share


def jarvis_patrick(
    X: Any,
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
) -> Labels:
    """Cluster by linking neighbours that share enough neighbours (Jarvis and Patrick 1973).

    Returns 0, 1, 2, ... in order of first appearance, and -1 for noise. `X` is data or
    `Neighbors`; see `knn` for it, for `k`, and for the options from `metric` on.

    Parameters
    ----------
    kt
        The strength that a link needs, from 1 to k: for two rows that list each other, one more
        than the neighbours they share. A float such as 0.6 is a share of the shorter of the two
        lists. By default it is chosen from the data; `JarvisPatrick` stores it in ``kt_``.
    pairs
        Which pairs may link: "mutual" (each lists the other), "either", or "overlap" (any whose
        lists meet).
    min_cluster_size
        Smaller clusters become noise.
    rescue
        Give a row left alone or as noise the cluster of its nearest listed neighbour that has one.
    """
    return fit_jarvis_patrick(
        X,
        k,
        kt,
        pairs,
        min_cluster_size,
        rescue,
        metric=metric,
        p=p,
        max_distance=max_distance,
        duplicates=duplicates,
        recall=recall,
        n_jobs=n_jobs,
        progress=progress,
    ).labels


def fit_jarvis_patrick(
    X: Any,
    k: int | None,
    kt: float | None,
    pairs: str,
    min_cluster_size: int,
    rescue: bool,
    **search: Any,
) -> Fit:
    own = (
        whole_or_none("k", k),
        whole_or_share("kt", kt),
        text("pairs", pairs),
        whole("min_cluster_size", min_cluster_size),
        flag("rescue", rescue),
    )
    with prepared(X, **search) as (source, options):
        labels, k, kt = _core.jarvis_patrick(source, *own, options)
    return Fit(labels, {"k": k, "kt": kt})


def snn_density(
    X: Any,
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
) -> Labels:
    """Cluster the rows that have many strong links (Ertöz, Steinbach and Kumar 2003).

    Returns labels, with -1 for noise. By default `eps` and `min_pts` are chosen from the data;
    `SNNDensity` stores them. See `knn` for `X`, `k` and the options from `metric` on.

    Parameters
    ----------
    eps
        The strength at which a mutual pair is a link: from 1 to k, or a share such as 0.6.
    min_pts
        A row is core when its links and itself number this many.
    border_points
        Whether other rows join their strongest core link, or are noise.
    """
    return fit_snn_density(
        X,
        k,
        eps,
        min_pts,
        border_points,
        metric=metric,
        p=p,
        max_distance=max_distance,
        duplicates=duplicates,
        recall=recall,
        n_jobs=n_jobs,
        progress=progress,
    ).labels


def fit_snn_density(
    X: Any,
    k: int | None,
    eps: float | None,
    min_pts: int | None,
    border_points: bool,
    **search: Any,
) -> Fit:
    own = (
        whole_or_none("k", k),
        whole_or_share("eps", eps),
        whole_or_none("min_pts", min_pts),
        flag("border_points", border_points),
    )
    with prepared(X, **search) as (source, options):
        labels, k, eps, min_pts = _core.snn_density(source, *own, options)
    return Fit(labels, {"k": k, "eps": eps, "min_pts": min_pts})


def fixed_diameter(
    X: Any,
    diameter: float,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
    *,
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Labels:
    """Cluster so that no two members are more than `diameter` apart.

    Each row in turn joins the cluster whose farthest member is nearest, if that is within
    `diameter`, and otherwise starts a new one; so the result depends on the order of the rows.
    `random_state` visits them in a seeded random order. See `knn` for the other parameters;
    `X` must give any pair's distance, which `Neighbors` do not.
    """
    own = (real("diameter", diameter), seed_or_none(random_state))
    with prepared(X, metric, p, n_jobs, progress) as (source, options):
        return _core.fixed_diameter(source, *own, options)


def chameleon(
    X: Any,
    n_clusters: int,
    k: int | None = 10,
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
) -> Labels:
    """Cut the neighbour graph into parts, then merge them (Karypis, Han and Kumar 1999).

    Returns exactly `n_clusters` clusters, with no noise. See `knn` for `X`, `k` and the options
    from `metric` on.

    Parameters
    ----------
    min_size
        Parts are bisected until each holds less than this share of the rows.
    alpha
        The weight of relative closeness against relative interconnectivity.
    absorb
        A linked cluster below this share of n / `n_clusters` rows does not count as one,
        and joins a neighbour at the end. 0 gives the paper's stopping rule.
    """
    own = (
        whole("n_clusters", n_clusters),
        whole_or_none("k", k),
        real("min_size", min_size),
        real("alpha", alpha),
        real("absorb", absorb),
    )
    with (
        metis_bisector() as bisector,
        prepared(X, metric, p, n_jobs, progress, max_distance, duplicates, recall=recall) as (
            source,
            options,
        ),
    ):
        return _core.chameleon(source, *own, bisector, options)
