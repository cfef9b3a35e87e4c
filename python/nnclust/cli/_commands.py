"""Reads, calls one function, and writes."""

import argparse
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nnclust

from .. import _core, _fitting
from .._inputs import GEOGRAPHIC
from ._dataset import Dataset
from ._input import read_file, read_queries
from ._output import check_destination, labels_csv, picks_csv, replacing, table_csv, write_text

_WRITERS = {"sweep": table_csv, "maxmin": picks_csv}


def run(options: argparse.Namespace) -> None:
    # Whatever can be refused is refused before the long part.
    for path in filter(None, (options.output, options.plot)):
        check_destination(path, options.file)
        check_destination(path, options.predict or options.file)
    if options.plot and options.output and options.plot.resolve() == options.output.resolve():
        raise ValueError("--plot and --output name the same file")
    if options.output and options.output.suffix.lower() in (".parquet", ".npy", ".xlsx"):
        raise ValueError(f"the output is CSV, so {options.output} would be misnamed")
    figure = _new_figure(options.plot) if options.plot else None
    metric = _core.metric_name(options.parameters.get("metric", "euclidean"))
    data = read_file(options, metric)
    queries = read_queries(options, metric, data) if options.predict else None

    parameters = options.parameters
    shows_bar = options.progress
    if shows_bar is None:
        shows_bar = sys.stderr.isatty() and importlib.util.find_spec("tqdm") is not None
    parameters["progress"] = shows_bar
    data, result, summary = _compute(options, data, queries)
    write_text(options.output, _WRITERS.get(options.command, labels_csv)(result, data))
    if figure is not None:
        _draw(figure.add_subplot(), data, result, options.command, metric, options.degrees)
        with replacing(options.plot) as file:
            figure.savefig(file, format=options.plot.suffix[1:].lower())
    print(*data.notes, summary, sep="\n", file=sys.stderr)


def _compute(
    options: argparse.Namespace, data: Dataset, queries: Dataset | None
) -> tuple[Dataset, NDArray[Any], str]:
    """The rows that the result is about, the result, and a line on it."""
    name, given = options.function, options.parameters
    with _rows_of(data, options.degrees) as X:
        if name not in _fitting.METHODS:
            result = getattr(nnclust, name)(X, **given)
            return data, result, f"{len(result):,} {'settings' if name == 'sweep' else 'picks'}"
        parameters = _fitting.with_defaults(name, given)
        X = _fitting.lasting_input(name, X, parameters) if queries else X
        fit = _fitting.fit(name, X, parameters)
    chosen = [
        f"--{option.replace('_', '-')} {fit.found[option]}"
        for option in ("kt", "eps", "min_pts")
        if option in fit.found and option not in given
    ]
    if chosen:
        data.notes.append(f"chosen from the data, at k={fit.found['k']}: {' '.join(chosen)}")
    if not queries:
        return data, fit.labels, _summary(fit.labels)
    print(*data.notes, f"{options.file}: {_summary(fit.labels)}", sep="\n", file=sys.stderr)
    predictor = _fitting.predictor_for(name, X, fit, parameters)
    with _rows_of(queries, options.degrees, f"{options.predict}: ") as Q:
        labels = predictor.predict(Q, parameters["n_jobs"], parameters["progress"])
    return queries, labels, _summary(labels)


@contextmanager
def _rows_of(data: Dataset, in_degrees: bool, prefix: str = "") -> Iterator[Any]:
    """The rows as the library takes them, and its errors in the file's terms."""
    try:
        yield np.radians(data.X) if in_degrees else data.X
    except ValueError as error:
        raise ValueError(prefix + data.in_file_terms(str(error), in_degrees)) from None


def _summary(labels: NDArray[np.int64]) -> str:
    counts = np.bincount(labels + 1, minlength=2)
    return (
        f"{len(labels):,} rows; clusters: {np.count_nonzero(counts[1:]):,} "
        f"(largest {counts[1:].max():,}, singletons {np.count_nonzero(counts[1:] == 1):,}); "
        f"noise: {counts[0]:,}"
    )


def _new_figure(path: Path) -> Any:
    importlib.import_module("nnclust.plot")
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6), dpi=120, layout="constrained")
    formats = figure.canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise ValueError(f"--plot {path} must end in one of: {', '.join(formats)}")
    return figure


def _draw(
    ax: Any, data: Dataset, result: NDArray[Any], command: str, metric: str, in_degrees: bool
) -> None:
    from .. import plot

    if command == "sweep":
        plot.sweep(result, ax=ax)
        return
    X, names = data.X, data.columns
    if command == "maxmin":  # the picks in colour, and the rest as noise
        result = np.isin(np.arange(len(X)), result).astype(int) - 1
    if metric == "haversine" and in_degrees:
        metric = "earth"
    plot.clusters(
        X,
        result,
        ax,
        metric=metric if metric in GEOGRAPHIC else None,
        layout="points" if command == "maxmin" else "auto",
    )
    if len(names) == 2 and metric not in GEOGRAPHIC:
        ax.set_xlabel(names[0], parse_math=False)
        ax.set_ylabel(names[1], parse_math=False)
