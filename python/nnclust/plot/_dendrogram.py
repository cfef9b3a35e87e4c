"""The main branches of a hierarchy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .._hierarchy import Hierarchy
from .._parameters import whole
from ._style import axes


def dendrogram(hierarchy: Hierarchy, n_leaves: int = 30, ax: Axes | None = None) -> Axes:
    """The merges that join the largest clusters, with each branch's size under it.

    The last merges of single linkage mostly attach single points, so the tree is pruned by size
    and not by height. The axis shows the weight of each merge.
    """
    from scipy.cluster.hierarchy import dendrogram as draw

    if whole("n_leaves", n_leaves) < 2:
        raise ValueError(f"n_leaves={n_leaves} is too small; use 2 or more")
    linkage, sizes = _main_branches(hierarchy.linkage, n_leaves)
    ax = axes(ax)
    names = [f"{size:,}" for size in sizes]
    draw(linkage, ax=ax, labels=names, leaf_rotation=90, leaf_font_size=8, color_threshold=0)
    top = hierarchy.top_weight
    ax.set_ylim(0, 1.05 * (top or 1))
    ax.yaxis.set_major_formatter(lambda height, _: f"{top - height:g}")
    ax.set(xlabel="rows in the branch", ylabel="weight")
    return ax


def _main_branches(linkage: NDArray[Any], n_leaves: int) -> tuple[NDArray[Any], list[int]]:
    """The linkage of the merges whose smaller side is largest, and the sizes of its leaves."""
    rows = len(linkage) + 1
    children = linkage[:, :2].astype(np.intp)
    sizes = np.concatenate([np.ones(rows, int), linkage[:, 3].astype(int)])
    kept = np.sort(np.argsort(sizes[children].min(axis=1), kind="stable")[-(n_leaves - 1) :])

    # A dropped merge stands for its larger side; follow those down to a kept merge or to a row.
    below = np.arange(len(sizes))
    below[rows:] = children[np.arange(rows - 1), sizes[children].argmax(axis=1)]
    below[rows + kept] = rows + kept
    for _ in range(rows.bit_length()):
        below[rows:] = below[below[rows:]]

    n_leaves = len(kept) + 1
    result = np.zeros((len(kept), 4))
    leaf_sizes: list[int] = []
    for step, merge in enumerate(kept):
        for side, child in enumerate(children[merge]):
            if below[child] >= rows:
                earlier = int(np.searchsorted(kept, below[child] - rows))
                result[step, side] = n_leaves + earlier
                result[step, 3] += result[earlier, 3]
            else:
                result[step, side] = len(leaf_sizes)
                result[step, 3] += 1
                leaf_sizes.append(sizes[child])
        result[step, 2] = linkage[merge, 2]
    return result, leaf_sizes
