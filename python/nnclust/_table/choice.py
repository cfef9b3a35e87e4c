"""Chooses the columns of a table, and whether they are compared as they are or as mixed."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from .._data.names import WIDE_TABLE, earlier_details, is_array_like, is_smiles_name, listing
from .arrow import index_names
from .columns import Column
from .encoding import Encoding, Feature
from .mixed import Categories, Scale
from .roles import are_geometry, differ_in_units, is_flag, why_left_out
from .text import GAPS

_SMALL_TABLE = 1000  # rows: too few for a graph of many columns to show borders
_SHAPE_COLUMNS = 3  # in so few, clusters have shapes that a graph can follow


class NoFeaturesError(ValueError):
    """The table has no column to use, or several and no way to choose."""


def smiles_column(columns: Sequence[Column]) -> Column | None:
    return next((c for c in columns if is_smiles_name(c.name) and c.kind == "text"), None)


def vector_column(columns: Sequence[Column]) -> Column | None:
    found = [column for column in columns if column.holds_vectors]
    if len(found) > 1:
        names = listing([column.name for column in found])
        raise NoFeaturesError(f"several columns hold vectors ({names})")
    return found[0] if found else None


def only(column: Column, kind: str, columns: Sequence[Column]) -> Encoding:
    """One column of vectors or molecules is the whole of the data."""
    uses = [(c.name, kind if c is column else f"left out: beside the {kind}") for c in columns]
    return Encoding([Feature(column.name, column.position, kind)], uses)


def sole_feature(columns: Sequence[Column], metric: str | None = None) -> Encoding | None:
    """If there is a column of vectors, or else of molecules, that the metric suits."""
    if metric != "mixed" and (column := vector_column(columns)):
        return only(column, "vectors", columns)
    if metric in (None, "tanimoto") and (column := smiles_column(columns)):
        return only(column, "molecules", columns)
    return None


def index_columns(table: pa.Table) -> dict[int, str]:
    """To set aside: those that pandas stored its index in."""
    names = index_names(table)
    return {at: "index" for at, name in enumerate(table.column_names) if name in names}


def choose(
    columns: Sequence[Column],
    is_mixed: bool | None,
    wanted: Sequence[Column] = (),
    set_aside: dict[int, str] | None = None,
    threads: int = 1,
) -> Encoding:
    """Uses the `wanted` columns, or else all that are features and are not `set_aside`.

    If `is_mixed` is None, the columns decide. If it is False, only numbers are features.
    """
    earlier = earlier_details([column.name for column in columns])
    reasons = {columns[at].position: "an earlier result" for at in earlier} | (set_aside or {})
    with ThreadPoolExecutor(threads if len(columns[0].cells) > 10_000 else 1) as pool:
        if not wanted:
            others = [column for column in columns if column.position not in reasons]
            found = pool.map(lambda column: _reason(column, is_mixed is False), others)
            reasons |= {c.position: why for c, why in zip(others, found, strict=True) if why}
        counters = [c for c in columns if reasons.get(c.position) == "row counter"]
        chosen = list(wanted) or [c for c in columns if c.position not in reasons] or counters[-1:]
        if not chosen:
            causes = listing([f"{c.name}: {reasons[c.position]}" for c in columns])
            raise NoFeaturesError(f"none of the columns can be compared ({causes})")

        numbers = [column for column in chosen if column.kind == "number"]
        keeps_shape = is_mixed is None and _keep_their_shape(numbers, len(numbers) == len(chosen))
        if is_mixed is None:
            is_mixed = (
                len(numbers) < len(chosen)
                or any(np.isnan(column.numbers).any() for column in numbers)
                or (
                    not keeps_shape
                    and (
                        differ_in_units(numbers)
                        or any(is_flag(column.numbers) for column in numbers)
                    )
                )
            )
        features = list(pool.map(_encoded if is_mixed else _as_it_is, chosen))

    if is_mixed:
        reasons |= {one.position: "one value" for one in features if one.encoder is None}
        # Rows that are all alike still need a column.
        features = [one for one in features if one.encoder] or [_constant(chosen[0])]
        if keeps_shape:
            _share_one_scale([one for one in features if one.kind == "number"])
    used = {one.position: one for one in features}
    uses = [
        (c.name, _use(used[c.position], c))
        if c.position in used
        else (c.name, f"left out: {reasons.get(c.position, 'not chosen')}")
        for c in columns
    ]
    return Encoding(features, uses, is_mixed and _needs_segments(features, columns, keeps_shape))


def _reason(column: Column, takes_only_numbers: bool) -> str | None:
    if takes_only_numbers and column.kind != "number":
        return "not numbers"
    return why_left_out(column)


def _keep_their_shape(numbers: Sequence[Column], are_alone: bool) -> bool:
    if len(numbers) > WIDE_TABLE or are_geometry(numbers):
        return True
    is_array = are_alone and is_array_like([column.name for column in numbers])
    return (
        is_array
        and not differ_in_units(numbers)
        and 2 * sum(is_flag(column.numbers) for column in numbers) < len(numbers)
    )


def _as_it_is(column: Column) -> Feature:
    return Feature(column.name, column.position, "number")


def _encoded(column: Column) -> Feature:
    if column.kind == "number":
        return Feature(column.name, column.position, "number", Scale.of(column.numbers))
    if column.kind == "date":
        if len(column.date_forms) > 1:
            raise ValueError(f"the column {column.name!r} holds {why_left_out(column)}")
        form = next(iter(column.date_forms), None)
        return Feature(column.name, column.position, "date", Scale.of(column.days(form)), form)
    categories = Categories.of(column)
    return Feature(
        column.name, column.position, "category", categories if categories.width else None
    )


def _constant(column: Column) -> Feature:
    return Feature(column.name, column.position, "category", Categories([""], [0.0]))


def _share_one_scale(numbers: Sequence[Feature]) -> None:
    scales = [one.encoder for one in numbers if isinstance(one.encoder, Scale)]
    deviation = math.hypot(*(scale.deviation for scale in scales)) / math.sqrt(len(scales) or 1)
    for scale in scales:
        scale.deviation, scale.is_squashed = deviation, False


def _needs_segments(features: list[Feature], columns: Sequence[Column], keeps_shape: bool) -> bool:
    """The graph falls apart by categories and flags, unless there are many other columns."""
    steps = sum(
        one.kind == "category" or (one.kind == "number" and is_flag(columns[one.position].numbers))
        for one in features
    )
    is_small = len(columns[0].cells) < _SMALL_TABLE and len(features) > _SHAPE_COLUMNS
    return 10 * steps >= len(features) or (is_small and not keeps_shape)


def _use(feature: Feature, column: Column) -> str:
    if feature.encoder is None:
        return feature.kind
    if isinstance(feature.encoder, Categories):
        use, gaps = "category", column.levels.counts[~column.levels.are_not(GAPS)].sum()
    else:
        use = f"scaled {feature.kind}" if feature.encoder.is_squashed else "coordinate"
        gaps = np.count_nonzero(np.isnan(feature.values(column)))
    return f"{use}, {gaps:,} missing" if gaps else use
