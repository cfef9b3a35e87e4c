"""A frame that is passed in Python, as rows."""

from typing import Any

import numpy as np

from .._data.names import WIDE_TABLE, is_table
from .._errors import InputTypeError
from .arrow import as_arrow, as_single_column
from .choice import choose, index_columns, sole_feature
from .columns import columns_of
from .encoding import Encoding
from .roles import may_be_left_out


def read_frame(
    X: Any, metric: str | None, has_distance: bool, threads: int
) -> tuple[Any, Encoding | None]:
    """A named metric or a distance is about the columns as they are, so they are then all used."""
    takes_all = metric != "mixed" and (metric is not None or has_distance)
    if metric != "mixed" and holds_only_numbers(X):
        names = list(map(str, getattr(X, "column_names", X.columns)))
        if takes_all:
            return X, None
        if len(names) > WIDE_TABLE and not any(map(may_be_left_out, names)):
            rows = np.asarray(X)
            if rows.dtype.kind in "biu" or (rows.dtype.kind == "f" and not np.isnan(rows).any()):
                return X, Encoding.of_numbers(names)
    if not (is_table(X) or isinstance(X, np.ndarray | list | tuple)):
        raise TypeError(f"metric='mixed' takes a table or an array, not {type(X).__name__}")
    table = as_arrow(X)
    if not (table.num_rows and table.num_columns):
        return np.empty(table.shape), None
    columns = columns_of(table)
    encoding = sole_feature(columns, metric)
    if takes_all and not encoding:
        if metric is None and (other := next((c for c in columns if c.kind != "number"), None)):
            raise InputTypeError(
                f"column {other.position} ({other.name!r}) does not hold numbers",
                option="metric",
                remedy="drop it, or pass metric='mixed' and a distance in that metric's terms",
            )
        return X, None
    encoding = encoding or choose(
        columns, metric == "mixed" or None, set_aside=index_columns(table), threads=threads
    )
    if encoding.is_plain and holds_only_numbers(X):
        return X, encoding
    return encoding.rows([columns[one.position] for one in encoding.features], threads), encoding


def read_queries(Q: Any, encoding: Encoding) -> Any:
    """Where the data was one column of vectors or molecules, the queries need not be a table."""
    if not is_table(Q) and encoding.features[0].kind in ("vectors", "molecules"):
        return Q
    table = as_arrow(Q)
    chosen = encoding.chosen_from(columns_of(table), is_table(Q))
    if not table.num_rows and encoding.features[0].kind not in ("vectors", "molecules"):
        return np.empty(
            (0, sum(one.encoder.width if one.encoder else 1 for one in encoding.features))
        )
    return encoding.rows(chosen)


def read_list_column(column: Any) -> Any:
    """A pandas, Polars or Arrow column that holds a list of numbers for each row."""
    return columns_of(as_single_column(column))[0].vectors()


def holds_only_numbers(X: Any) -> bool:
    kinds = set(X.schema.types if hasattr(X, "itercolumns") else X.dtypes)
    numeric = "float", "double", "halffloat", "int", "uint", "bool"
    return all(
        str(kind).lower().startswith(numeric) and "interval" not in str(kind) for kind in kinds
    )
