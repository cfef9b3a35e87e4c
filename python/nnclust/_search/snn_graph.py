"""The shared-neighbour graph."""

from typing import Any, Unpack

from .. import _core
from .._options import ListKeywords, ListOptions, shows_options
from .._parameters import real, text, whole_or_none
from .call import prepared
from .neighbors import CsrArray, to_csr


@shows_options(ListOptions)
def snn_graph(
    X: Any,
    k: int | None = None,
    weight: str = "strength",
    pairs: str = "mutual",
    min_weight: float | None = None,
    **options: Unpack[ListKeywords],
) -> CsrArray:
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
    with prepared(X, ListOptions(**options)) as (source, common):
        return to_csr(*_core.snn_graph(source, *own, common))
