"""A name and the traits of each cluster."""

from collections import Counter
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._chem.molecules import smiles_of
from .._data.arrays import as_array, is_sparse
from .._data.joining import row_count
from .._data.labels import number_labels
from .._data.names import WIDE_TABLE, column_names, is_table
from .._data.packed_bits import PackedBits
from .._data.rdkit import rdkit_kind
from .traits import Clusters, Describer, Trait

SHOWN_TRAITS = 8
NO_NAME = "nothing stands out"
_NAME_WORDS, _MOST_NAME_WORDS = 3, 5
_LEAST_SHARE = 0.4  # of the strongest trait's strength, for another to be in the name


def describe(table: Any, labels: ArrayLike, *, n_jobs: int | None = -1) -> NDArray[np.void]:
    """A row for each cluster, in order of label: ``cluster``, ``size``, ``name`` and ``traits``.

    ``traits`` is a tuple of up to eight sentences on what sets the cluster apart from all other
    rows, strongest first, and ``name`` is a few words made of them. ``pandas.DataFrame`` takes the
    result.

    Parameters
    ----------
    table
        What is known about the rows, which need not be what was clustered: a table, texts,
        `Molecules` or RDKit's molecules, an AnnData, or a dense or sparse matrix.
    labels
        Of any type; negative and missing ones are noise.
    """
    numbers, names = number_labels(labels)
    clusters = Clusters(numbers, len(names))
    traits = traits_by_cluster(describers_for(table, len(numbers), n_jobs), clusters)
    fields = [("cluster", names.dtype), ("size", np.int64), ("name", object), ("traits", object)]
    result = np.empty(len(names), fields)
    result["cluster"], result["size"] = names, clusters.sizes
    result["name"] = [name or NO_NAME for name in names_from(traits)]
    result["traits"] = np.fromiter(
        (tuple(one.text for one in own if one.text)[:SHOWN_TRAITS] for own in traits),
        object,
        len(names),
    )
    return result


def describers_for(table: Any, rows: int, n_jobs: int | None) -> list[Describer]:
    from .._table.arrow import as_arrow, as_single_column
    from .._table.columns import columns_of
    from .._table.frames import holds_only_numbers
    from .columns import describers_of
    from .cores import Cores
    from .markers import markers
    from .words import Words

    if isinstance(table, str | bytes | dict) or not (hasattr(table, "__len__") or is_sparse(table)):
        raise TypeError(
            f"table must have a row for each label, and cannot be a {type(table).__name__}"
        )
    if (length := row_count(table)) != rows:
        raise ValueError(f"there are {rows} labels for {length} rows; give one for each")
    if not rows:
        return []
    if hasattr(table, "obsm"):  # as scanpy does, since X is often scaled or cut down
        cells = table if table.raw is None else table.raw
        X = cells.X.to_memory() if hasattr(cells.X, "to_memory") else cells.X
        if X is None:
            raise ValueError("the AnnData has no X; to describe by its columns, pass adata.obs")
        return [partial(markers, X, list(cells.var_names), n_jobs)]
    if isinstance(table, PackedBits) or rdkit_kind(table):
        return [Cores(smiles_of(table))]
    if is_sparse(table):
        return [partial(markers, table, [], n_jobs)]
    if not is_table(table):
        if (column := as_single_column(table)) is not None:
            columns = columns_of(column)
            is_text = columns[0].kind == "text" and not columns[0].name
            return [Words(columns[0].cells)] if is_text else list(describers_of(columns))
        table = table if isinstance(table, list | tuple) else as_array(table)
    is_wide = np.shape(table)[1:] > (WIDE_TABLE,)
    if is_wide and (
        holds_only_numbers(table) if is_table(table) else np.asarray(table).dtype.kind in "biuf"
    ):
        return [partial(markers, np.asarray(table), column_names(table), n_jobs)]
    return list(describers_of(columns_of(as_arrow(table))))


def traits_by_cluster(describers: list[Describer], clusters: Clusters) -> list[list[Trait]]:
    """Strongest first."""
    traits: list[list[Trait]] = [[] for _ in range(clusters.count)]
    found = chain.from_iterable(describer(clusters) for describer in describers if clusters.count)
    for trait in sorted(found, key=lambda trait: -trait.strength):
        traits[trait.cluster].append(trait)
    return traits


def names_from(traits: list[list[Trait]]) -> list[str]:
    """Of three words, or of more where clusters would share a name; empty if there is no trait."""
    worded = [[trait for trait in own if trait.word] for own in traits]
    words = [
        list(
            dict.fromkeys(one.word for one in own if one.strength >= _LEAST_SHARE * own[0].strength)
        )
        for own in worded
    ]
    lengths = [_NAME_WORDS] * len(words)
    for _ in range(_MOST_NAME_WORDS - _NAME_WORDS):
        keys = [frozenset(own[:length]) for own, length in zip(words, lengths, strict=True)]
        counts = Counter(keys)
        lengths = [length + (counts[key] > 1) for key, length in zip(keys, lengths, strict=True)]
    return [", ".join(own[:length]) for own, length in zip(words, lengths, strict=True)]
