"""Single linkage on shared-neighbour weights."""

from .graph import copies, snn_graph


def merges(rows, lists, k, weight, top):
    """The height and the members of each merge that follows a link, in order."""
    rank = {i: r for r, i in enumerate(sorted(range(len(rows)), key=lambda i: (rows[i], i)))}
    links = snn_graph(lists, k, weight) | dict.fromkeys(copies(lists), top)

    def priority(pair):
        i, j = pair
        return -links[pair], lists[i].get(j, 0), sorted((rank[i], rank[j]))

    cluster_of = [frozenset([i]) for i in range(len(rows))]
    for i, j in sorted(links, key=priority):
        if cluster_of[i] != cluster_of[j]:
            merged = cluster_of[i] | cluster_of[j]
            for member in merged:
                cluster_of[member] = merged
            yield top - links[i, j], merged
