"""Distances between two rows, given as sequences of numbers."""

import math


def euclidean(a, b):
    return math.sqrt(sum((x - y) * (x - y) for x, y in zip(a, b, strict=True)))


def manhattan(a, b):
    return sum(abs(x - y) for x, y in zip(a, b, strict=True))


def chebyshev(a, b):
    return max(abs(x - y) for x, y in zip(a, b, strict=True))


def hamming(a, b):
    return sum(x != y for x, y in zip(a, b, strict=True)) / len(a)


def cosine(a, b):
    if not (any(a) and any(b)):
        return float(any(a) or any(b))
    dot = sum(x * y for x, y in zip(a, b, strict=True))
    return max(0.0, 1 - dot / math.sqrt(sum(x * x for x in a) * sum(y * y for y in b)))


def tanimoto(a, b):
    either = sum(bool(x or y) for x, y in zip(a, b, strict=True))
    both = sum(bool(x and y) for x, y in zip(a, b, strict=True))
    return (either - both) / either if either else 0.0


def minmax(a, b):
    maxima = sum(map(max, a, b, strict=True))
    return (maxima - sum(map(min, a, b, strict=True))) / maxima if maxima else 0.0


def earth(a, b):
    """By the angle between the points' directions, not by the haversine."""
    u, v = (
        (math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north))
        for north, east in (map(math.radians, point) for point in (a, b))
    )
    return 6_371_008.8 * 2 * math.atan2(math.dist(u, v), math.dist(u, [-x for x in v]))


def are_strangers(a, b, distance):
    """Under some metrics, rows with no non-zero column in common are never neighbours."""
    return distance in (cosine, tanimoto, minmax) and not any(
        x and y for x, y in zip(a, b, strict=True)
    )
