"""Tables about clusterings, as structured arrays that ``pandas.DataFrame`` takes."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.labels import number_labels
from .._options import CopyKeywords, CopyOptions, DistanceKeywords, DistanceOptions, shows_options
from .._parameters import whole_numbers
from .._search.call import prepared


@shows_options(CopyOptions)
def sweep(
    X: Any,
    k: int | Iterable[int] | None = None,
    kt: int | Iterable[int] | None = None,
    **options: Unpack[CopyKeywords],
) -> NDArray[np.void]:
    """What `jarvis_patrick` would give for each k and each kt up to it, from one search.

    By default every kt is tried. The columns are ``k``, ``kt``, ``n_clusters`` (singletons
    included), ``n_singletons``, ``largest_share`` and ``modularity``. `jarvis_patrick`'s default kt
    has the highest modularity for its k. See `knn` for the other parameters.
    """
    own = (whole_numbers("k", k), whole_numbers("kt", kt))
    with prepared(X, CopyOptions(**options)) as (source, common):
        return _core.sweep(source, *own, common)


@shows_options(DistanceOptions)
def summarize(
    X: Any,
    labels: ArrayLike,
    **options: Unpack[DistanceKeywords],
) -> NDArray[np.void]:
    """A row for each cluster, in order of label.

    Labels may be of any type; negative and missing ones are noise, and are left out.
    The columns are ``cluster``, ``size``, ``medoid`` (the row of X with the least total distance
    to the cluster) and ``diameter``. See `knn` for the other parameters.
    """
    numbers, names = number_labels(labels)
    with prepared(X, DistanceOptions(**options)) as (source, common):
        table = _core.summarize(source, numbers, common)
    fits = names.dtype.kind in "iub" and names.max(initial=0) < 2**31
    named = table.astype(
        [
            ("cluster", np.int32 if fits else names.dtype),
            *[(name, table.dtype[name]) for name in ("size", "medoid", "diameter")],
        ]
    )
    named["cluster"] = names
    return named
