"""A reader for each format that holds an array, and perhaps columns beside it."""

import argparse
import re
import zipfile
from contextlib import suppress
from typing import Any

import numpy as np

from ..._data.packed_bits import PackedBits
from ..._data.text import open_text
from .._dataset import Column, Dataset, choose_part


def dataset_of(X: Any, source: str, options: argparse.Namespace) -> Dataset:
    if X.ndim == 1 and options.parameters.get("metric", "").lower() != "precomputed":
        X = X[:, None]
    return Dataset(PackedBits(X) if options.packed else X, [f"{source} of shape {X.shape}"])


def _named(X: Any, source: str, options: argparse.Namespace, beside: list[Column]) -> Dataset:
    data = dataset_of(X, source, options)
    data.name_and_keep(beside, options)
    return data


def read_npy(options: argparse.Namespace) -> Dataset:
    return _named(np.asarray(np.lib.format.open_memmap(options.file, "r")), "array", options, [])


def read_npz(options: argparse.Namespace) -> Dataset:
    if not zipfile.is_zipfile(options.file):
        raise ValueError("this is no .npz file, which is a ZIP archive")
    with np.load(options.file) as archive:
        if {"format", "shape", "data"} <= set(archive):
            from scipy.sparse import load_npz

            return _named(load_npz(options.file), "sparse matrix", options, [])
        arrays = {}
        for name in archive:
            with suppress(ValueError):  # a pickle, which could run code
                arrays[name] = np.asarray(archive[name])
    tables = [name for name, one in arrays.items() if one.ndim == 2 and one.dtype.kind in "biuf"]
    name = choose_part(options.key, list(arrays), tables or list(arrays), "array", "--key")
    X = arrays.pop(name)
    beside: list[Column] = [item for item in arrays.items() if item[1].shape == X.shape[:1]]
    return _named(X, f"the array {name}", options, beside)


def has_word2vec_header(options: argparse.Namespace) -> bool:
    """The number of words and of dimensions, and then a word with that many numbers."""
    with open_text(options.file, options.encoding) as file:
        sizes, first = file.readline(100).split(), file.readline(2**20).rstrip().split(" ")
    is_header = len(sizes) == 2 and all(map(str.isdecimal, sizes))
    return is_header and len(first) == int(sizes[1]) + 1 > 2


def starts_as_word_vectors(options: argparse.Namespace) -> bool:
    """With word2vec's header, or as GloVe's do: a word and then dozens of decimals."""
    with open_text(options.file, options.encoding) as file:
        is_glove = re.fullmatch(
            r"[^\s\d]+( -?\d+\.\d+(e-?\d+)?| -?\de-\d+| -?0){25,} ?\n", file.readline(2**16)
        )
    return bool(is_glove) or has_word2vec_header(options)


def read_word_vectors(options: argparse.Namespace) -> Dataset:
    """word2vec's text; or GloVe's, which lacks the first line."""
    import pyarrow as pa
    from pyarrow import csv

    from ..._table.arrow import to_numpy
    from .delimited import BLOCK_BYTES

    has_header = has_word2vec_header(options)
    with open_text(options.file, options.encoding) as file:
        declared = int(file.readline().split()[0]) if has_header else None
        file.buffer.seek(0)
        table = csv.read_csv(
            file.buffer,
            csv.ReadOptions(
                skip_rows=int(has_header),
                autogenerate_column_names=True,
                block_size=BLOCK_BYTES,
                encoding=options.encoding,
            ),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types={"f0": pa.string()}, default_column_type=pa.float32()),
        )
    if declared not in (None, len(table)):
        raise ValueError(f"its first line declares {declared:,} words, but it has {len(table):,}")
    words, *columns = table.columns
    if columns and columns[-1].null_count == len(table):  # each line ends in a space
        columns.pop()
    X = np.ascontiguousarray(np.array(list(map(to_numpy, columns))).T)
    data = _named(X, "word vectors", options, [("word", words)])
    data.name_rows("word", words)
    return data
