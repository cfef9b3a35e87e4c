"""Chooses the reader for a file, by the ending of its name."""

import argparse
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..._chem.files import MOLECULE_SUFFIXES
from ..._chem.molecules import Molecules
from ..._data.text import suffix_of
from .._dataset import Dataset
from .._formats import PARQUET, WORKBOOKS, unread_format
from . import arrays
from .cells import places_of, read_h5ad
from .fps import read_fps
from .molecules import read_molecule_file

if TYPE_CHECKING:
    from ..._table.encoding import Encoding

_NOT_TABLES = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".h5ad": read_h5ad,
    ".vec": arrays.read_word_vectors,
    ".w2v": arrays.read_word_vectors,
    ".fps": read_fps,
    **dict.fromkeys(MOLECULE_SUFFIXES, read_molecule_file),
}


def read_file(options: argparse.Namespace, metric: str, fitted: Encoding | None = None) -> Dataset:
    path: Path = options.file
    if not (path.is_file() or path.is_dir()):
        raise FileNotFoundError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    kind = "/" if path.is_dir() else suffix_of(path)
    if options.columns and (kind in _NOT_TABLES or options.smiles is not None):
        raise ValueError("--columns chooses a table's features, and not arrays or molecules")
    if options.packed and kind not in (".npy", ".npz"):
        raise ValueError("--packed applies to .npy and .npz files")
    if options.degrees and metric != "haversine":
        raise ValueError("--degrees applies to --metric haversine; earth takes degrees as they are")

    try:
        if kind in _NOT_TABLES:
            return _NOT_TABLES[kind](options)
        return _read_table(options, kind, fitted)
    except UnicodeError:
        raise ValueError(
            f"{path}: the text's encoding is not {options.encoding}; name it with --encoding. "
            "If it is not text, give its name the ending of its format"
        ) from None
    except (
        ValueError,
        TypeError,
        NotImplementedError,
        EOFError,
        OSError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        raise ValueError(f"{path}: {error}") from None


def read_queries(options: argparse.Namespace, metric: str, data: Dataset) -> Dataset:
    """The file to label, with the data's features: by name, if the data's have names."""
    own = argparse.Namespace(**vars(options))
    own.file, own.fitted, fitted = options.predict, data, data.encoding
    if fitted is None and data.columns:
        from ..._table.encoding import Encoding

        fitted = Encoding.of_numbers(data.columns)
    if suffix_of(own.file) in _NOT_TABLES:
        own.columns = None
    if isinstance(data.X, Molecules):
        own.smiles, fitted = own.smiles or "", None
    queries = read_file(own, metric, None if metric == "precomputed" else fitted)
    if data.is_mixed and queries.encoding is None:
        raise ValueError(f"{options.predict} must be a table, as {options.file} is")
    if queries.is_mixed and not data.is_mixed:  # new rows are compared as the first were
        own.parameters = own.parameters | {"metric": metric}
        queries = read_file(own, metric)
    if queries.matrix == "X" and fitted and fitted.is_plain:
        genes = [feature.name for feature in fitted.features]
        if queries.columns != genes:
            queries.X, queries.columns = queries.X[:, places_of(genes, queries.columns)], genes
    widths = [np.shape(getattr(one.X, "rows", one.X))[1:] for one in (data, queries)]
    if metric != "precomputed" and widths[0] != widths[1]:
        raise ValueError(
            f"{options.predict} has rows of shape {widths[1]}, but {options.file} has {widths[0]}"
        )
    return queries


def _read_table(options: argparse.Namespace, kind: str, fitted: Encoding | None) -> Dataset:
    from . import tables  # only now, since Arrow is slow to import
    from .features import read_columns

    readers = {
        "/": tables.read_parquet_parts,
        ".arff": tables.read_arff,
        **dict.fromkeys(PARQUET, tables.read_parquet),
        **dict.fromkeys((".feather", ".arrow", ".ipc"), tables.read_feather),
        **dict.fromkeys((".jsonl", ".ndjson"), tables.read_json_lines),
        **dict.fromkeys(WORKBOOKS, tables.read_workbook),
    }
    if kind not in readers and (name := unread_format(kind)):
        raise ValueError(
            f"{name} cannot be read; save the data as CSV, Parquet, JSON Lines or .npy"
        )
    if kind not in readers and not options.columns and arrays.starts_as_word_vectors(options):
        return arrays.read_word_vectors(options)
    reader = readers.get(kind) or (
        tables.read_arff if tables.is_arff(options) else tables.read_text
    )
    return read_columns(reader(options), options, fitted)
