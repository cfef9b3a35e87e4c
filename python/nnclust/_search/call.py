"""What every function does before it calls the core."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.arrays import is_sparse, sparse_source
from .._data.inputs import data_source, holds_bits, require_metric_for_bits
from .._data.items import Items
from .._errors import InputError
from .._options import CopyOptions, DistanceOptions, ListOptions, Metric, Recall
from .._parameters import real, share_or_auto, text
from .._progress import Report, reporter
from .._threads import thread_count
from .neighbors import Neighbors
from .reading import is_mixed, read_input

type Labels = NDArray[np.int64]
type Rows = NDArray[np.int64]  # indices into the data


@contextmanager
def prepared(
    X: Any, options: DistanceOptions, distance: float | None = None, method: str = "auto"
) -> Iterator[tuple[_core.Source, _core.Options]]:
    """The input and the options, in the core's types. `distance` is a method's own limit."""
    for_lists = list_options(options)
    distance = for_lists.get("max_distance", distance)
    X, metric, *_ = read_input(X, options.metric, distance is not None, options.n_jobs)
    name = metric_name(metric)
    if callable(metric):
        source = Items(X, metric).source
    elif isinstance(X, Neighbors):
        source = X._source(None if metric is None else name)
    elif is_sparse(X) and name == "precomputed":
        source = sparse_source(X, keeps_order=bool(for_lists))
    else:
        source = data_source(X, name)
        if metric is None and distance is not None:
            require_metric_for_bits(real("max_distance", distance), lambda: holds_bits(X))
    with reporter(options.progress) as report:
        yield (
            source,
            core_options(
                metric, options.p, options.n_jobs, method=method, report=report, **for_lists
            ),
        )


def list_options(options: DistanceOptions) -> dict[str, Any]:
    """Those that only a search for k neighbours has."""
    if not isinstance(options, ListOptions):
        return {}
    duplicates = options.duplicates if isinstance(options, CopyOptions) else "keep"
    return {
        "max_distance": options.max_distance,
        "recall": options.recall,
        "duplicates": duplicates,
    }


def metric_name(metric: Metric) -> str:
    """The core's name for the metric, with aliases resolved. For a function it is a stand-in."""
    if metric is None or callable(metric) or is_mixed(metric):
        return "euclidean"
    return _core.metric_name(text("metric", metric))


def core_options(
    metric: Metric = None,
    p: float | None = None,
    n_jobs: int | None = -1,
    *,
    max_distance: float | None = None,
    duplicates: str = "keep",
    method: str = "auto",
    recall: Recall = None,
    report: Report | None = None,
) -> _core.Options:
    name, threads = metric_name(metric), thread_count(n_jobs)
    if p is not None and name != "minkowski":
        raise InputError(f"p={p} applies only to metric='minkowski'", option="p")
    return _core.Options(
        name,
        p=2.0 if p is None else real("p", p),
        max_distance=math.inf if max_distance is None else real("max_distance", max_distance),
        duplicates=text("duplicates", duplicates),
        method=text("method", method),
        n_jobs=min(threads, 1) if callable(metric) else threads,  # a function holds the GIL
        report=report,
        recall=share_or_auto("recall", recall),
    )
