"""The mixed metric's encoding, and segments, as docs/tables.md defines them."""

import math
from collections import Counter
from itertools import combinations
from statistics import NormalDist, median


def scaled(column):
    centre = median(x for x in column if x is not None)
    offsets = sorted(abs(x - centre) for x in column if x not in (None, centre))
    deviation = offsets[math.ceil(0.8 * len(offsets) - 1e-9) - 1] / NormalDist().inv_cdf(0.9)
    scores = [0 if x is None else (x - centre) / deviation for x in column]
    return [[z / math.sqrt(1 + z * z / 16)] for z in scores]


def spread_out(column):
    counts = Counter(x for x in column if x is not None)
    names = sorted(counts, key=lambda name: (-counts[name], name))[:32]
    shares = [counts[name] / counts.total() for name in names]
    return [shares if x is None else [float(x == name) for name in names] for x in column]


def encode(columns):
    parts = [
        spread_out(column) if any(isinstance(x, str) for x in column) else scaled(column)
        for column in columns
    ]
    return [[x for cells in row for x in cells] for row in zip(*parts, strict=True)]


def squared(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


def centroid(rows):
    return [int(sum(column) / len(rows)) for column in zip(*rows, strict=True)]


def settled(parts):
    for _ in range(20):
        centres, moved = [centroid(part) for part in parts], [[] for _ in parts]
        for row in (row for part in parts for row in part):
            moved[min(range(len(parts)), key=lambda at: squared(row, centres[at]))].append(row)
        if not all(moved) or list(map(sorted, moved)) == list(map(sorted, parts)):
            break
        parts = moved
    return parts


def merged(parts):
    centres = [centroid(part) for part in parts]

    def cost(pair):
        x, y = (len(parts[at]) for at in pair)
        return squared(*(centres[at] for at in pair)) * x * y / (x + y)

    a, b = min(combinations(range(len(parts)), 2), key=cost)
    return [parts[a] + parts[b], *(part for at, part in enumerate(parts) if at not in (a, b))]


def silhouette(parts):
    total = 0
    for own in (part for part in parts if len(part) > 1):
        for row in own:
            inside = math.sqrt(sum(squared(row, x) for x in own) / (len(own) - 1))
            outside = min(
                math.sqrt(sum(squared(row, x) for x in other) / len(other))
                for other in parts
                if other is not own
            )
            total += (outside - inside) / max(inside, outside)
    return total


def on_grid(rows):
    scale = min(4096, math.isqrt((2**31 - 1) // (4 * len(rows[0]))))
    scale /= max(abs(x) for row in rows for x in row)
    return [tuple(int(scale * x) for x in row) for row in rows]


def segments(grid, fine, n_clusters=None):
    """From the labels of the `fine` clusters."""
    parts = [[row for row, own in zip(grid, fine, strict=True) if own == at] for at in set(fine)]
    by_count = {}
    while len(parts) > 1:
        by_count[len(parts)] = parts = settled(parts)
        parts = merged(parts)
    few = [parts for count, parts in by_count.items() if count**2 <= len(grid)]
    centres = list(map(centroid, by_count[n_clusters] if n_clusters else max(few, key=silhouette)))
    return [min(range(len(centres)), key=lambda at: squared(row, centres[at])) for row in grid]
