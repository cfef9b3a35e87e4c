"""What a method's function, its estimator and its command have in common."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from .._data.arrays import as_weights
from .._data.joining import RowCount
from .._options import DistanceOptions
from .._search.call import Labels, list_options
from .._search.knn import knn
from .._search.neighbors import Neighbors
from .._search.reading import Input
from .._search.targets import comes_as_distances
from .predictor import Predictor
from .predictor import Rule as Rule


def vote(weights: Any = None, noise_test: Any = None) -> Rule:
    return Rule("VotePredictor", weights, noise_test)


class Fit(NamedTuple):
    labels: Labels
    rule: Rule
    found: dict[str, Any]  # an estimator's attributes, without their underscore
    test: Any = None  # the densities that membership needs, if they came at no cost


class Method(DistanceOptions, ABC):
    """A clustering's parameters. It needs no scikit-learn, which `estimators` adds."""

    _predicts_from_lists = False  # whether its rule needs the data's own neighbour lists
    _works_by_distance = False

    @property
    def _has_distance(self) -> bool:
        return self._works_by_distance or getattr(self, "max_distance", None) is not None

    @abstractmethod
    def _fit(self, X: Any) -> Fit: ...

    def _fit_to_predict(self, X: Input, *arguments: Any) -> tuple[Fit, Predictor]:
        """Of distances, a predictor keeps only the lists that it needs, or the number of rows."""
        are_distances = comes_as_distances(X.rows, X.metric)
        if are_distances and self._predicts_from_lists and not isinstance(X.rows, Neighbors):
            search = {
                name: getattr(self, name) for name in ("k", "metric", "p", "n_jobs", "progress")
            }
            X = X._replace(rows=knn(X.rows, **search, **list_options(self)))
        fit = self._fit(X, *arguments)
        if are_distances and not self._predicts_from_lists:
            X = X._replace(rows=RowCount(len(fit.labels)))
        predictor = Predictor(X, fit.labels, self, fit.rule)
        predictor.weights = as_weights(arguments[0]) if arguments else None
        predictor.test, predictor.is_segmented = fit.test, X.is_segmented
        return fit, predictor
