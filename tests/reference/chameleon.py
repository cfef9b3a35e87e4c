"""Karypis, Han and Kumar (1999), for a connected graph with no copies.

`bisect(part, weights)` returns the vertices of one side.
"""

import statistics
from collections import Counter

from .labels import components, relabel
from .merging import merge_steps, names_of


def similarities(lists):
    median = statistics.median_high(statistics.fmean(own.values()) for own in lists)
    weights = Counter()
    for i, own in enumerate(lists):
        for j, distance in own.items():
            weights[i, j] = weights[j, i] = weights[i, j] + 1 + int(2**14 / (1 + distance / median))
    return weights


def chameleon(lists, n_clusters, min_size, alpha, bisect):
    weights = similarities(lists)

    def between(a, b):
        return [weights[i, j] for i in a for j in b if (i, j) in weights]

    def connected_parts(part):
        table = components(len(lists), [(i, j) for i, j in weights if i in part and j in part])
        return [[i for i in part if table[i] == name] for name in {table[i] for i in part}]

    def halves(part):
        side = bisect(part, weights)
        return side, [i for i in part if i not in side]

    bisected = []

    def inside(cluster):
        for members, known in bisected:
            if members <= set(cluster) and 20 * len(cluster) <= 21 * len(members):
                return known
        cut = between(*halves(cluster)) if len(cluster) > 1 else [0]
        bisected.append((set(cluster), (sum(cut), statistics.fmean(cut))))
        return bisected[-1][1]

    def rate(a, b):
        cut = between(a, b)
        (weight_a, mean_a), (weight_b, mean_b) = inside(a), inside(b)
        if weight_a + weight_b == 0:
            return 1e300 * (1 + sum(cut) / 1e9)
        interconnectivity = sum(cut) / ((weight_a + weight_b) / 2)
        closeness = statistics.fmean(cut) / ((len(a) * mean_a + len(b) * mean_b) / len(a + b))
        return interconnectivity * closeness**alpha

    parts = connected_parts(range(len(lists)))
    while len(largest := max(parts, key=len)) >= min_size * len(lists):
        parts.remove(largest)
        parts += [part for half in halves(largest) for part in connected_parts(half)]
    steps = merge_steps(parts, between, rate)
    return relabel(names_of(next(step for step in steps if len(step) == n_clusters)))
