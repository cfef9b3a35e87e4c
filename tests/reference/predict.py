"""Labels for one more row."""

import math

from .graph import is_scored, needed, weight_of
from .metrics import are_strangers, euclidean
from .neighbors import knn


def nearest(rows, query, k, distance=euclidean, max_distance=math.inf):
    others = sorted(
        (distance(query, row), row, j)
        for j, row in enumerate(rows)
        if not are_strangers(query, row, distance)
    )
    return {j: d for d, _, j in others[:k] if d <= max_distance}


def assign(rows, labels, query, k=10, distance=euclidean, max_distance=math.inf):
    listed = nearest(rows, query, k, distance, max_distance)
    if not listed:
        return labels[rows.index(query)] if query in rows else -1
    least, votes = min(listed.values()), {}
    for j, d in listed.items():
        votes[labels[j]] = votes.get(labels[j], 0) + (1 if d == least else least / d)
    return max(votes, key=votes.get)


def links(rows, query, k, threshold, pairs="mutual", max_distance=math.inf):
    """The query's list, and the rows that it is linked to, best first, once it is in the data."""
    lists, q = knn([*rows, query], k, max_distance=max_distance), len(rows)
    order = [*lists[q], *sorted(set(range(q)) - set(lists[q]), key=lambda j: (rows[j], j))]
    strengths = {j: weight_of(lists, k, q, j) for j in order if is_scored(lists, q, j, pairs)}
    linked = [j for j in strengths if strengths[j] >= needed(lists, q, j, threshold)]
    return list(lists[q]), sorted(linked, key=lambda j: -strengths[j])


def jarvis_patrick(rows, labels, query, k, kt, pairs, rescue, max_distance=math.inf):
    if query in rows:
        return labels[rows.index(query)]
    listed, linked = links(rows, query, k, kt, pairs, max_distance)
    offers = linked + [j for j in listed if rescue and labels.count(labels[j]) > 1]
    return next((labels[j] for j in offers if labels[j] >= 0), -1)


def snn_density(rows, labels, is_core, query, k, eps, min_pts, border_points):
    if query in rows:
        return labels[rows.index(query)]
    _, linked = links(rows, query, k, eps)
    may_join = border_points or 1 + len(linked) >= min_pts
    return next((labels[j] for j in linked if is_core[j] and may_join), -1)


def fixed_diameter(rows, labels, query, diameter, distance):
    if query in rows:
        return labels[rows.index(query)]
    proximity, label = min(
        (max(distance(query, row) for row, own in zip(rows, labels, strict=True) if own == c), c)
        for c in set(labels)
    )
    return label if proximity <= diameter else -1
