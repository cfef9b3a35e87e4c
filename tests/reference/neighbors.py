"""Neighbour lists by sorting every distance."""

import math

from .metrics import are_strangers, euclidean


def knn(rows, k, distance=euclidean, max_distance=math.inf):
    """For each row, its nearest others as a dict of index to distance, nearest first."""
    lists = []
    for i, row in enumerate(rows):
        others = sorted(
            (distance(row, other), other, j)
            for j, other in enumerate(rows)
            if j != i and not are_strangers(row, other, distance)
        )
        lists.append({j: d for d, _, j in others[:k] if d <= max_distance})
    return lists
