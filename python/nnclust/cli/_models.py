"""--save, and the commands that use a saved model."""

import argparse
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nnclust

from .._chem.molecules import Molecules
from .._cluster.models import MODELS, Model
from .._cluster.predictor import Predictor
from .._data.joining import row_count, selected
from .._data.names import DETAILS, listing
from .._errors import InputError
from .._search.call import Labels
from .._search.reading import Input
from .._store.models import load_as, save
from ._dataset import Dataset, in_file_terms
from ._details import names_at, sizes_at
from ._reading.files import read_queries
from ._writers import Writer

_FAINT, _NOTABLE_SHARE = 0.05, 0.2  # a membership, and how many rows must be below it for a note
_SAMPLE = 500
_MOST_SEARCHED_ROWS = 20_000  # for that note, if the model lacks its rows' densities


def model_for(method: type) -> Any:
    return next(model for model in MODELS.values() if issubclass(model, method))


def save_model(
    options: argparse.Namespace,
    model: Any,
    data: Dataset,
    rows: Input,
    names: list[str],
    *fitted: Any,
) -> None:
    """With what the file's columns were, so that Python can give it a frame as well."""
    encoding = None if isinstance(data.X, Molecules) else data.encoding
    model._keep(rows._replace(encoding=encoding), *fitted)
    model.progress, model.n_jobs, model.names_ = False, -1, names
    if encoding:
        targets, model.columns_ = model._predictor.targets, dict(encoding.uses)
        targets.encoding = encoding
        targets.columns = [one.name for one in encoding.features] if encoding.is_plain else []
        if not all(map(str.isdecimal, targets.columns)):  # as they are without a header
            model.feature_names_in_ = np.array(targets.columns, object)
        model.metric = "mixed" if encoding.is_mixed else model.metric
    elif data.matrix:
        model._predictor.targets.columns, model.matrix_ = data.columns, data.matrix
        model.pca_ = data.components
    save(model, options.save)


def use_model(options: argparse.Namespace) -> None:
    if options.standardize or options.degrees or options.plot or options.columns:
        raise ValueError(
            "the model says how rows are read and scaled, so --columns, --standardize, "
            "--degrees and --plot do not apply"
        )
    writer = Writer(options.output, options.file, options.encoding)
    model = load_as(options.model, None, lambda kind: MODELS.get(kind) or getattr(nnclust, kind))
    if not isinstance(model, Model):
        raise ValueError(f"{options.model} holds a {type(model).__name__}, and not a clustering")
    model.n_jobs, model.progress = options.parameters.get("n_jobs", -1), bool(options.progress)
    targets = model._predictor.targets
    fitted = Dataset(targets.rows, [], targets.columns, targets.encoding)
    fitted.matrix, fitted.components = getattr(model, "matrix_", None), getattr(model, "pca_", None)
    queries = read_queries(_as_fitted(options, targets), targets.name, fitted)
    writer.check(queries, has_every_row=True)
    Q, earlier = Input(queries.X, None), len(model.labels_)
    try:
        labels = (
            model.predict(Q) if options.command == "predict" else model.update(Q).labels_[earlier:]
        )
    except InputError as error:
        raise ValueError(
            in_file_terms(error, queries.place_of, queries.columns, targets.name)
        ) from None
    clusters = queries.for_each_row(labels, -1)
    details = [
        (DETAILS[name], queries.for_each_row(_detail(name, model, Q, labels)))
        for name in dict.fromkeys(options.details or ())
    ]
    # The labels go first: if they cannot be written, the update can be run again.
    writer.write_rows(queries, [("cluster", clusters), *details])
    notes = [*queries.notes, f"{len(clusters):,} rows; in no cluster: {(clusters < 0).sum():,}"]
    if options.command == "update":
        model.progress, model.n_jobs = False, -1
        save(model, options.save or options.model)
        notes += _change_notes(model.changes_)
    else:
        notes += _stranger_notes(model, Q)
    print(*notes, sep="\n", file=sys.stderr)


def _detail(name: str, model: Any, Q: Input, labels: Labels) -> NDArray[Any]:
    if name == "membership":
        return np.asarray(model.score_samples(Q))
    names = getattr(model, "names_", [])
    cells = sizes_at(labels, model.labels_) if name == "size" else names_at(labels, names)
    return np.ma.masked_where(labels < 0, cells)


def _change_notes(changes: NDArray[np.void]) -> list[str]:
    kinds, counts = np.unique(changes["change"], return_counts=True)
    notes = [
        "clusters: " + ", ".join(f"{n:,} {kind}" for kind, n in zip(kinds, counts, strict=True))
    ]
    if len(new := changes[np.isin(changes["change"], ("new", "split"))]):
        sized = [f"#{one['cluster']} ({one['size']:,} rows)" for one in new]
        notes.append(f"new numbers: {listing(sized)}")
    return notes


def _stranger_notes(model: Any, Q: Input) -> list[str]:
    """A vote labels every row, however far it is from them all."""
    predictor: Predictor = model._predictor
    is_quick = predictor.test is not None or len(model.labels_) <= _MOST_SEARCHED_ROWS
    labels_all = predictor.rule.predictor == "VotePredictor" and not getattr(model, "noise", False)
    if not (is_quick and labels_all) or predictor.targets.is_numbered:
        return []
    count = row_count(Q.rows)
    sample = np.arange(0, count, 1 + count // _SAMPLE)
    share = (model.score_samples(Input(selected(Q.rows, sample), None)) < _FAINT).mean()
    if share < _NOTABLE_SHARE:
        return []
    return [
        f"{share:.0%} of the rows are unlike any cluster, with a membership below {_FAINT}, "
        "and got the nearest one; --with membership shows which, and "
        "`auto --noise` would label them -1"
    ]


def _as_fitted(options: argparse.Namespace, targets: Any) -> argparse.Namespace:
    own = argparse.Namespace(**vars(options))
    own.predict, own.file = options.file, options.model
    own.parameters = options.parameters | {"metric": targets.name}
    if getattr(rows := targets.rows, "radius", None) is not None:
        own.radius, own.bits, own.chirality = rows.radius, rows.shape[1], rows.chirality
        own.keep_salts, own.smiles = getattr(rows, "keep_salts", False), options.smiles or ""
    return own
