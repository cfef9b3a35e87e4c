"""Opens what release 0.1 pickled. Its pickles name modules that have since moved."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from .._search.graph import Graph, dense_ranks
from .._search.parts import Part, Parts

type State = dict[str, Any]

_MOVED = {
    "_estimators": "_cluster.estimators",
    "_hierarchy": "_cluster.hierarchy",
    "_index": "_search.index",
    "_molecules": "_chem.molecules",
    "_neighbors": "_search.neighbors",
    "_packed_bits": "_data.packed_bits",
    "_predictor": "_cluster.predictor",
    "_targets": "_search.targets",
    "_transformer": "_search.transformer",
}


def _upgrade_neighbors(state: State) -> State:
    indices, distances, ranks, first_copies = state["_arrays"]
    # Only whether the distances were squared was kept, so cosine stands for all such metrics.
    own_metric = "cosine" if state.get("_are_squared") else "euclidean"
    graph = Graph(
        indices,
        distances,
        ranks=ranks,
        metric=own_metric if ranks is not None and "_are_squared" in state else None,
        n_targets=state.get("_n_targets", 0),
        recall=state.get("recall"),
    )
    if first_copies is not None:
        graph = graph._replace(duplicates="merge", is_distinct=True).with_rows_merged(first_copies)
    elif state.get("_distinct") is not None:
        (own_indices, own_distances, own_ranks, _), vertex_of_row = state["_distinct"]
        weights = np.zeros(len(own_indices), np.int32)
        np.add.at(weights, vertex_of_row, indices[:, 0] >= 0)  # rows with nothing in them weigh 0
        graph = graph._replace(
            indices=own_indices,
            distances=own_distances,
            vertex_of_row=vertex_of_row,
            weights=weights,
            ranks=dense_ranks(own_ranks),
            is_distinct=True,
        )
    return graph._asdict()


def _upgrade_predictor(state: State) -> State:
    is_vote = state["_predictor"] is None
    return state | {"_predictor": "VotePredictor", "_arguments": (None, None)} if is_vote else state


def _upgrade_index(state: State) -> State:
    return {"_parts": Parts((Part(state["_targets"], state["_n_jobs"], None),))}


_UPGRADES: dict[str, Callable[[State], State]] = {
    "Index": _upgrade_index,
    "Neighbors": _upgrade_neighbors,
    "Predictor": _upgrade_predictor,
}


class _MovedModule(ModuleType):
    """It loads the new module only when a pickle asks, since some need scikit-learn."""

    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(name)
        current = getattr(
            importlib.import_module(f"nnclust.{_MOVED[self.__name__.partition('.')[2]]}"), name
        )
        if name not in _UPGRADES:
            return current

        def restore(stored: Any, state: State) -> None:
            stored.__class__ = current
            getattr(stored, "__setstate__", vars(stored).update)(_UPGRADES[name](state))

        return type(name, (current,), {"__setstate__": restore})


def register() -> None:
    sys.modules.update({f"nnclust.{old}": _MovedModule(f"nnclust.{old}") for old in _MOVED})
