"""The greedy rule, measuring every member of every cluster."""

from .labels import relabel


def fixed_diameter(rows, diameter, distance):
    clusters, names = [], []
    for row in rows:
        proximities = [max(distance(row, member) for member in own) for own in clusters]
        if proximities and min(proximities) <= diameter:
            names.append(proximities.index(min(proximities)))
            clusters[names[-1]].append(row)
        else:
            names.append(len(clusters))
            clusters.append([row])
    return relabel(names)
