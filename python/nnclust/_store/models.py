"""Model files: plain arrays and JSON. docs/models.md gives the format."""

import os
import zipfile
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from .._chem.molecules import Molecules
from .._cluster.hierarchy import Hierarchy
from .._cluster.method import Rule
from .._cluster.models import MODELS, Model
from .._cluster.predictor import Predictor
from .._data.joining import row_count
from .._data.packed_bits import PackedBits
from .._options import Metric
from .._parameters import flag
from .._search.index import Index
from .._search.neighbors import Neighbors
from .._search.parts import Part
from .._search.reading import Input
from .._search.targets import Targets
from .archive import LaterFormatError, read_archive, write_archive
from .codes import compacted, expanded
from .values import Packer, unpack

_FUNCTION = "a function"
_RULES = {
    "vote": "VotePredictor",
    "links": "JarvisPatrickPredictor",
    "core links": "SnnDensityPredictor",
    "centroids": "ButinaPredictor",
    "cores": "DbscanPredictor",
    "diameter": "FixedDiameterPredictor",
}
_PER_ROW = "levels_", "tree_", "probabilities_"  # which a compact model leaves out


class _NeedsFunctionError(TypeError):
    """Not a sign of damage."""


def save(thing: Any, path: str | os.PathLike[str], compact: bool = False) -> None:
    """Write a fitted estimator, `Index`, `Neighbors`, `Hierarchy`, `PackedBits` or `Molecules`.

    The file holds plain arrays and JSON, and is written whole or not at all. A metric that is a
    function is not stored.

    Parameters
    ----------
    compact
        For `AutoCluster`, `Leiden` and `Chameleon`: keep codes of 4 or 8 bits in place of dense
        rows, if about 96% of new rows then get the same label. Such a model cannot `update`.
    """
    is_estimator = type(thing).__module__.startswith("nnclust.") and (
        isinstance(thing, Model) or hasattr(thing, "get_params")
    )
    if flag("compact", compact) and not (
        hasattr(thing, "_predictor") and thing._predictor.rule.predictor == _RULES["vote"]
    ):
        raise ValueError("compact applies to a fitted AutoCluster, Leiden or Chameleon")
    if isinstance(thing, Neighbors | Hierarchy | PackedBits | Molecules):
        model: dict[str, Any] = {"kind": "value", "value": thing}
    elif isinstance(thing, Index):
        first, *others = thing._parts.each
        model = {"kind": "Index", "n_jobs": first.n_jobs, "recall": first.recall}
        model |= {"data": _data_of(first.targets), "added": [part.targets.rows for part in others]}
    elif is_estimator:
        model = _estimator_of(thing, compact)
    else:
        raise TypeError(f"save takes nnclust's own objects, not a {type(thing).__name__}")
    pack = Packer()
    write_archive(Path(path), {name: pack(value) for name, value in model.items()}, pack.arrays)


def load(path: str | os.PathLike[str], metric: Metric = None) -> Any:
    """What `save` wrote. It runs no code from the file.

    `metric` is needed only if it was a function, which a file cannot hold.
    """
    import nnclust

    return load_as(path, metric, lambda kind: getattr(nnclust, kind))


def load_as(path: str | os.PathLike[str], metric: Metric, class_of: Callable[[str], type]) -> Any:
    """`class_of` turns the name of an estimator into the class that stands for it."""
    with open(path, "rb") as file:  # a missing file is not a damaged one
        if file.read(1) == b"\x80":
            raise ValueError(f"{path} is a pickle; open it with pickle.load, and then save it")
    try:
        packed, arrays = read_archive(Path(path))
        model = {name: unpack(value, arrays) for name, value in packed.items()}
        if model["kind"] == "value":
            return model["value"]
        if model["kind"] == "Index":
            return _index_from(model, metric)
        return _estimator_from(model, metric, class_of)
    except LaterFormatError, _NeedsFunctionError, ImportError, MemoryError:
        raise
    except Exception as error:  # NumPy, ZIP and JSON each have their own ways to fail
        cause = error if isinstance(error, ValueError | zipfile.BadZipFile) else repr(error)
        raise ValueError(f"{path} is damaged, cut short or not a model file: {cause}") from None


def _plain(metric: Any) -> Any:
    return _FUNCTION if callable(metric) else metric


