"""What a clustering leaves behind so that new rows can be labelled."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._options import DistanceOptions, Progress
from .._search.call import Labels, list_options
from .._search.targets import Picklable, Targets

_STATE = "search", "weights", "test", "numbers", "unused", "added", "is_segmented", "is_compact"


class Rule:
    """How a fit labels new rows: a class of the core, and its arguments after data and labels."""

    def __init__(self, predictor: str, *arguments: Any) -> None:
        self.predictor, self.arguments = predictor, arguments


class Predictor(Picklable):
    """Keeps a copy of the data, and builds the core's predictor at the first `predict`.

    Its labels count from 0 with no gaps. After an update, `numbers` has each one's lasting number.
    """

    weights: NDArray[np.float64] | None = None
    test: Any = None  # the densities that membership needs, if they are known
    numbers: Labels | None = None
    unused = 0  # no cluster has had this number, or a higher one
    added = 0  # rows that came by updates
    is_segmented = False
    is_compact = False

    def __init__(self, X: Any, labels: Labels, options: DistanceOptions, rule: Rule) -> None:
        self._search: dict[str, Any] = {"n_jobs": options.n_jobs, **list_options(options)}
        duplicates = self._search.pop("duplicates", "keep")
        self._set(Targets(X, options.metric, options.p, duplicates, copies=True), labels, rule)

    def _set(self, targets: Targets, labels: Labels, rule: Rule) -> None:
        self._targets, self._labels = targets, labels.astype(np.int32)
        self._predictor, self._arguments = rule.predictor, rule.arguments

    @classmethod
    def restored(
        cls, targets: Targets, labels: Labels, rule: Rule, state: dict[str, Any]
    ) -> Predictor:
        predictor = cls.__new__(cls)
        predictor._set(targets, labels, rule)
        vars(predictor).update(
            {"_search" if name == "search" else name: state[name] for name in _STATE}
        )
        if predictor.numbers is not None and labels.max() >= len(predictor.numbers):
            raise ValueError("the clusters' numbers do not fit the labels")
        return predictor

    def state(self) -> dict[str, Any]:
        return {name: self._search if name == "search" else getattr(self, name) for name in _STATE}

    @property
    def targets(self) -> Targets:
        return self._targets

    @property
    def labels(self) -> Labels:
        return self._labels.astype(np.int64)

    @property
    def rule(self) -> Rule:
        return Rule(self._predictor, *self._arguments)

    @cached_property
    def _rule(self) -> _core.Predictor:
        make, options = getattr(_core, self._predictor), self._targets.options(**self._search)
        rule: _core.Predictor = make(self._targets.source, self._labels, *self._arguments, options)
        return rule

    @cached_property
    def _scorer(self) -> _core.VotePredictor:
        if self._predictor == "VotePredictor" and self._arguments[1] is not None:
            return self._rule  # type: ignore[return-value]
        source, options = self._targets.source, self._targets.options(**self._search)
        weights = None if self.weights is None else np.ceil(self.weights)
        if self.test is None:
            self.test = _core.noise_test(source, self._labels, weights, options)
        return _core.VotePredictor(source, self._labels, weights, self.test, options)

    def predict(self, Q: Any, n_jobs: int | None, progress: Progress) -> Labels:
        queries = self._targets.queries(Q)
        with self._targets.call(n_jobs, progress) as options:
            return self._rule.predict(queries, options)

    def lasting(self, labels: Labels) -> Labels:
        return labels if self.numbers is None else np.append(self.numbers, -1)[labels]

    def memberships(self, Q: Any, n_jobs: int | None, progress: Progress) -> NDArray[np.float64]:
        queries = self._targets.queries(Q)
        with self._targets.call(n_jobs, progress) as options:
            return self._scorer.memberships(queries, options)
