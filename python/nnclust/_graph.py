"""The shared-neighbour graph."""

from typing import TYPE_CHECKING, Any

from . import _core
from ._call import Metric, Progress, Recall, prepared
from ._neighbors import to_csr
from ._parameters import real, text, whole_or_none

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def snn_graph(
    X: Any,
    k: int | None = None,
    weight: str = "strength",
    pairs: str = "mutual",
    min_weight: float | None = None,
    *,
    metric: Metric = None,
    p: float | None = None,
    max_distance: float | None = None,
    recall: Recall = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> csr_array:
    """The shared-neighbour similarities, as a symmetric sparse matrix with no diagonal.

    See `knn` for `X`, `k` and the options from `metric` on.

    Parameters
    ----------
    weight
        With each row counted as the zeroth of its own list, "count" is how many rows two lists
        have in common, "strength" is that minus 1, and "jaccard" is that over the size of their
        union. "shared" counts common neighbours without the two rows themselves. "ranked" sums
        (k + 1 - m)(k + 1 - n) over the common rows, at positions m and n, and "min_rank" is k minus
        half the least m + n.
    pairs
        Which pairs are scored: "mutual" (each lists the other), "either", or "overlap" (any whose
        lists meet).
    min_weight
        Leave out lighter pairs. Weights of 0 are never stored.
    """
    own = (
        whole_or_none("k", k),
        text("weight", weight),
        text("pairs", pairs),
        0.0 if min_weight is None else real("min_weight", min_weight),
    )
    with prepared(X, metric, p, n_jobs, progress, max_distance, recall=recall) as (source, options):
        return to_csr(*_core.snn_graph(source, *own, options))
