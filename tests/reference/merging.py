"""The merge loop, rating every linked pair at every step."""

import itertools
import math


def merge_steps(clusters, is_linked, rate):
    """Yields the clusters, each a list of vertices, at the start and after each merge."""
    while True:
        yield clusters
        ratings = [
            (-rate(a, b), i, j)
            for (i, a), (j, b) in itertools.combinations(enumerate(clusters), 2)
            if is_linked(a, b)
        ]
        if not ratings or min(ratings)[0] == math.inf:
            return
        _, i, j = min(ratings)
        clusters = [c + clusters[j] if at == i else c for at, c in enumerate(clusters) if at != j]


def names_of(clusters):
    name = {vertex: number for number, cluster in enumerate(clusters) for vertex in cluster}
    return [name[vertex] for vertex in range(len(name))]
