"""The label table, and the form that labels are returned in."""

from collections import Counter


def components(n, links):
    """As in the paper: when two points link, the higher label is replaced by the lower."""
    table = list(range(n))
    for i, j in links:
        low, high = sorted((table[i], table[j]))
        if low != high:
            table = [low if label == high else label for label in table]
    return table


def relabel(names, min_cluster_size=1):
    sizes = Counter(names)
    numbers = {}
    return [
        numbers.setdefault(name, len(numbers))
        if name >= 0 and sizes[name] >= min_cluster_size
        else -1
        for name in names
    ]
