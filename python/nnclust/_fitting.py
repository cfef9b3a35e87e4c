"""One way to run any clustering by name, for the estimators and the command line."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _auto, _clustering, _leiden, _radius
from ._call import Fit
from ._knn import knn
from ._neighbors import Neighbors
from ._predictor import Predictor, Rule
from ._targets import RowCount, comes_as_distances


class Method(NamedTuple):
    """A public clustering function, and what `fit` and `predict` need beside it."""

    function: Callable[..., Any]
    fit: Callable[..., Fit] | None = None  # if there is more to tell than the labels
    rule: Rule | None = None  # for new rows, if it is not a vote
    needs_lists: bool = False  # whether that rule needs the data's neighbour lists


METHODS = {
    method.function.__name__: method
    for method in [
        Method(
            _clustering.jarvis_patrick,
            _clustering.fit_jarvis_patrick,
            Rule("JarvisPatrickPredictor", ("k", "kt", "pairs", "rescue")),
            needs_lists=True,
        ),
        Method(
            _clustering.snn_density,
            _clustering.fit_snn_density,
            Rule("SnnDensityPredictor", ("k", "eps", "min_pts", "border_points")),
            needs_lists=True,
        ),
        Method(_clustering.fixed_diameter, rule=Rule("FixedDiameterPredictor", ("diameter",))),
        Method(
            _radius.butina, _radius.fit_butina, Rule("ButinaPredictor", ("anchors", "max_distance"))
        ),
        Method(_radius.dbscan, _radius.fit_dbscan, Rule("DbscanPredictor", ("anchors", "eps"))),
        Method(_clustering.chameleon),
        Method(_auto.auto_cluster),
        Method(_leiden.leiden),
    ]
}

_SEARCH_OPTIONS = ("k", "metric", "max_distance", "p", "duplicates", "n_jobs", "progress")


def with_defaults(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """`parameters`, completed from the signature of the method's function."""
    defaults = inspect.signature(METHODS[name].function).parameters
    return {
        key: parameters.get(key, own.default)
        for key, own in defaults.items()
        if key not in ("X", "return_centroids")
    }


def fit(name: str, X: Any, parameters: dict[str, Any]) -> Fit:
    """Runs a method. `parameters` must hold every one, as `with_defaults` gives."""
    method = METHODS[name]
    return method.fit(X, **parameters) if method.fit else Fit(method.function(X, **parameters), {})


def lasting_input(name: str, X: Any, parameters: dict[str, Any]) -> Any:
    """X in a form that can be clustered and then kept by a predictor.

    Distances become neighbour lists, if the predictor needs those.
    """
    metric = parameters["metric"]
    if METHODS[name].needs_lists and comes_as_distances(X, metric) and not isinstance(X, Neighbors):
        return knn(X, **{option: parameters[option] for option in _SEARCH_OPTIONS})
    return X


def predictor_for(name: str, X: Any, found: Fit, parameters: dict[str, Any]) -> Predictor:
    method = METHODS[name]
    if comes_as_distances(X, parameters["metric"]) and not method.needs_lists:
        X = RowCount(len(found.labels))
    return Predictor(method.rule, X, found, parameters)
