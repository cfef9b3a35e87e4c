"""The weighted graph and Leiden, for full lists of distinct rows. A graph is a dict of dicts."""

import math
from collections import Counter
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

import numpy as np

from .graph import weight_of
from .labels import relabel

SMALL_GRAPH, BATCHES = 4096, 8


class Graph(NamedTuple):
    edges: list[dict[int, int]]
    volumes: list[int]
    keys: list[int]


def scramble(step):
    """SplitMix64."""
    x = (step + 1) * 0x9E3779B97F4A7C15 % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def stack_cores(lists, weights, cores):
    """For each stack and each vertex next to one, the core distance of its surroundings."""
    found = {}
    for i, own in enumerate(lists):
        heaviest = max([i, *list(own)[:4]], key=weights.__getitem__)
        if weights[heaviest] >= 6 * median_high(weights[j] for j in own):
            found[i] = min(cores[i], max(own.get(heaviest, 0), median_high(cores[j] for j in own)))
    return found


def affinities(lists, k, radii=None, weights=None):
    """The weight and the connectivity of each edge, in both directions."""
    cores = [list(own.values())[:5][-1] for own in lists]
    stacked = stack_cores(lists, weights or [1] * len(lists), cores)
    cores = [stacked.get(i, core) for i, core in enumerate(cores)]
    found = {}
    for i, own in enumerate(lists):
        for j, distance in own.items():
            if (i in stacked or j in stacked) and distance > 4 * max(cores[i], cores[j]):
                continue
            positions = [list(lists[a]).index(b) + 1 for a, b in ((i, j), (j, i)) if b in lists[a]]
            gap = min(1, min(positions) * min(1, max(cores[i], cores[j]) / distance) ** 2) ** 2
            connectivity = sum(1 / math.sqrt(position) for position in positions) * gap
            if radii:
                connectivity *= (min(radii[i], radii[j]) / max(radii[i], radii[j])) ** 2
            weight = 1 + int(2**14 * connectivity * weight_of(lists, k, i, j, "jaccard") ** 2)
            if gap >= 1e-4:
                found[i, j] = found[j, i] = (weight, 1 + int(2**12 * connectivity))
    return found


def keys_of(lists):
    """Hashes of the ratios of the first distances. Equal ones go by the sum of all distances."""
    keys, repeats = [0] * len(lists), Counter()
    for i in sorted(range(len(lists)), key=lambda i: sum(lists[i].values())):
        mark = 0
        for near, far in pairwise(list(lists[i].values())[:3]):
            mark = scramble(mark + round(2**14 * near / far))
        keys[i] = scramble(mark + repeats[mark])
        repeats[mark] += 1
    return keys


def normalised_graph(pairs, keys):
    degrees = Counter()
    for (i, _), (weight, _) in pairs.items():
        degrees[i] += weight
    scales = {i: np.float32(math.sqrt(2**20 / degree)) for i, degree in degrees.items()}
    edges = [{} for _ in keys]
    for (i, j), (weight, _) in pairs.items():
        edges[i][j] = 1 + int(scales[i] * scales[j] * np.float32(weight))
    return Graph(edges, [sum(own.values()) for own in edges], keys)


def move(graph, start, resolution, passes, least=0, within=None, salt=0):
    """Local moves. With `within`, Leiden's refinement: one pass, by vertices that are alone.

    With `least`, no community appears, and none shrinks below it.
    """
    edges, volumes, keys = graph
    n, is_small = len(keys), len(keys) <= SMALL_GRAPH
    of, size, volume, key = list(start), Counter(start), Counter(), {}
    for v in range(n):
        volume[of[v]] += volumes[v]
        key[of[v]] = min(key.get(of[v], keys[v]), keys[v])
        key[n + v] = 2**64 - 1 - keys[v]
    has_spares = is_small and not least
    per_volume = resolution / max(sum(volumes), 1)

    def choose(v, batch):
        weights = Counter()
        for other, weight in edges[v].items():
            if within is None or within[other] == within[v]:
                weights[of[other]] += weight
        cost = per_volume * volumes[v]
        stay = weights.pop(of[v], 0) - cost * (volume[of[v]] - volumes[v])
        gains = {c: weight - cost * volume[c] for c, weight in weights.items()}
        if within is not None:
            gains = {
                c: g
                for c, g in gains.items()
                if size[of[v]] == 1 and (size[c] > 1 or c not in batch)
            }
        elif has_spares and not size[n + v]:
            gains[n + v] = 0
        best = max(gains, key=lambda c: (gains[c], -scramble(key[c])), default=None)
        return best if best is not None and gains[best] > stay else None

    awake = {v for v in range(n) if has_spares or any(of[u] != of[v] for u in edges[v])}
    for step in range(passes):
        draw = {
            v: scramble(scramble(-1 if within else (salt << 32) + step) + keys[v]) for v in awake
        }
        batches = (
            [{v} for v in sorted(awake, key=draw.get)]
            if is_small
            else [{v for v in awake if draw[v] % BATCHES == batch} for batch in range(BATCHES)]
        )
        awake, before = set(), list(of)
        for batch in batches:
            moves = {v: c for v in batch if (c := choose(v, batch)) is not None}
            awake |= {v if of[u] == c else u for v, c in moves.items() for u in edges[v]}
            leaving = Counter(of[v] for v in moves)
            left = {c: size[c] - count for c, count in leaving.items()}
            for v, c in [(v, c) for v, c in moves.items() if left[of[v]] >= least]:
                for community, sign in ((of[v], -1), (c, 1)):
                    size[community] += sign
                    volume[community] += sign * volumes[v]
                of[v] = c
        if of == before:
            break
    return relabel(of)


