"""Communities, by the Leiden algorithm."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.arrays import as_floats, as_weights, is_sparse, rebuilt
from .._errors import InputTypeError
from .._options import ApproximateOptions, ListKeywords, Progress, shows_options
from .._parameters import real, whole_or_none
from .._progress import reporter
from .._search.call import Labels, core_options, prepared
from .method import Fit, Method, vote


@dataclass(eq=False, repr=False)
class LeidenMethod(Method, ApproximateOptions):
    k: int | None = None
    resolution: float = 0.5

    def _fit(self, X: Any, sample_weight: ArrayLike | None = None) -> Fit:
        weights = as_weights(sample_weight)
        [(labels, support)] = self._at_each(X, [self.resolution], weights)
        return Fit(labels, vote(weights), {"support": support})

    def _at_each(
        self, X: Any, resolutions: Iterable[Any], weights: NDArray[np.float64] | None
    ) -> list[tuple[Labels, NDArray[np.float64]]]:
        if isinstance(self.k, float):  # other libraries take the resolution in its place
            raise InputTypeError(
                f"k={self.k} must be an integer; for a resolution, pass resolution={self.k}",
                option="k",
            )
        own = whole_or_none("k", self.k), [real("resolution", one) for one in resolutions]
        with prepared(X, self) as (source, options):
            return _core.leiden(source, *own, weights, options)


@shows_options(LeidenMethod)
def leiden(
    X: Any,
    k: int | None = None,
    resolution: float | Iterable[float] = 0.5,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[ListKeywords],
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
    sample_weight
        A row of whole weight w counts as w copies of it. A row of weight 0 is left out, as -1.
    """
    method, weights = LeidenMethod(k, **options), as_weights(sample_weight)
    if isinstance(resolution, Iterable) and not isinstance(resolution, str):
        return np.stack([labels for labels, _ in method._at_each(X, resolution, weights)])
    return method._at_each(X, [resolution], weights)[0][0]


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
        options = core_options(n_jobs=n_jobs, report=report)
        return _core.leiden_graph(*arrays, real("resolution", resolution), options)
