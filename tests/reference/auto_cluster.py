"""The method of docs/auto-cluster.md, for up to 1,000 distinct rows whose lists are connected."""

import math
from functools import cache
from itertools import pairwise
from statistics import fmean, median_high
from typing import NamedTuple

from .labels import components
from .leiden import affinities, coarsen, keys_of, move, normalised_graph, small_communities, vote
from .merging import merge_steps, names_of


def spread(own):
    return fmean(math.log(max(own.values()) / d) for d in list(own.values())[:-1])


def local_dimension(lists):
    return 1 / median_high(map(spread, lists))


def radius_of(own):
    return fmean(list(own.values())[:10])


def membership(lists, labels, new=None):
    """Of the listed rows, or else of `new` rows, each given as its list and its label."""
    radii = list(map(radius_of, lists))
    power = min(max(local_dimension(lists), 1), 10)
    result = []
    for own, label in new or zip(lists, labels, strict=True):
        radius = radius_of(own)
        usual = median_high(r for r, other in zip(radii, labels, strict=True) if other == label)
        inside = sum(1 / at for at, j in enumerate(own, 1) if labels[j] == label >= 0)
        result.append(
            inside / sum(1 / (at + 1) for at in range(len(own))) * min(1, usual / radius) ** power
        )
    return result


def units(value):
    return round(1024 * value) / 1024


class Border(NamedTuple):
    connectivity: float
    overlap: float
    usual_overlap: float
    dimension: float
    smaller_side: int
    valley: float = 0
    neck: float = 0
    drop: float = 0
    errors: float = 0

    @property
    def has_neck_or_valley(self):
        has_neck = self.neck + (self.valley + self.drop) / 2 > 0.75 * (1 + 3 / self.dimension)
        return has_neck or (self.errors > 2 and self.valley > 0)


def are_real_together(borders):
    def total(name):
        return sum(getattr(border, name) for border in borders)

    has_valleys = total("errors") / len(borders) > 1.2 + 0.8 / math.sqrt(len(borders))
    dimension = fmean([b.dimension for b in borders], [b.connectivity for b in borders])
    drop = math.log(total("usual_overlap") / total("overlap"))
    least = 0.75 * dimension / (dimension - 1) + 1.5 / math.sqrt(total("smaller_side"))
    return (has_valleys and total("valley") > 0) or (dimension > 1 and drop > least)