def connected_pieces(graph, of):
    names = [-1] * len(of)
    for seed in range(len(of)):
        waiting = [seed]
        while waiting:
            if names[v := waiting.pop()] < 0:
                names[v] = seed
                waiting += [u for u in graph.edges[v] if of[u] == of[v]]
    return relabel(names)


def coarsen(graph, of):
    count = max(of) + 1
    coarse = Graph([Counter() for _ in range(count)], [0] * count, [math.inf] * count)
    for v, own in enumerate(of):
        coarse.volumes[own] += graph.volumes[v]
        coarse.keys[own] = min(coarse.keys[own], graph.keys[v])
        for u, weight in graph.edges[v].items():
            if of[u] != own:
                coarse.edges[own][of[u]] += weight
    return coarse


def improve(graph, of, resolution):
    n = len(of)
    of = move(graph, of, resolution, 2)
    pieces = move(graph, range(n), resolution, 1, within=of)
    if max(pieces) + 1 > n - n // 16:
        pieces = connected_pieces(graph, of)
    if max(pieces) + 1 < n:
        start = dict(sorted(zip(pieces, of, strict=True)))
        above = improve(coarsen(graph, pieces), list(start.values()), resolution)
        of = [above[piece] for piece in pieces]
    return move(graph, of, resolution, 20)


def small_communities(graph, resolution=0):
    n = len(graph.keys)
    return move(graph, range(n), max(n / 20, 8 * resolution), 3)


def louvain(graph, resolutions, salt):
    """Yields the communities at each resolution."""
    of = move(graph, range(len(graph.keys)), resolutions[0], 1, salt=salt)
    for resolution in resolutions:
        count = math.inf
        while max(of) + 1 < 0.75 * count:
            count = max(of) + 1
            larger = move(coarsen(graph, of), range(count), resolution, 1, salt=salt)
            of = [larger[own] for own in of]
        yield of


def vote(graph, resolutions):
    """A function that gives the share of the votes that keep two vertices together."""
    ballots = [of for salt in range(1, 17) for of in louvain(graph, resolutions, salt)]
    return lambda a, b: (1 + sum(of[a] == of[b] for of in ballots)) / (1 + len(ballots))


def graph_of(lists, k, weights=None):
    return normalised_graph(affinities(lists, k, weights=weights), keys_of(lists))


def leiden(lists, k, resolution, weights=None):
    graph = graph_of(lists, k, weights)
    seeds = small_communities(graph, resolution)
    coarse = coarsen(graph, seeds)
    together = vote(coarse, [resolution])
    voted = [
        {b: int(2 * together(a, b) * weight + 0.5) for b, weight in own.items()}
        for a, own in enumerate(coarse.edges)
    ]
    of = improve(coarse._replace(edges=voted), range(len(voted)), resolution)
    return connected_pieces(graph, improve(graph, [of[seed] for seed in seeds], resolution))


def support(graph, labels, dimension):
    result = []
    for cluster in range(max(labels) + 1):
        members = [v for v, label in enumerate(labels) if label == cluster]
        leaving = sum(w for v in members for u, w in graph.edges[v].items() if labels[u] != cluster)
        leak = leaving / sum(graph.volumes[v] for v in members)
        smaller_side = min(len(members), len(labels) - len(members))
        result.append(1 / (1 + 3 * leak * (smaller_side + 1) ** (1 / max(dimension, 2))))
    return result


def modularity(matrix, labels, resolution=1):
    """Of a SciPy matrix."""
    entries = matrix.tocoo()
    shares = np.bincount(labels[entries.row], entries.data) / entries.data.sum()
    inside = entries.data[labels[entries.row] == labels[entries.col]].sum() / entries.data.sum()
    return inside - resolution * (shares**2).sum()
