"""The method of docs/auto-cluster.md, for a connected graph of full lists with no copies."""

import math
from functools import cache
from statistics import fmean, median_high

from .labels import components
from .leiden import affinities, improve, keys_of, move, normalised_graph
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


class Tree:
    def __init__(self, lists, k):
        n, self.lists, keys = len(lists), lists, keys_of(lists)
        dimension = local_dimension(lists)
        self.crossing = max(1, n / 20) ** (1 / (dimension - 1.5)) if dimension > 1.6 else math.inf
        self.is_wide = self.crossing <= 5
        self.radii = [fmean(own.values()) for own in lists]
        self.pairs = affinities(lists, k, None if self.is_wide else self.radii)
        self.graph = normalised_graph(self.pairs, keys)
        self.total = sum(self.graph.volumes)
        self.links = cache(self.links)

        names = move(self.graph, range(n), n / 32, 3) if self.is_wide else self.basins(k, keys)
        seeds = [tuple(i for i in range(n) if names[i] == name) for name in set(names)]
        seeds.sort(key=lambda seed: min(keys[i] for i in seed))
        self.steps = self.unaided_steps(seeds)
        self.unaided = len(self.steps) - 1
        self.steps += list(merge_steps(self.steps[-1], self.links, self.forced_rating))[1:]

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

    def cut(self, a, b):
        return sum(self.graph.edges[i][j] for i, j in self.links(a, b))

    def resolution(self, a, b):
        return self.cut(a, b) * self.total / (self.volume(a) * self.volume(b))

    def forced_rating(self, a, b):
        return self.resolution(a, b) * (1 / self.volume(a) + 1 / self.volume(b))

    def exits(self, clusters):
        return [(self.volume(c) - self.cut(c, c)) / self.total for c in clusters]

    def description_length(self, clusters, time):
        def entropy(p):
            return p * math.log(p) if p > 0 else 0

        exits = [time * share for share in self.exits(clusters)]
        return entropy(sum(exits)) + sum(
            entropy(e + self.volume(c) / self.total) - 2 * entropy(e)
            for e, c in zip(exits, clusters, strict=True)
        )

    def next_resolution(self, steps, at):
        merged = [c for c in steps[at] if c not in steps[at + 1]] if at + 1 < len(steps) else None
        return self.resolution(*merged) if merged else 0

    def unaided_steps(self, seeds):
        floor = 0
        if self.crossing <= 100:
            steps = list(merge_steps(seeds, self.links, self.resolution))

            def best(time):
                lengths = [self.description_length(s, max(time, self.crossing)) for s in steps]
                return lengths.index(min(lengths))

            modular = next(s for at, s in enumerate(steps) if self.next_resolution(steps, at) <= 1)
            growth = (len(self.lists) / 5000) ** 0.1
            leaving = 0.5 / max(sum(self.exits(modular)), 1e-9)
            at = best(max(4, 1.6 * self.crossing))
            if at < len(steps) - 1:
                at = best(min(max(leaving, 3 * min(growth, 1)), 5 * growth))
            if self.is_wide:
                return steps[: at + 1]
            floor = self.next_resolution(steps, at) * (1 + 1e-9)
        self.inner = {seed: self.own_sum(seed, 1) / math.sqrt(len(seed)) for seed in seeds}

        @cache
        def rating(a, b):
            is_refused = self.are_apart(a, b) or self.resolution(a, b) < floor
            return -math.inf if is_refused else self.resolution(a, b)

        return list(merge_steps(seeds, self.links, rating))

    def own_sum(self, region, field):
        """Of the weights or contacts in its lists, twice where the other list lacks the pair."""
        return sum(
            self.pairs[i, j][field] * (1 if i in self.lists[j] else 2)
            for i in region
            for j in self.lists[i]
        )

    def are_apart(self, a, b):
        def units(value):
            return round(1024 * value) / 1024

        least = min(self.radii)
        height = {i: units(math.log(self.radii[i] / least)) for i in a + b}
        shared, breadth = (sum(self.pairs[e][field] for e in self.links(a, b)) for field in (0, 1))
        smaller = a if len(a) < len(b) else b
        share = len(smaller) / len(a + b)
        self.inner[a + b] = self.inner[a if len(a) > len(b) else b] * (1 - share) + breadth * share

        dimension = 1 / fmean(units(spread(self.lists[i])) for i in a + b)
        border = sum(self.pairs[i, j][1] * (height[i] + height[j]) / 2 for i, j in self.links(a, b))
        inside = max(fmean(height[i] for i in x) for x in (a, b))
        valley = min(dimension, 4) * (border / breadth - inside)
        neck = math.log(min(self.inner[a], self.inner[b]) / breadth)
        overlap = min(self.own_sum(x, 0) / self.own_sum(x, 1) for x in (a, b))
        rift = math.log(overlap * breadth / shared)
        error = math.sqrt(self.own_sum(smaller, 1) / len(smaller) / breadth)
        is_deep = valley > 0.07 * math.log(len(smaller) / 50)
        has_valley = is_deep and valley + (neck + rift) / 2 > 2 * error
        return has_valley or neck + (valley + rift) / 2 > 0.85 + 2.2 / dimension

    def labels(self, n_clusters=None):
        at = self.unaided if n_clusters is None else len(self.steps[0]) - n_clusters
        names, resolution = names_of(self.steps[at]), 0.7 * self.next_resolution(self.steps, at)
        if resolution and self.is_wide:
            return improve(self.graph, names, resolution, keeps_count=True)
        return move(self.graph, names, resolution, 10 if resolution else 0, keeps_count=True)
