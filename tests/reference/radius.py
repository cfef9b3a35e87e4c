"""What works by a distance. `D[i][j]` is the distance between rows i and j."""

from .labels import components, relabel


def tie_order(rows):
    return sorted(range(len(rows)), key=lambda i: (rows[i], i))


def within(rows, distances, radius, itself=None):
    """One row's list, as a dict of index to distance, nearest first."""
    found = sorted((d, rows[j], j) for j, d in enumerate(distances) if d <= radius and j != itself)
    return {j: d for d, _, j in found}


def butina(rows, D, radius):
    """Butina (1999). Returns the labels, and the centroids in the order that they were chosen."""
    near = [[j for j, d in enumerate(own) if d <= radius] for own in D]
    taken_by, centroids = {}, []
    for i in sorted(tie_order(rows), key=lambda i: -len(near[i])):
        if i not in taken_by:
            centroids.append(i)
            taken_by = dict.fromkeys(near[i], i) | taken_by
    return relabel([taken_by[i] for i in range(len(rows))]), centroids


def dbscan(rows, D, eps, min_pts):
    """Ester et al. (1996). Returns the labels and the core rows."""
    near = [within(rows, own, eps) for own in D]
    cores = {i for i, own in enumerate(near) if len(own) >= min_pts}
    table = components(len(rows), [(i, j) for i in cores for j in near[i] if j in cores])
    names = [next((table[j] for j in own if j in cores), -1) for own in near]
    return relabel(names), sorted(cores)


def maxmin(rows, D, n_picks, first=()):
    order = tie_order(rows)
    picks = list(first) or order[:1]
    while len(picks) < n_picks:
        rest = [i for i in order if i not in picks]
        picks.append(max(rest, key=lambda i: min(D[i][j] for j in picks)))
    return picks
