"""The neighbour search."""

from typing import Any

from .. import _core
from .._data.arrays import is_sparse
from .._options import CopyOptions, Metric, Progress, Recall
from .._parameters import whole_or_none
from .call import metric_name, prepared
from .graph import Graph
from .neighbors import Neighbors
from .targets import Targets


def knn(
    X: Any,
    k: int | None = None,
    metric: Metric = None,
    max_distance: float | None = None,
    *,
    queries: Any = None,
    p: float | None = None,
    duplicates: str = "keep",
    method: str = "auto",
    recall: Recall = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Neighbors:
    """Find each row's k nearest other rows: exactly, unless a `recall` is given.

    Among equal distances the row whose values sort first wins, so the lists do not depend on row
    order, threads, method or processor. The lower index wins where there are no values to tell
    rows apart: among identical rows, precomputed distances, and items that cannot be sorted.

    Parameters
    ----------
    X
        A 2-D array or a table, a SciPy sparse matrix, `PackedBits`, RDKit's molecules or
        fingerprints, a matrix of distances, or any sequence if `metric` is a function.
        From `Neighbors`, the first k columns are taken.
        Condensed distances are in SciPy's order, the upper triangle by rows: (0, 1), (0, 2),
        (0, 3), ... RDKit's lists are in another, so pass its fingerprints instead.
    k
        By default 2 ln n + 2, rounded; for `Neighbors` or sparse distances, all that they hold.
    metric
        "euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "correlation", "hamming",
        "haversine", "earth", "tanimoto", "minmax", "mixed", "precomputed", or a symmetric function
        of two items. By default "euclidean", but "tanimoto" for `PackedBits`, molecules and RDKit's
        bit vectors, and "minmax" for its count vectors. Where no distance is given, it is "mixed"
        for a table with categories, dates, gaps or columns in different units.
    max_distance
        Leave out neighbours farther than this.
    queries
        List the nearest rows of X for each of these, as `Index.knn` does.
    p
        The exponent for "minkowski"; 2 by default.
    duplicates
        "merge" counts each distinct row once: lists name only its first copy.
    recall
        The share of the true neighbours to find, on average, such as 0.98. Listed distances are
        still exact. It speeds up large, wide, dense data under "euclidean", "cosine" and
        "correlation"; elsewhere, and for few `queries`, the search stays exact. None is exact
        search, and "auto" is 0.95 (0.98 for queries) where that is several times faster.
    method
        For dense rows, "tree", "tiles" or "scan" in place of the automatic choice.
    n_jobs
        Threads; -1 is every core that this process may use.
    progress
        True shows a bar. A function is called with the stage and the share of it that is done.
    """
    k = whole_or_none("k", k)
    if queries is not None:
        targets = Targets(X, metric, p, duplicates, method, has_distance=max_distance is not None)
        sources = targets.source, targets.queries(queries)
        with targets.call(n_jobs, progress, max_distance, recall) as options:
            return Neighbors._of(Graph(*_core.knn_of_queries(*sources, k, options)))
    search = CopyOptions(
        metric=metric,
        p=p,
        n_jobs=n_jobs,
        progress=progress,
        max_distance=max_distance,
        recall=recall,
        duplicates=duplicates,
    )
    with prepared(X, search, method=method) as (source, options):
        graph = Graph(*_core.knn(source, k, options))
    if isinstance(X, Neighbors) or (is_sparse(X) and metric_name(metric) == "precomputed"):
        graph = graph._replace(recall=getattr(X, "recall", None))
    return Neighbors._of(graph)
