"""Chooses a table's feature columns, and checks every cell of them."""

import argparse
import functools
import re

import numpy as np
from numpy.typing import NDArray

from .._chem.files import is_smiles_name
from .._data.inputs import is_longitude_first
from ._dataset import Dataset
from ._layout import COMMENT_MARKS
from ._molecules import read_smiles_column
from ._table import Table

_LABEL_WORDS = {"id", "label", "class", "cluster", "target", "category"}


def read_columns(table: Table, options: argparse.Namespace, latitude_first: bool) -> Dataset:
    """The features or the molecules, with the identifier and the columns to keep."""
    id_column = None if options.id is None else _find(table.names, options.id)
    smiles = _smiles_column(table, options, id_column)
    used: list[int] = []
    if smiles is not None:
        data = read_smiles_column(table, smiles, options)
    else:
        data, used = _select_features(table, options.columns, id_column, latitude_first)
        if any(map(is_smiles_name, table.names)) and not options.columns:
            data.notes.append("to cluster the molecules instead, add --smiles")
    if table.empty_rows:
        data.notes.append(f"left out, with no line in the output: {table.empty_rows:,} empty rows")
    if id_column is not None:
        data.name_rows(table.names[id_column], table.texts(id_column))
    if options.keep_columns:
        kept = sorted(set(range(len(table.names))) - {*used, id_column})
        data.others = [(table.names[i], table.texts(i)) for i in kept]
    return data


def _smiles_column(table: Table, options: argparse.Namespace, id_column: int | None) -> int | None:
    """The column of SMILES to cluster, or None to cluster the numeric columns.

    Without --smiles, one is used by butina, maxmin and split, and if there are no numeric features.
    """
    if options.smiles:
        return _find(table.names, options.smiles)
    named = next((i for i, name in enumerate(table.names) if is_smiles_name(name)), None)
    if options.smiles is not None and named is None:
        raise ValueError(
            f"no column is named SMILES; give --smiles one of: {_listing(table.names)}"
        )
    if named is None or options.smiles is not None:
        return named
    if options.columns:
        return None
    metric = options.parameters.get("metric", "tanimoto").lower()
    if options.command in ("butina", "maxmin", "split") and metric in ("tanimoto", "jaccard"):
        return named
    has_numbers = any(
        is_numeric and i != id_column and not _is_label(table.names[i], table.numbers(i))
        for i, is_numeric in enumerate(table.is_numeric)
    )
    return None if has_numbers else named


def _select_features(
    table: Table, wanted: list[str] | None, id_column: int | None, latitude_first: bool
) -> tuple[Dataset, list[int]]:
    names = [name or f"#{i + 1}" for i, name in enumerate(table.names)]
    numbers = functools.cache(table.numbers)
    others = [i for i in range(len(names)) if i != id_column]
    if wanted:
        chosen = [_find(table.names, name) for name in wanted]
        left_out = {}
    else:
        labels = [i for i in others if table.is_numeric[i] and _is_label(names[i], numbers(i))]
        numeric = [i for i in others if table.is_numeric[i] and i not in labels]
        counters = {i for i in numeric if _is_counter(table.names[i], numbers(i), i)}
        chosen = [i for i in numeric if i not in counters] or numeric[-1:]
        left_out = {
            "row counter": sorted(counters.difference(chosen)),
            "named like an identifier or a label (see --columns)": labels,
            "not numeric": [i for i in others if not table.is_numeric[i] and table.names[i]],
        }
    if not chosen:
        raise ValueError(
            f"none of the columns ({_listing(names)}) holds numbers that are not identifiers or "
            "labels; choose the features with --columns"
        )
    if latitude_first and is_longitude_first(names[i] for i in chosen):
        chosen.reverse()

    X = np.stack([numbers(i) for i in chosen], axis=1)
    if not np.isfinite(X).all():
        row, position = np.argwhere(~np.isfinite(X))[0]
        cell = table.texts(chosen[position])[row]
        problem = f"{cell[:40]!r} is not a plain, finite number" if cell else "the cell is empty"
        raise ValueError(
            f"{table.place_of(row)}, column {names[chosen[position]]!r}: {problem}; "
            "correct it, or choose the features with --columns"
        )

    if len(X) > 3 and X.size > 7 and _is_total(X[-1], X[:-1]):
        raise ValueError(
            f"{table.place_of(len(X) - 1)} is the sum of the rows above; remove the totals"
        )

    used = [names[i] for i in chosen]
    notes = [f"columns used: {_listing(used)}"]
    notes += [
        f"left out, {why}: {_listing([names[i] for i in group])}"
        for why, group in left_out.items()
        if group
    ]
    data = Dataset(X, notes, used, place_of=table.place_of)
    has_header = table.names != [str(i + 1) for i in range(len(names))]
    if has_header and all(table.names[i] for i in chosen):
        data.feature_names = used
    return data, chosen


def _is_total(last: NDArray[np.float64], rest: NDArray[np.float64]) -> bool:
    """It must also stand out: in sparse counts, a row can equal the sum by chance."""
    stands_out = abs(last[0]) > 1.25 * abs(rest[:, 0]).max()
    return bool(stands_out and np.allclose(last, rest.sum(axis=0), rtol=1e-4))


def _listing(names: list[str]) -> str:
    shown = [name if name.isprintable() else repr(name) for name in names[:20]]
    return ", ".join(shown) + (f" and {len(names) - 20} more" if len(names) > 20 else "")


def _find(names: list[str], wanted: str) -> int:
    """By name, then by name in any letter case, then by position from 1."""
    for fold in (str.strip, lambda name: name.strip().lstrip(COMMENT_MARKS + " ").casefold()):
        matches = [i for i, name in enumerate(names) if fold(name) == fold(wanted)]
        if len(matches) > 1:
            raise ValueError(f"{len(matches)} columns are named {wanted!r}; give a position from 1")
        if matches:
            return matches[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise ValueError(f"there is no column {wanted!r}; the columns are {_listing(names)}")


def _is_label(name: str, values: NDArray[np.float64]) -> bool:
    """Whole numbers under a name such as ``class``, ``sample_id`` or ``CustomerID``."""
    words = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name) or [""]
    is_named_so = words[0].lower() == "id" or bool(
        _LABEL_WORDS & {words[-1].lower(), words[-1].lower().removesuffix("s")}
    )
    return is_named_so and not (values % 1 > 0).any()


def _is_counter(name: str, values: NDArray[np.float64], position: int) -> bool:
    """A column that counts from 0 or 1; or what is left of one after sorting or filtering, if it
    has the name that pandas or R gives it."""
    if (position == 0 and name in ("", "index", "...1")) or name.startswith(
        ("Unnamed: 0", "__index_level_")
    ):
        return bool((values == np.round(values)).all())
    if len(values) < 3 or values[0] not in (0, 1) or values[-1] - values[0] != len(values) - 1:
        return False
    return bool((np.diff(values) == 1).all())
