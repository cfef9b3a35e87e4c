"""What a clustering leaves behind so that new rows can be labelled."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._call import Labels, Progress
from ._knn import knn
from ._neighbors import Neighbors
from ._progress import reporter
from ._targets import Picklable, RowCount, Targets, comes_as_distances

_BY_LINKS = ("jarvis_patrick", "snn_density")
_SEARCH_OPTIONS = ("k", "metric", "max_distance", "p", "duplicates", "n_jobs", "progress")


def lasting_input(function: str, X: Any, parameters: dict[str, Any]) -> Any:
    """What to cluster, so that `Predictor` can keep it: lists in place of n x n distances, and
    items that can be read twice."""
    metric = parameters.get("metric", "euclidean")
    if callable(metric):
        return X if hasattr(X, "__len__") else list(X)
    if function in _BY_LINKS and comes_as_distances(X, metric) and not isinstance(X, Neighbors):
        return knn(X, **{n: parameters[n] for n in _SEARCH_OPTIONS if n in parameters})
    return X


class Predictor(Picklable):
    """From a call of one of the clustering functions. It only copies, until it is first used."""

    def __init__(self, function: str, X: Any, labels: Labels, parameters: dict[str, Any]) -> None:
        get = parameters.get
        metric = get("metric", "euclidean")
        if comes_as_distances(X, metric) and function not in _BY_LINKS:
            X = RowCount(len(labels))
        self._targets = Targets(X, metric, get("p"), get("duplicates", "keep"), copies=True)
        self._function = function
        self._labels = labels.astype(np.int32)
        self._parameters = {name: value for name, value in parameters.items() if name != "progress"}

    @cached_property
    def _rule(self) -> _core.Predictor | _core.Index:
        get: Any = self._parameters.get
        fit = self._targets.source, self._labels
        options = self._targets.options(
            get("n_jobs", -1), get("max_distance"), recall=get("recall")
        )
        if self._function == "jarvis_patrick":
            own = get("k"), get("kt"), get("pairs", "mutual"), get("rescue", False)
            return _core.JarvisPatrickPredictor(*fit, *own, options)
        if self._function == "snn_density":
            limits = get("k"), get("eps"), get("min_pts"), get("border_points", True)
            return _core.SnnDensityPredictor(*fit, *limits, options)
        if self._function == "fixed_diameter":
            return _core.FixedDiameterPredictor(*fit, self._parameters["diameter"], options)
        return _core.Index(self._targets.source, options)

    def predict(self, Q: Any, n_jobs: int | None, progress: Progress) -> Labels:
        queries = self._targets.queries(Q)
        with reporter(progress) as report:
            options = self._targets.options(n_jobs, self._parameters.get("max_distance"), report)
            if isinstance(self._rule, _core.Index):
                return self._rule.assign(self._labels, queries, None, options)
            return self._rule.predict(queries, options)
