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


def recall(listed_distances, true_distances):
    """The mean share of each row's k nearest that is listed; a tie for the last place counts."""
    shares = [
        sum(distance <= true[-1] for distance in listed) / len(true)
        for listed, true in zip(listed_distances, true_distances, strict=True)
    ]
    return sum(shares) / len(shares)
