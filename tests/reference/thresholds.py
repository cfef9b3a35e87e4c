"""The default thresholds: try them all, and keep the clusters of the highest modularity."""

import math
from collections import Counter

from .graph import is_scored, weight_of


class Modularity:
    def __init__(self, lists, k):
        self.weights = {
            (i, j): weight_of(lists, k, i, j) ** 2 for i, own in enumerate(lists) for j in own
        }
        mutual = sum(is_scored(lists, i, j, "mutual") for i, j in self.weights)
        self.mutual_links = mutual / len(lists)
        self.resolution = min(1, (2 * (len(self.weights) - mutual) / mutual) ** 3)

    def __call__(self, labels):
        names = [label if label >= 0 else -1 - i for i, label in enumerate(labels)]
        inside = sum(weight for (i, j), weight in self.weights.items() if names[i] == names[j])
        by_chance = sum(size**2 for size in Counter(names).values()) / len(names) ** 2
        return inside / sum(self.weights.values()) - self.resolution * by_chance


def choose_kt(lists, k, cluster):
    modularity = Modularity(lists, k)
    return max(range(1, k + 1), key=lambda kt: modularity(cluster(kt)))


def choose_eps_and_min_pts(lists, k, cluster, eps=None, min_pts=None):
    modularity = Modularity(lists, k)
    counts = [max(2, math.ceil(share * modularity.mutual_links)) for share in (0.5, 0.75, 1)]
    tried = [
        (strength, count)
        for count in ([min_pts] if min_pts else counts)
        for strength in ([eps] if eps else range(1, k + 1))
    ]
    return max(tried, key=lambda both: modularity(cluster(*both)))
