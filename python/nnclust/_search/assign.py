"""Labels for new rows, by a vote."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.labels import number_labels
from .._options import DistanceKeywords, DistanceOptions, Metric, Recall, shows_options
from .._parameters import flag, whole_or_none
from .call import metric_name
from .index import Index
from .parts import Part
from .targets import Targets


@shows_options(DistanceOptions)
def assign(
    X: Any,
    labels: ArrayLike,
    Q: Any,
    k: int | None = None,
    *,
    max_distance: float | None = None,
    duplicates: str = "keep",
    recall: Recall = None,
    return_confidence: bool = False,
    **options: Unpack[DistanceKeywords],
) -> Any:
    """Give each row of Q the label that its nearest rows of X vote for.

    A vote weighs 1 / distance, so a row that equals one of X gets its label. Noise and missing
    labels vote too. A row with no neighbour, or for which missing labels win, gets -1, or None if
    the labels are not numbers. See `knn` for the other options.

    Parameters
    ----------
    X
        The data, or an `Index` of it, whose own metric and recall are then used.
    labels
        One for each row of X, of any type.
    Q
        As for `Index.knn`, or the `Neighbors` that it gives.
    k
        How many rows vote; 10 by default.
    return_confidence
        Also return each winner's share of the vote.
    """
    numbers, names = number_labels(labels, keeps_negatives=True)
    given = DistanceOptions(**options)
    k = whole_or_none("k", k)
    if isinstance(X, Index):
        parts = X._parts
        _require_same_options(parts.each[0], given.metric, given.p, duplicates, recall)
        with X._targets.call(given.n_jobs, given.progress, max_distance) as common:
            winners, confidence = parts.assign(numbers, Q, k, common)
    else:
        targets = Targets(
            X, given.metric, given.p, duplicates, has_distance=max_distance is not None
        )
        queries = targets.queries(Q)
        with targets.call(given.n_jobs, given.progress, max_distance, recall) as common:
            winners, confidence = _core.assign(targets.source, numbers, queries, k, common)
    found = _named(winners, names)
    return (found, confidence) if flag("return_confidence", return_confidence) else found


def _require_same_options(
    part: Part, metric: Metric, p: float | None, duplicates: str, recall: Recall
) -> None:
    """An option that is left at its default is the index's own."""
    built = part.targets
    are_functions = callable(metric) or callable(built.metric)
    is_same = metric == built.metric if are_functions else metric_name(metric) == built.name
    for name, given, own, agrees in [
        ("metric", metric, built.metric, metric is None or is_same),
        ("p", p, built.p, p in (None, built.p or 2)),
        ("duplicates", duplicates, built.duplicates, duplicates in ("keep", built.duplicates)),
        ("recall", recall, part.recall, recall in (None, part.recall)),
    ]:
        if not agrees:
            raise ValueError(f"{name}={given!r}, but the index was built with {own!r}")


def _named(numbers: NDArray[np.int64], names: NDArray[Any]) -> NDArray[Any]:
    named: NDArray[Any] = (names if (numbers >= 0).all() else _then_no_name(names))[numbers]
    return named


def _then_no_name(names: NDArray[Any]) -> NDArray[Any]:
    """The names, and last what a query with no neighbour is called."""
    if names.dtype.kind in "if":
        return np.append(names, np.array(-1, names.dtype))
    nothing = -1 if names.dtype.kind == "u" else None
    with_nothing = np.fromiter([*names.tolist(), nothing], object)
    if names.dtype.kind == "u" and names.max() < 2**63:
        return with_nothing.astype(np.int64)
    return with_nothing
