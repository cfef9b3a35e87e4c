"""The public functions."""

from typing import Any, Unpack

import numpy as np

from .. import _core
from .._cluster.jarvis_patrick import jarvis_patrick as local_jarvis_patrick
from .._data.packed_bits import PackedBits
from .._errors import InputError
from .._options import CopyKeywords, CopyOptions, Metric, Progress, Recall, shows_options
from .._parameters import flag, share_or_auto, text, whole, whole_or_none, whole_or_share
from .._progress import reporter
from .._search.call import Labels
from ._linking import link
from ._neighbors import DistributedNeighbors
from ._partition import checked_rows, row_chunks
from ._queries import query_chunks, search_queries
from ._search import search
from ._tasks import Settings


def knn(
    X: Any,
    k: int | None = None,
    metric: str | None = None,
    max_distance: float | None = None,
    *,
    queries: Any = None,
    p: float | None = None,
    duplicates: str = "keep",
    method: str = "auto",
    recall: Recall = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> DistributedNeighbors:
    """`nnclust.knn` for a Dask array of dense rows, or `PackedBits` of one.

    The lists stay on the workers. Dask spreads the tasks over its threads, so each task uses one
    unless `n_jobs` is above 1. `queries` may be a Dask array or a local one. The search is always
    exact, so a `recall` below 1 is refused.
    """
    _require_exact(recall)
    chunks, settings = _prepare(X, metric, p, max_distance, duplicates, n_jobs, method)
    k = whole_or_none("k", k)
    with reporter(progress) as report:
        if queries is None:
            return search(chunks, _core.resolve_k(k, len(chunks)), settings, report, waits=True)
        k = _core.resolve_query_k(k, len(chunks))
        return search_queries(
            chunks, query_chunks(queries, chunks, k, settings), k, settings, report
        )


@shows_options(CopyOptions)
def jarvis_patrick(
    X: Any,
    k: int | None = None,
    kt: float | None = None,
    pairs: str = "mutual",
    min_cluster_size: int = 1,
    *,
    rescue: bool = False,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """`nnclust.jarvis_patrick` for what `knn` takes, or returns. The labels are a NumPy array.

    Without `kt`, the lists are brought to this process to choose it.
    """
    given = CopyOptions(**options)
    max_distance, duplicates = given.max_distance, given.duplicates
    _require_exact(given.recall)
    rules = text("pairs", pairs), whole("min_cluster_size", min_cluster_size)
    rescue = flag("rescue", rescue)
    if isinstance(X, DistributedNeighbors):
        settings = Settings.checked("euclidean", None, max_distance, duplicates, given.n_jobs)
        X._self_join()
        k = X._usable_k(whole_or_none("k", k), duplicates)
    else:
        chunks, settings = _prepare(
            X, given.metric, given.p, max_distance, duplicates, given.n_jobs
        )
        k = _core.resolve_k(whole_or_none("k", k), len(chunks))
    kt = whole_or_share("kt", kt)
    _core.check_linking(kt, k, *rules)
    with reporter(given.progress) as report:
        neighbors = (
            X
            if isinstance(X, DistributedNeighbors)
            else search(chunks, k, settings, report, waits=kt is None)
        )
        if kt is None:  # choosing it takes all the lists in one place
            return local_jarvis_patrick(
                neighbors.compute(),
                k,
                None,
                *rules,
                rescue=rescue,
                max_distance=max_distance,
                progress=report or False,
            )
        return link(neighbors, k, kt, *rules, rescue, settings, report)


def _prepare(X: Any, metric: Metric, *options: Any) -> tuple[Any, Settings]:
    name = "tanimoto" if metric is None and isinstance(X, PackedBits) else metric
    chunks, settings = row_chunks(X, Settings.checked(name, *options))
    if 0 in chunks.shape:  # no chunk would be checked
        checked_rows(np.empty(chunks.shape, chunks.dtype), 0, settings)
    return chunks, settings


def _require_exact(recall: Recall) -> None:
    if recall is not None and share_or_auto("recall", recall) != 1:
        raise InputError(
            f"recall={recall!r} is not supported by nnclust.dask, which searches exactly; "
            "leave it out, or use nnclust.knn on one machine",
            option="recall",
        )
