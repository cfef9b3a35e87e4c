"""Shared-neighbour weights."""

import math
from fractions import Fraction


def is_scored(lists, i, j, pairs):
    if pairs == "mutual":
        return j in lists[i] and i in lists[j]
    if pairs == "either":
        return j in lists[i] or i in lists[j]
    return bool({i, *lists[i]} & {j, *lists[j]})


def weight_of(lists, k, i, j, weight="strength"):
    ours, theirs = [i, *lists[i]], [j, *lists[j]]
    common = sorted(set(ours) & set(theirs))
    positions = [(ours.index(x), theirs.index(x)) for x in common]
    return {
        "strength": len(common) - 1,
        "shared": len(set(lists[i]) & set(lists[j])),
        "count": len(common),
        "jaccard": len(common) / len({*ours, *theirs}),
        "ranked": sum((k + 1 - m) * (k + 1 - n) for m, n in positions),
        "min_rank": max(k - min(m + n for m, n in positions) / 2, 1e-6),
    }[weight]


def needed(lists, i, j, threshold):
    """A float is a share of the shorter list."""
    if isinstance(threshold, int):
        return threshold
    return max(1, math.ceil(Fraction(str(threshold)) * min(len(lists[i]), len(lists[j]))))


def snn_graph(lists, k, weight="strength", pairs="mutual"):
    """The weight of each scored pair (i, j) with i < j."""
    return {
        (i, j): weight_of(lists, k, i, j, weight)
        for j in range(len(lists))
        for i in range(j)
        if is_scored(lists, i, j, pairs)
    }


def copies(lists):
    """The pairs (i, j), i < j, where one lists the other at distance 0."""
    return {(min(i, j), max(i, j)) for i, own in enumerate(lists) for j in own if own[j] == 0}
