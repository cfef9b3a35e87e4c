"""h5ad files, and new cells on the genes or the principal components of the first file."""

import argparse
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._data.names import listing
from ..._extras import require
from .._dataset import Components, Dataset, choose_part
from .arrays import dataset_of

_SAMPLE = 200  # cells


def read_h5ad(options: argparse.Namespace) -> Dataset:
    """The principal components if there are any, as scanpy would take."""
    anndata = require("anndata", "h5ad", "reading h5ad")
    from ..._table.arrow import as_arrow

    fitted: Dataset | None = getattr(options, "fitted", None)  # if these are new rows
    cells = anndata.read_h5ad(options.file, backed="r")
    try:
        has_genes = "X" in cells.file
        if fitted and fitted.components and not options.key and _is_apart(cells, fitted.components):
            data = dataset_of(_projected(cells, fitted.components), "X_pca", options)
            data.notes.append("that is its X, projected onto the first file's principal components")
        else:
            data = _matrix_of(cells, options, fitted)
    finally:
        cells.file.close()
    obs = as_arrow(cells.obs.reset_index(names=cells.obs.index.name or "id", allow_duplicates=True))
    data.name_and_keep(list(zip(obs.column_names, obs.columns, strict=True)), options)
    if has_genes:
        data.genes = partial(anndata.read_h5ad, options.file)
    if options.id is None:
        data.name_rows(*data.known[0])
    return data


def places_of(genes: list[str], own: list[str]) -> list[int]:
    """Of the first file's `genes`, among a new file's."""
    counts = Counter(own)
    if unmatched := [name for name in genes if counts[name] != 1] or [
        name for name, count in Counter(genes).items() if count > 1
    ]:
        raise ValueError(
            "the new cells must have each gene that the clusters were made from once, "
            f"and these are missing or repeated: {listing(unmatched)}"
        )
    place_of = {name: at for at, name in enumerate(own)}
    return [place_of[name] for name in genes]


def _matrix_of(cells: Any, options: argparse.Namespace, fitted: Dataset | None) -> Dataset:
    parts = ["X"] * ("X" in cells.file) + list(cells.obsm)
    likely = [part for part in parts if not part.lower().endswith(("umap", "tsne", "spatial"))]
    likely = ["X_pca"] if "X_pca" in parts else likely[likely[:1] == ["X"] :] or likely
    name = choose_part(options.key or _as_fitted(fitted, parts), parts, likely, "matrix", "--key")
    X = cells.X[:] if name == "X" else cells.obsm[name]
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
    data = dataset_of(X, name, options)
    data.matrix, data.columns = name, list(cells.var_names) if name == "X" else []
    if name == "X_pca" and not fitted and (options.save or options.predict):
        data.components = _components_of(cells)
    return data


def _as_fitted(fitted: Dataset | None, parts: list[str]) -> str | None:
    if fitted and fitted.matrix and fitted.matrix not in parts:
        raise ValueError(
            f"it lacks {fitted.matrix}, from which the clusters were made. It must be in the "
            "first file's coordinates; if it has that under another name, give it with --key"
        )
    return fitted.matrix if fitted else None


def _components_of(cells: Any) -> Components | None:
    if "PCs" not in cells.varm:
        return None
    points = np.asarray(cells.obsm["X_pca"])[:_SAMPLE]
    genes, loadings = _loadings_of(cells, points.shape[1])
    found = Components(genes=genes, loadings=loadings, offset=None, form="")
    if "X" in cells.file and loadings.shape[1] == points.shape[1]:
        X = cells.X[:_SAMPLE]
        offsets = X[:, _are_used(cells)] @ loadings - points
        # They differ from cell to cell if X or X_pca was changed after the PCA.
        if offsets.std(axis=0).max() < 0.01 * points.std():
            found["offset"], found["form"] = offsets.mean(axis=0), _form_of(X)
    return found


def _are_used(cells: Any) -> NDArray[np.intp]:
    return np.flatnonzero(np.nan_to_num(np.asarray(cells.varm["PCs"])).any(axis=1))


def _loadings_of(cells: Any, count: int) -> tuple[list[str], NDArray[Any]]:
    used = _are_used(cells)
    return list(cells.var_names[used]), np.asarray(cells.varm["PCs"])[used, :count]


def _is_apart(cells: Any, first: Components) -> bool:
    """Whether it lacks coordinates on the first file's components. An X_pca that comes with no
    components of its own is taken to be on those."""
    if "X_pca" not in cells.obsm or "PCs" not in cells.varm:
        return "X_pca" not in cells.obsm
    genes, loadings = _loadings_of(cells, first["loadings"].shape[1])
    place_of = {name: at for at, name in enumerate(first["genes"])}
    if not (genes and place_of.keys() >= {*genes}):
        return True
    same = first["loadings"][[place_of[name] for name in genes]]
    return same.shape != loadings.shape or not np.allclose(same, loadings, atol=1e-5)


def _projected(cells: Any, first: Components) -> NDArray[Any]:
    if first["offset"] is None or "X" not in cells.file:
        raise ValueError(
            "it has no X_pca on the first file's principal components, and cannot be projected "
            "onto them, since X is missing or was changed after the PCA; project it, as "
            "scanpy.tl.ingest does, and name the result with --key"
        )
    X = cells.X[:]
    if (form := _form_of(X)) != first["form"]:
        raise ValueError(
            f"its X holds {form}, and the first file's held {first['form']}; prepare both alike"
        )
    genes = X[:, places_of(first["genes"], list(cells.var_names))]
    return np.asarray(genes @ first["loadings"] - first["offset"])


def _form_of(X: Any) -> str:
    if _holds_counts(X[:_SAMPLE]):
        return "raw counts"
    return "scaled values" if X[:_SAMPLE].min() < 0 else "normalised values"


def _holds_counts(X: Any) -> bool:
    values = np.asarray(X.data if hasattr(X, "tocsr") else X)
    return values.dtype.kind in "iuf" and bool(
        (values % 1 == 0).all() and values.max(initial=0) > 1
    )
