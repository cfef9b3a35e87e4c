"""The similarity matrix and the sweep."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ._style import as_matrix, axes, size_ranks

_MOST_CELLS = 300


def similarity(graph: Any, labels: ArrayLike, ax: Axes | None = None) -> Axes:
    """An `snn_graph` with its rows ordered by cluster, largest first and noise last.

    Large clusters are outlined. Beyond 300 rows, a cell shows the mean weight of a block of them.
    """
    matrix = as_matrix(graph)
    count = matrix.shape[0]
    ranks = size_ranks(labels, count)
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
    for start, size in zip(sizes.cumsum() - sizes, sizes[sizes * 100 >= count], strict=False):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, color="red", linewidth=0.6))
    ax.set(xlabel="rows, by cluster", ylabel="rows, by cluster")
    return ax


def sweep(table: Any, value: str = "n_clusters", ax: Axes | None = None) -> Axes:
    """One column of a `sweep`, for each k and kt. Look for a plateau."""
    choices = ("n_clusters", "n_singletons", "largest_share")
    if value not in choices:
        raise ValueError(f"value={value!r} is unknown; use one of: {', '.join(choices)}")
    ks, row = np.unique(table["k"], return_inverse=True)
    kts, column = np.unique(table["kt"], return_inverse=True)
    grid = np.full((len(ks), len(kts)), np.nan)
    grid[row, column] = table[value]

    ax = axes(ax)
    is_share = value == "largest_share"
    norm = None if is_share else "symlog"
    image = ax.imshow(grid, origin="lower", aspect="auto", norm=norm, vmin=0 if is_share else None)
    ax.figure.colorbar(image, ax=ax, label=value)
    for axis, ticks in ((ax.xaxis, kts), (ax.yaxis, ks)):
        step = 1 + len(ticks) // 26
        axis.set_ticks(range(0, len(ticks), step), map(str, ticks[::step]), fontsize="small")
    ax.set(xlabel="kt", ylabel="k")
    if len(kts) <= 25 and len(ks) <= 12:
        for y, x in zip(row, column, strict=True):
            ax.text(
                x,
                y,
                f"{grid[y, x]:.2f}" if is_share else f"{grid[y, x]:,.0f}",
                color="white" if np.asarray(image.norm(grid[y, x])) < 0.6 else "black",
                rotation=90 if len(kts) > 10 else 0,
                horizontalalignment="center",
                verticalalignment="center",
                fontsize="small",
            )
    return ax
