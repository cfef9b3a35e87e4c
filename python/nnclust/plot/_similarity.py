"""The similarity matrix."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ._style import Groups, as_matrix, axes

_MOST_CELLS = 300


def similarity(graph: Any, labels: ArrayLike, ax: Axes | None = None) -> Axes:
    """An `snn_graph` with its rows ordered by cluster, largest first and noise last.

    Large clusters are outlined. Beyond 300 rows, a cell shows the mean weight of a block of them.
    """
    matrix = as_matrix(graph)
    count = matrix.shape[0]
    ranks = Groups(labels, count).ranks
    side = min(count, _MOST_CELLS)
    cell = np.empty(count, np.int32)
    cell[np.argsort(np.where(ranks < 0, count, ranks), kind="stable")] = (
        np.arange(count) * side // count
    )
    pairs = np.repeat(cell * side, np.diff(matrix.indptr)) + cell[matrix.indices]
    sums = np.bincount(pairs, matrix.data, side * side).reshape(side, side)
    rows_in_cell = np.bincount(cell)
    means = np.ma.masked_less_equal(sums / np.outer(rows_in_cell, rows_in_cell), 0)

    ax = axes(ax)
    norm = LogNorm() if count > side and means.count() else None
    image = ax.imshow(
        means, cmap="viridis_r", aspect="auto", norm=norm, extent=(0, count, count, 0)
    )
    ax.figure.colorbar(image, ax=ax, label="mean weight" if count > side else "weight")
    sizes = np.bincount(ranks[ranks >= 0])
    starts, large = sizes.cumsum() - sizes, sizes[sizes * 100 >= count]
    for start, size in zip(starts.tolist(), large.tolist(), strict=False):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, color="red", linewidth=0.6))
    ax.set(xlabel="rows, by cluster", ylabel="rows, by cluster")
    return ax
