"""The few columns that the page shows of each row."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._chem.molecules import Molecules, smiles_of
from .._data.arrays import is_sparse
from .._data.names import WIDE_TABLE, is_smiles_name, is_table
from .._data.rdkit import rdkit_kind
from .._table.arrow import as_arrow, as_single_column, as_text, is_list, texts_of
from .._table.choice import smiles_column
from .._table.columns import Column, columns_of
from .._table.roles import why_left_out

_MOST_COLUMNS = 10
_MOST_CHARACTERS = 12_000_000  # in all the cells of one column
_LONGEST_CELL = 600


def smiles_in(table: Any) -> list[str] | None:
    if isinstance(table, Molecules) or rdkit_kind(table):
        return smiles_of(table)
    names = getattr(table, "column_names", getattr(table, "columns", ()))
    if is_table(table) and any(is_smiles_name(str(name)) for name in names):
        column = smiles_column(columns_of(as_arrow(table)))
        return texts_of(column.cells) if column else None
    return None


def cells_of(table: Any, drawn: NDArray[np.intp], named_by: Counter[str]) -> list[dict[str, Any]]:
    """What names a row comes first, and then the columns that the most clusters are named by."""
    columns = [
        column
        for column in columns_of(_as_table(table))
        if not (is_list(column.cells.type) or column.holds_vectors)
    ]
    titles = [column for column in columns[:WIDE_TABLE] if _names_rows(column)][:2]
    others = sorted((c for c in columns if c not in titles), key=lambda c: -named_by[c.name])
    if len(columns) > WIDE_TABLE:
        others = []
    shown = [*titles, *sorted(others[: _MOST_COLUMNS - len(titles)], key=lambda c: c.position)]
    longest = min(_MOST_CHARACTERS // len(drawn), _LONGEST_CELL)
    return [
        {
            "name": column.name,
            "isTitle": column in titles,
            "cells": _shortened(column.cells.take(drawn), longest),
        }
        for column in shown
    ]


def _as_table(table: Any) -> pa.Table:
    if hasattr(table, "obsm"):
        return as_arrow(table.obs.reset_index(names="cell", allow_duplicates=True))
    if isinstance(table, Molecules):
        return pa.table({"name": table.names, "SMILES": table.smiles})
    if rdkit_kind(table):
        return pa.table({"SMILES": smiles_of(table)})
    if is_table(table):
        return as_arrow(table)
    if table is None or is_sparse(table) or np.shape(table[:1])[1:] > (WIDE_TABLE,):
        return pa.table({})
    return as_single_column(table) or as_arrow(table)


def _names_rows(column: Column) -> bool:
    try:
        return why_left_out(column) in ("identifier", "names or free text") or (
            column.kind == "text" and not column.name
        )
    except ValueError:
        return False


def _shortened(cells: Any, longest: int) -> list[str]:
    if pa.types.is_floating(cells.type):
        return [
            "" if x is None or x != x else f"{x:.{15 if abs(x) >= 1e5 else 6}g}"
            for x in cells.to_pylist()
        ]
    texts = (
        pc.replace_substring_regex(as_text(cells), r"^(\d{4}-\d\d-\d\d) 00:00:00[.0]*$", r"\1")
        if pa.types.is_timestamp(cells.type)
        else cells
    )
    return [text if len(text) <= longest else text[: longest - 1] + "…" for text in texts_of(texts)]
