"""How each kind of estimator takes in new rows. Labels here are a `Predictor`'s own, from 0."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._data.joining import RowCount, joined, row_count, selected
from .._search.assign import assign
from .._search.call import Labels
from .._search.knn import knn
from .._search.neighbors import Neighbors
from .._search.reading import Input
from .._search.targets import Targets
from .auto import AutoClusterMethod
from .butina import ButinaMethod
from .leiden import LeidenMethod
from .method import Fit, Rule, vote
from .predictor import Predictor

_NEIGHBOURS = 10  # that show whether a row lies among earlier ones
_SMALLEST_TOPIC = 6
_RECALL = 0.95  # of twice as many neighbours as vote, of which the nearer half is more complete


class NoiseTest(NamedTuple):
    """The fields of the core's, which it takes and gives as a plain tuple."""

    clusters: Any
    stack_weights: Any
    dimension: float
    median_radii: list[float]
    k: int
    are_squared: bool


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
    targets, old, new = fitted.targets, len(fitted.labels), row_count(Q)
    weights, test = fitted.rule.arguments
    again = min(fitted.added, 9 * new, max(old // 10 - new, 0))
    first = old - again
    latest = Input(joined(selected(targets.rows, np.arange(first, old)), Q), targets.metric)
    search: dict[str, Any] = {
        "p": targets.p,
        "recall": _RECALL if method.recall == "auto" else method.recall,
        "n_jobs": method.n_jobs,
        "progress": method.progress,
    }
    among_old = knn(
        Input(targets.rows, targets.metric),
        min(2 * _NEIGHBOURS, old),
        queries=latest,
        duplicates="merge" if test else targets.duplicates,  # as the test for noise was made
        **search,
    )
    of_new = Neighbors._of(among_old._graph.of_queries(slice(again, None)))
    numbered = Targets(RowCount(old), targets.name, targets.p)  # lists need no index of the rows
    voter = Predictor.restored(numbered, fitted.labels, fitted.rule, fitted.state())
    labels = np.append(fitted.labels, voter.predict(of_new, method.n_jobs, False))

    opened_radii = []
    if again + new >= _SMALLEST_TOPIC and getattr(method, "n_clusters", None) is None:
        own = method._fit(latest)
        among_latest = knn(latest, min(_NEIGHBOURS, again + new - 1), **search)
        least = max(_SMALLEST_TOPIC, getattr(method, "min_cluster_size", 1))
        for cluster in _apart(own.labels, among_old, among_latest, labels[:first], least):
            labels[first:][own.labels == cluster] = len(support)
            support = np.append(support, own.found["support"][cluster])
            opened_radii += (
                [NoiseTest(*own.rule.arguments[1]).median_radii[cluster]] if test else []
            )

    if test:
        known = NoiseTest(*test)
        clusters = np.append(known.clusters, assign(RowCount(old), known.clusters, of_new))
        test = known._replace(
            clusters=np.where(labels >= len(known.median_radii), labels, clusters).astype(np.int32),
            stack_weights=np.append(known.stack_weights, np.ones(new, np.int32)),
            median_radii=[*known.median_radii, *opened_radii],
        )[:]
    weights = None if weights is None else np.append(weights, np.ones(new))
    return Fit(labels, vote(weights, test), {"support": support})


def _apart(
    clusters: Labels, among_old: Neighbors, among_latest: Neighbors, earlier: Labels, least: int
) -> Iterator[int]:
    """The clusters of the latest rows whose neighbours are earlier rows less than half as often as
    chance has it, and that do not mingle with any one earlier cluster."""
    assert among_old.distances is not None
    assert among_latest.distances is not None
    indices, k = among_old.indices, among_latest.k
    is_earlier = (indices >= 0) & (indices < len(earlier))
    distances = np.where(is_earlier, among_old.distances, np.inf)
    reach = np.sort(np.c_[distances, among_latest.distances], axis=1)[:, k - 1 : k]
    is_near = is_earlier & (distances <= reach)

    sizes, earlier_sizes = np.bincount(clusters + 1)[1:], np.bincount(earlier + 1)[1:]
    met = np.bincount(clusters + 1, is_near.sum(axis=1))[1:]
    by_chance = k * sizes * len(earlier) / (len(earlier) + len(clusters))
    for cluster in np.flatnonzero((sizes >= least) & (2 * met < by_chance)).tolist():
        rows = clusters == cluster
        neighbours = earlier[indices[rows][is_near[rows]]]
        met_of_each = np.bincount(neighbours[neighbours >= 0], minlength=len(earlier_sizes))
        if_mingled = k * sizes[cluster] * earlier_sizes / (earlier_sizes + sizes[cluster])
        if not (2 * met_of_each > if_mingled).any():
            yield cluster
