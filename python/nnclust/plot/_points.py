"""Points, and the graph over them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from .._data.joining import row_count
from .._errors import InputError
from .._explain.layout import layout as lay_out
from .._explain.plane import Plane, embedded, own_plane
from .._options import Metric
from .._search.reading import read_input
from ._discs import draw_discs
from ._style import PALETTE, Groups, add_legend, as_matrix, axes, colours, name_clusters

_MOST_MARKERS = 30_000
_MOST_EDGES = 100_000
_MOST_NAMES = 40


def clusters(
    X: Any,
    labels: ArrayLike,
    ax: Axes | None = None,
    *,
    embedding: Any = None,
    metric: Metric = None,
    layout: str = "auto",
) -> Axes:
    """The rows, coloured by cluster, with noise in grey and the largest clusters named.

    Labels may be of any type. Beyond 30,000 rows the points are drawn as one image.

    Parameters
    ----------
    embedding
        Coordinates to draw in place of the rows', such as ``adata.obsm["X_umap"]``.
    metric
        Under "earth" and "haversine", or with columns named so, the rows are drawn as a map.
    layout
        "auto" and "points" draw the rows, by `nnclust.layout` if they have more than two columns.
        "discs" draws the 100 largest clusters by size, with like ones near each other.
    """
    if layout not in ("auto", "points", "discs"):
        raise InputError(
            f"layout={layout!r} is unknown; use one of: auto, points, discs", option="layout"
        )
    flat = _plane(X, metric, embedding)
    groups = Groups(labels, len(flat.points))
    ax = axes(ax)
    noise = np.count_nonzero(groups.ranks < 0)
    title = "1 cluster" if len(groups) == 1 else f"{len(groups):,} clusters"
    if noise:
        title += f", {noise:,} noise"
    members = groups.members(_MOST_NAMES)
    middles = np.array([_middle(flat.points[rows]) for rows in members])
    if layout == "discs" and members:
        title += "\n" + draw_discs(ax, flat.points, groups)
    else:
        _draw_points(ax, flat, groups.ranks)
        names = [groups.name(rank) for rank in range(len(members))]
        if name_clusters(ax, middles, names) < len(groups) <= len(PALETTE):
            add_legend(ax, names)
    ax.set_title(title)
    return ax


def _middle(points: NDArray[Any]) -> NDArray[Any]:
    """One of the points, since the middle of a ring is not on it."""
    return np.asarray(points[abs(points - np.median(points, axis=0)).sum(axis=1).argmin()])


def _plane(X: Any, metric: Metric, embedding: Any) -> Plane:
    if embedding is not None:
        return embedded(embedding, row_count(X))
    data = read_input(X, metric)
    return own_plane(data) or Plane(lay_out(data), ["", ""], has_units=False)


def graph(
    X: Any,
    graph: Any,
    labels: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    embedding: Any = None,
    metric: Metric = None,
) -> Axes:
    """The edges of `Neighbors` or of an `snn_graph`, over the points; at most 100,000 of them.

    See `clusters` for the options.
    """
    flat, matrix = _plane(X, metric, embedding), as_matrix(graph)
    points = flat.points
    if matrix.shape[0] != len(points):
        raise ValueError(f"the graph has {matrix.shape[0]} rows but X has {len(points)}")
    ranks = Groups(np.zeros(len(points), int) if labels is None else labels, len(points)).ranks
    ax = _draw_points(axes(ax), flat, ranks)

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


def _draw_points(ax: Axes, flat: Plane, ranks: NDArray[np.intp]) -> Axes:
    order = np.argsort(ranks >= 0, kind="stable")  # noise goes underneath
    points, ranks = flat.points[order], ranks[order]
    if len(points) <= _MOST_MARKERS:
        area = float(np.clip(8000 / len(points), 1.5, 25))
        ax.scatter(points[:, 0], points[:, 1], s=area, c=colours(ranks), linewidths=0)
    else:
        _draw_pixels(ax, points, ranks, flat.aspect)
    ax.set_xlabel(flat.names[0], parse_math=False)
    ax.set_ylabel(flat.names[1], parse_math=False)
    ax.set_aspect(flat.aspect or "auto")
    ax.autoscale_view()
    if not flat.has_units:
        ax.set(xticks=[], yticks=[])
    return ax


def _draw_pixels(
    ax: Axes, points: NDArray[Any], ranks: NDArray[np.intp], aspect: float | None
) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, 0.02 * (high - low), 1)
    low, high = low - margin, high + margin
    room = np.array(ax.bbox.size)
    if aspect:
        shape = (high - low) * (1, aspect)
        room = shape * (room / shape).min()
    size = np.clip(room.astype(int), 100, 2000)
    column, row = ((points - low) / (high - low) * (size - 1)).astype(np.intp).T
    empty = -2
    cells = np.full(size[::-1], empty)
    cells[row, column] = ranks
    image = colours(cells)
    image[cells == empty] = 0
    extent = (low[0], high[0], low[1], high[1])
    ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
