"""Communities, by the Leiden algorithm."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_floats, is_sparse, rebuilt
from ._call import Labels, Metric, Progress, Recall, make_options, prepared, thread_count
from ._parameters import real, whole_or_none
from ._progress import reporter


def leiden(
    X: Any,
    k: int | None = None,
    resolution: float | Iterable[float] = 0.5,
    *,
    metric: Metric = None,
    p: float | None = None,
    max_distance: float | None = None,
    recall: Recall = "auto",
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Labels:
    """Find communities in the shared-neighbour graph (Traag, Waltman and van Eck 2019).

    Each is connected. See `knn` for `X` and the options from `metric` on.

    Parameters
    ----------
    k
        By default 20; fewer for under 500 rows, or if `Neighbors` hold fewer.
    resolution
        A higher one gives more communities; 1 is plain modularity. Several give labels of shape
        (resolutions, rows), from one search and one graph.
    """
    are_several = isinstance(resolution, Iterable) and not isinstance(resolution, str)
    given: Any = resolution if are_several else [resolution]
    own = (whole_or_none("k", k), [real("resolution", one) for one in given])
    with prepared(X, metric, p, n_jobs, progress, max_distance, recall=recall) as (source, options):
        labels = _core.leiden(source, *own, options)
    return labels if are_several else labels.reshape(-1)


def leiden_graph(
    graph: Any, resolution: float = 1.0, *, n_jobs: int | None = -1, progress: Progress = False
) -> Labels:
    """Find the communities of a graph (Traag, Waltman and van Eck 2019). Each is connected.

    Parameters
    ----------
    graph
        A symmetric SciPy sparse matrix of weights, such as `snn_graph` returns, or scanpy's
        ``obsp["connectivities"]``. A higher weight is a closer pair.
    resolution
        A higher one gives more communities; 1 is plain modularity.
    """
    if not is_sparse(graph):
        raise TypeError(
            f"graph must be a SciPy sparse matrix, not {type(graph).__name__}; "
            "for data or Neighbors, use leiden"
        )
    if len(graph.shape) != 2 or graph.shape[0] != graph.shape[1]:
        raise ValueError(f"a graph is square, but this one has shape {graph.shape}")
    rows = graph if graph.format == "csr" else rebuilt(graph).astype(float).tocsr()
    # An index too large for 32 bits must stay out of range.
    columns = rows.indices if rows.indices.itemsize <= 4 else rows.indices.clip(-1, 2**31 - 1)
    arrays = rows.indptr, columns.astype(np.int32, copy=False), as_floats(rows.data)
    with reporter(progress) as report:
        options = make_options("euclidean", None, thread_count(n_jobs), report=report)
        return _core.leiden_graph(*arrays, real("resolution", resolution), options)
