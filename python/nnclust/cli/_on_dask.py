"""--scheduler: a Dask cluster's workers read and search a Parquet folder."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from .._data.text import suffix_of
from .._extras import require
from .._search.call import Labels
from ._dataset import Dataset, Table
from ._formats import PARQUET

_NEED_ALL_ROWS = {
    "save": "--save",
    "predict": "--predict",
    "report": "--report",
    "summary": "--summary",
    "plot": "--plot",
    "details": "--with",
    "standardize": "--standardize",
    "degrees": "--degrees",
    "packed": "--packed",
}


@contextmanager
def connected(options: argparse.Namespace) -> Iterator[None]:
    if refused := [flag for name, flag in _NEED_ALL_ROWS.items() if getattr(options, name)]:
        raise ValueError(f"{refused[0]} does not go with --scheduler, which gives only the labels")
    if options.output and suffix_of(options.output) == ".h5ad":
        raise ValueError("h5ad would hold all the rows; with --scheduler, write CSV or Parquet")
    if options.file.is_file() and suffix_of(options.file) not in PARQUET:
        raise ValueError(f"--scheduler reads Parquet or a folder of it, and not {options.file}")
    distributed = require("distributed", "dask", "--scheduler")
    with distributed.Client(options.scheduler, timeout="10s") as client:
        if not client.nthreads():
            raise ValueError(f"the scheduler at {options.scheduler} has no workers")
        try:
            yield
        except distributed.KilledWorker as error:
            raise OSError(f"workers died, as they do without enough memory: {error}") from None


def read_on_workers(options: argparse.Namespace) -> Dataset:
    """The first rows choose the features. Only the columns for the output come to this process."""
    from .._table.arrow import as_declared
    from .._table.parquet import open_parts, stored_names
    from ..dask._parquet import as_dask_array, first_rows
    from ._reading.features import read_columns

    try:
        parts = open_parts(options.file)
        head = first_rows(parts)
        data = read_columns(Table(head, lambda row: f"row {row + 1}"), options, None)
        assert data.encoding is not None
        data.X = as_dask_array(parts, head, data.encoding)
    except ValueError as error:
        raise ValueError(f"{options.file}: {error}") from None

    def whole(cells: object) -> object:
        name = next(name for name, own in data.known if own is cells)
        return as_declared(parts.to_table(stored_names(parts.schema, [name])))[name]

    data.others = [(name, whole(cells)) for name, cells in data.others]
    if data.id_name is not None:
        data.ids = whole(data.ids)
    return data


def cluster_on_workers(options: argparse.Namespace, X: object) -> Labels:
    from .. import dask

    cluster = dask.auto_cluster if options.command == "auto" else dask.leiden
    return cluster(X, **options.parameters)
