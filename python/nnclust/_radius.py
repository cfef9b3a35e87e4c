"""What works by a distance, and not by a number of neighbours."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from . import _core
from ._call import Fit, Labels, Metric, Progress, Rows, prepared
from ._neighbors import to_csr
from ._parameters import flag, real, whole
from ._progress import reporter
from ._targets import Targets

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def radius_neighbors(
    X: Any,
    max_distance: float,
    queries: Any = None,
    *,
    metric: Metric = None,
    p: float | None = None,
    method: str = "auto",
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> csr_array:
    """Every other row within `max_distance`, inclusive, as a sparse matrix of distances.

    Each row's entries are stored nearest first, and copies are stored zeros. With `queries`, there
    is a row for each of them, and nothing is left out as "itself". See `knn` for the other
    parameters; `X` cannot be `Neighbors`.
    """
    radius = real("max_distance", max_distance)
    if queries is None:
        with prepared(X, metric, p, n_jobs, progress, method=method) as (source, options):
            return to_csr(*_core.radius_neighbors(source, radius, None, options))
    targets = Targets(X, metric, p, method=method)
    own = targets.source, radius, targets.queries(queries)
    with reporter(progress) as report:
        return to_csr(*_core.radius_neighbors(*own, targets.options(n_jobs, report=report)))


@overload
def butina(
    X: Any, max_distance: float, return_centroids: Literal[False] = False, **options: Any
) -> Labels: ...
@overload
def butina(
    X: Any, max_distance: float, return_centroids: Literal[True], **options: Any
) -> tuple[Labels, Rows]: ...
def butina(  # type: ignore[misc]
    X: Any,
    max_distance: float,
    return_centroids: bool = False,
    *,
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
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
    """
    wants_centroids = flag("return_centroids", return_centroids)
    fit = fit_butina(X, max_distance, metric=metric, p=p, n_jobs=n_jobs, progress=progress)
    return (fit.labels, fit.found["centroids"]) if wants_centroids else fit.labels


def fit_butina(X: Any, max_distance: float, **search: Any) -> Fit:
    radius = real("max_distance", max_distance)
    with prepared(X, **search) as (source, options):
        labels, in_turn = _core.butina(source, radius, options)
    by_label = np.empty_like(in_turn)
    by_label[labels[in_turn]] = in_turn
    return Fit(labels, {"centroids": by_label}, in_turn)


def dbscan(
    X: Any,
    eps: float,
    min_pts: int = 5,
    *,
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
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
    """
    return fit_dbscan(
        X, eps, min_pts, wants_cores=False, metric=metric, p=p, n_jobs=n_jobs, progress=progress
    ).labels


def fit_dbscan(X: Any, eps: float, min_pts: int, wants_cores: bool = True, **search: Any) -> Fit:
    own = real("eps", eps), whole("min_pts", min_pts), wants_cores
    with prepared(X, **search) as (source, options):
        labels, cores = _core.dbscan(source, *own, options)
    return Fit(labels, {"core_sample_indices": cores}, cores)


def maxmin(
    X: Any,
    n_picks: int,
    first: int | Iterable[int] | None = None,
    *,
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Rows:
    """Pick diverse rows: each pick is the row that is farthest from its nearest earlier pick.

    Returns the indices of `n_picks` rows, in the order picked. See `knn` for `X` and the options
    from `metric` on; `X` must give any pair's distance, which `Neighbors` do not.

    Parameters
    ----------
    first
        The row to start from, or the rows that you have already; they count among the picks. By
        default the row whose values sort first.
    """
    if first is None:
        first = []
    given = first if isinstance(first, Iterable) else [first]
    own = whole("n_picks", n_picks), [whole("first", row) for row in given]
    with prepared(X, metric, p, n_jobs, progress) as (source, options):
        return _core.maxmin(source, *own, options)
