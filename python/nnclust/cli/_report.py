"""What --report writes."""

import argparse

import numpy as np

from .._cluster.method import Fit, Method
from .._explain.plane import own_plane
from .._options import ApproximateOptions
from .._report.report import write_page
from .._report.subject import Subject
from .._search.reading import Input
from ._dataset import Dataset


def write_report(
    options: argparse.Namespace, data: Dataset, rows: Input, fit: Fit, method: Method
) -> None:
    from .._report.content import content_of

    search = ApproximateOptions(p=method.p, n_jobs=method.n_jobs, progress=method.progress)
    in_units = Input(
        data.X,
        "earth" if options.degrees else rows.metric,
        data.encoding if data.is_mixed else None,
    )
    plane = own_plane(in_units, data.columns)
    notes = [
        note
        for note in data.notes
        if not note.startswith(("support", "did not parse", "to cluster"))
    ]
    if unparsed := data.file_length - len(fit.labels):
        notes.append(f"left out, since they did not parse: {unparsed:,} of the file's molecules")
    subject = Subject(rows, fit.labels, data.facts, plane, fit.found.get("support"), notes=notes)
    subject.file_rows = data.file_rows(np.arange(len(fit.labels)))
    write_page(options.report, options.file.name, content_of(subject, search))
