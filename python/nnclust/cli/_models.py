"""--save, and the commands that use a saved model."""

import argparse
import sys
from typing import Any

import numpy as np

from .._chem.molecules import Molecules
from .._errors import InputError
from .._search.reading import Input
from .._store.models import load, save
from ._dataset import Column, Dataset, in_file_terms
from ._reading.files import read_queries
from ._writers import Writer


def estimator_for(method: type) -> Any:
    import nnclust

    return getattr(nnclust, method.__name__.removesuffix("Method"))


def save_model(
    options: argparse.Namespace, model: Any, data: Dataset, rows: Input, *fitted: Any
) -> None:
    """With what the file's columns were, so that Python can give it a frame as well."""
    encoding = None if isinstance(data.X, Molecules) else data.encoding
    model._keep(rows._replace(encoding=encoding), *fitted)
    model.progress, model.n_jobs = False, -1
    if encoding:
        targets, model.columns_ = model._predictor.targets, dict(encoding.uses)
        targets.encoding = encoding
        targets.columns = [one.name for one in encoding.features] if encoding.is_plain else []
        model.metric = "mixed" if encoding.is_mixed else model.metric
    elif data.matrix:
        model._predictor.targets.columns, model.matrix_ = data.columns, data.matrix
    save(model, options.save)


def use_model(options: argparse.Namespace) -> None:
    if options.standardize or options.degrees or options.plot or options.columns:
        raise ValueError(
            "the model says how rows are read and scaled, so --columns, --standardize, "
            "--degrees and --plot do not apply"
        )
    writer, model = Writer(options.output, options.file), load(options.model)
    if not hasattr(model, "update"):
        raise ValueError(f"{options.model} holds a {type(model).__name__}, and not a clustering")
    model.n_jobs, model.progress = options.parameters.get("n_jobs", -1), bool(options.progress)
    targets = model._predictor.targets
    matrix = getattr(model, "matrix_", None)
    fitted = Dataset(targets.rows, [], targets.columns, targets.encoding, matrix=matrix)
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
    columns: list[Column] = [("cluster", queries.for_each_row(labels, -1))]
    if options.details:
        columns.append(("membership", queries.for_each_row(model.score_samples(Q))))
    # The labels go first: if they cannot be written, the update can be run again.
    writer.write_rows(queries, columns)
    notes = [
        *queries.notes,
        f"{len(labels):,} rows; in no cluster: {np.count_nonzero(labels < 0):,}",
    ]
    if options.command == "update":
        model.progress, model.n_jobs = False, -1
        save(model, options.save or options.model)
        kinds, counts = np.unique(model.changes_["change"], return_counts=True)
        notes.append(
            "clusters: " + ", ".join(f"{n:,} {kind}" for kind, n in zip(kinds, counts, strict=True))
        )
    print(*notes, sep="\n", file=sys.stderr)


def _as_fitted(options: argparse.Namespace, targets: Any) -> argparse.Namespace:
    own = argparse.Namespace(**vars(options))
    own.predict, own.file = options.file, options.model
    own.parameters = options.parameters | {"metric": targets.name}
    if getattr(rows := targets.rows, "radius", None) is not None:
        own.radius, own.bits, own.chirality = rows.radius, rows.shape[1], rows.chirality
        own.keep_salts, own.smiles = getattr(rows, "keep_salts", False), options.smiles or ""
    return own
