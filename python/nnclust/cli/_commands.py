"""Reads, calls one function, and writes."""

import argparse
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._cluster.method import Fit
from .._data.joining import row_count
from .._data.text import suffix_of
from .._errors import InputError
from .._report.report import check_page
from .._search.call import Labels, metric_name
from .._search.reading import is_mixed, read_input
from ._dataset import Column, Dataset, in_file_terms
from ._details import Details
from ._models import model_for, save_model, use_model
from ._on_dask import cluster_on_workers, connected, read_on_workers
from ._output import check_destination
from ._picture import Picture
from ._reading.files import read_file, read_queries
from ._report import write_report
from ._scaling import choose_scaling
from ._writers import Writer


def run(options: argparse.Namespace) -> None:
    _refuse_early(options)
    if options.command in ("predict", "update"):
        return use_model(options)
    if options.scheduler:
        with connected(options):
            return _Command(options).cluster_on_dask()
    command = _Command(options)
    action = {
        "sweep": command.sweep,
        "maxmin": command.pick,
        "split": command.split,
        "folds": command.folds,
    }
    return action.get(options.command, command.cluster)()


def _refuse_early(options: argparse.Namespace) -> None:
    paths = options.output, options.summary, options.plot, options.report, options.save
    written = list(filter(None, paths))
    if len({path.resolve() for path in written}) < len(written):
        raise ValueError(
            "two of --output, --summary, --plot, --report and --save name the same file"
        )
    if options.output and hasattr(options, "model"):
        check_destination(options.output, options.model)
    if options.save and (options.standardize or options.degrees):
        raise ValueError("a model keeps no --standardize or --degrees; use --metric mixed or earth")
    for path in written:
        check_destination(path, options.file)
        check_destination(path, options.predict or options.file)
    if options.summary and suffix_of(options.summary) == ".h5ad":
        raise ValueError("--summary is a table of the clusters; write CSV, Parquet or .xlsx")
    if options.report:
        check_page(options.report)
    if options.standardize and is_mixed(options.parameters.get("metric")):
        raise ValueError("--metric mixed scales the columns itself; leave out --standardize")
    if options.predict and "membership" in (options.details or []):
        raise ValueError(
            "--predict has no membership; name the other columns, or use --save and then predict"
        )


