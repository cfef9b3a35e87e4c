"""Chooses the reader for a file."""

import argparse
import zlib
from pathlib import Path

import numpy as np

from .._chem.files import MOLECULE_SUFFIXES
from .._chem.molecules import Molecules
from .._data.inputs import GEOGRAPHIC
from .._data.packed_bits import PackedBits
from .._data.text import suffix_of
from .._extras import require
from ._dataset import Dataset
from ._fps import read_fps
from ._molecules import read_molecule_file


def read_file(options: argparse.Namespace, metric: str) -> Dataset:
    path: Path = options.file
    if not path.is_file():
        raise FileNotFoundError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    kind = suffix_of(path)
    if kind in (".xlsx", ".xls", ".ods", ".npz", ".zip", ".json"):
        raise ValueError(f"{path}: cannot read {kind}; save it as CSV, TSV, Parquet or .npy")
    if kind in (".npy", ".fps") and (options.columns or options.id):
        raise ValueError(f"--columns and --id apply to tables, and {path} has no named columns")
    if options.columns and (kind in MOLECULE_SUFFIXES or options.smiles is not None):
        raise ValueError("--columns chooses numeric features, and does not apply to molecules")
    if options.packed and kind != ".npy":
        raise ValueError("--packed applies to .npy files")
    if options.degrees and metric != "haversine":
        raise ValueError("--degrees applies to --metric haversine; earth takes degrees as they are")

    try:
        if kind == ".npy":
            return _read_npy(path, options.packed, metric)
        if kind in MOLECULE_SUFFIXES:
            return read_molecule_file(options)
        if kind == ".fps":
            return read_fps(path, options.encoding)
        return _read_table(options, kind in (".parquet", ".pq"), metric)
    except UnicodeError:
        raise ValueError(
            f"{path}: the text's encoding is not {options.encoding}; name it with --encoding"
        ) from None
    except (ValueError, NotImplementedError, EOFError, OSError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None


def read_queries(options: argparse.Namespace, metric: str, data: Dataset) -> Dataset:
    """The file to label, with the data's features: by name, if the data's have names."""
    own = argparse.Namespace(**vars(options))
    own.file = options.predict
    if data.feature_names and metric != "precomputed" and suffix_of(own.file) != ".npy":
        own.columns = data.feature_names
    if isinstance(data.X, Molecules):
        own.smiles = own.smiles or ""
    queries = read_file(own, metric)
    widths = [getattr(one.X, "rows", one.X).shape[1:] for one in (data, queries)]
    if metric != "precomputed" and widths[0] != widths[1]:
        raise ValueError(
            f"{options.predict} has rows of shape {widths[1]}, but {options.file} has {widths[0]}"
        )
    return queries


def _read_table(options: argparse.Namespace, is_parquet: bool, metric: str) -> Dataset:
    require("pyarrow", "cli", "reading a table")
    from ._delimited import read_delimited
    from ._features import read_columns
    from ._table import read_parquet

    if is_parquet:
        table = read_parquet(options.file)
    else:
        skips_empty_rows = options.skip_empty_rows or options.id is not None
        table = read_delimited(
            options.file, options.encoding, options.header, options.decimal, skips_empty_rows
        )
    return read_columns(table, options, metric in GEOGRAPHIC)


def _read_npy(path: Path, is_packed: bool, metric: str) -> Dataset:
    array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    if array.ndim == 1 and metric != "precomputed":
        array = array[:, None]
    return Dataset(PackedBits(array) if is_packed else array, [f"array of shape {array.shape}"])
