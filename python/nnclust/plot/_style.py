"""What the pictures share."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from .._arrays import is_sparse
from .._neighbors import Neighbors
from .._tables import as_label_array

NOISE = (0.75, 0.75, 0.75, 1.0)
_PAIRS = colormaps["tab20"](np.arange(20))
_GREYS = (14, 15)
PALETTE = _PAIRS[[i for i in (*range(0, 20, 2), *range(1, 20, 2)) if i not in _GREYS]]


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def size_ranks(labels: ArrayLike, rows: int) -> NDArray[np.intp]:
    """Each row's cluster, renumbered from the largest; -1 stays noise."""
    names = as_label_array(labels)
    if len(names) != rows:
        raise ValueError(f"there are {len(names)} labels for {rows} rows; give one for each")
    distinct, inverse, sizes = np.unique(names, return_inverse=True, return_counts=True)
    order = np.argsort(np.where(distinct < 0, 0, -sizes), kind="stable")
    return np.where(names < 0, -1, np.argsort(order)[inverse])


def colours(ranks: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.where(ranks[..., None] < 0, NOISE, PALETTE[ranks % len(PALETTE)])


def as_matrix(graph: Any) -> Any:
    """A square CSR matrix, from one of any format or from `Neighbors`."""
    matrix = graph.to_sparse() if isinstance(graph, Neighbors) else graph
    if not is_sparse(matrix) or matrix.shape[0] != matrix.shape[1]:
        raise TypeError("the graph must be Neighbors or a square sparse matrix, as from snn_graph")
    return matrix.tocsr()