class Tree:
    """A cluster is a tuple of rows, and a step is a list of clusters."""

    def __init__(self, lists, k):
        n, self.lists, keys = len(lists), lists, keys_of(lists)
        self.dimension = local_dimension(lists)
        is_wide = self.dimension > 4
        self.radii = [fmean(own.values()) for own in lists]
        self.heights = [units(math.log(radius / min(self.radii))) for radius in self.radii]
        self.pairs = affinities(lists, k, self.radii)
        self.graph = normalised_graph(self.pairs, keys)
        self.links, self.border = cache(self.links), cache(self.border)

        names = small_communities(self.graph) if is_wide else self.basins(k, keys)
        seeds = [tuple(i for i in range(n) if names[i] == name) for name in set(names)]
        seeds.sort(key=lambda seed: min(keys[i] for i in seed))
        self.inner = {seed: self.own_sum(seed, 1) / math.sqrt(len(seed)) for seed in seeds}
        self.steps = self.wide_steps(seeds, names) if is_wide else self.narrow_steps(seeds)
        self.unaided = len(self.steps) - 1
        self.steps += list(merge_steps(self.steps[-1], self.links, self.small_first))[1:]

    def basins(self, k, keys):
        close = [list(own)[: math.ceil(0.6 * k)] for own in self.lists]
        height = list(zip(self.radii, keys, strict=True))
        steps = []
        for i, own in enumerate(close):
            uphill = {
                j: self.graph.edges[i][j] / math.sqrt(at)
                for at, j in enumerate(own, 1)
                if i in close[j] and height[j] < height[i]
            }
            steps.append((i, max(uphill, key=uphill.get, default=i)))
        return components(len(close), steps)

    def links(self, a, b):
        others = set(b)
        return [(i, j) for i in a for j in self.graph.edges[i] if j in others]

    def volume(self, a):
        return sum(self.graph.volumes[i] for i in a)

    def small_first(self, a, b):
        connectivity, x, y = self.border(a, b).connectivity, self.volume(a), self.volume(b)
        return connectivity / (x * y) * (1 / x + 1 / y)

    def narrow_steps(self, seeds):
        def rating(a, b):
            cut = sum(self.graph.edges[i][j] for i, j in self.links(a, b))
            is_refused = self.border(a, b).has_neck_or_valley
            return -math.inf if is_refused else cut / (self.volume(a) * self.volume(b))

        return self.before_real_borders(list(merge_steps(seeds, self.links, rating)))

    def wide_steps(self, seeds, names):
        resolutions = [2.0**-level * 8 * (len(names) / 1000) for level in range(7)]
        together = cache(vote(coarsen(self.graph, names), resolutions))
        voted, leak = [{} for _ in names], 0
        for i, own in enumerate(self.graph.edges):
            for j, weight in own.items():
                share = together(names[i], names[j])
                voted[i][j] = weight * share**2 / 2**20
                leak += (share < 0.5) * weight / sum(self.graph.volumes)

        @cache
        def conductance_and_heft(a, b):
            self.border(a, b)
            unlike = abs(fmean(self.heights[i] for i in a) - fmean(self.heights[i] for i in b))
            cut = sum(voted[i][j] for i, j in self.links(a, b)) * math.exp(-2 * unlike)
            x, y = (sum(sum(voted[i].values()) for i in side) for side in (a, b))
            return cut / math.sqrt(x * y), cut / math.sqrt(min(x, y))

        def rating(a, b):
            conductance, heft = conductance_and_heft(a, b)
            is_heavy = heft >= 0.15 * math.exp(-8 * leak) and conductance >= 0.045 * leak / (
                1 - leak
            )
            return conductance if is_heavy or min(len(a), len(b)) < 6 else -math.inf

        *heavy, last = merge_steps(seeds, self.links, rating)
        rest = merge_steps(last, self.links, lambda a, b: conductance_and_heft(a, b)[0])
        return heavy + self.before_real_borders(list(rest))

    def before_real_borders(self, steps):
        merged = [[c for c in before if c not in after] for before, after in pairwise(steps)]
        borders = [self.border(a, b) for a, b in merged]
        real = (at for at in range(len(borders)) if are_real_together(borders[at:]))
        return steps[: next(real, len(borders)) + 1]

    def own_sum(self, region, field):
        """Of the weights or connectivities in its lists, twice where the pair is not mutual."""
        return sum(
            self.pairs[i, j][field] * (1 if i in self.lists[j] else 2)
            for i in region
            for j in self.lists[i]
            if (i, j) in self.pairs
        )

    def border(self, a, b):
        overlap, connectivity = (
            sum(self.pairs[e][field] for e in self.links(a, b)) for field in (0, 1)
        )
        smaller = a if len(a) < len(b) else b
        share = len(smaller) / len(a + b)
        self.inner[a + b] = (
            self.inner[a if len(a) > len(b) else b] * (1 - share) + connectivity * share
        )
        dimension = 1 / fmean(units(spread(self.lists[i])) for i in a + b)
        if len(smaller) < 6:
            return Border(connectivity, overlap, overlap, dimension, len(smaller))

        height = self.heights
        across = sum(self.pairs[i, j][1] * (height[i] + height[j]) / 2 for i, j in self.links(a, b))
        inside = max(fmean(height[i] for i in x) for x in (a, b))
        valley = min(dimension, 4) * (across / connectivity - inside)
        neck = math.log(min(self.inner[a], self.inner[b]) / connectivity)
        sides = [self.own_sum(x, 0) / self.own_sum(x, 1) for x in (a, b)]
        drop = math.log(min(sides) * connectivity / overlap)
        rows_along = connectivity * len(smaller) / self.own_sum(smaller, 1)
        errors = (valley + (neck + drop) / 2) * math.sqrt(rows_along)
        usual = connectivity * fmean(sides)
        return Border(
            connectivity, overlap, usual, dimension, len(smaller), valley, neck, drop, errors
        )

    def labels(self, n_clusters=None):
        """Given a count, none of the clusters may be small."""
        at = self.unaided if n_clusters is None else len(self.steps[0]) - n_clusters
        return move(self.graph, names_of(self.steps[at]), 0, 20, least=6)
