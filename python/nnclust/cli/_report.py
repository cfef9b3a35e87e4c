"""What --report writes."""

import argparse
from typing import Any

from .._cluster.method import Fit, Method
from .._explain.plane import own_plane
from .._options import ApproximateOptions
from .._report.report import write_page
from .._report.subject import Subject
from .._search.reading import Input
from ._dataset import Dataset, as_column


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
    subject = Subject(rows, fit.labels, _table(data), plane, fit.found.get("support"), notes=notes)
    write_page(options.report, options.file.name, content_of(subject, search))


def _table(data: Dataset) -> Any:
    """All that the file says about the rows that were clustered, with their names first."""
    import pyarrow as pa

    if data.genes:
        return data.genes()
    named = [(data.id_name, data.ids)] if data.id_name else []
    columns = [*named, *(column for column in data.known if column[1] is not data.ids)]
    table = pa.table([as_column(cells) for _, cells in columns], [name for name, _ in columns])
    if data.is_placed is not None:
        table = table.filter(data.is_placed) if columns else table
        if data.encoding is None:  # a file of molecules, which may have no SMILES of its own
            table = table.drop_columns([name for name in table.column_names if name == "smiles"])
            table = pa.table(
                [*table.columns, pa.array(data.X.smiles)], [*table.column_names, "SMILES"]
            )
    return table if table.num_columns else None
