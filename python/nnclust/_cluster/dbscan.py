"""DBSCAN."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._data.arrays import as_weights
from .._options import DistanceKeywords, shows_options
from .._parameters import real, whole
from .._search.call import Labels, prepared
from .method import Fit, Method, Rule


@dataclass(eq=False, repr=False)
class DBSCANMethod(Method):
    eps: float = 0.5
    min_pts: int = 5

    _works_by_distance = True

    def _fit(self, X: Any, sample_weight: ArrayLike | None = None, wants_cores: bool = True) -> Fit:
        eps, min_pts = real("eps", self.eps), whole("min_pts", self.min_pts)
        weights = as_weights(sample_weight)
        with prepared(X, self, eps) as (source, options):
            labels, cores = _core.dbscan(source, eps, min_pts, weights, wants_cores, options)
        rule = Rule("DbscanPredictor", cores.astype(np.int32), eps)
        return Fit(labels, rule, {"core_sample_indices": cores})


@shows_options(DBSCANMethod)
def dbscan(
    X: Any,
    eps: float,
    min_pts: int = 5,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[DistanceKeywords],
) -> Labels:
    """Cluster the rows that have many others within a distance (Ester et al. 1996).

    Returns labels, with -1 for noise. A row that is not core joins its nearest core row within
    `eps`. See `knn` for `X` and the options from `metric` on; `X` cannot be `Neighbors`.

    Parameters
    ----------
    eps
        The distance, inclusive, in the metric's unit.
    min_pts
        A row is core when this many, itself included, lie within `eps`. With 1, the clusters are
        the connected components: no row is within `eps` of another cluster.
    sample_weight
        What each row counts towards `min_pts`; fractions too. A row of weight 0 is never core.
    """
    return DBSCANMethod(eps, min_pts, **options)._fit(X, sample_weight, wants_cores=False).labels
