"""Traits from the columns of a table: high or low numbers, and over-represented categories."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._data.names import words_of
from .._table.arrow import texts_of
from .._table.choice import smiles_column
from .._table.columns import Column
from .._table.mixed import Scale
from .._table.roles import is_flag, why_left_out
from .._table.text import GAPS
from .cores import Cores
from .traits import LEAST_EFFECT, Clusters, Describer, Trait, excesses, number
from .words import Words

_FEW_VALUES = 8
_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f"}


def describers_of(columns: list[Column]) -> Iterator[Describer]:
    smiles = smiles_column(columns)
    for column in columns:
        name = (
            column.name
            if column.name and not column.name.isdecimal()
            else f"column {column.name or column.position}"
        )
        if column is smiles:
            yield Cores(texts_of(column.cells), name)
            continue
        if column.holds_vectors or {"cluster", "clusters"} & {*words_of(column.name)[-1:]}:
            continue
        try:
            reason = why_left_out(column)
        except ValueError:  # a cell such as "<10" is a gap here
            reason = None
        if reason == "names or free text" or (
            column.kind == "text" and not reason and _is_prose(column)
        ):
            yield Words(column.cells, name)
        elif reason == "label" or (column.kind == "text" and not reason):
            yield partial(_categories, name, column)
        elif not reason:
            is_date = column.kind == "date"
            yield partial(
                _numbers, name, column.days() if is_date else column.numbers_or_nan, is_date
            )


def _is_prose(column: Column) -> bool:
    return any(len(text.split()) > 8 for text in column.levels.texts[:20].to_pylist())


def _flags(codes: NDArray[np.integer], count: int) -> csr_array:
    return csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (len(codes), count))


def _categories(name: str, column: Column, clusters: Clusters) -> Iterator[Trait]:
    levels = column.levels
    is_level, spellings = levels.are_not(GAPS), levels.spellings.to_pylist()
    values = {text.lower() for text, is_one in zip(spellings, is_level, strict=True) if is_one}
    is_answer = values <= _YES | _NO
    for one in excesses(_flags(levels.codes, len(spellings)), clusters, 0.1, 1.4):
        value = spellings[one.item] if is_level[one.item] else "missing"
        if one.strength < LEAST_EFFECT:
            continue
        # One of many values, such as a country, speaks for itself.
        is_plain = len(values) > _FEW_VALUES and is_level[one.item] and column.kind == "text"
        word = value if is_plain else f"{name} {value}"
        if is_answer and is_level[one.item]:
            word = name if value.lower() in _YES else f"not {name}"
        yield Trait(one.cluster, one.strength, word, f"{name} is {value}: {one.figures}", name)


def _numbers(
    name: str, values: NDArray[np.float64], is_date: bool, clusters: Clusters
) -> Iterator[Trait]:
    is_known = np.isfinite(values)
    if not is_known.all():
        values = np.where(is_known, values, np.nan)
        for one in excesses(_flags(is_known.astype(np.int32), 2)[:, :1], clusters, 0.5, 2):
            yield Trait(
                one.cluster, one.strength, f"no {name}", f"{name} is missing: {one.figures}", name
            )
    if not is_date and is_flag(values[is_known]):
        for one in excesses(
            _flags(np.nan_to_num(values, nan=2).astype(np.int32), 3)[:, :2], clusters, 0.3, 1.4
        ):
            word = name if one.item else f"not {name}"
            yield Trait(one.cluster, one.strength, word, f"{word}: {one.figures}", name)
        return
    if (scale := Scale.of(values)) is None:
        return
    # Scores as the mixed metric has them, so that no outlier makes a trait.
    scores = np.empty((len(values), 1), np.float32)
    scale.write(values, scores)
    effects, errors = _differences(scores[:, 0].astype(float), is_known, clusters)
    for cluster in np.flatnonzero(
        (abs(effects) >= LEAST_EFFECT) & (abs(errors) > clusters.least_errors(1))
    ):
        own = values[clusters.members[cluster]]
        middle, usual, kind = float(np.nanmedian(own)), scale.centre, "median"
        if (middle - usual) * effects[cluster] <= 0:  # as in a column of mostly one value
            middle, usual, kind = float(np.nanmean(own)), float(np.nanmean(values)), "mean"
        is_high = effects[cluster] > 0
        if is_date:
            word = f"{name} {'later' if is_high else 'earlier'}"
            shown = [
                str(
                    np.datetime64(round(day * 1440), "m").astype(
                        "M8[D]" if abs(middle - usual) > 2 else "M8[m]"
                    )
                )
                for day in (middle, usual)
            ]
        else:
            word = f"{'high' if is_high else 'low'} {name}"
            shown = [number(value, abs(middle - usual)) for value in (middle, usual)]
        yield Trait(
            int(cluster),
            abs(effects[cluster]),
            word,
            f"{word}: {kind} {shown[0]} against {shown[1]} overall",
            name,
        )


def _differences(
    scores: NDArray[np.float64], is_known: NDArray[np.bool_], clusters: Clusters
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of each cluster's mean from the rest's: in standard deviations, and in standard errors."""
    inside = np.array([clusters.sums(terms) for terms in (is_known, scores, scores**2)])
    outside = np.array([[is_known.sum()], [scores.sum()], [scores @ scores]]) - inside
    variance = scores[is_known].var()
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = inside[1] / inside[0] - outside[1] / outside[0]
        within = sum(side[2] / side[0] - (side[1] / side[0]) ** 2 for side in (inside, outside)) / 2
        errors = difference / np.sqrt(variance * (1 / inside[0] + 1 / outside[0]))
        return difference / np.sqrt(np.maximum(within, variance / 100)), errors