class _Command:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.given = options, options.parameters
        self.picture = Picture(options.plot) if options.plot else None
        encoding = None if options.command == "sweep" else options.encoding
        self.writer = Writer(options.output, options.predict or options.file, encoding)
        self.summary_writer = Writer(options.summary, options.file)
        self.metric = metric_name(self.given.get("metric"))
        self.data = (
            read_on_workers(options) if options.scheduler else read_file(options, self.metric)
        )
        self.queries = read_queries(options, self.metric, self.data) if options.predict else None
        self.writer.check(self.queries or self.data, options.command not in ("maxmin", "sweep"))
        if is_mixed(self.given.get("metric")) and not self.data.is_mixed:
            raise ValueError(f"--metric mixed applies to tables, and {options.file} is none")
        if self.data.is_mixed:
            self.given["metric"] = "euclidean"  # of the rows as they are now encoded
        self.scale = choose_scaling(options, self.metric, self.data.X)
        shows_bar = options.progress
        if shows_bar is None:
            shows_bar = sys.stderr.isatty() and importlib.util.find_spec("tqdm") is not None
        self.given["progress"] = shows_bar

    def cluster(self) -> None:
        kind, saves = self.options.function, self.options.save
        method, shown, Q = (model_for(kind) if saves else kind)(**self.given), self.data, None
        with self._rows_of(self.data) as X:
            data = read_input(X, method.metric)._replace(is_segmented=self.data.is_segmented)
            fit, predictor = (
                method._fit_to_predict(data) if self.queries or saves else (method._fit(data), None)
            )
        self._note_thresholds(fit)
        if len(fit.found.get("support", ())):
            self.data.notes.append(_support_note(fit.labels, fit.found["support"]))
        labels = fit.labels
        if self.queries and predictor:
            print(
                *shown.notes, f"{self.options.file}: {_summary(labels)}", sep="\n", file=sys.stderr
            )
            shown = self.queries
            with self._rows_of(shown, f"{self.options.predict}: ") as Q:
                labels = predictor.predict(Q, method.n_jobs, method.progress)
        columns: list[Column] = [("cluster", shown.for_each_row(labels, -1))]
        details, wanted = Details(self.data, X, fit, method), self.options.details or []
        self.writer.write_rows(shown, columns + details.columns(wanted, shown, Q, labels))
        if self.options.summary:
            self.summary_writer.write(details.summary(), self.data)
        if saves:
            names = details.names if self.options.summary or "name" in wanted else []
            save_model(self.options, method, self.data, data, names, fit, predictor)
        if self.options.report:
            write_report(self.options, self.data, data, fit, method)
        self._finish(shown, labels, _summary(labels))

    def cluster_on_dask(self) -> None:
        with self._rows_of(self.data) as X:
            labels = cluster_on_workers(self.options, X)
        self.writer.write_rows(self.data, [("cluster", labels)])
        self._finish(self.data, labels, _summary(labels))

    def pick(self) -> None:
        count = row_count(self.data.X)
        if "first" in self.given and self.data.is_placed is not None:
            places = self.data.for_each_row(np.arange(count), -1)
            if not all(row < len(places) and places[row] >= 0 for row in self.given["first"]):
                raise ValueError("--first names a row that is not there, or that did not parse")
            self.given["first"] = places[self.given["first"]]
        picks = self._call()
        rows = self.data.file_rows(picks)
        self.writer.write_rows(self.data, [("row", rows)], rows)
        labels = np.full(count, None)
        labels[picks] = "picks"
        self._finish(self.data, labels, f"{len(picks):,} picks of {count:,} rows")

    def split(self) -> None:
        train, test = self._call()
        parts = np.full(len(train) + len(test), "train", object)
        parts[test] = "test"
        self.writer.write_rows(self.data, [("set", self.data.for_each_row(parts))])
        self._finish(self.data, parts, f"train: {len(train):,}; test: {len(test):,}")

    def folds(self) -> None:
        folds = self._call()
        self.writer.write_rows(self.data, [("fold", self.data.for_each_row(folds))])
        sizes = "; ".join(f"{size:,}" for size in np.bincount(folds))
        self._finish(self.data, folds, f"rows in each fold: {sizes}")

    def sweep(self) -> None:
        table = self._call()
        self.writer.write([(name, table[name]) for name in table.dtype.names], self.data)
        if self.picture:
            self.picture.draw_sweep(table)
        print(*self.data.notes, f"{len(table)} settings", sep="\n", file=sys.stderr)

    def _call(self) -> Any:
        if self.options.stratify is not None:
            self.given["stratify"] = self.data.strata(self.options.stratify)
        with self._rows_of(self.data) as X:
            return self.options.function(X, **self.given)

    @contextmanager
    def _rows_of(self, data: Dataset, prefix: str = "") -> Iterator[Any]:
        """The rows as the library takes them, and its errors in the file's terms."""
        try:
            yield self.scale(data.X)
        except InputError as error:
            raise ValueError(
                prefix
                + in_file_terms(
                    error, data.place_of, data.columns, self.metric, self.options.degrees
                )
            ) from None
        except ValueError as error:
            raise ValueError(f"{prefix}{error}") from None

    def _note_thresholds(self, fit: Fit) -> None:
        chosen = [
            f"--{option.replace('_', '-')} {fit.found[option]}"
            for option in ("kt", "eps", "min_pts")
            if option in fit.found and option not in self.given
        ]
        if chosen:
            self.data.notes.append(
                f"chosen from the data, at k={fit.found['k']}: {' '.join(chosen)}"
            )

    def _finish(self, shown: Dataset, labels: NDArray[Any], summary: str) -> None:
        if self.picture:
            keeps_units = self.options.standardize and shown.X.shape[1] <= 2
            X = shown.X if keeps_units else self.scale(shown.X)
            self.picture.draw_rows(
                X, labels, shown.columns, self.given.get("metric"), self.given.get("p")
            )
        print(*shown.notes, summary, sep="\n", file=sys.stderr)


def _support_note(labels: Labels, support: NDArray[np.float64], most: int = 10) -> str:
    largest_first = np.argsort(-np.bincount(labels + 1)[1:], kind="stable")
    note = "support, from 0 to 1, largest cluster first: " + ", ".join(
        f"{support[cluster]:.2f} (#{cluster})" for cluster in largest_first[:most]
    )
    if len(rest := support[largest_first[most:]]):
        note += f"; the other {len(rest):,}: {rest.min():.2f} to {rest.max():.2f} (--with support)"
    return note


def _summary(labels: Labels) -> str:
    counts = np.bincount(labels + 1, minlength=2)
    return (
        f"{len(labels):,} rows; clusters: {np.count_nonzero(counts[1:]):,} "
        f"(largest {counts[1:].max():,}, singletons {np.count_nonzero(counts[1:] == 1):,}); "
        f"noise: {counts[0]:,}"
    )
