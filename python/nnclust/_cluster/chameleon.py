"""Chameleon clustering."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Unpack

from .. import _core
from .._options import CopyKeywords, CopyOptions, shows_options
from .._parameters import real, whole, whole_or_none
from .._search.call import Labels, prepared
from .method import Fit, Method, vote
from .metis import metis_bisector


@dataclass(eq=False, repr=False)
class ChameleonMethod(Method, CopyOptions):
    n_clusters: int = 2
    k: int | None = None
    min_size: float = 0.025
    alpha: float = 2.0
    _: KW_ONLY
    absorb: float = 0.25

    def _fit(self, X: Any) -> Fit:
        counts = whole("n_clusters", self.n_clusters), whole_or_none("k", self.k)
        shape = (
            real("min_size", self.min_size),
            real("alpha", self.alpha),
            real("absorb", self.absorb),
        )
        with metis_bisector() as bisector, prepared(X, self) as (source, options):
            return Fit(_core.chameleon(source, *counts, *shape, bisector, options), vote(), {})


@shows_options(ChameleonMethod)
def chameleon(
    X: Any,
    n_clusters: int,
    k: int | None = None,
    min_size: float = 0.025,
    alpha: float = 2.0,
    *,
    absorb: float = 0.25,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """Cut the neighbour graph into parts, then merge them (Karypis, Han and Kumar 1999).

    Returns exactly `n_clusters` clusters, with no noise. See `knn` for `X` and the options from
    `metric` on.

    Parameters
    ----------
    k
        By default 10, or as many as there are.
    min_size
        Parts are bisected until each holds less than this share of the rows.
    alpha
        The weight of relative closeness against relative interconnectivity.
    absorb
        A linked cluster below this share of n / `n_clusters` rows does not count as one,
        and joins a neighbour at the end. 0 gives the paper's stopping rule.
    """
    return ChameleonMethod(n_clusters, k, min_size, alpha, absorb=absorb, **options)._fit(X).labels
