"""From a table to the rows that are compared, with a note of what became of each column."""

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..._data.names import (
    GEOGRAPHIC,
    find_column,
    is_latitude,
    is_longitude,
    is_longitude_first,
    listing,
)
from ..._errors import InputError
from ..._search.reading import is_mixed
from ..._table.choice import (
    NoFeaturesError,
    choose,
    index_columns,
    only,
    smiles_column,
    vector_column,
)
from ..._table.columns import Column, columns_of
from ..._table.encoding import Encoding
from ..._table.roles import why_left_out
from ..._threads import thread_count
from .._dataset import Dataset, Table, in_file_terms
from .molecules import read_smiles_column

_FOR_MOLECULES = ("butina", "maxmin", "split", "folds")
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\b", re.IGNORECASE)


def read_columns(table: Table, options: argparse.Namespace, fitted: Encoding | None) -> Dataset:
    """`fitted` is the encoding of the first file, if this one is to be labelled by its clusters."""
    columns = columns_of(table.cells, table.decimal)
    names = [column.name or f"#{column.position + 1}" for column in columns]
    threads = thread_count(options.parameters.get("n_jobs", -1))
    try:
        encoding = fitted or _choose(table, columns, options, threads)
        chosen = [columns[one.position] for one in encoding.features]
        if fitted:
            chosen = fitted.chosen_from(columns, has_names=not names[0].isdecimal())
        if encoding.features[0].kind == "molecules":
            data = read_smiles_column(table, chosen[0], options)
        else:
            data = Dataset(encoding.rows(chosen, threads), [] if fitted else _notes(encoding))
            _refuse_totals(table, columns, chosen)
    except NoFeaturesError as error:
        raise ValueError(f"{error}; choose the features with --columns") from None
    except InputError as error:
        raise ValueError(in_file_terms(error, table.place_of, names)) from None
    data.encoding, data.place_of, data.decimal = encoding, table.place_of, table.decimal
    are_numbers = all(one.kind == "number" for one in encoding.features)
    data.columns = [names[column.position] for column in chosen] if are_numbers else []
    if not (fitted or options.columns) and data.is_placed is None and smiles_column(columns):
        data.notes.append("to cluster the molecules instead, add --smiles")
    if (
        not fitted
        and all(column.kind == "text" for column in columns)
        and options.header is None
        and table.place_of(0).startswith("line")
    ):
        data.notes.append("the first line was taken as the header; if it is a row, add --no-header")
    if table.empty_rows:
        data.notes.append(f"left out, with no line in the output: {table.empty_rows:,} empty rows")
    keeps_all = encoding.is_mixed or encoding.features[0].kind == "molecules"
    data.name_and_keep(
        [(column.name, column.cells) for column in columns],
        options,
        set() if keeps_all else {column.position for column in chosen},
    )
    return data


def _choose(
    table: Table, columns: list[Column], options: argparse.Namespace, threads: int
) -> Encoding:
    names, given = table.cells.column_names, options.parameters
    metric = given.get("metric", "").lower()
    set_aside = index_columns(table.cells)
    if options.id is not None:
        set_aside[find_column(names, options.id)] = "identifier"
    if options.stratify is not None:
        set_aside[find_column(names, options.stratify)] = "strata"
    if options.smiles:
        return only(columns[find_column(names, options.smiles)], "molecules", columns)
    wanted = [columns[find_column(names, name)] for name in options.columns or ()]
    others = [column for column in columns if column.position not in set_aside]

    has_distance = "max_distance" in given or options.command in ("dbscan", "diameter")
    smiles = None if wanted else smiles_column(columns)
    if options.smiles is not None and not smiles:
        raise ValueError(f"no column is named SMILES; give --smiles one of: {listing(names)}")
    suits_molecules = metric in ("", "tanimoto", "jaccard") and not options.standardize
    if smiles and (
        options.smiles is not None or (suits_molecules and options.command in _FOR_MOLECULES)
    ):
        return only(smiles, "molecules", columns)
    if not is_mixed(metric) and (vectors := vector_column(wanted or others)):
        if len(wanted) > 1:
            raise ValueError(f"{vectors.name!r} holds vectors, so --columns must name it alone")
        return only(vectors, "vectors", columns)
    # A distance or another metric was meant for the numbers, if there are any.
    if smiles and (
        (suits_molecules and not has_distance)
        or not any(column.kind == "number" and not why_left_out(column) for column in others)
    ):
        return only(smiles, "molecules", columns)

    if metric in GEOGRAPHIC:
        wanted = _latitude_and_longitude(wanted or others) or wanted
    keeps_units = bool(metric or has_distance or options.standardize)
    mixes = is_mixed(metric) or (False if keeps_units else None)
    encoding = choose(columns, mixes, wanted, set_aside, threads)
    if metric in GEOGRAPHIC and is_longitude_first(
        [f.name for f in encoding.features], is_map=True
    ):
        encoding.features.reverse()
    return encoding


def _latitude_and_longitude(columns: Sequence[Column]) -> list[Column]:
    for tests in ([is_latitude, is_longitude], ["y".__eq__, "x".__eq__]):
        named = [c for c in columns if c.kind == "number"]
        found = [[c for c in named if test(c.name.lower()) or test(c.name)] for test in tests]
        if all(len(matches) == 1 for matches in found):
            return [matches[0] for matches in found]
    return []


def _refuse_totals(table: Table, columns: Sequence[Column], chosen: Sequence[Column]) -> None:
    """A last row that is the sum of the others, and that stands out, as none does by chance. If it
    is headed as a total, one sum is enough, since its other cells may be means."""
    numbers = [column.numbers for column in chosen[:50] if column.kind == "number"]
    if not numbers or len(table.cells) < 4 or len(table.cells) * len(numbers) < 8:
        return
    summed = [values for values in numbers if not np.isnan(values[-1])]
    are_sums = [np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4) for values in summed]
    stands_out = any(
        abs(own[-1]) > 1.25 * np.nanmax(abs(own[:-1]), initial=0) for own in summed[:1]
    )
    is_headed = any(_TOTAL.match(str(column.cells[-1].as_py())) for column in columns[:3])
    if (stands_out and all(are_sums)) or (is_headed and any(are_sums)):
        last = table.place_of(len(table.cells) - 1)
        raise ValueError(f"{last} is the sum of the rows above; remove the totals")


def _notes(encoding: Encoding) -> list[str]:
    by_use = defaultdict(list)
    for at, (name, use) in enumerate(encoding.uses):
        use, _, gaps = use.partition(", ") if not use.startswith("left out") else (use, "", "")
        if name or use != "left out: empty":
            by_use[use].append((name or f"#{at + 1}") + (f" ({gaps})" if gaps else ""))
    by_use.pop("left out: not chosen", None)
    notes = [
        f"{use.replace(':', ',', 1)}: {listing(by_use.pop(use))}"
        for use in list(by_use)
        if use.startswith("left out")
    ]
    if not encoding.is_mixed:
        used = [feature.name or f"#{feature.position + 1}" for feature in encoding.features]
        return [f"columns used: {listing(used)}", *notes]
    return [
        "metric: mixed",
        *(f"used as {use}: {listing(names)}" for use, names in by_use.items()),
        *notes,
    ]
