"""Butina's clusters around centroids."""

from dataclasses import dataclass
from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._data.arrays import as_weights
from .._options import DistanceKeywords, shows_options
from .._parameters import flag, real
from .._search.call import Labels, Rows, prepared
from .method import Fit, Method, Rule


@dataclass(eq=False, repr=False)
class ButinaMethod(Method):
    max_distance: float = 0.35

    def _fit(self, X: Any, sample_weight: ArrayLike | None = None) -> Fit:
        radius = real("max_distance", self.max_distance)
        with prepared(X, self, radius) as (source, options):
            labels, in_turn = _core.butina(source, radius, as_weights(sample_weight), options)
        by_label = np.empty_like(in_turn)
        by_label[labels[in_turn]] = in_turn
        rule = Rule("ButinaPredictor", in_turn.astype(np.int32), radius)
        return Fit(labels, rule, {"centroids": by_label})


@overload
def butina(
    X: Any,
    max_distance: float,
    return_centroids: Literal[False] = False,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[DistanceKeywords],
) -> Labels: ...
@overload
def butina(
    X: Any,
    max_distance: float,
    return_centroids: Literal[True],
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[DistanceKeywords],
) -> tuple[Labels, Rows]: ...
@shows_options(ButinaMethod)
def butina(
    X: Any,
    max_distance: float,
    return_centroids: bool = False,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[DistanceKeywords],
) -> Labels | tuple[Labels, Rows]:
    """Cluster around the rows that have the most neighbours (Butina 1999), as RDKit does.

    Each row not yet taken becomes a centroid, and takes all untaken rows within `max_distance`.
    See `knn` for `X` and the options from `metric` on; `X` cannot be `Neighbors`.

    Parameters
    ----------
    max_distance
        Inclusive. For fingerprints it is 1 - similarity: 0.35 for a similarity of 0.65.
    return_centroids
        Also return the row of each cluster's centroid, by label.
    sample_weight
        A row of whole weight w counts as w copies of it. A row of weight 0 is never a centroid.
    """
    wants_centroids = flag("return_centroids", return_centroids)
    fit = ButinaMethod(max_distance, **options)._fit(X, sample_weight)
    return (fit.labels, fit.found["centroids"]) if wants_centroids else fit.labels
