"""What every function does before it calls the core."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import to_source
from ._items import Items
from ._packed_bits import PackedBits
from ._parameters import real, share_or_auto, text, whole
from ._progress import Report, reporter
from ._rdkit import rdkit_kind, read_vectors

type Labels = NDArray[np.int64]
type Rows = NDArray[np.int64]  # indices into the data
type Metric = str | Callable[[Any, Any], float] | None
type Progress = bool | Report
type Recall = float | str | None


class Fit(NamedTuple):
    """A clustering, with what else the estimators and the command line need of it."""

    labels: Labels
    found: dict[str, Any]  # an estimator's attributes, without their underscore
    anchors: Rows | None = None  # the centroids or core rows that a new row may join


@contextmanager
def prepared(
    X: Any,
    metric: Metric,
    p: float | None,
    n_jobs: int | None,
    progress: Progress,
    max_distance: float | None = None,
    duplicates: str = "keep",
    method: str = "auto",
    *,
    recall: Recall = None,
) -> Iterator[tuple[_core.Source, _core.Options]]:
    """The input and the common options, in the core's types."""
    X, metric = with_metric(X, metric)
    threads, name = thread_count(n_jobs, metric), metric_name(metric)
    source = Items(X, metric).source if callable(metric) else to_source(X, name)
    with reporter(progress) as report:
        options = make_options(name, p, threads, max_distance, duplicates, method, report, recall)
        yield source, options


def with_metric(X: Any, metric: Metric) -> tuple[Any, Metric]:
    """Reads RDKit's vectors, and gives fingerprints their own metric unless one is named."""
    if callable(metric):
        return X, metric
    suited = "tanimoto" if isinstance(X, PackedBits) else "euclidean"
    if kind := rdkit_kind(X):
        X, suited = read_vectors(X, kind)
    return X, suited if metric is None else metric


def metric_name(metric: Metric) -> str:
    """The core's name for the metric, with aliases resolved. For a function it is a stand-in."""
    if metric is None or callable(metric):
        return "euclidean"
    return _core.metric_name(text("metric", metric))


def thread_count(n_jobs: int | None, metric: Metric = None) -> int:
    threads = 1 if n_jobs is None else whole("n_jobs", n_jobs)
    return min(abs(threads), 1) if callable(metric) else threads  # a function holds the GIL


def make_options(
    metric: str,
    p: float | None,
    threads: int,
    max_distance: float | None = None,
    duplicates: str = "keep",
    method: str = "auto",
    report: Report | None = None,
    recall: Recall = None,
) -> _core.Options:
    if p is not None and metric != "minkowski":
        raise ValueError(f"p={p} applies only to metric='minkowski'")
    return _core.Options(
        metric,
        p=2.0 if p is None else real("p", p),
        max_distance=math.inf if max_distance is None else real("max_distance", max_distance),
        duplicates=text("duplicates", duplicates),
        method=text("method", method),
        n_jobs=threads,
        report=report,
        recall=share_or_auto("recall", recall),
    )