def _data_of(targets: Targets) -> dict[str, Any]:
    encoding = targets.encoding and asdict(targets.encoding)
    return {
        "rows": targets.rows,
        "metric": None if targets._is_metric_assumed else _plain(targets.metric),
        "encoding": encoding,
        **{name: getattr(targets, name) for name in ("p", "duplicates", "method", "columns")},
    }


def _targets_from(data: dict[str, Any], function: Metric) -> Targets:
    if data["metric"] == _FUNCTION and not callable(function):
        raise _NeedsFunctionError(
            "this model's metric is a function; pass it as load(path, metric=...)"
        )
    metric = function if data["metric"] == _FUNCTION else data["metric"]
    rows = expanded(**data["rows"]) if isinstance(data["rows"], dict) else data["rows"]
    encoding = None
    if data["encoding"]:
        from .._table.encoding import Encoding

        encoding = Encoding.from_dict(data["encoding"])
    targets = Targets(
        Input(rows, metric, encoding), None, data["p"], data["duplicates"], data["method"]
    )
    targets.columns = list(data["columns"])
    return targets


def _index_from(model: dict[str, Any], function: Metric) -> Index:
    first = Part(_targets_from(model["data"], function), model["n_jobs"], model["recall"])
    return Index._of(first, *map(first.with_rows, model["added"]))


def _estimator_of(model: Any, compact: bool) -> dict[str, Any]:
    is_transformer = hasattr(model, "_index")
    if not (is_transformer or hasattr(model, "_predictor")):
        raise ValueError(
            "the estimator is not fitted, or was stored without its data; fit it first"
        )
    names = sorted(one.name for one in fields(model))
    parameters = {name: _plain(getattr(model, name)) for name in names}
    if parameters.get("progress") == _FUNCTION:
        parameters["progress"] = False
    if hasattr(parameters.get("random_state"), "bytes"):  # one of NumPy's generators
        parameters["random_state"] = None
    attributes = {
        name: _plain(value)
        for name, value in vars(model).items()
        if name.endswith("_") and not name.startswith("_") and not (compact and name in _PER_ROW)
    }
    kind = type(model).__name__.removesuffix("Model")
    found = {"kind": kind, "parameters": parameters, "attributes": attributes}
    if is_transformer:
        return found | {"data": _data_of(model._index._targets)}
    fitted: Predictor = model._predictor
    data, rows = _data_of(fitted.targets), fitted.targets.rows
    if compact and isinstance(rows, np.ndarray) and rows.dtype.kind == "f":
        search = {"metric": fitted.targets.metric, "p": fitted.targets.p, "n_jobs": model.n_jobs}
        data["rows"] = compacted(rows, fitted.labels, search) or rows
    state = fitted.state() | ({"is_compact": True} if compact else {})
    rule = next(name for name, own in _RULES.items() if own == fitted.rule.predictor)
    return found | {
        "data": data,
        "labels": fitted.labels,
        "rule": [rule, *fitted.rule.arguments],
        "state": state,
    }


def _estimator_from(
    model: dict[str, Any], function: Metric, class_of: Callable[[str], type]
) -> Any:
    kind = model["kind"]
    if kind not in (*MODELS, "KNeighborsTransformer"):
        raise ValueError(f"there is no estimator {kind!r}")
    targets = _targets_from(model["data"], function)

    def restored(values: dict[str, Any]) -> dict[str, Any]:
        return {
            name: function if isinstance(own, str) and own == _FUNCTION else own
            for name, own in values.items()
        }

    estimator = class_of(kind)(**restored(model["parameters"]))
    if not all(name.endswith("_") and not name.startswith("_") for name in model["attributes"]):
        raise ValueError("it sets more than an estimator's results")
    vars(estimator).update(restored(model["attributes"]))
    if kind == "KNeighborsTransformer":
        estimator._keep(Index._of(Part(targets, estimator.n_jobs, estimator.recall)))
        return estimator
    rule, *arguments = model["rule"]
    if not model["labels"].shape == estimator.labels_.shape == (row_count(targets.rows),):
        raise ValueError("its labels do not fit its rows")
    estimator._predictor = Predictor.restored(
        targets, model["labels"], Rule(_RULES[rule], *arguments), model["state"]
    )
    return estimator
