"""Diverse rows."""

from collections.abc import Iterable
from typing import Any, Unpack

from .. import _core
from .._options import DistanceKeywords, DistanceOptions, shows_options
from .._parameters import whole
from .._search.call import Rows, prepared


@shows_options(DistanceOptions)
def maxmin(
    X: Any,
    n_picks: int,
    first: int | Iterable[int] | None = None,
    **options: Unpack[DistanceKeywords],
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
    with prepared(X, DistanceOptions(**options)) as (source, common):
        return _core.maxmin(source, *own, common)
