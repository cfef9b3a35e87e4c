"""What a clustering leaves behind so that new rows can be labelled."""

from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._options import DistanceOptions, Progress
from .._search.call import Labels, list_options
from .._search.targets import Picklable, Targets


class Predictor(Picklable):
    """Keeps a copy of the data, and builds the core's `predictor` at the first `predict`."""

    def __init__(
        self,
        X: Any,
        labels: Labels,
        options: DistanceOptions,
        predictor: str,
        arguments: tuple[Any, ...],
    ) -> None:
        self._search: dict[str, Any] = {"n_jobs": options.n_jobs, **list_options(options)}
        duplicates = self._search.pop("duplicates", "keep")
        self._targets = Targets(X, options.metric, options.p, duplicates, copies=True)
        self._labels = labels.astype(np.int32)
        self._predictor, self._arguments = predictor, arguments

    @property
    def targets(self) -> Targets:
        return self._targets

    @cached_property
    def _rule(self) -> _core.Predictor:
        make, options = getattr(_core, self._predictor), self._targets.options(**self._search)
        rule: _core.Predictor = make(self._targets.source, self._labels, *self._arguments, options)
        return rule

    def predict(self, Q: Any, n_jobs: int | None, progress: Progress) -> Labels:
        queries = self._targets.queries(Q)
        with self._targets.call(n_jobs, progress) as options:
            return self._rule.predict(queries, options)
