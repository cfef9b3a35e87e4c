"""Jarvis and Patrick (1973), "Clustering using a similarity measure based on shared near
neighbors"."""

from collections import Counter

from .graph import copies, needed, snn_graph
from .labels import components, relabel


def jarvis_patrick(lists, k, kt, pairs="mutual", min_cluster_size=1, rescue=False):
    # Step 1 was to list each point's k nearest neighbours, with the point as its own zeroth.
    # Steps 2 and 3: test the pairs of lists, and merge the labels of those that match enough.
    strengths = snn_graph(lists, k, "strength", pairs)
    links = {pair for pair, strength in strengths.items() if strength >= needed(lists, *pair, kt)}
    table = components(len(lists), links | copies(lists))

    if rescue:
        sizes = Counter(table)
        placed = [sizes[label] >= max(2, min_cluster_size) for label in table]
        table = [
            next((table[j] for j in [i, *own] if placed[j]), table[i])
            for i, own in enumerate(lists)
        ]
    return relabel(table, min_cluster_size)
