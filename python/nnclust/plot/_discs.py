"""Clusters as discs, where their sizes matter more than their rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Circle
from numpy.typing import NDArray

from ._style import Groups, colours, name_clusters

_MOST_DISCS = 100


def draw_discs(ax: Axes, points: NDArray[Any], groups: Groups) -> str:
    """A disc's area is its cluster's size, and like clusters lie near each other.

    Returns a line on what is shown.
    """
    members = groups.members(_MOST_DISCS)
    sizes = groups.sizes[: len(members)]
    means = [points[rows].mean(axis=0) for rows in members]
    radii = np.sqrt(sizes / sizes.sum())
    centres = _packed(_spread_out(np.array(means, float)), radii)
    discs = [Circle(centre, radius) for centre, radius in zip(centres, radii, strict=True)]
    ax.add_collection(
        PatchCollection(discs, facecolors=colours(np.arange(len(discs))), alpha=0.75, linewidths=0)
    )
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    name_clusters(
        ax,
        centres,
        [f"{groups.name(rank)}\n({size:,})" for rank, size in enumerate(sizes)],
        is_boxed=False,
    )
    if len(discs) == len(groups):
        return "each as a disc, with its rows"
    return (
        f"the {len(discs)} largest, with their rows: {sizes.sum() / len(groups.ranks):.0%} of all"
    )


def _spread_out(means: NDArray[Any]) -> NDArray[np.float64]:
    """Evenly over the unit disc."""
    x, y = (means - means.mean(axis=0)).T
    places = np.arange(len(means)) / len(means)
    length = np.sqrt(places[np.argsort(np.argsort(np.hypot(x, y)))])
    angle = 2 * np.pi * places[np.argsort(np.argsort(np.arctan2(y, x)))]
    return np.asarray(np.c_[length * np.cos(angle), length * np.sin(angle)])


def _packed(centres: NDArray[np.float64], radii: NDArray[np.float64]) -> NDArray[np.float64]:
    """Drawn together at first, and pushed apart where they overlap."""
    for step in range(400):
        gaps = centres[:, None] - centres
        lengths = np.hypot(gaps[..., 0], gaps[..., 1]) + 1e-12
        overlaps = np.maximum(1.04 * (radii[:, None] + radii) - lengths, 0)
        yields = radii**2 / (radii[:, None] ** 2 + radii**2)
        centres = centres + 0.7 * (gaps * (overlaps * yields / lengths)[..., None]).sum(axis=1)
        centres *= 0.99 if step < 250 else 1
    return centres
