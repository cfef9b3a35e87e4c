"""Chooses the reader for a file."""

import argparse
import csv
import zlib
from pathlib import Path

import numpy as np

from .._inputs import is_longitude_first
from .._packed_bits import PackedBits
from ._dataset import Dataset
from ._features import select_features
from ._fps import read_fps
from ._tables import read_delimited, read_parquet


def read_file(options: argparse.Namespace, metric: str) -> Dataset:
    path: Path = options.file
    if not path.is_file():
        raise FileNotFoundError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".xlsx", ".xls", ".ods", ".npz", ".zip", ".json", ".sdf", ".smi"):
        raise ValueError(f"{path}: cannot read {kind}; save it as CSV, TSV, Parquet, .npy or FPS")
    if kind in (".npy", ".fps") and (options.columns or options.id):
        raise ValueError(f"--columns and --id apply to tables, and {path} has no named columns")
    if options.packed and kind != ".npy":
        raise ValueError("--packed applies to .npy files")
    if options.degrees and metric != "haversine":
        raise ValueError("--degrees applies to --metric haversine")

    try:
        if kind == ".npy":
            return _read_npy(path, options.packed, metric)
        if kind == ".fps":
            return read_fps(path)
        if kind in (".parquet", ".pq"):
            table = read_parquet(path)
        else:
            table = read_delimited(path, options.encoding, options.header, options.decimal)
        data = select_features(table, options.columns, options.id)
        if metric == "haversine" and is_longitude_first(data.columns):
            data = select_features(table, data.columns[::-1], options.id)
        return data
    except UnicodeError:
        remedy = "" if kind == ".fps" else "; name it with --encoding"
        raise ValueError(f"{path}: the text's encoding is not {options.encoding}{remedy}") from None
    except (ValueError, csv.Error, EOFError, OSError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None


def _read_npy(path: Path, is_packed: bool, metric: str) -> Dataset:
    array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    if array.ndim == 1 and metric != "precomputed":
        array = array[:, None]
    return Dataset(PackedBits(array) if is_packed else array, [f"array of shape {array.shape}"])
