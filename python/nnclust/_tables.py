"""Tables about clusterings, as structured arrays that ``pandas.DataFrame`` takes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import as_array
from ._call import Metric, Progress, Recall, prepared
from ._parameters import whole_numbers


def sweep(
    X: Any,
    k: int | Iterable[int] | None = None,
    kt: int | Iterable[int] | None = None,
    *,
    metric: Metric = None,
    p: float | None = None,
    max_distance: float | None = None,
    duplicates: str = "keep",
    recall: Recall = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> NDArray[np.void]:
    """What `jarvis_patrick` would give for each k and each kt up to it, from one search.

    By default kt is every threshold. The columns are ``k``, ``kt``, ``n_clusters`` (singletons
    included), ``n_singletons``, ``largest_share`` and ``modularity``. The default kt is the one of
    the highest modularity for its k. See `knn` for the other parameters.
    """
    own = (whole_numbers("k", k), whole_numbers("kt", kt))
    with prepared(X, metric, p, n_jobs, progress, max_distance, duplicates, recall=recall) as (
        source,
        options,
    ):
        return _core.sweep(source, *own, options)


def summarize(
    X: Any,
    labels: ArrayLike,
    *,
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> NDArray[np.void]:
    """A row for each cluster, in order of label; negative labels are noise and are left out.

    The columns are ``cluster``, ``size``, ``medoid`` (the row of X with the least total distance
    to the cluster) and ``diameter``. See `knn` for the other parameters.
    """
    names = as_label_array(labels)
    with prepared(X, metric, p, n_jobs, progress) as (source, options):
        return _core.summarize(source, names, options)


def as_label_array(labels: ArrayLike) -> NDArray[np.int32]:
    names = as_array(labels)
    if names.ndim != 1:
        raise ValueError(f"labels must be 1-D, one for each row, but have shape {names.shape}")
    if names.dtype.kind not in "iub":
        raise TypeError(f"labels must be integers, not {names.dtype}")
    if names.size and names.max() >= 2**31:
        raise ValueError(f"label {names.max()} is above the limit of {2**31 - 1}")
    return np.maximum(names.astype(np.int64), -1).astype(np.int32)
