"""A reader for each format that holds an array, and perhaps columns beside it."""

import argparse
import re
import zipfile
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..._data.packed_bits import PackedBits
from ..._data.text import open_text
from ..._extras import require
from .._dataset import Column, Dataset, choose_part


def _dataset(X: Any, source: str, options: argparse.Namespace, beside: list[Column]) -> Dataset:
    if X.ndim == 1 and options.parameters.get("metric", "").lower() != "precomputed":
        X = X[:, None]
    data = Dataset(PackedBits(X) if options.packed else X, [f"{source} of shape {X.shape}"])
    data.name_and_keep(beside, options)
    return data


def read_npy(options: argparse.Namespace) -> Dataset:
    return _dataset(np.asarray(np.lib.format.open_memmap(options.file, "r")), "array", options, [])


def read_npz(options: argparse.Namespace) -> Dataset:
    if not zipfile.is_zipfile(options.file):
        raise ValueError("this is no .npz file, which is a ZIP archive")
    with np.load(options.file) as archive:
        if {"format", "shape", "data"} <= set(archive):
            from scipy.sparse import load_npz

            return _dataset(load_npz(options.file), "sparse matrix", options, [])
        arrays = {}
        for name in archive:
            with suppress(ValueError):  # a pickle, which could run code
                arrays[name] = np.asarray(archive[name])
    tables = [name for name, one in arrays.items() if one.ndim == 2 and one.dtype.kind in "biuf"]
    name = choose_part(options.key, list(arrays), tables or list(arrays), "array", "--key")
    X = arrays.pop(name)
    beside: list[Column] = [item for item in arrays.items() if item[1].shape == X.shape[:1]]
    return _dataset(X, f"the array {name}", options, beside)


def read_h5ad(options: argparse.Namespace) -> Dataset:
    """The principal components if there are any, as scanpy would take."""
    anndata = require("anndata", "h5ad", "reading h5ad")
    from ..._table.arrow import as_arrow

    fitted: Dataset | None = getattr(options, "fitted", None)  # if these are new rows
    cells = anndata.read_h5ad(options.file, backed="r")
    try:
        parts = ["X"] * ("X" in cells.file) + list(cells.obsm)
        likely = [part for part in parts if not part.lower().endswith(("umap", "tsne", "spatial"))]
        likely = ["X_pca"] if "X_pca" in parts else likely[likely[:1] == ["X"] :] or likely
        name = choose_part(
            options.key or _as_fitted(fitted, parts), parts, likely, "matrix", "--key"
        )
        X = anndata.io.read_elem(cells.file["X"]) if name == "X" else cells.obsm[name]
    finally:
        cells.file.close()
    X = np.asarray(X) if hasattr(X, "iloc") else X
    if fitted and fitted.matrix and (name == "X") != (fitted.matrix == "X"):
        raise ValueError(
            f"the clusters were made from {fitted.matrix}, and {name} is of another kind"
        )
    if (
        name == "X"
        and not options.key
        and _holds_counts(X)
        and not (fitted and _holds_counts(fitted.X))
    ):
        raise ValueError(
            "it holds raw counts and no X_pca; normalise them and run scanpy.pp.pca first, "
            "or add --key X to cluster the counts"
        )
    obs = as_arrow(cells.obs.reset_index(names=cells.obs.index.name or "id", allow_duplicates=True))
    beside = list(zip(obs.column_names, obs.columns, strict=True))
    data = _dataset(X, name, options, beside)
    data.matrix, data.columns = name, list(cells.var_names) if name == "X" else []
    if "X" in parts:
        data.genes = partial(anndata.read_h5ad, options.file)
    if options.id is None:
        data.name_rows(*beside[0])
    return data


def _as_fitted(fitted: Dataset | None, parts: list[str]) -> str | None:
    if fitted and fitted.matrix and fitted.matrix not in parts:
        raise ValueError(
            f"it lacks {fitted.matrix}, from which the clusters were made; "
            "if it has that under another name, give it with --key"
        )
    return fitted.matrix if fitted else None


def _holds_counts(X: Any) -> bool:
    values = np.asarray(X.data if hasattr(X, "tocsr") else X)
    return values.dtype.kind in "iuf" and bool(
        (values % 1 == 0).all() and values.max(initial=0) > 1
    )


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
    data = _dataset(X, "word vectors", options, [("word", words)])
    data.name_rows("word", words)
    return data
