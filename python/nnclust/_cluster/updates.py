"""How each kind of estimator takes in new rows. Labels here are a `Predictor`'s own, from 0."""

from functools import partial
from typing import Any

import numpy as np

from .._data.joining import joined, row_count, selected
from .._search.assign import assign
from .._search.call import Labels
from .._search.knn import knn
from .._search.neighbors import Neighbors
from .._search.reading import Input
from .._search.targets import RowCount
from .auto import AutoClusterMethod
from .butina import ButinaMethod
from .leiden import LeidenMethod
from .method import Fit, Rule, vote
from .predictor import Predictor

_NEIGHBOURS = 10  # that show whether a row lies among earlier ones
_SMALLEST_TOPIC = 6


def extend_butina(method: ButinaMethod, fitted: Predictor, Q: Any, centroids: Labels) -> Fit:
    """The centroids stay, and the rows that none takes are clustered among themselves."""
    labels = fitted.predict(Input(Q, None), method.n_jobs, method.progress)
    in_turn, radius = fitted.rule.arguments
    left = np.flatnonzero(labels < 0)
    if len(left):
        more = method._fit(Input(selected(Q, left), fitted.targets.metric))
        labels[left] = len(centroids) + more.labels
        rows = len(fitted.labels) + left
        in_turn = np.append(in_turn, rows[more.rule.arguments[0]]).astype(np.int32)
        centroids = np.append(centroids, rows[more.found["centroids"]])
    rule = Rule(fitted.rule.predictor, in_turn, radius)
    return Fit(np.append(fitted.labels, labels), rule, {"centroids": centroids})


def extend_by_vote(
    method: AutoClusterMethod | LeidenMethod, fitted: Predictor, Q: Any, support: Any
) -> Fit:
    """New rows take their neighbours' vote. Then the latest rows are clustered alone, and a
    cluster of theirs opens if it lies apart from the earlier rows.

    Some rows of earlier updates count among the latest, so that a topic can gather over several.
    """
    targets, old = fitted.targets, len(fitted.labels)
    new = row_count(Q)
    first = old - min(fitted.added, 9 * new, max(old // 10 - new, 0))
    latest = joined(selected(targets.rows, np.arange(first, old)), Q)
    search: dict[str, Any] = {"metric": targets.metric, "p": targets.p, "n_jobs": method.n_jobs}
    weights, test = fitted.rule.arguments
    duplicates = "merge" if test else targets.duplicates
    among_old = knn(
        Input(targets.rows, targets.metric),
        min(2 * _NEIGHBOURS, old),
        queries=Input(latest, None),
        duplicates=duplicates,
        progress=method.progress,
        **search,
    )
    of_new = Neighbors._of(
        among_old._graph._replace(
            indices=among_old.indices[old - first :], distances=_distances(among_old)[old - first :]
        )
    )
    labels = np.append(fitted.labels, fitted.predict(of_new, method.n_jobs, False))
    opened = []

    kind = AutoClusterMethod if isinstance(method, AutoClusterMethod) else LeidenMethod
    cluster_alone = partial(kind._fit, method)  # type: ignore[arg-type]
    if old + new - first >= _SMALLEST_TOPIC and getattr(method, "n_clusters", None) is None:
        own = cluster_alone(Input(latest, targets.metric))
        among_latest = knn(
            Input(latest, targets.metric), min(_NEIGHBOURS, len(own.labels) - 1), **search
        )
        least = max(_SMALLEST_TOPIC, getattr(method, "min_cluster_size", 1))
        opened = _apart(own.labels, among_old, among_latest, labels[:first], least)
        for at, cluster in enumerate(opened):
            labels[first:][own.labels == cluster] = len(support) + at
        support = np.append(support, own.found["support"][opened])

    if test is not None:
        clusters, stacks, dimension, radii, k, are_squared = test
        clusters = np.append(clusters, assign(RowCount(old), clusters, of_new))
        clusters = np.where(labels >= len(radii), labels, clusters).astype(np.int32)
        radii = [*radii, *(own.rule.arguments[1][3][cluster] for cluster in opened)]
        test = clusters, np.append(stacks, np.ones(new, np.int32)), dimension, radii, k, are_squared
    weights = None if weights is None else np.append(weights, np.ones(new))
    return Fit(labels, vote(weights, test), {"support": support})


def _distances(lists: Neighbors) -> Any:
    return lists.distances


def _apart(
    clusters: Labels, among_old: Neighbors, among_latest: Neighbors, earlier: Labels, least: int
) -> list[int]:
    """The clusters of the latest rows whose neighbours are earlier rows less than half as often as
    chance has it, and that do not mingle with any one earlier cluster."""
    indices = among_old.indices
    is_earlier = (indices >= 0) & (indices < len(earlier))
    distances = np.where(is_earlier, _distances(among_old), np.inf)
    k = among_latest.k
    reach = np.sort(np.c_[distances, _distances(among_latest)], axis=1)[:, k - 1 : k]
    is_near = is_earlier & (distances <= reach)
    sizes, earlier_sizes = np.bincount(clusters + 1)[1:], np.bincount(earlier + 1)
    shares = np.bincount(clusters + 1, is_near.mean(axis=1) * indices.shape[1] / k)[
        1:
    ] / np.maximum(sizes, 1)
    by_chance = len(earlier) / (len(earlier) + len(clusters))
    found = []
    for cluster in np.flatnonzero((sizes >= least) & (shares < by_chance / 2)).tolist():
        rows = clusters == cluster
        met = np.bincount(earlier[indices[rows][is_near[rows]]] + 1, minlength=len(earlier_sizes))[
            1:
        ]
        if_mingled = k * sizes[cluster] * earlier_sizes[1:] / (earlier_sizes[1:] + sizes[cluster])
        if not (2 * met > if_mingled).any():
            found.append(cluster)
    return found
