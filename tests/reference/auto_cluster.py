"""The method of docs/auto-cluster.md, for full lists with no copies and no equal distances."""

import math
from functools import cache
from statistics import fmean

from .graph import weight_of
from .labels import relabel
from .merging import merge_steps, names_of


def auto_cluster(lists, k, n_clusters=None):
    points = range(len(lists))
    radius = [fmean(own.values()) for own in lists]
    height = [round(1024 * math.log(r / min(radius))) / 1024 for r in radius]
    spread = [
        round(1024 * fmean(math.log(max(own.values()) / d) for d in list(own.values())[:-1])) / 1024
        for own in lists
    ]
    contact, weight = {}, {}
    for i in points:
        for position, j in enumerate(lists[i], 1):
            touch = (
                2**14 / math.sqrt(position) * min(radius[i], radius[j]) / max(radius[i], radius[j])
            )
            contact[i, j] = 1 + int(touch)
            weight[i, j] = 1 + int(touch * weight_of(lists, k, i, j, "jaccard") ** 2)

    def summit(i):
        denser = [j for j in list(lists[i])[: math.ceil(0.6 * k)] if radius[j] < radius[i]]
        return summit(max(denser, key=lambda j: weight[i, j])) if denser else i

    summits = sorted({summit(i) for i in points}, key=radius.__getitem__)
    basins = [tuple(i for i in points if summit(i) == top) for top in summits]

    if len(basins) < (n_clusters or 1):
        basins = [(i,) for i in sorted(points, key=radius.__getitem__)]

    @cache
    def ties(a, b):
        return [
            (i, j) for x, y in ((a, set(b)), (b, set(a))) for i in x for j in lists[i] if j in y
        ]

    def total(values, pairs):
        return sum(values[pair] for pair in pairs)

    def volume(values, region):
        return total(values, ties(region, tuple(points)))

    inner = {basin: volume(contact, basin) / math.sqrt(len(basin)) for basin in basins}

    @cache
    def rate(a, b):
        breadth = total(contact, ties(a, b))
        smaller = a if len(a) < len(b) else b
        share = len(smaller) / len(a + b)
        inner[a + b] = inner[a if len(a) > len(b) else b] * (1 - share) + breadth * share

        dimension = 1 / fmean(spread[i] for i in a + b)
        boundary = sum(contact[i, j] * (height[i] + height[j]) / 2 for i, j in ties(a, b)) / breadth
        valley = min(dimension, 4) * (boundary - max(fmean(height[i] for i in x) for x in (a, b)))
        neck = math.log(min(inner[a], inner[b]) / breadth)
        noise = math.sqrt(volume(contact, smaller) / len(smaller) / breadth)
        closeness = min(volume(weight, x) / volume(contact, x) for x in (a, b))
        rift = math.log(closeness / (total(weight, ties(a, b)) / breadth))
        is_deep = valley > 0.07 * math.log(len(smaller) / 50)
        has_valley = is_deep and valley + (neck + rift) / 2 > 2.2 * noise
        has_neck = neck + (valley + rift) / 2 > 0.85 + 2.2 / dimension
        if n_clusters is None and (has_valley or has_neck):
            return -math.inf
        return math.log(total(weight, ties(a, b)) / volume(weight, a) / volume(weight, b)) - valley

    for clusters in merge_steps(basins, ties, rate):
        if len(clusters) == n_clusters:
            break
    return relabel(names_of(clusters))
