"""The main branches of a hierarchy."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike, NDArray

from .._cluster.hierarchy import Hierarchy
from .._errors import InputError
from .._parameters import whole
from ._style import Groups, axes, colours

_MIXED = -2  # a branch that holds several clusters
_MOST_COLOURS = 12


def dendrogram(
    hierarchy: Hierarchy,
    n_leaves: int = 30,
    ax: Axes | None = None,
    *,
    labels: ArrayLike | None = None,
) -> Axes:
    """The merges that join the largest clusters, with each branch's size under it.

    The last merges of single linkage mostly attach single rows, so the tree is pruned by size and
    not by height; a last, grey branch counts the rows that join between the branches shown.
    A branch has the colour of most of its rows in `labels`, such as `Hierarchy.cut` gives; by
    default, in a cut through the widest gap between the last dozen of the merges shown.
    """
    if whole("n_leaves", n_leaves) < 2:
        raise InputError(f"n_leaves={n_leaves} is too small; use 2 or more", option="n_leaves")
    tree, top = _Pruned(hierarchy.linkage, n_leaves), hierarchy.top_weight
    ax = axes(ax)
    if labels is None:
        heights = np.r_[0, tree.heights[tree.kept]][-_MOST_COLOURS:]
        cut = heights[np.diff(heights).argmax() :][:2].mean()
        labels = hierarchy.cut(min_weight=top - cut, min_cluster_size=2)
        ax.axhline(cut, color="grey", linestyle=":", linewidth=1)
    ranks = Groups(labels, tree.rows).ranks

    leaves, leaf_of_row = tree.leaves()
    tips = {
        leaf: (float(at), 0.0, int(np.bincount(ranks[leaf_of_row == leaf] + 1).argmax()) - 1)
        for at, leaf in enumerate(leaves)
    }
    lines, shades = [], []
    for merge in tree.kept.tolist():
        sides, height = [tips[node] for node in tree.sides(merge)], tree.heights[merge]
        middle = (sides[0][0] + sides[1][0]) / 2
        rank = sides[0][2] if sides[0][2] == sides[1][2] else _MIXED
        for x, y, own in sides:
            lines += [[(x, y), (x, height)], [(x, height), (middle, height)]]
            shades += [own, rank]
        tips[merge] = middle, height, rank
    names = [f"{tree.sizes[leaf]:,}" for leaf in leaves]
    if others := tree.rows - tree.sizes[leaves].sum():
        lines.append([(len(leaves), 0), (len(leaves), tree.heights[-1])])
        shades.append(-1)
        names.append(f"{others:,}")
        ax.text(len(leaves), 0, " other rows", rotation=90, ha="right", va="bottom", color="grey")
    palette = np.where(
        np.array(shades)[:, None] == _MIXED, (0.2, 0.2, 0.2, 1), colours(np.array(shades))
    )
    ax.add_collection(LineCollection(lines, colors=palette, linewidths=1.8))
    ax.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    ax.locator_params("y", integer=top > 1)
    ax.yaxis.set_major_formatter(lambda height, _: f"{top - height:g}")
    ax.set(
        xlim=(-1, len(names)),
        ylim=(0, 1.05 * (top or 1)),
        xlabel="rows in the branch",
        ylabel="weight",
    )
    return ax


class _Pruned:
    """The merges whose smaller side is largest. Nodes are the rows, and then the merges."""

    def __init__(self, linkage: NDArray[np.float64], n_leaves: int) -> None:
        self.rows = len(linkage) + 1
        self.children = linkage[:, :2].astype(np.intp)
        self.heights = np.r_[np.zeros(self.rows), linkage[:, 2]]
        self.sizes = np.r_[np.ones(self.rows, int), linkage[:, 3].astype(int)]
        smaller_sides = self.sizes[self.children].min(axis=1)
        self.kept = self.rows + np.sort(np.argsort(smaller_sides, kind="stable")[-(n_leaves - 1) :])
        # A dropped merge stands for its larger side, down to a kept merge or to a row.
        larger = self.children[np.arange(self.rows - 1), self.sizes[self.children].argmax(axis=1)]
        self._below = _followed(np.r_[np.arange(self.rows), larger], self.kept)

    def sides(self, merge: int) -> list[int]:
        """For each, the next kept merge, or else the whole branch as a leaf."""
        children = self.children[merge - self.rows]
        below = self._below[children]
        sides: list[int] = np.where(below >= self.rows, below, children).tolist()
        return sides

    def leaves(self) -> tuple[list[int], NDArray[np.intp]]:
        """From left to right; and for each row its leaf, or the root if it is in none."""
        kept, pending, leaves = set(self.kept.tolist()), [int(self.kept[-1])], []
        while pending:
            node = pending.pop()
            if node in kept:
                pending += self.sides(node)
            else:
                leaves.append(node)
        parents = np.arange(len(self.sizes))
        parents[self.children] = np.arange(self.rows, len(parents))[:, None]
        return leaves, _followed(parents, leaves)[: self.rows]


def _followed(steps: NDArray[np.intp], stops: ArrayLike) -> NDArray[np.intp]:
    """Where each node's path ends."""
    steps[np.asarray(stops)] = stops
    for _ in range(len(steps).bit_length()):
        steps = steps[steps]
    return steps
