"""Density clustering over shared-neighbour links."""

from dataclasses import dataclass
from typing import Any, Unpack

from .. import _core
from .._options import CopyKeywords, CopyOptions, shows_options
from .._parameters import flag, whole_or_none, whole_or_share
from .._search.call import Labels, prepared
from .method import Fit, Method, Rule


@dataclass(eq=False, repr=False)
class SNNDensityMethod(Method, CopyOptions):
    k: int | None = None
    eps: float | None = None
    min_pts: int | None = None
    border_points: bool = True

    _predicts_from_lists = True

    def _fit(self, X: Any) -> Fit:
        k, eps = whole_or_none("k", self.k), whole_or_share("eps", self.eps)
        min_pts = whole_or_none("min_pts", self.min_pts)
        borders = flag("border_points", self.border_points)
        with prepared(X, self) as (source, options):
            labels, k, eps, min_pts = _core.snn_density(source, k, eps, min_pts, borders, options)
        rule = Rule("SnnDensityPredictor", k, eps, min_pts, borders)
        return Fit(labels, rule, {"k": k, "eps": eps, "min_pts": min_pts})


@shows_options(SNNDensityMethod)
def snn_density(
    X: Any,
    k: int | None = None,
    eps: float | None = None,
    min_pts: int | None = None,
    border_points: bool = True,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """Cluster the rows that have many strong links (Ertöz, Steinbach and Kumar 2003).

    Returns labels, with -1 for noise. By default `eps` and `min_pts` are chosen from the data;
    `SNNDensity` stores them. See `knn` for `X`, `k` and the options from `metric` on.

    Parameters
    ----------
    eps
        The strength at which a mutual pair is a link: from 1 to k, or a share such as 0.6.
    min_pts
        A row is core when its links and itself number this many.
    border_points
        Whether other rows join their strongest core link, or are noise.
    """
    return SNNDensityMethod(k, eps, min_pts, border_points, **options)._fit(X).labels
