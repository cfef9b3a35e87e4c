"""What a clustering leaves behind so that new rows can be labelled."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._call import Fit, Labels, Progress
from ._progress import reporter
from ._targets import Picklable, Targets


class Rule(NamedTuple):
    """How a method labels a new row."""

    predictor: str  # the core's class
    arguments: tuple[str, ...]  # what it takes after the data and the labels


class Predictor(Picklable):
    """Keeps a copy of the data, and builds the core's predictor at the first `predict`.

    Without a rule, the nearest rows vote.
    """

    def __init__(self, rule: Rule | None, X: Any, fit: Fit, parameters: dict[str, Any]) -> None:
        duplicates = parameters.get("duplicates", "keep")  # not every method has it
        self._targets = Targets(X, parameters["metric"], parameters["p"], duplicates, copies=True)
        self._labels = fit.labels.astype(np.int32)
        self._search = {name: parameters.get(name) for name in ("n_jobs", "max_distance", "recall")}
        self._predictor = rule.predictor if rule else None
        anchors = None if fit.anchors is None else fit.anchors.astype(np.int32)
        known = {**parameters, **fit.found, "anchors": anchors}
        self._arguments = [known[name] for name in rule.arguments] if rule else []

    @cached_property
    def _rule(self) -> _core.Predictor | _core.Index:
        options = self._targets.options(**self._search)
        if self._predictor is None:
            return _core.Index(self._targets.source, options)
        make = getattr(_core, self._predictor)
        rule: _core.Predictor = make(self._targets.source, self._labels, *self._arguments, options)
        return rule

    def predict(self, Q: Any, n_jobs: int | None, progress: Progress) -> Labels:
        queries = self._targets.queries(Q)
        with reporter(progress) as report:
            options = self._targets.options(n_jobs, self._search["max_distance"], report)
            if isinstance(self._rule, _core.Index):
                return self._rule.assign(self._labels, queries, None, options)
            return self._rule.predict(queries, options)
