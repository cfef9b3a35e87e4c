"""The greedy rule, measuring every member of every cluster. Copies follow the first."""

from .labels import relabel


def fixed_diameter(rows, diameter, distance):
    clusters, names = [], []
    for at, row in enumerate(rows):
        if row in rows[:at]:
            names.append(names[rows.index(row)])
            continue
        proximities = [max(distance(row, member) for member in own) for own in clusters]
        if proximities and min(proximities) <= diameter:
            names.append(proximities.index(min(proximities)))
            clusters[names[-1]].append(row)
        else:
            names.append(len(clusters))
            clusters.append([row])
    return relabel(names)
