"""`auto_cluster` and `leiden`: the workers find the lists, and this process clusters them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._cluster.auto import AutoClusterMethod
from .._cluster.auto import auto_cluster as local_auto_cluster
from .._cluster.leiden import LeidenMethod
from .._cluster.leiden import leiden as local_leiden
from .._data.arrays import as_weights
from .._data.packed_bits import PackedBits
from .._options import CopyKeywords, ListKeywords, ListOptions, shows_options
from .._progress import Report, reporter
from .._search.call import Labels
from .._search.graph import Graph
from .._search.neighbors import Neighbors
from ._cell_plan import NARROW
from ._chunks import check_chunks, fetch_rows
from ._inputs import prepare
from ._neighbors import DistributedNeighbors
from ._self_join import self_join
from ._tasks import Indices, Settings

_SAMPLED_FOR_ROUNDING = 512
_BYTES_TO_CLUSTER = 700  # for each row, in this process
_SPARE_BYTES = 256 * 2**20  # of rows that any process can hold


@shows_options(AutoClusterMethod)
def auto_cluster(
    X: Any,
    n_clusters: int | None = None,
    noise: bool = False,
    min_cluster_size: int = 1,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """`nnclust.auto_cluster` for what `knn` takes, or returns. The labels are a NumPy array.

    The lists are clustered in this process, which needs about 700 bytes for each row.
    """

    def cluster(rows: Any, **given: Any) -> Labels:
        return local_auto_cluster(rows, n_clusters, noise, min_cluster_size, **given)

    return _labels(cluster, X, None, sample_weight, AutoClusterMethod(**options))


@shows_options(LeidenMethod)
def leiden(
    X: Any,
    k: int | None = None,
    resolution: float | Iterable[float] = 0.5,
    *,
    sample_weight: ArrayLike | None = None,
    **options: Unpack[ListKeywords],
) -> Labels:
    """`nnclust.leiden` for what `knn` takes, or returns. The labels are a NumPy array.

    The lists are clustered in this process, which needs about 700 bytes for each row.
    """
    if isinstance(resolution, Iterable) and not isinstance(resolution, str):
        resolution = list(resolution)

    def cluster(rows: Any, **given: Any) -> Labels:
        return local_leiden(rows, k, resolution, **given)

    return _labels(cluster, X, k, sample_weight, LeidenMethod(**options))


def _labels(
    cluster: Callable[..., Labels],
    X: Any,
    k: int | None,
    sample_weight: ArrayLike | None,
    given: ListOptions,
) -> Labels:
    _check_parameters(cluster)
    options = {name: getattr(given, name) for name in ListKeywords.__optional_keys__}
    weights = as_weights(sample_weight)
    if isinstance(X, DistributedNeighbors):
        return cluster(X.compute(), sample_weight=weights, **options)
    X, settings = prepare(X, given, "merge")
    if weights is not None:
        _core.check_weights(weights, len(X))
    if weights is None or weights.all():
        return _cluster_rows(cluster, X, k, settings, options | {"sample_weight": weights})
    check_chunks(X, settings)  # while the rows have their own numbers
    kept = np.flatnonzero(weights)
    found = _cluster_rows(cluster, X[kept], k, settings, options | {"sample_weight": weights[kept]})
    labels = np.full((*found.shape[:-1], len(X)), -1)
    labels[..., kept] = found
    return labels


def _check_parameters(cluster: Callable[..., Labels]) -> None:
    """Before the long search. The local functions check them before they look at the rows."""
    try:
        cluster(np.empty((0, 1)))
    except ValueError as error:
        if getattr(error, "option", None):
            raise


def _cluster_rows(
    cluster: Callable[..., Labels],
    X: Any,
    k: int | None,
    settings: Settings,
    options: dict[str, Any],
) -> Labels:
    with reporter(options["progress"]) as report:
        options = options | {"progress": report or False}
        # Narrow rows are smaller than their lists, and are searched sooner than they are sent.
        if settings.is_packed or X.shape[1] > NARROW:
            k = _core.resolve_k(_core.affinity_k(len(X)) if k is None else k, len(X))
            graph = self_join(X, k, settings, report)._merged_graph()
            if not _is_hidden_by_rounding(graph, X, settings, report):
                return cluster(_ListsOfRows(graph, X, settings), **options)
            del graph
            if X.nbytes > _SPARE_BYTES + _BYTES_TO_CLUSTER * len(X):
                raise ValueError(
                    "rounding hides these rows' shape from their lists: crowds of near-copies fill "
                    "them, or they stay within one step of a rounded column; round the "
                    "near-copies, rescale that column, or use the local function"
                )
        return cluster(PackedBits(X.compute()) if settings.is_packed else X.compute(), **options)


def _is_hidden_by_rounding(graph: Graph, X: Any, settings: Settings, report: Report | None) -> bool:
    assert graph.vertex_of_row is not None
    size = len(graph.indices)
    vertices = np.arange(0, size, -(-size // _SAMPLED_FOR_ROUNDING), dtype=np.int32)
    row_of_vertex = np.empty(size, np.intp)
    row_of_vertex[graph.vertex_of_row] = np.arange(len(X))
    rows = fetch_rows(X, row_of_vertex[vertices], settings, "sampling rows", report)
    lists = _core.Source.graph(graph)
    return _core.may_be_hidden_by_rounding(
        lists, vertices, settings.source(rows), settings.options()
    )


class _ListsOfRows(Neighbors):
    """Lists that can go back to the workers, for what only the rows can say: how far apart two
    unlinked parts are, or what lies beyond near-copies."""

    def __init__(self, graph: Graph, X: Any, settings: Settings) -> None:
        self._graph, self._rows = graph, X
        self._settings = replace(settings.without_limit(), duplicates="keep")

    def _source(self, metric: str | None = None) -> _core.Source:
        return _core.with_search(super()._source(metric), self._search_among)

    def _search_among(self, numbers: Indices, k: int) -> tuple[Indices, NDArray[np.float64]]:
        X, settings, k = self._rows, self._settings, min(k, len(numbers) - 1)
        if len(numbers) * X.shape[1] * X.dtype.itemsize <= _SPARE_BYTES:
            rows = fetch_rows(X, numbers, settings, "", None)
            fields = _core.knn(settings.source(rows), k, settings.options_here())
            found, order = Neighbors._of(Graph(*fields)), np.arange(len(numbers))
        else:
            order = np.argsort(numbers)
            found = self_join(X[numbers[order]], k, settings, None).compute()
        assert found.distances is not None
        places = np.argsort(order)
        return np.append(order, -1).astype(np.int32)[found.indices[places]], found.distances[places]
