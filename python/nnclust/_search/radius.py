"""Every neighbour within a distance."""

from typing import Any, Unpack

from .. import _core
from .._options import DistanceKeywords, DistanceOptions, shows_options
from .._parameters import real
from .call import prepared
from .neighbors import CsrArray, to_csr
from .targets import Targets


@shows_options(DistanceOptions)
def radius_neighbors(
    X: Any,
    max_distance: float,
    queries: Any = None,
    *,
    method: str = "auto",
    **options: Unpack[DistanceKeywords],
) -> CsrArray:
    """Every other row within `max_distance`, inclusive, as a sparse matrix of distances.

    Each row's entries are stored nearest first, and copies are stored zeros. With `queries`, there
    is a row for each of them, and nothing is left out as "itself". See `knn` for the other
    parameters; `X` cannot be `Neighbors`.
    """
    radius, given = real("max_distance", max_distance), DistanceOptions(**options)
    if queries is None:
        with prepared(X, given, radius, method) as (source, common):
            return to_csr(*_core.radius_neighbors(source, radius, None, common))
    targets = Targets(X, given.metric, given.p, method=method, has_distance=True)
    own = targets.source, targets.limit(radius), targets.queries(queries)
    with targets.call(given.n_jobs, given.progress) as common:
        return to_csr(*_core.radius_neighbors(*own, common))
