"""What the pictures share."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray

from .._data.arrays import is_sparse
from .._data.labels import number_labels
from .._search.neighbors import Neighbors

NOISE = (0.75, 0.75, 0.75, 1.0)
_PAIRS = colormaps["tab20"](np.arange(20))
_GREYS = (14, 15)
PALETTE = _PAIRS[[i for i in (*range(0, 20, 2), *range(1, 20, 2)) if i not in _GREYS]]


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


class Groups:
    """Labels of any type, as clusters that are numbered from the largest; -1 is noise."""

    def __init__(self, labels: ArrayLike, rows: int) -> None:
        numbers, names = number_labels(labels)
        if len(numbers) != rows:
            raise ValueError(f"there are {len(numbers)} labels for {rows} rows; give one for each")
        sizes = np.bincount(numbers[numbers >= 0], minlength=len(names))
        order = np.argsort(-sizes, kind="stable")
        self.ranks: NDArray[np.intp] = np.append(np.argsort(order), -1)[numbers]
        self.names, self.sizes = names[order], sizes[order]

    def __len__(self) -> int:
        return len(self.sizes)

    def name(self, rank: int) -> str:
        text = str(self.names[rank])
        return text if len(text) <= 30 else text[:29] + "…"

    def members(self, count: int) -> list[NDArray[np.intp]]:
        """The rows of each of the largest."""
        rows = np.flatnonzero((self.ranks >= 0) & (self.ranks < count))
        rows = rows[np.argsort(self.ranks[rows], kind="stable")]
        return np.split(rows, self.sizes[:count].cumsum())[:-1]


def colours(ranks: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.where(ranks[..., None] < 0, NOISE, PALETTE[ranks % len(PALETTE)])


def as_matrix(graph: Any) -> Any:
    """A square CSR matrix, from one of any format or from `Neighbors`."""
    matrix = graph.to_sparse() if isinstance(graph, Neighbors) else graph
    if not is_sparse(matrix) or matrix.shape[0] != matrix.shape[1]:
        raise TypeError("the graph must be Neighbors or a square sparse matrix, as from snn_graph")
    return matrix.tocsr()


def name_clusters(ax: Axes, places: NDArray[Any], names: list[str], is_boxed: bool = True) -> int:
    """Draws each name unless it would cover an earlier one. Returns how many were drawn."""
    size = 8 if is_boxed else 6
    ax.apply_aspect()
    taken: list[tuple[NDArray[Any], NDArray[Any]]] = []
    for rank, (place, name) in enumerate(zip(places, names, strict=True)):
        at, lines = ax.transData.transform(place) * 72 / ax.figure.dpi, name.split("\n")
        extent = size * np.array([0.55 * max(map(len, lines)), 1.1 * len(lines)]) + 5 * is_boxed
        if any((2 * abs(at - other) < extent + room).all() for other, room in taken):
            continue
        taken.append((at, extent))
        box = {
            "boxstyle": "round,pad=0.2",
            "fc": (1, 1, 1, 0.8),
            "ec": PALETTE[rank % len(PALETTE)],
        }
        ax.text(
            place[0],
            place[1],
            name,
            fontsize=size,
            ha="center",
            va="center",
            parse_math=False,
            bbox=box if is_boxed else None,
        )
    return len(taken)


def add_legend(ax: Axes, names: list[str]) -> None:
    marks = [Patch(color=colour) for colour in PALETTE[: len(names)]]
    # Matplotlib would drop a name that starts with an underscore, so they are set afterwards.
    legend = ax.legend(
        marks,
        ["?"] * len(names),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        fontsize=8,
        frameon=False,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
