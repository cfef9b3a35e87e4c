"""What a column is for, going by its name and its values."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._data.names import is_array_like, is_named_as_coordinate, words_of
from .columns import Column
from .text import GAPS

MOST_CATEGORIES = 32  # of one column; rarer ones count as one
_LEAST_RATIO = 10  # of spreads, at which the wider column has 99% of the two's variance

_IDENTIFIERS = {"id", "ids", "uuid", "zip", "zipcode", "postcode", "postal", "phone"}
_NUMBERINGS = {"no", "nr", "num", "number", "code", "key", "#"}
_LABELS = {"label", "labels", "cluster", "clusters"}
_LONE_LABELS = {"class", "target", "targets", "truth"}
_CODED_LABELS = {"class", "category"}
_INDEX = re.compile(r"Unnamed: 0.*|__index_level_\d+__|__null_dask_index__")


def why_left_out(column: Column) -> str | None:
    """None for a feature."""
    if column.kind == "other":
        return "not numbers, dates or categories"
    if len(column.date_forms if column.kind == "date" else ()) > 1:
        return "dates whose day and month cannot be told apart (write them as 2024-12-31)"
    if column.kind == "date":
        return None
    words = words_of(column.name) or [""]
    is_identifier = words[0] in ("id", "zip", "postal") or words[-1] in _IDENTIFIERS
    is_label = words[-1] in _LABELS or " ".join(words) in _LONE_LABELS
    if column.kind == "text":
        return "identifier" if is_identifier else "label" if is_label else _why_no_category(column)

    is_index = bool(_INDEX.fullmatch(column.name)) or (
        column.position == 0 and column.name in ("", "index", "...1")
    )
    is_label = is_label or words[-1] in _CODED_LABELS
    if is_identifier or is_label or is_index:
        try:
            values = column.numbers
        except ValueError:  # such as 1001, 1002, 1002b
            return "label" if is_label else "identifier"
        if not (values % 1 > 0).any():
            return "label" if is_label else "identifier"
    values = column.numbers
    if np.isnan(values[:1]).all() and np.isnan(values).all():
        return "empty"
    if words[-1] in _NUMBERINGS and not (values % 1 > 0).any():
        is_code = len(words) > 1 and words[-1] in ("no", "nr")
        if is_code or len(np.unique(values)) > 0.9 * len(values):
            return "identifier"
    return "row counter" if _counts_rows(column) else None


def may_be_left_out(name: str) -> bool:
    """By its name alone, for a column of numbers."""
    known = _IDENTIFIERS | _NUMBERINGS | _LABELS | _LONE_LABELS | _CODED_LABELS
    return name in ("", "index") or bool(_INDEX.match(name) or known & {*words_of(name)})


def _why_no_category(column: Column) -> str | None:
    counts = column.levels.counts[column.levels.are_not(GAPS)]
    counts = np.sort(counts[counts > 0])
    if len(counts) < 2:
        return "one value" if len(counts) else "empty"
    is_spread_thin = 2 * counts[-MOST_CATEGORIES:].sum() < counts.sum()
    if is_spread_thin or 2 * len(counts) > counts.sum():
        return "names or free text"
    return None


def _counts_rows(column: Column) -> bool:
    """In any order. In a short table, a run that starts elsewhere than 0 or 1 may be years."""
    values = column.numbers
    if len(values) < 3 or is_named_as_coordinate(column.name) or values[0] % 1:
        return False
    low = values.min()
    if values.max() - low != len(values) - 1 or not (low in (0, 1) or len(values) > 500):
        return False
    return bool((np.sort(values) == low + np.arange(len(values))).all())


def _spreads(numbers: Sequence[Column]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):  # infinite is as good as very wide
        return np.array([np.nanstd(column.numbers) for column in numbers])


def are_geometry(numbers: Sequence[Column]) -> bool:
    """Coordinates or principal components, whose proportions mean something."""
    if numbers and all(is_named_as_coordinate(column.name) for column in numbers):
        return True
    if len(numbers) < 3:
        return False
    spreads = _spreads(numbers)
    are_centred = all(
        abs(np.nanmean(column.numbers)) <= spread / 4
        for column, spread in zip(numbers, spreads, strict=True)
    )
    # Components come widest first, and a subset of their rows nearly so.
    return are_centred and bool((spreads[1:] <= 1.25 * spreads[:-1]).all())


def differ_in_units(numbers: Sequence[Column]) -> bool:
    """Whether the widest column would swamp a quarter of the others; or half, if their names
    suggest one array."""
    spreads = np.sort(_spreads(numbers))
    spreads = spreads[spreads > 0]
    if len(spreads) < 2:
        return False
    share = 2 if is_array_like([column.name for column in numbers]) else 4
    return bool(spreads[-1] >= _LEAST_RATIO * spreads[(len(spreads) - 1) // share])


def is_flag(values: NDArray[np.float64]) -> bool:
    are_bits = all(np.isin(some, (0, 1)).all() for some in (values[:64], values))  # quick first
    return are_bits and 0 < int(values.sum()) < len(values)
