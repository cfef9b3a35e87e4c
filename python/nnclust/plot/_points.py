"""Points, and the graph over them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from ._projection import plane
from ._style import as_matrix, axes, colours, size_ranks

_MOST_MARKERS = 30_000
_MOST_EDGES = 100_000


def clusters(X: Any, labels: ArrayLike, ax: Axes | None = None) -> Axes:
    """The rows, coloured by cluster, with noise in grey.

    More than two columns are projected on their first principal components. Beyond 30,000 rows
    the points are drawn as one image.
    """
    points, names = plane(X)
    ranks = size_ranks(labels, len(points))
    ax = _draw_points(axes(ax), points, ranks, names)
    count, noise = ranks.max() + 1, np.count_nonzero(ranks < 0)
    ax.set_title(
        f"{count:,} cluster{'s' * int(count != 1)}" + f", {noise:,} noise" * int(noise > 0)
    )
    return ax


def graph(X: Any, graph: Any, labels: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
    """The edges of `Neighbors` or of an `snn_graph`, over the points; at most 100,000 of them."""
    points, names = plane(X)
    matrix = as_matrix(graph)
    if matrix.shape[0] != len(points):
        raise ValueError(f"the graph has {matrix.shape[0]} rows but X has {len(points)}")
    ranks = size_ranks(np.zeros(len(points), int) if labels is None else labels, len(points))
    ax = _draw_points(axes(ax), points, ranks, names)

    shown = np.arange(min(matrix.nnz, _MOST_EDGES))
    if matrix.nnz > _MOST_EDGES:
        shown = np.random.default_rng(0).integers(0, matrix.nnz, _MOST_EDGES)
        ax.set_title(f"{_MOST_EDGES:,} of {matrix.nnz:,} edges")
    rows = np.searchsorted(matrix.indptr, shown, side="right") - 1
    # One broken line draws many times faster than a collection of segments.
    gaps = np.full((len(shown), 2), np.nan)
    line = np.stack([points[rows], points[matrix.indices[shown]], gaps], axis=1).reshape(-1, 2)
    ax.plot(line[:, 0], line[:, 1], color="black", linewidth=0.4, alpha=0.45, zorder=0.5)
    return ax


def _draw_points(ax: Axes, points: NDArray[Any], ranks: NDArray[np.intp], names: list[str]) -> Axes:
    order = np.argsort(ranks >= 0, kind="stable")  # noise goes underneath
    points, ranks = points[order], ranks[order]
    if len(points) <= _MOST_MARKERS:
        area = float(np.clip(8000 / len(points), 1.5, 25))
        ax.scatter(points[:, 0], points[:, 1], s=area, c=colours(ranks), linewidths=0)
    else:
        _draw_pixels(ax, points, ranks)
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1], parse_math=False)
    return ax


def _draw_pixels(ax: Axes, points: NDArray[Any], ranks: NDArray[np.intp]) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, 0.02 * (high - low), 1)
    low, high = low - margin, high + margin
    size = np.clip(np.array(ax.bbox.size, dtype=int), 100, 2000)
    column, row = ((points - low) / (high - low) * (size - 1)).astype(np.intp).T
    empty = -2
    cells = np.full(size[::-1], empty)
    cells[row, column] = ranks
    image = colours(cells)
    image[cells == empty] = 0
    extent = (low[0], high[0], low[1], high[1])
    ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
