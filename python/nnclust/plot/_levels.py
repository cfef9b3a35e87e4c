"""Nested clusterings, one bar for each."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from ._style import Groups, axes, colours

_NAMED_SHARE = 0.03


def levels(levels: ArrayLike, ax: Axes | None = None) -> Axes:
    """What `auto_levels` gives: a bar for each level, cut into its clusters by their sizes.

    Each cluster lies below the one that it splits, in a shade of the coarsest level's colour.
    """
    table = np.asarray(levels)
    if table.ndim != 2 or not table.size:
        raise ValueError(f"levels must have shape (levels, rows), not {table.shape}")
    rows = table.shape[1]
    groups = [Groups(level, rows) for level in table]
    order = np.lexsort([np.where(own.ranks < 0, rows, own.ranks) for own in reversed(groups)])
    ax = axes(ax)
    for depth, own in enumerate(groups):
        ranks = own.ranks[order]
        starts = np.r_[0, np.flatnonzero(np.diff(ranks)) + 1]
        ends = np.r_[starts[1:], rows]
        corners = np.stack(
            [
                np.c_[starts, starts, ends, ends],
                np.tile(depth + np.array([-0.45, 0.45, 0.45, -0.45]), (len(starts), 1)),
            ],
            axis=2,
        )
        faces = colours(np.where(ranks[starts] < 0, -1, groups[0].ranks[order[starts]]))
        faces[1::2, 3] = 0.65 if depth else 1
        widths = np.where(ends - starts > rows / 200, 0.6, 0)
        ax.add_collection(
            PolyCollection(list(corners), facecolors=faces, edgecolors="white", linewidths=widths)
        )
        for at in np.flatnonzero((ends - starts >= _NAMED_SHARE * rows) & (ranks[starts] >= 0)):
            middle, name = (starts[at] + ends[at]) / 2, own.name(ranks[starts[at]])
            ax.text(middle, depth, name, ha="center", va="center", fontsize=7, parse_math=False)
    ax.set_yticks(
        range(len(groups)), [f"{depth}: {len(own):,}" for depth, own in enumerate(groups)]
    )
    ax.set(
        xlim=(0, rows), ylim=(len(groups) - 0.5, -0.5), xlabel="rows", ylabel="level: its clusters"
    )
    return ax
