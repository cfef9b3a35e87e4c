"""`knn` and `jarvis_patrick`."""

from dataclasses import replace
from typing import Any, Unpack

from .. import _core
from .._cluster.jarvis_patrick import jarvis_patrick as local_jarvis_patrick
from .._options import (
    CopyKeywords,
    CopyOptions,
    ListOptions,
    Progress,
    Recall,
    shows_options,
)
from .._parameters import flag, text, whole, whole_or_none, whole_or_share
from .._progress import reporter
from .._search.call import Labels
from ._inputs import prepare
from ._linking import link
from ._neighbors import DistributedNeighbors
from ._queries import query_chunks, search_queries
from ._self_join import self_join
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
    """`nnclust.knn` for a Dask array of dense rows, `PackedBits` of one, or a Parquet folder.

    The lists stay on the workers. Dask spreads the tasks over its threads, so each task uses one
    unless `n_jobs` is above 1. `queries` may be a Dask array or a local one; they are always
    searched exactly.
    """
    given = ListOptions(metric=metric, p=p, max_distance=max_distance, recall=recall, n_jobs=n_jobs)
    chunks, settings = prepare(X, given, duplicates, method)
    k = whole_or_none("k", k)
    with reporter(progress) as report:
        if queries is None:
            return self_join(chunks, _core.resolve_k(k, len(chunks)), settings, report)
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
    rules = text("pairs", pairs), whole("min_cluster_size", min_cluster_size)
    rescue = flag("rescue", rescue)
    if isinstance(X, DistributedNeighbors):
        settings = Settings.checked("euclidean", replace(given, p=None), duplicates)
        X._self_join()
        k = X._usable_k(whole_or_none("k", k), duplicates)
    else:
        chunks, settings = prepare(X, given, duplicates)
        k = _core.resolve_k(whole_or_none("k", k), len(chunks))
    kt = whole_or_share("kt", kt)
    _core.check_linking(kt, k, *rules)
    with reporter(given.progress) as report:
        neighbors = (
            X
            if isinstance(X, DistributedNeighbors)
            else self_join(chunks, k, settings, report, waits=kt is None)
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
