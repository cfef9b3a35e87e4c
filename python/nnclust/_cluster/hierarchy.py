"""The shared-neighbour hierarchy."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._options import CopyKeywords, CopyOptions, shows_options
from .._parameters import real, text, whole, whole_or_none
from .._search.call import Labels, prepared


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The tree that `snn_hierarchy` builds.

    Attributes
    ----------
    linkage
        In SciPy's layout, for ``dendrogram`` and ``fcluster``.
    n_copies
        The first `n_copies` merges join identical rows. No cut undoes them.
    n_links
        The first `n_links` merges are along links. The rest join unlinked parts at the top height,
        the nearest first.
    top_weight
        The largest possible weight. A merge's height is this minus its weight.
    n_guesses
        The last `n_guesses` merges are in an arbitrary order, because the tree was built from
        lists that do not hold the distances between those parts. A cut that would depend on that
        order is an error.
    """

    linkage: NDArray[np.float64]
    n_copies: int
    n_links: int
    top_weight: float
    n_guesses: int = 0

    def cut(
        self,
        n_clusters: int | None = None,
        min_weight: float | None = None,
        min_cluster_size: int = 1,
    ) -> Labels:
        """Labels from either `n_clusters` or `min_weight`.

        Clusters below `min_cluster_size` are noise, and do not count towards `n_clusters`.
        """
        if (n_clusters is None) == (min_weight is None):
            raise ValueError("give either n_clusters or min_weight, and not both")
        tree = (self.linkage, self.n_copies, self.n_links, self.top_weight, self.n_guesses)
        size = whole("min_cluster_size", min_cluster_size)
        if n_clusters is None:
            return _core.cut_at_weight(tree, real("min_weight", min_weight), size)
        return _core.cut_into(tree, whole("n_clusters", n_clusters), size)


@shows_options(CopyOptions)
def snn_hierarchy(
    X: Any,
    k: int | None = None,
    weight: str = "strength",
    **options: Unpack[CopyKeywords],
) -> Hierarchy:
    """Single linkage on the weights of mutual pairs: Jarvis-Patrick at every threshold at once.

    `weight` is as in `snn_graph`. See `knn` for the other parameters.
    """
    own = (whole_or_none("k", k), text("weight", weight))
    with prepared(X, CopyOptions(**options)) as (source, common):
        return Hierarchy(*_core.snn_hierarchy(source, *own, common))
