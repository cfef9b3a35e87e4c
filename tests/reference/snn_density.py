"""Ertöz, Steinbach and Kumar (2003)."""

from .graph import copies, needed, snn_graph
from .labels import components, relabel


def snn_density(rows, lists, k, eps, min_pts, border_points=True):
    n = len(lists)
    links = {pair: s for pair, s in snn_graph(lists, k).items() if s >= needed(lists, *pair, eps)}
    links |= dict.fromkeys(copies(lists), k)
    stack = components(n, copies(lists))

    dense = {stack[i] for i in range(n) if 1 + sum(i in pair for pair in links) >= min_pts}
    core = [stack[i] in dense for i in range(n)]
    table = components(n, [(i, j) for i, j in links if core[i] and core[j]])

    def border_label(point):
        offers = [
            (-links[min(i, j), max(i, j)], position, rows[j], j)
            for i in range(n)
            if stack[i] == stack[point]
            for position, j in enumerate(lists[i])
            if core[j] and (min(i, j), max(i, j)) in links
        ]
        return table[min(offers)[-1]] if offers and border_points else -1

    return relabel([table[i] if core[i] else border_label(i) for i in range(n)])
